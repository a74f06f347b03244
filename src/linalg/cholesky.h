#pragma once

#include <optional>

#include "linalg/types.h"

namespace pcridge {

// A = L L', for a positive definite A. Eigen's LLT would multiply its panels at the baseline's
// width and on one thread; these go through add_product().
class Cholesky {
 public:
  // From the lower triangle of A. Nothing if a pivot is not positive.
  static std::optional<Cholesky> of(Matrix lower);

  Matrix factor() const { return factor_.triangularView<Eigen::Lower>(); }
  double log_determinant() const { return 2 * factor_.diagonal().array().log().sum(); }
  // The least share of its entry on A's `diagonal` that a pivot has kept.
  double least_pivot_share(const VectorView& diagonal) const {
    return diagonal.size() > 0 ? factor_.diagonal().cwiseAbs2().cwiseQuotient(diagonal).minCoeff()
                               : 1;
  }
  Matrix solve(Matrix b) const;
  Matrix inverse() const;

 private:
  Cholesky() = default;
  // b <- L^-1 b. If b is the identity, each panel's later columns are still zero.
  void solve_lower(MatrixSpan b, bool from_identity) const;

  Matrix factor_;
};

}  // namespace pcridge
