#include "likelihood/newton.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <stdexcept>
#include <utility>

#include "likelihood/secants.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

Index penalised_size(const Likelihood& likelihood) {
  return likelihood.size() - likelihood.free_size();
}

// Half the parameters or more might as well be all of them, which is exact. An approximation must
// cost no more to apply than a pass over the data.
Index affordable_rank(const Likelihood& likelihood, Index wanted) {
  const Index size = penalised_size(likelihood);
  if (2 * wanted >= size && volume(size, size) <= kMostHessianDoubles) return size;
  const double doubles = std::min(kMostHessianDoubles, likelihood.basis().columns().stored());
  return std::min(
      {wanted, size / 2, std::max(kFirstHessianRank, static_cast<Index>(doubles / volume(size)))});
}

}  // namespace

struct Newton::Search {
  explicit Search(Index size) : step(Vector::Zero(size)), secants(size) {}

  // Moves to the trial point if it is an improvement, and otherwise shortens the step.
  void try_point(const VectorView& trial, double trial_loss, VectorSpan trial_gradient,
                 const Vector& penalties) {
    const auto slopes = trial.tail(penalties.size()).array();
    const double trial_value = trial_loss + shift * (penalties.array() * slopes.square()).sum() / 2;
    trial_gradient.tail(penalties.size()).array() += shift * penalties.array() * slopes;
    ++steps_on_hessian;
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

  double shift = 0;
  double rounding_scale = 0;
  Optimum point;
  double value = 0;
  Vector gradient;
  Vector step;
  bool moved = true;
  std::shared_ptr<const Preconditioner> hessian;
  Index steps_on_hessian = 0;
  Secants secants;
  // The loss is about this many times flatter here than where its Hessian was taken.
  double flatness = 1;
};

Newton::Newton(const Likelihood& likelihood, Hessians hessians)
    : likelihood_(likelihood),
      hessians_(std::move(hessians)),
      weight_(likelihood.loss().sample().weights.sum()),
      least_penalty_(penalised_size(likelihood) > 0 ? likelihood.penalties().minCoeff() : 1) {}

Hessians Newton::first_hessian(const Likelihood& likelihood, const VectorView& start) {
  return {{std::numeric_limits<double>::infinity(),
           std::make_shared<const Preconditioner>(likelihood, start,
                                                  affordable_rank(likelihood, kFirstHessianRank))}};
}

std::vector<Optimum> Newton::minimize(const MatrixView& starts, const VectorView& shifts,
                                      bool rough) {
  std::vector<Search> searches(shifts.size(), Search(starts.rows()));
  std::vector<Search*> open;
  for (Index b = 0; b < shifts.size(); ++b) {
    searches[b].shift = std::min(weight_ * shifts[b], kLargestShift);
    searches[b].rounding_scale = likelihood_.weight();
    searches[b].point.parameters = starts.col(b);
    assign_hessian(searches[b]);
    open.push_back(&searches[b]);
  }
  const auto finished = [&](const Search* search) {
    const double deviance = likelihood_.loss().deviance(search->point.loss);
    return (rough && search->moved && search->steps_on_hessian > 2 &&
            -search->gradient.dot(search->step) <= kScoutError * deviance) ||
           has_converged(*search);
  };
  for (Index iteration = 1; !open.empty(); ++iteration) {
    if (iteration > kMostNewtonSteps) {
      throw std::runtime_error(
          "The fit did not converge at the smallest `lambda`. Use larger ones.");
    }
    evaluate(open);
    refresh_if_due(open);
    choose_steps(open);
    open.erase(std::remove_if(open.begin(), open.end(), finished), open.end());
  }
  // A separating direction looks converged once its gradient is below rounding.
  if (likelihood_.basis().can_separate()) refresh(searches.back(), searches.back().hessian->rank());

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
  const double flops = volume(8, kFlopsPerRead, trials.size());
  parallel_for(count, flops,
               [&](Index b) { trials.col(b) = searches[b]->point.parameters + searches[b]->step; });
  Likelihood::Evaluation found = likelihood_.evaluate(trials);
  parallel_for(count, flops, [&](Index b) {
    searches[b]->try_point(trials.col(b), found.losses[b], found.gradients.col(b),
                           likelihood_.penalties());
  });
}

// One product with a Hessian serves all its searches: (H / f + k)^-1 = f (H + f k)^-1.
void Newton::choose_steps(const std::vector<Search*>& searches) const {
  for (auto first = searches.begin(); first != searches.end();) {
    const Preconditioner& hessian = *(*first)->hessian;
    const auto end = std::find_if(first, searches.end(), [&](const Search* search) {
      return search->hessian.get() != &hessian;
    });
    const Index count = end - first;
    Matrix gradients(likelihood_.size(), count);
    Vector shifts(count);
    const double flops = volume(8, kFlopsPerRead, gradients.size());
    parallel_for(count, flops, [&](Index b) {
      shifts[b] = first[b]->flatness * first[b]->shift;
      gradients.col(b) = first[b]->gradient;
      first[b]->secants.before_solving(gradients.col(b));
    });
    Matrix steps = hessian.solve(gradients, shifts);
    parallel_for(count, flops, [&](Index b) {
      if (!first[b]->moved) return;
      steps.col(b) *= first[b]->flatness;
      first[b]->secants.after_solving(steps.col(b));
      first[b]->step = -steps.col(b);
    });
    first = end;
  }
}

// The next step estimates the error, but falls short where the preconditioner overstates the
// curvature. So the error must also be within |gradient| / shift, or the step far within tolerance,
// unless the Hessian was taken right here and only the directions that it omits are in doubt.
bool Newton::has_converged(const Search& search) const {
  if (!search.moved) return false;
  const Preconditioner& hessian = *search.hessian;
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
  const double rounding = 64 * kEpsilon * unit / (1 + search.shift / hessian.curvatures()[0]);
  if (step > kStepTolerance * size + rounding) return false;
  if (safe_norm(search.gradient.tail(m)) <=
      kGradientTolerance * size * search.shift * least_penalty_)
    return true;
  const double allowance =
      hessian.weight() == weight_ && likelihood_.are_near(parameters, hessian.point())
          ? std::min(kMostAllowance, 1 + hessian.omitted_curvature() / search.shift)
          : kMostAllowance;
  return step <= kStepTolerance * size / allowance + rounding;
}

// In passes over the data for one parameter vector.
double Newton::refresh_cost(Index rank) const {
  const Index f = likelihood_.free_size();
  const double decomposing =
      volume(6, rank, rank, likelihood_.size() + 2 * rank + 1000) + volume(24, f, f, f + 1000);
  return volume(rank + f) / 2 + decomposing / likelihood_.flops_per_gradient();
}

// The nearest in log(shift). The null model's counts as taken at its largest curvature.
void Newton::assign_hessian(Search& search) const {
  const double place = search.shift / weight_;
  auto nearest = hessians_.lower_bound(place);
  if (nearest != hessians_.begin()) {
    const Preconditioner& upper = *nearest->second;
    const double above = std::isinf(nearest->first) && upper.rank() > 0
                             ? upper.curvatures()[0] / upper.weight()
                             : nearest->first;
    if (place / std::prev(nearest)->first < above / place) --nearest;
  }
  if (nearest->second == search.hessian) return;
  search.hessian = nearest->second;
  search.steps_on_hessian = 0;
  search.secants.clear();
  search.flatness = search.hessian->weight() / weight_;
}

void Newton::refresh_if_due(const std::vector<Search*>& searches) {
  std::vector<Search*> slow;
  std::copy_if(
      searches.begin(), searches.end(), std::back_inserter(slow),
      [](const Search* search) { return search->steps_on_hessian >= kLeastStepsPerHessian; });
  if (slow.empty()) return;
  const auto waited_longer = [](const Search* a, const Search* b) {
    return a->steps_on_hessian > b->steps_on_hessian;
  };
  std::stable_sort(slow.begin(), slow.end(), waited_longer);
  const double wasted = volume(slow.size()) + kColumnsPerReading;
  wasted_passes_ += wasted;
  all_wasted_passes_ += wasted;
  // The middle one of those that have waited longest.
  const auto longest = std::equal_range(slow.begin(), slow.end(), slow.front(), waited_longer);
  const Search& at = *longest.first[(longest.second - longest.first) / 2];
  Index rank = at.hessian->rank();
  // A Hessian that omits too much grows as far as all the waste so far would have paid for.
  const bool is_short = at.hessian->omitted_curvature() > at.shift;
  if (is_short) rank = affordable_rank(likelihood_, 2 * rank);
  const bool stays_short = is_short && rank == at.hessian->rank();
  // Near saturation the curvature changes so fast that only Newton's own steps get on.
  const bool is_stuck =
      !stays_short && at.steps_on_hessian >= kMostStepsPerHessian * (is_short ? kPatience : 1);
  if (!is_stuck && wasted_passes_ < refresh_cost(rank) * volume(stays_short ? kPatience : 1))
    return;
  for (Index larger = rank; is_short && refresh_cost(larger) <= 2 * all_wasted_passes_;) {
    rank = std::exchange(larger, affordable_rank(likelihood_, 2 * larger));
    if (larger == rank) break;
  }
  refresh(at, rank);
  for (Search* search : searches) assign_hessian(*search);
}

void Newton::refresh(const Search& at, Index rank) {
  const auto fresh = std::make_shared<const Preconditioner>(likelihood_, at.point.parameters, rank);
  wasted_passes_ = 0;
  if (likelihood_.basis().can_separate() &&
      fresh->least_free_curvature() <
          kVanishedCurvature * hessians_.rbegin()->second->least_free_curvature()) {
    throw std::runtime_error(
        "No finite fit exists: unpenalised predictors separate `y`. Use a positive `lambda`, and a "
        "positive `penalty.factor` for them.");
  }
  for (auto other = hessians_.begin(); std::isfinite(other->first);) {
    const Preconditioner& older = *other->second;
    const bool outdone =
        older.rank() < rank &&
        older.omitted_curvature() > volume(kPatience) * other->first * older.weight();
    other = outdone ? hessians_.erase(other) : std::next(other);
  }
  // The largest shifts, bar the null model's, miss their Hessians least.
  while (hessians_.size() > 1 &&
         volume(hessians_.size(), fresh->doubles()) > kMostHessiansDoubles) {
    hessians_.erase(std::prev(hessians_.end(), 2));
  }
  hessians_[at.shift / weight_] = fresh;
}

}  // namespace pcridge
