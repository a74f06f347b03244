#pragma once

#include <optional>
#include <vector>

#include "linalg/lanczos.h"
#include "linalg/tridiagonalization.h"
#include "model/components.h"
#include "reduce/problem.h"

namespace pcridge {

// The meanings of lambda, by the k of RSS + k sum(beta^2) that they give.
enum class PenaltyUnits {
  kTextbook,   // k = lambda
  kPerWeight,  // k = W lambda
  kGaussian,   // k = W lambda / s_y
};

// k / lambda for a training set of the given weight and centred sum of squares of y.
double penalty_ratio(PenaltyUnits units, double weight, double y_squares);
double penalty_ratio(PenaltyUnits units, const Scaling& scaling);

// What to add to the eigenvalues of Z'Z, for the textbook penalties `ratio` * `lambda`.
Vector shifts_for(const VectorView& lambda, double ratio, double gain);

// Has the problem no affordable route but this one?
bool is_last_resort(const Problem& problem);

// Solves (Z'Z + shift I) b = Z'y for any shifts, keeping its decomposition between calls.
class RidgeSolver {
 public:
  // A Krylov solve is much cheaper than a decomposition unless some shift is tiny, when it is
  // wasted; `try_krylov` passes on what an earlier training set found.
  RidgeSolver(const Problem& problem, bool try_krylov);

  const Problem& problem() const { return problem_; }
  bool used_krylov() const { return try_krylov_; }

  // Gives nothing if the problem's route cannot answer accurately.
  std::optional<Matrix> solve(const VectorView& shifts);
  // The spectrum of Z'Z: its largest most_rank() eigenvalues, or those above rounding level on the
  // orthogonal route. Not for the implicit route.
  Index rank();
  Vector eigenvalues();
  double eigenvalue(Index k);
  // A Krylov run for response r, advanced until it solves `shift` or has taken `most_steps`.
  const Lanczos& krylov(Index r, double shift, Index most_steps);

 private:
  std::optional<Matrix> solve_by_krylov(const VectorView& shifts);
  std::optional<Matrix> solve_by_tridiagonal(const VectorView& shifts);
  Matrix solve_by_svd(const VectorView& shifts);
  bool is_well_conditioned(const Tridiagonal& t, double shift, bool trust_spectrum) const;
  const Tridiagonalization& tridiagonalization();
  const Components& components();

  const Problem& problem_;
  bool try_krylov_;
  std::optional<Lanczos> run_;
  Index run_response_ = -1;
  std::optional<Tridiagonalization> tridiagonalization_;
  std::optional<Components> components_;
};

// The residual sums of squares of a solution, unless finding them this way would cancel.
std::optional<Vector> residual_squares(const Problem& problem, const MatrixView& solution,
                                       const VectorView& shifts);

}  // namespace pcridge
