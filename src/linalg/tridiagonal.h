#pragma once

#include "linalg/householder.h"
#include "linalg/types.h"

namespace pcridge {

// Eigenvalues descend.
struct Eigenpairs {
  Vector values;
  Matrix vectors;
};

// A symmetric tridiagonal matrix T. Entry i of `off_diagonal` joins rows i and i + 1; its last
// entry lies outside T.
struct Tridiagonal {
  Vector diagonal;
  Vector off_diagonal;

  Index size() const { return diagonal.size(); }
  // Bounds the largest eigenvalue.
  double norm() const;
  bool exceeds(double bound) const;  // Is every eigenvalue above `bound`?
  // Column l * q + r solves (T + shifts[l] I) x = column r of the q columns of `rhs`.
  Matrix solve(const VectorView& shifts, const MatrixView& rhs) const;
  Vector eigenvalues() const;
  Eigenpairs leading_eigenpairs(Index count) const;
};

// A = Q T Q', from the lower triangle of A.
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
