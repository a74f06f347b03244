#include "solve/krylov_system.h"

#include <algorithm>

namespace pcridge {

std::optional<Eigenpairs> KrylovSystem::leading_eigenpairs(Index count) const {
  const auto affordable = static_cast<Index>(kMostBasisDoubles / volume(size()));
  const Index most_steps = std::min(budget_.components, std::max(5 * count + 200, affordable));
  if (most_steps < 2 * count + 10) return std::nullopt;
  return lanczos_eigenpairs(times_, size(), count, most_steps);
}

std::optional<Components> KrylovSystem::components(Index count) {
  std::optional<Eigenpairs> pairs = leading_eigenpairs(count);
  return pairs ? from_eigenpairs(std::move(*pairs)) : std::nullopt;
}

// A run can overlook small eigenvalues, so its spectrum is trusted only as a last resort.
bool KrylovSystem::is_well_conditioned(const Tridiagonal& t, double shift) const {
  const double least = least_reliable(t.norm());
  return shift >= least || (budget_.last_resort && t.exceeds(least - shift));
}

const Lanczos& KrylovSystem::run(Index r, double shift, Index most_steps) {
  if (!run_ || run_response_ != r) {
    run_.emplace(times_, rhs().col(r), std::max(budget_.stored, kFirstGridSteps));
    run_response_ = r;
  }
  const Tridiagonal& t = run_->tridiagonal();
  while (t.size() < most_steps && !run_->solves(shift) && is_well_conditioned(t, shift)) {
    run_->step();
  }
  return *run_;
}

// x = |c| Q (T + shift I)^-1 e_1
std::optional<Matrix> KrylovSystem::solve(const VectorView& shifts) {
  const Index q = rhs().cols();
  const double least = shifts.minCoeff();
  Matrix solution = Matrix::Zero(size(), shifts.size() * q);
  for (Index r = 0; r < q; ++r) {
    const double norm = safe_norm(rhs().col(r));
    if (norm == 0) continue;
    const Lanczos& lanczos = run(r, least, budget_.solving);
    const Tridiagonal& t = lanczos.tridiagonal();
    if (!lanczos.solves(least) || !is_well_conditioned(t, least)) return std::nullopt;
    Matrix path = lanczos.expand(t.solve(shifts, norm * Vector::Unit(t.size(), 0)));
    if (q == 1) return path;
    for (Index l = 0; l < shifts.size(); ++l) solution.col(l * q + r) = path.col(l);
  }
  return solution;
}

// Goes as low as a bounded run can solve. If that falls short of the unpenalised fit, gives
// nothing, unless the whole spectrum would be of no use or out of reach.
std::optional<SpectrumEnds> KrylovSystem::ends(bool nearly_square) {
  Index r = 0;
  if (rhs().colwise().squaredNorm().maxCoeff(&r) == 0) return SpectrumEnds{1, 0, kUnpenalisedShift};
  const double first_estimate = run(r, 1, kFirstGridSteps).tridiagonal().norm();
  const Lanczos& lanczos = run(r, least_grid_shift(first_estimate), kMostGridSteps);
  const Vector ritz = lanczos.tridiagonal().eigenvalues();
  const double unpenalised = ritz[ritz.size() - 1] * kUnpenalisedShift;
  double bottom = std::max(least_grid_shift(ritz[0]), unpenalised / 10);
  while (bottom < ritz[0] && !lanczos.solves(bottom)) bottom *= 2;
  if (bottom > unpenalised && !budget_.last_resort && !nearly_square) return std::nullopt;
  return SpectrumEnds{ritz[0], 0, bottom};
}

}  // namespace pcridge
