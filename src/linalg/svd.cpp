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

// Removes from the columns after `done` what rounding left of the finished left vectors, and makes
// the same change to the right vectors, so that a right = left diag(values) still holds.
void decouple(Svd& svd, Index done) {
  const Index rest = svd.left.cols() - done;
  auto tail = svd.left.rightCols(rest);
  for (bool cancelled = true; cancelled;) {
    const double before = tail.cwiseAbs().maxCoeff();
    const Matrix overlap = crossproduct(svd.left.leftCols(done), tail);
    add_product(Transpose::kNeither, -1, svd.left.leftCols(done), overlap, tail);
    const Matrix shares = overlap.array().colwise() / svd.values.head(done).array();
    add_product(Transpose::kNeither, -1, svd.right.leftCols(done), shares,
                svd.right.rightCols(rest));
    cancelled = tail.cwiseAbs().maxCoeff() < before / 4;
  }
}

// Tier by tier: the eigenvectors of a'a settle the large singular values, and a is rotated by
// them, which costs no digits, to leave a smaller problem holding only the rest. This is backward
// stable like bidiagonalisation, but spends its time in matrix products.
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
  // Each column of a tall matrix is resolved on its own scale, a wide matrix only as a whole.
  const double floor = wide ? 16 * kEpsilon * a.norm() / std::sqrt(volume(a.rows())) : 0;
  const double least_noise = a.size() > 0 ? std::max(floor, noise.minCoeff()) : 0;
  const double negligible = std::max(kUnderflow, least_noise / std::sqrt(volume(a.size()) + 1));
  Svd svd = tall_svd(wide ? Matrix(a.transpose()) : Matrix(a), negligible);
  if (wide) svd.left.swap(svd.right);

  std::vector<int> kept;
  for (int j = 0; j < svd.values.size() && svd.values[j] > 0; ++j) {
    const double error = safe_norm(noise.cwiseProduct(svd.right.col(j)));
    if (svd.values[j] > floor + error) kept.push_back(j);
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
