#include "solve/krylov_system.h"

#include <algorithm>

#include "linalg/products.h"

namespace pcridge {
namespace {

// Rounding leads a long run into the null space of wide data. The Ritz values that it finds there
// explain nothing of the response, and are left off.
Vector explaining_ritz_values(const Tridiagonal& t) {
  const Eigenpairs ritz = t.leading_eigenpairs(t.size());
  const Eigen::ArrayXd explained = ritz.vectors.row(0).transpose().array().square() /
                                   ritz.values.array().max(kEpsilon * ritz.values[0]);
  const double negligible = kLeastExplained * explained.sum();
  Index count = t.size();
  while (count > 1 && explained[count - 1] < negligible) --count;
  return ritz.values.head(count);
}

}  // namespace

std::optional<Eigenpairs> KrylovSystem::eigenpairs_of(const Operator& times, Index count) const {
  const auto affordable = static_cast<Index>(kMostBasisDoubles / volume(size()));
  const Index most_steps = std::min(budget_.components, std::max(5 * count + 200, affordable));
  if (most_steps < 2 * count + 10) return std::nullopt;
  return lanczos_eigenpairs(times, size(), count, most_steps, budget_.impatient);
}

std::optional<Components> KrylovSystem::components(Index count) {
  if (noise_.size() > 0) return components_by_tiers(count);
  std::optional<Eigenpairs> pairs = leading_eigenpairs(count);
  return pairs ? from_eigenpairs(std::move(*pairs)) : std::nullopt;
}

// Only the eigenvalues near the largest keep their digits. Once their vectors are taken out, before
// and after each product with the rows, the rest are as accurate as an SVD would find them.
std::optional<Components> KrylovSystem::components_by_tiers(Index count) const {
  Eigenpairs found{Vector(), Matrix(size(), 0)};
  const Operator deflated = [&](Vector v) {
    orthogonalize(found.vectors, v);
    v = times_(v);
    orthogonalize(found.vectors, v);
    return v;
  };
  while (found.values.size() < count) {
    Lanczos survey(deflated, probe_matrix(size(), 1, 0), kFirstGridSteps, found.vectors);
    const Tridiagonal& t = survey.tridiagonal();
    while (t.size() < kFirstGridSteps && !survey.exhausted()) survey.step();
    // A short run finds the few that stand far above the rest, if there are any.
    const Index apart = std::max<Index>(t.count_above(kTierRatio * t.eigenvalue(0)), 1);
    const Index wanted = count - found.values.size();
    const std::optional<Eigenpairs> tier =
        eigenpairs_of(deflated, apart < t.size() ? std::min(apart, wanted) : wanted);
    if (!tier) return std::nullopt;
    for (Index j = 0; j < tier->values.size() && tier->values[j] >= kTierRatio * tier->values[0];
         ++j) {
      if (!(tier->values[j] > noise_.cwiseProduct(tier->vectors.col(j)).squaredNorm())) {
        return as_components(std::move(found));  // The rank ends here.
      }
      Vector vector = tier->vectors.col(j);
      orthogonalize(found.vectors, vector);
      append(found.values, tier->values.segment(j, 1));
      append_columns(found.vectors, vector);
    }
  }
  return as_components(std::move(found));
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
  const Lanczos& lanczos =
      run(r, least_grid_shift(first_estimate), nearly_square ? kShortRunSteps : budget_.grid);
  const Vector ritz = explaining_ritz_values(lanczos.tridiagonal());
  const double unpenalised = ritz[ritz.size() - 1] * kUnpenalisedShift;
  double bottom = std::max(least_grid_shift(ritz[0]), unpenalised / 10);
  while (bottom < ritz[0] && !lanczos.solves(bottom)) bottom *= 2;
  if (bottom <= unpenalised) return SpectrumEnds{ritz[0], ritz[ritz.size() - 1], 0};
  // A run that conditioning has stopped says nothing of how far the data go.
  const bool too_long = lanczos.tridiagonal().size() >= kShortRunSteps;
  if (!budget_.last_resort && !(nearly_square && too_long)) return std::nullopt;
  return SpectrumEnds{ritz[0], 0, bottom};
}

std::optional<Index> KrylovSystem::steps(double shift, Index most) {
  Index r = 0;
  if (rhs().colwise().squaredNorm().maxCoeff(&r) == 0) return std::nullopt;
  const Lanczos& lanczos = run(r, shift, most);
  if (!lanczos.solves(shift) || lanczos.tridiagonal().size() > most) return std::nullopt;
  return lanczos.tridiagonal().size();
}

// Gauss's rule, from the run that found the ends. It says nothing of the other responses.
std::optional<Vector> KrylovSystem::explained() {
  const Tridiagonal& t = run_->tridiagonal();
  Vector explained = Vector::Zero(rhs().cols());
  explained[run_response_] = rhs().col(run_response_).squaredNorm() *
                             t.solve(Vector::Zero(1), Vector::Unit(t.size(), 0))(0, 0);
  return explained;
}

}  // namespace pcridge
