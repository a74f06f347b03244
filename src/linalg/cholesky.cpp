#include "linalg/cholesky.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// Overwrites a small block with its factor.
bool factorise_block(MatrixSpan a) {
  const Index size = a.rows();
  Vector row(size);
  for (Index j = 0; j < size; ++j) {
    row.head(j) = a.row(j).head(j);
    add_product(Transpose::kNeither, -1, a.bottomLeftCorner(size - j, j), row.head(j),
                a.col(j).tail(size - j));
    if (!(a(j, j) > 0)) return false;
    a.col(j).tail(size - j) /= std::sqrt(a(j, j));
  }
  return true;
}

// b <- L^-1 b, for a small L.
void substitute(const MatrixView& lower, MatrixSpan b) {
  for (Index c = 0; c < b.cols(); ++c) {
    for (Index k = 0, below = b.rows() - 1; k < b.rows(); ++k, --below) {
      b(k, c) /= lower(k, k);
      b.col(c).tail(below) -= b(k, c) * lower.col(k).tail(below);
    }
  }
}

Matrix inverse_of(const MatrixView& lower) {
  Matrix inverse = Matrix::Identity(lower.rows(), lower.rows());
  for (Index j = 0, rest = lower.rows(); rest > 0; ++j, --rest) {
    substitute(lower.bottomRightCorner(rest, rest), inverse.col(j).tail(rest));
  }
  return inverse;
}

}  // namespace

std::optional<Cholesky> Cholesky::of(Matrix lower) {
  const Index size = lower.rows();
  for (Index first = 0, width = 0; first < size; first += width) {
    checkpoint();
    width = size - first <= kUnblocked ? size - first : kCholeskyPanel;
    const Index rest = size - first - width;
    const auto block = lower.block(first, first, width, width);
    if (!factorise_block(block)) return std::nullopt;
    if (rest == 0) break;
    const Matrix inverse = inverse_of(block);
    Matrix panel = Matrix::Zero(rest, width);
    add_product(Transpose::kRight, 1, lower.block(first + width, first, rest, width), inverse,
                panel);
    lower.block(first + width, first, rest, width) = panel;
    add_gram(Transpose::kRight, -1, panel, lower.bottomRightCorner(rest, rest));
  }
  Cholesky found;
  found.factor_ = std::move(lower);
  return found;
}

void Cholesky::solve_lower(MatrixSpan b, bool from_identity) const {
  const Index size = factor_.rows();
  for (Index first = 0; first < size; first += kCholeskyPanel) {
    const Index width = std::min(kCholeskyPanel, size - first);
    const Index rest = size - first - width;
    const Index columns = from_identity ? first + width : b.cols();
    auto own = b.block(first, 0, width, columns);
    const auto block = factor_.block(first, first, width, width);
    if (columns > width) {
      own = product(inverse_of(block), own);
    } else {
      substitute(block, own);
    }
    add_product(Transpose::kNeither, -1, factor_.block(first + width, first, rest, width), own,
                b.bottomLeftCorner(rest, columns));
  }
}

Matrix Cholesky::solve(Matrix b) const {
  solve_lower(b, false);
  const Index size = factor_.rows();
  for (Index end = size; end > 0;) {
    const Index first = (end - 1) / kCholeskyPanel * kCholeskyPanel;
    const Index width = end - first;
    auto own = b.middleRows(first, width);
    add_product(Transpose::kLeft, -1, factor_.block(end, first, size - end, width),
                b.bottomRows(size - end), own);
    for (Index c = 0; c < b.cols(); ++c) {
      for (Index k = end - 1, below = 0; k >= first; --k, ++below) {
        b(k, c) -= factor_.col(k).segment(k + 1, below).dot(b.col(c).segment(k + 1, below));
        b(k, c) /= factor_(k, k);
      }
    }
    end = first;
  }
  return b;
}

Matrix Cholesky::inverse() const {
  const Index size = factor_.rows();
  Matrix root = Matrix::Identity(size, size);
  solve_lower(root, true);
  Matrix whole = Matrix::Zero(size, size);
  for (Index first = 0; first < size; first += kProductTile) {
    const Index end = std::min(first + kProductTile, size);
    add_gram(Transpose::kLeft, 1, root.block(first, 0, end - first, end),
             whole.topLeftCorner(end, end));
  }
  mirror_lower_triangle(whole);
  return whole;
}

}  // namespace pcridge
