#include "model/default_grid.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/products.h"

namespace pcridge {
namespace {

using Range = std::pair<double, double>;

// A shift this many times the smallest eigenvalue leaves a nearly unpenalised fit.
constexpr double kUnpenalisedShift = 1e-2;

// Safely inside what cross-products can solve, in the folds too.
double least_reliable_shift(const Problem& problem, double largest) {
  return 3 * (largest + problem.error_scale()) / kMostCondition;
}

// The best shift is about (smallest eigenvalue) / F or more, for the least-squares F statistic, so
// data with little noise need the grid to reach further down.
double noise_allowance(RidgeSolver& solver, Index rank, double free_rows) {
  constexpr double kLeast = 1e-9;
  const Problem& problem = solver.problem();
  const double residual_df = free_rows - volume(rank);
  if (residual_df <= 0) return kUnpenalisedShift;
  const std::optional<Matrix> least_squares = solver.solve(Vector::Zero(1));
  if (!least_squares) return kUnpenalisedShift;
  double allowance = kUnpenalisedShift;
  for (Index r = 0; r < problem.response.cols(); ++r) {
    const Vector b = least_squares->col(r);
    const double explained = problem.route == Route::kOrthogonal
                                 ? product(problem.matrix, b).squaredNorm()
                                 : b.dot(problem.response.col(r));
    if (explained <= 0) continue;
    const double f_inverse = (problem.y_squares[r] / explained - 1) * volume(rank) / residual_df;
    allowance = std::min(allowance, f_inverse / 10);
  }
  return std::max(allowance, kLeast);
}

// Nearly square data have a few tiny eigenvalues by chance, and fitting those only adds noise.
bool is_nearly_square(const Problem& problem, double free_rows) {
  const double columns = volume(problem.scaling.penalised.size());
  return 20 * std::abs(free_rows - columns) <= columns;
}

std::optional<Range> range_from_spectrum(RidgeSolver& solver, double free_rows) {
  const Problem& problem = solver.problem();
  const Index rank = solver.rank();
  if (rank == 0) return Range{kNullShift, kUnpenalisedShift};
  const double largest = solver.eigenvalue(0);
  const double top = kNullShift * largest;
  const double smallest = solver.eigenvalue(rank - 1);
  const double reliable = least_reliable_shift(problem, largest);
  if (is_nearly_square(problem, free_rows) && smallest < reliable &&
      solver.eigenvalue(rank * 9 / 10) >= reliable) {
    return Range{top, reliable};
  }
  if (problem.route != Route::kOrthogonal && smallest < reliable) return std::nullopt;
  return Range{top, smallest * noise_allowance(solver, rank, free_rows)};
}

// Goes as low as a bounded Krylov run can solve. If that falls short of the unpenalised fit, gives
// nothing, unless the whole spectrum would be of no use or out of reach.
std::optional<Range> range_from_krylov(RidgeSolver& solver, double free_rows) {
  constexpr Index kFirstSteps = 10;
  constexpr Index kMostSteps = 300;
  const Problem& problem = solver.problem();
  Index r = 0;
  if (problem.response.colwise().squaredNorm().maxCoeff(&r) == 0) {
    return Range{kNullShift, kUnpenalisedShift};
  }
  const double first_estimate = solver.krylov(r, 1, kFirstSteps).tridiagonal().norm();
  const Lanczos& run = solver.krylov(r, least_reliable_shift(problem, first_estimate), kMostSteps);
  const Vector ritz = run.tridiagonal().eigenvalues();
  double bottom = std::max(least_reliable_shift(problem, ritz[0]),
                           ritz[ritz.size() - 1] * kUnpenalisedShift / 10);
  while (bottom < ritz[0] && !run.solves(bottom)) bottom *= 2;
  const bool falls_short = bottom > ritz[ritz.size() - 1] * kUnpenalisedShift;
  if (falls_short && !is_last_resort(problem) && !is_nearly_square(problem, free_rows)) {
    return std::nullopt;
  }
  return Range{kNullShift * ritz[0], bottom};
}

}  // namespace

Vector geometric_sequence(double first, double last, Index count) {
  const double step = std::log(last / first) / volume(std::max<Index>(count - 1, 1));
  Vector sequence(count);
  for (Index i = 0; i < count; ++i) sequence[i] = first * std::exp(step * volume(i));
  return sequence;
}

std::optional<Vector> default_shifts(RidgeSolver& solver, Index count, double observations) {
  constexpr Index kLargestSpectrum = 1500;
  const Problem& problem = solver.problem();
  const double free_rows = observations - volume(problem.scaling.count - problem.free_rows());
  const bool implicit = problem.route == Route::kImplicit;
  std::optional<Range> range;
  if (implicit || (problem.route != Route::kOrthogonal && problem.most_rank() > kLargestSpectrum)) {
    range = range_from_krylov(solver, free_rows);
  }
  if (!range && !implicit) range = range_from_spectrum(solver, free_rows);
  if (!range) return std::nullopt;
  return geometric_sequence(range->first, range->second, count);
}

}  // namespace pcridge
