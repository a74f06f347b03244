#pragma once

#include <optional>

#include "linalg/tridiagonal.h"
#include "linalg/types.h"

namespace pcridge {

// Takes from v what the orthonormal `basis` spans.
void orthogonalize(const MatrixView& basis, Vector& v);

// Builds A Q = Q T + (last off-diagonal entry) q e', one column of Q a step. The first `capacity`
// columns are stored and kept orthogonal. Later ones follow the bare recurrence, which delays the
// solution of a linear system but does not spoil it, and are rebuilt when needed. All are kept
// orthogonal to the `locked` eigenvectors, and so see only the rest of the spectrum.
// Spectra's restarts would discard the T that solves every shift, and its caller cannot step it.
class Lanczos {
 public:
  Lanczos(Operator times, const VectorView& start, Index capacity,
          const MatrixView& locked = Matrix());

  void step() { step(times_(current_)); }
  // For a caller that multiplies the current column itself.
  const Vector& current() const { return current_; }
  void step(Vector image);
  // Has Q come to span an invariant subspace, so that no further step exists?
  bool exhausted() const { return exhausted_; }
  const Tridiagonal& tridiagonal() const { return tridiagonal_; }
  Matrix expand(const MatrixView& coordinates) const;  // Q coordinates

  // Has the solution of (A + shift I) x = start reached full accuracy?
  bool solves(double shift) const;

 private:
  Operator times_;
  Index locked_;
  Matrix basis_;  // The locked vectors, then Q.
  Vector previous_;
  Vector current_;
  Vector first_unstored_;
  Tridiagonal tridiagonal_;
  bool exhausted_ = false;
};

// The `count` largest eigenpairs, repeated ones included, unless they take over `most_steps`. An
// `impatient` run gives up as soon as that looks likely.
std::optional<Eigenpairs> lanczos_eigenpairs(const Operator& times, Index size, Index count,
                                             Index most_steps, bool impatient);

// Reproducible numbers in (-1, 1), which leave R's generator alone.
Matrix probe_matrix(Index rows, Index cols, Index seed);

}  // namespace pcridge
