#include "model/ridge.h"

#include <algorithm>
#include <cmath>

#include "linalg/products.h"
#include "linalg/runtime.h"

namespace pcridge {
namespace {

Index krylov_limit(const Problem& problem) {
  constexpr Index kMostImplicitSteps = 20000;
  if (problem.route == Route::kImplicit) return kMostImplicitSteps;
  // A third of the steps that would exhaust the space costs as much as tridiagonalising.
  return problem.size() / (3 * problem.response.cols());
}

}  // namespace

bool is_last_resort(const Problem& problem) {
  constexpr Index kLargestDenseFallback = 2000;
  return problem.route == Route::kImplicit && problem.most_rank() > kLargestDenseFallback;
}

double penalty_ratio(PenaltyUnits units, double weight, double y_squares) {
  if (units == PenaltyUnits::kTextbook) return 1;
  // A constant response has zero slopes at any penalty.
  if (units == PenaltyUnits::kPerWeight || y_squares <= 0) return weight;
  return weight / std::sqrt(y_squares / weight);
}

double penalty_ratio(PenaltyUnits units, const Scaling& scaling) {
  return penalty_ratio(units, scaling.weight, scaling.y_squares[0]);
}

Vector shifts_for(const VectorView& lambda, double ratio, double gain) {
  constexpr double kLargestShift = 1e300;
  return (lambda.array() * ratio * gain * gain).min(kLargestShift);
}

RidgeSolver::RidgeSolver(const Problem& problem, bool try_krylov) : problem_(problem) {
  constexpr Index kFewestUsefulSteps = 60;
  try_krylov_ =
      problem.route == Route::kImplicit || (try_krylov && problem.route != Route::kOrthogonal &&
                                            krylov_limit(problem) >= kFewestUsefulSteps);
}

std::optional<Matrix> RidgeSolver::solve(const VectorView& shifts) {
  const Index columns = shifts.size() * problem_.response.cols();
  require_memory(volume(3, problem_.data.x->cols(), columns), "the coefficients");
  if (problem_.most_rank() == 0) return Matrix::Zero(problem_.size(), columns);
  if (problem_.route == Route::kOrthogonal) return solve_by_svd(shifts);
  if (try_krylov_ && !tridiagonalization_) {
    std::optional<Matrix> solution = solve_by_krylov(shifts);
    if (solution || problem_.route == Route::kImplicit) return solution;
  }
  try_krylov_ = false;
  return solve_by_tridiagonal(shifts);
}

// A Krylov run can overlook small eigenvalues, so its spectrum is trusted only as a last resort.
bool RidgeSolver::is_well_conditioned(const Tridiagonal& t, double shift,
                                      bool trust_spectrum) const {
  const double least = (t.norm() + problem_.error_scale()) / kMostCondition;
  return shift >= least || (trust_spectrum && t.exceeds(least - shift));
}

const Lanczos& RidgeSolver::krylov(Index r, double shift, Index most_steps) {
  // Keeping a long basis orthogonal would cost more than the sparse products that it saves.
  constexpr Index kImplicitCapacity = 100;
  const bool implicit = problem_.route == Route::kImplicit;
  if (!run_ || run_response_ != r) {
    const Index capacity =
        implicit ? kImplicitCapacity : std::max(most_steps, krylov_limit(problem_));
    run_.emplace(gram_operator(problem_), problem_.response.col(r), capacity);
    run_response_ = r;
  }
  const Tridiagonal& t = run_->tridiagonal();
  while (t.size() < most_steps && !run_->solves(shift) &&
         is_well_conditioned(t, shift, is_last_resort(problem_))) {
    run_->step();
  }
  return *run_;
}

// One basis serves every shift: b = |c| Q (T + shift I)^-1 e_1.
std::optional<Matrix> RidgeSolver::solve_by_krylov(const VectorView& shifts) {
  const Index q = problem_.response.cols();
  const double least = shifts.minCoeff();
  Matrix solution = Matrix::Zero(problem_.size(), shifts.size() * q);
  for (Index r = 0; r < q; ++r) {
    const double norm = safe_norm(problem_.response.col(r));
    if (norm == 0) continue;
    const Lanczos& run = krylov(r, least, krylov_limit(problem_));
    const Tridiagonal& t = run.tridiagonal();
    if (!run.solves(least) || !is_well_conditioned(t, least, is_last_resort(problem_))) {
      return std::nullopt;
    }
    Matrix path = run.expand(t.solve(shifts, norm * Vector::Unit(t.size(), 0)));
    if (q == 1) return path;
    for (Index l = 0; l < shifts.size(); ++l) solution.col(l * q + r) = path.col(l);
  }
  return solution;
}

std::optional<Matrix> RidgeSolver::solve_by_tridiagonal(const VectorView& shifts) {
  const double least = shifts.minCoeff();
  // With more coordinates than rank, zero is an eigenvalue, which is known without decomposing.
  if (problem_.size() > problem_.most_rank() &&
      least * kMostCondition < problem_.matrix.diagonal().maxCoeff()) {
    return std::nullopt;
  }
  const Tridiagonalization& reduced = tridiagonalization();
  if (!is_well_conditioned(reduced.tridiagonal(), least, true)) return std::nullopt;
  Matrix rhs = problem_.response;
  reduced.rotate(Direction::kInverse, rhs);
  Matrix solution = reduced.tridiagonal().solve(shifts, rhs);
  reduced.rotate(Direction::kForward, solution);
  return solution;
}

// b = V diag(d / (d^2 + shift)) U'y
Matrix RidgeSolver::solve_by_svd(const VectorView& shifts) {
  const Components& svd = components();
  const Index q = svd.responses.cols();
  Matrix coordinates(svd.count(), shifts.size() * q);
  for (Index l = 0; l < shifts.size(); ++l) {
    coordinates.middleCols(l * q, q) =
        svd.responses.array().colwise() / (svd.values.array() + shifts[l] / svd.values.array());
  }
  return product(svd.directions, coordinates);
}

Index RidgeSolver::rank() {
  const Index most = problem_.most_rank();
  return most > 0 && problem_.route == Route::kOrthogonal ? components().count() : most;
}

double RidgeSolver::eigenvalue(Index k) {
  if (problem_.route == Route::kOrthogonal) return std::pow(components().values[k], 2);
  return tridiagonalization().tridiagonal().eigenvalue(k);
}

Vector RidgeSolver::eigenvalues() {
  if (problem_.most_rank() == 0) return {};
  if (problem_.route == Route::kOrthogonal) return components().values.cwiseAbs2();
  return tridiagonalization().tridiagonal().eigenvalues().head(problem_.most_rank());
}

const Tridiagonalization& RidgeSolver::tridiagonalization() {
  if (!tridiagonalization_) tridiagonalization_.emplace(problem_.matrix);
  return *tridiagonalization_;
}

const Components& RidgeSolver::components() {
  if (!components_) components_ = factor_components(problem_);
  return *components_;
}

std::optional<Vector> residual_squares(const Problem& problem, const MatrixView& solution,
                                       const VectorView& shifts) {
  constexpr double kLeastShare = 1e-4;
  if (problem.route == Route::kOrthogonal || problem.most_rank() == 0) return std::nullopt;
  const Index q = problem.response.cols();
  Vector squares(solution.cols());
  for (Index m = 0; m < solution.cols(); ++m) {
    const double shift = shifts[m / q];
    const auto b = solution.col(m);
    if (problem.route == Route::kKernel) {
      squares[m] = (shift * b).squaredNorm();  // y - K a = shift a
      continue;
    }
    // |y - Z b|^2 = y'y - b'Z'y - shift b'b
    squares[m] = problem.y_squares[m % q] - b.dot(problem.response.col(m % q) + shift * b);
    const double terms = problem.scaling.y_squares[m % q] + b.squaredNorm();
    if (squares[m] < kLeastShare * terms) return std::nullopt;
  }
  return squares;
}

}  // namespace pcridge
