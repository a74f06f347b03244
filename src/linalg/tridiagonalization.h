#pragma once

#include "linalg/householder.h"
#include "linalg/tridiagonal.h"
#include "linalg/types.h"

namespace pcridge {

// A = Q T Q', from the lower triangle of A. Eigen's is unblocked, and runs at the baseline's width.
class Tridiagonalization {
 public:
  explicit Tridiagonalization(Matrix symmetric);

  const Tridiagonal& tridiagonal() const { return tridiagonal_; }
  void rotate(Direction direction, MatrixSpan b) const;  // b <- Q b, or Q'b
  Eigenpairs leading_eigenpairs(Index count) const;

 private:
  Matrix packed_;
  Vector tau_;
  Tridiagonal tridiagonal_;
};

}  // namespace pcridge
