#pragma once

#include "linalg/types.h"

namespace pcridge {

// The span of some solutions of (A + shift I) x = c, near which those for other shifts lie.
class Subspace {
 public:
  // Its basis is orthonormal once multiplied by `sizes`, which evens out the coordinates.
  Subspace(BlockOperator times, Vector sizes);

  void add(const MatrixView& solutions);
  // Galerkin's solution for each column of `residuals` and its shift.
  Matrix solve(const MatrixView& residuals, const VectorView& shifts) const;

 private:
  BlockOperator times_;
  Vector sizes_;
  Matrix basis_;  // V
  Matrix gram_;   // V'A V
  Matrix mass_;   // V'V
};

}  // namespace pcridge
