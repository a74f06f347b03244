#include "linalg/cholesky.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// Overwrites a small block with its factor, and `inverse`, the identity, with that factor's.
bool factorise_block(MatrixSpan a, MatrixSpan inverse) {
  const Index size = a.rows();
  for (Index j = 0; j < size; ++j) {
    for (Index k = 0; k < j; ++k) a.col(j).tail(size - j) -= a(j, k) * a.col(k).tail(size - j);
    if (!(a(j, j) > 0)) return false;
    a.col(j).tail(size - j) /= std::sqrt(a(j, j));
  }
  for (Index j = 0; j < size; ++j) {
    for (Index k = j; k < size; ++k) {
      inverse(k, j) /= a(k, k);
      inverse.col(j).tail(size - k - 1) -= inverse(k, j) * a.col(k).tail(size - k - 1);
    }
  }
  return true;
}

}  // namespace

std::optional<Cholesky> Cholesky::of(Matrix lower) {
  const Index size = lower.rows();
  Cholesky found;
  found.panel_inverses_.resize(size, kCholeskyPanel);
  for (Index first = 0; first < size; first += kCholeskyPanel) {
    checkpoint();
    const Index width = std::min(kCholeskyPanel, size - first);
    const Index rest = size - first - width;
    auto inverse = found.panel_inverses_.block(first, 0, width, width);
    inverse.setIdentity();
    if (!factorise_block(lower.block(first, first, width, width), inverse)) return std::nullopt;
    Matrix panel = Matrix::Zero(rest, width);
    add_product(Transpose::kRight, 1, lower.block(first + width, first, rest, width), inverse,
                panel);
    lower.block(first + width, first, rest, width) = panel;
    add_gram(Transpose::kRight, -1, panel, lower.bottomRightCorner(rest, rest));
  }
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
    own = product(panel_inverses_.block(first, 0, width, width), own);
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
    own = crossproduct(panel_inverses_.block(first, 0, width, width), own);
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
