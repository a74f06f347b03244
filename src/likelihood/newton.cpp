#include "likelihood/newton.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "likelihood/secants.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

Index penalised_size(const Likelihood& likelihood) {
  return likelihood.size() - likelihood.free_size();
}

// Half the parameters or more might as well be all of them, which is exact.
Index affordable_rank(const Likelihood& likelihood, Index wanted) {
  const Index size = penalised_size(likelihood);
  if (2 * wanted >= size && volume(size, size) <= kMostHessianDoubles) return size;
  return std::min(
      {wanted, size / 2,
       std::max(kFirstHessianRank, static_cast<Index>(kMostHessianDoubles / volume(size)))});
}

}  // namespace

struct Newton::Search {
  // Moves to the trial point if it is an improvement, and otherwise shortens the step.
  void try_point(const VectorView& trial, double trial_loss, VectorSpan trial_gradient,
                 Index penalised) {
    const double trial_value = trial_loss + shift * trial.tail(penalised).squaredNorm() / 2;
    trial_gradient.tail(penalised) += shift * trial.tail(penalised);
    if (gradient.size() > 0) {
      const double slope = gradient.dot(step);
      const double trial_slope = trial_gradient.dot(step);
      // The multiple of the step at which the slope would vanish.
      const double best_length = slope / (slope - trial_slope);
      // Near the optimum the decrease is below rounding, but slopes still show it.
      const bool level = trial_value <= value + 1e-11 * (std::abs(value) + rounding_scale);
      moved = std::isfinite(trial_slope) &&
              (trial_value < value + 1e-4 * slope || (level && trial_slope <= -0.8 * slope));
      if (!moved) {
        step *= std::isfinite(best_length) ? std::clamp(best_length, 0.05, 0.5) : 0.05;
        return;
      }
      if (trial_slope > slope) {
        secants.add(step, gradient, trial_gradient, trial_slope - slope);
        flatness = std::clamp(flatness * std::clamp(best_length, 0.5, 2.0), 0.25, 100.0);
      }
    }
    point.parameters = trial;
    point.loss = trial_loss;
    value = trial_value;
    gradient = trial_gradient;
  }

  void forget_curvature() {
    secants.clear();
    flatness = 1;
  }

  double shift = 0;
  double rounding_scale = 0;
  Optimum point;
  double value = 0;
  Vector gradient;
  Vector step;
  bool moved = true;
  Secants secants;
  // The loss is about this many times flatter here than where the shared Hessian was taken.
  double flatness = 1;
};

Newton::Newton(const Likelihood& likelihood, const VectorView& start)
    : likelihood_(likelihood),
      preconditioner_(likelihood, start, affordable_rank(likelihood, kFirstHessianRank)),
      first_free_curvature_(preconditioner_.least_free_curvature()) {}

std::vector<Optimum> Newton::minimize(const MatrixView& starts, const VectorView& shifts) {
  std::vector<Search> searches(shifts.size());
  std::vector<Search*> open;
  for (Index b = 0; b < shifts.size(); ++b) {
    searches[b].shift = shifts[b];
    searches[b].rounding_scale = likelihood_.weight();
    searches[b].point.parameters = starts.col(b);
    searches[b].step = Vector::Zero(starts.rows());
    open.push_back(&searches[b]);
  }
  for (Index iteration = 1, fresh = 0; !open.empty(); ++iteration) {
    if (iteration > kMostNewtonSteps) {
      throw std::runtime_error(
          "The fit did not converge at the smallest `lambda`. Use larger ones.");
    }
    evaluate(open);
    if (iteration - fresh >= kLeastStepsPerHessian && refresh_if_due(*open[open.size() / 2])) {
      fresh = iteration;
      for (Search* search : open) search->forget_curvature();
    }
    choose_steps(open);
    const auto finished = [&](const Search* search) { return has_converged(*search); };
    open.erase(std::remove_if(open.begin(), open.end(), finished), open.end());
  }
  // A separating direction looks converged once its gradient is below rounding.
  if (likelihood_.basis().can_separate())
    refresh(searches.back().point.parameters, preconditioner_.rank());

  std::vector<Optimum> optima;
  optima.reserve(searches.size());
  for (const Search& search : searches) {
    optima.push_back({search.point.parameters + search.step, search.point.loss});
  }
  return optima;
}

void Newton::evaluate(const std::vector<Search*>& searches) {
  checkpoint();
  const auto count = static_cast<Index>(searches.size());
  Matrix trials(likelihood_.size(), count);
  for (Index b = 0; b < count; ++b) {
    trials.col(b) = searches[b]->point.parameters + searches[b]->step;
  }
  Likelihood::Evaluation found = likelihood_.evaluate(trials);
  for (Index b = 0; b < count; ++b) {
    searches[b]->try_point(trials.col(b), found.losses[b], found.gradients.col(b),
                           penalised_size(likelihood_));
  }
  passes_since_refresh_ += volume(count) + kColumnsPerReading;
}

// One product with the preconditioner serves all searches: (H / f + k)^-1 = f (H + f k)^-1.
void Newton::choose_steps(const std::vector<Search*>& searches) const {
  const auto count = static_cast<Index>(searches.size());
  Matrix gradients(likelihood_.size(), count);
  Vector shifts(count);
  for (Index b = 0; b < count; ++b) {
    shifts[b] = searches[b]->flatness * searches[b]->shift;
    gradients.col(b) = searches[b]->gradient;
    searches[b]->secants.before_solving(gradients.col(b));
  }
  Matrix steps = preconditioner_.solve(gradients, shifts);
  for (Index b = 0; b < count; ++b) {
    if (!searches[b]->moved) continue;
    steps.col(b) *= searches[b]->flatness;
    searches[b]->secants.after_solving(steps.col(b));
    searches[b]->step = -steps.col(b);
  }
}

// The next step estimates the error, but falls short where the preconditioner overstates the
// curvature. So the error must also be within |gradient| / shift, or the step far within tolerance,
// unless the Hessian was taken right here and only the directions that it omits are in doubt.
bool Newton::has_converged(const Search& search) const {
  if (!search.moved) return false;
  const Index f = likelihood_.free_size();
  const Index m = penalised_size(likelihood_);
  // Parameters of this size move the linear predictors by about one.
  const double unit = std::sqrt(likelihood_.weight());
  const Vector& parameters = search.point.parameters;
  if (search.step.head(f).norm() > kStepTolerance * (unit + parameters.head(f).norm()) / 10) {
    return false;
  }
  if (m == 0) return true;
  const double size = safe_norm(parameters.tail(m));
  const double step = safe_norm(search.step.tail(m));
  const double rounding =
      64 * kEpsilon * unit / (1 + search.shift / preconditioner_.curvatures()[0]);
  if (step > kStepTolerance * size + rounding) return false;
  if (safe_norm(search.gradient.tail(m)) <= kGradientTolerance * size * search.shift) return true;
  const double allowance =
      preconditioner_.was_taken_near(parameters)
          ? std::min(kMostAllowance, 1 + preconditioner_.omitted_curvature() / search.shift)
          : kMostAllowance;
  return step <= kStepTolerance * size / allowance + rounding;
}

// In passes over the data for one parameter vector.
double Newton::refresh_cost(Index rank) const {
  const Index f = likelihood_.free_size();
  const double decomposing =
      volume(8, rank, rank, likelihood_.size() + 6 * rank + 2000) + volume(24, f, f, f + 1000);
  return volume(rank + f) / 2 + decomposing / likelihood_.flops_per_gradient();
}

bool Newton::refresh_if_due(const Search& at) {
  Index rank = preconditioner_.rank();
  if (preconditioner_.omitted_curvature() > at.shift) rank = affordable_rank(likelihood_, 2 * rank);
  if (passes_since_refresh_ < refresh_cost(rank)) return false;
  refresh(at.point.parameters, rank);
  return true;
}

void Newton::refresh(const VectorView& parameters, Index rank) {
  preconditioner_ = Preconditioner(likelihood_, parameters, rank);
  passes_since_refresh_ = 0;
  if (likelihood_.basis().can_separate() &&
      preconditioner_.least_free_curvature() < kVanishedCurvature * first_free_curvature_) {
    throw std::runtime_error(
        "No finite fit exists: unpenalised predictors separate `y`. Use a positive `lambda`, and a "
        "positive `penalty.factor` for them.");
  }
}

}  // namespace pcridge
