#pragma once

#include "linalg/types.h"

namespace pcridge {

// A symmetric tridiagonal matrix T. Entry i of `off_diagonal` joins rows i and i + 1; its last
// entry lies outside T. Eigen has no solver, Sturm count or bisection for such a matrix.
struct Tridiagonal {
  Vector diagonal;
  Vector off_diagonal;

  Index size() const { return diagonal.size(); }
  // Bounds the largest eigenvalue.
  double norm() const;
  Index count_above(double bound) const;  // Of the eigenvalues.
  bool exceeds(double bound) const { return count_above(bound) == size(); }
  // Column l * q + r solves (T + shifts[l] I) x = column r of the q columns of `rhs`.
  Matrix solve(const VectorView& shifts, const MatrixView& rhs) const;
  Vector inverse_traces(const VectorView& shifts) const;  // Of each T + shifts[l] I.
  Vector eigenvalues() const;
  double eigenvalue(Index k) const;  // Entry k of those, at far less cost.
  Eigenpairs leading_eigenpairs(Index count) const;
};

}  // namespace pcridge
