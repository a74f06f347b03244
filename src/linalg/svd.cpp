#include "linalg/svd.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "linalg/products.h"
#include "linalg/tridiagonalization.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

Vector largest_in_rows(const MatrixView& a) {
  Vector largest = Vector::Zero(a.rows());
  for (Index j = 0; j < a.cols(); ++j) largest = largest.cwiseMax(a.col(j).cwiseAbs());
  return largest;
}

// Removes from the columns after `done` what rounding left of the finished left vectors, and makes
// the same change to the right vectors, so that a right = left diag(values) still holds.
void decouple(Svd& svd, Index done) {
  const Index rest = svd.left.cols() - done;
  auto tail = svd.left.rightCols(rest);
  Index passes = 0;
  // Row by row, since the rows may differ in size by any factor.
  for (bool cancelled = true; cancelled;) {
    const Vector before = largest_in_rows(tail);
    const Matrix overlap = crossproduct(svd.left.leftCols(done), tail);
    add_product(Transpose::kNeither, -1, svd.left.leftCols(done), overlap, tail);
    const Matrix shares = overlap.array().colwise() / svd.values.head(done).array();
    add_product(Transpose::kNeither, -1, svd.right.leftCols(done), shares,
                svd.right.rightCols(rest));
    const Vector after = largest_in_rows(tail);
    cancelled =
        after.maxCoeff() < before.maxCoeff() / 4 ||
        (++passes < kMostDecouplings && (after.array() < kLeastDowndated * before.array()).any());
  }
}

// Tier by tier: the eigenvectors of a'a settle the large singular values, and a is rotated by
// them, which costs no digits, to leave a smaller problem holding only the rest. This is backward
// stable like bidiagonalisation, but spends its time in matrix products. Eigen's BDCSVD
// bidiagonalises at the baseline's width, on one thread.
Svd tall_svd(Matrix a, double negligible) {
  const Index size = a.cols();
  Svd svd{std::move(a), Vector::Zero(size), Matrix()};
  for (Index done = 0; done < size;) {
    const Index rest = size - done;
    auto tail = svd.left.rightCols(rest);
    const double largest = tail.cwiseAbs().maxCoeff();
    if (largest <= negligible) break;
    const double unit = std::ldexp(1.0, std::ilogb(largest));  // Squares must not underflow.
    tail *= 1 / unit;
    Matrix gram = Matrix::Zero(rest, rest);
    add_gram(Transpose::kLeft, 1, tail, gram);
    const Eigenpairs pairs = Tridiagonalization(std::move(gram)).leading_eigenpairs(rest);
    tail = unit * product(tail, pairs.vectors);
    if (done == 0) {
      svd.right = pairs.vectors;
    } else {
      svd.right.rightCols(rest) = product(svd.right.rightCols(rest), pairs.vectors);
    }
    const Index settled = (pairs.values.array() >= kTierRatio * pairs.values[0]).count();
    for (const Index end = done + settled; done < end; ++done) {
      svd.values[done] = safe_norm(svd.left.col(done));
      svd.left.col(done) /= svd.values[done];
    }
    if (done < size) decouple(svd, done);
  }
  return svd;
}

}  // namespace

Svd reduced_svd(const MatrixView& a, const VectorView& noise, Index most_rank) {
  require_memory(volume(5, a.size()), "the singular value decomposition");
  const bool wide = a.cols() > a.rows();
  const double least_noise = a.size() > 0 ? noise.minCoeff() : 0;
  const double negligible = std::max(kUnderflow, least_noise / std::sqrt(volume(a.size()) + 1));
  // Rotating the rows of a wide matrix leaves an error in each column, in proportion to its size.
  // What is left of a lost rank follows those errors in sign, so they add up.
  const Vector rotated = (wide ? kRounding / std::sqrt(volume(a.rows())) : 0) * a.colwise().norm();
  Svd svd = tall_svd(wide ? Matrix(a.transpose()) : Matrix(a), negligible);
  if (wide) svd.left.swap(svd.right);

  std::vector<int> kept;
  for (int j = 0; j < svd.values.size() && svd.values[j] > 0; ++j) {
    const auto v = svd.right.col(j);
    if (svd.values[j] > safe_norm(noise.cwiseProduct(v)) + rotated.dot(v.cwiseAbs()))
      kept.push_back(j);
  }
  std::stable_sort(kept.begin(), kept.end(),
                   [&](int i, int j) { return svd.values[i] > svd.values[j]; });
  const Eigen::Map<const Indices> order(kept.data(),
                                        std::min(static_cast<Index>(kept.size()), most_rank));
  if (order.size() == 0) return {Matrix(a.rows(), 0), Vector(), Matrix(a.cols(), 0)};
  return {select_columns(svd.left, order), select_rows(svd.values, order),
          select_columns(svd.right, order)};
}

}  // namespace pcridge
