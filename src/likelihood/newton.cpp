#include "likelihood/newton.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

#include "likelihood/secants.h"
#include "runtime/runtime.h"
#include "solve/conjugate_gradients.h"

namespace pcridge {
namespace {

Index penalised_size(const Likelihood& likelihood) {
  return likelihood.size() - likelihood.free_size();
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
      moved = std::isfinite(trial_slope + trial_value) &&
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
  double hessian_place = 0;  // Its key among the Hessians.
  Index steps_on_hessian = 0;
  Secants secants;
  // The loss is about this many times flatter here than where its Hessian was taken.
  double flatness = 1;
};

Newton::Newton(const Likelihood& likelihood, Hessians hessians, Index heirs)
    : likelihood_(likelihood),
      hessians_(std::move(hessians)),
      weight_(likelihood.loss().sample().weights.sum()),
      heirs_(heirs),
      least_penalty_(penalised_size(likelihood) > 0 ? likelihood.penalties().minCoeff() : 1) {}

Hessians Newton::first_hessian(const Likelihood& likelihood, const VectorView& start) {
  return {{std::numeric_limits<double>::infinity(),
           std::make_shared<const Preconditioner>(likelihood, start,
                                                  HessianShape::first(likelihood), kLargestShift)}};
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
      throw NoFit("The fit did not converge at the smallest `lambda`. Use larger ones.");
    }
    evaluate(open);
    refresh_if_due(open);
    choose_steps(open);
    parallel_for(static_cast<Index>(open.size()),
                 volume(8, kFlopsPerRead, starts.rows(), open.size()), [&](Index b) {
                   if (finished(open[b])) open[b] = nullptr;
                 });
    open.erase(std::remove(open.begin(), open.end(), nullptr), open.end());
  }
  // A separating direction looks converged once its gradient is below rounding.
  if (likelihood_.basis().can_separate()) {
    refresh(searches.back(), searches.back().hessian->shape());
  }

  std::vector<Optimum> optima;
  optima.reserve(searches.size());
  for (Search& search : searches) {
    search.point.parameters += search.step;
    optima.push_back(std::move(search.point));
  }
  return optima;
}

Vector Newton::solve_hessian(const VectorView& optimum, double shift, Vector vector) const {
  const Index m = penalised_size(likelihood_);
  const auto times = [&](const VectorView& direction) {
    Vector image = likelihood_.hessian_times(optimum, direction);
    image.tail(m) += shift * direction.tail(m);
    return image;
  };
  const auto inverse = [&](Vector solved) {
    hessians_.begin()->second->solve(solved, Vector::Constant(1, shift));
    return solved;
  };
  return conjugate_gradients(times, inverse, std::move(vector), kAdjointError, kMostAdjointSteps);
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
    Matrix steps(likelihood_.size(), count);
    Vector shifts(count);
    const double flops = volume(8, kFlopsPerRead, steps.size());
    parallel_for(count, flops, [&](Index b) {
      shifts[b] = first[b]->flatness * first[b]->shift;
      steps.col(b) = first[b]->gradient;
      first[b]->secants.before_solving(steps.col(b));
    });
    hessian.solve(steps, shifts);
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
  // Parameters of this size change the means much.
  const double unit = likelihood_.loss().link_scale() * std::sqrt(likelihood_.weight());
  const Vector& parameters = search.point.parameters;
  if (search.step.head(f).norm() > kStepTolerance * (unit + parameters.head(f).norm()) / 10) {
    return false;
  }
  if (m == 0) return true;
  const double size = safe_norm(parameters.tail(m));
  const double step = safe_norm(search.step.tail(m));
  const double rounding = 64 * kEpsilon * unit / (1 + search.shift / hessian.top_curvature());
  if (step > kStepTolerance * size + rounding) return false;
  if (safe_norm(search.gradient.tail(m)) <=
      kGradientTolerance * size * search.shift * least_penalty_)
    return true;
  const double allowance =
      hessian.weight() == weight_ && !hessian.is_by_class() &&
              likelihood_.are_near(parameters, hessian.point())
          ? std::min(kMostAllowance, 1 + hessian.omitted_curvature() / search.shift)
          : kMostAllowance;
  return step <= kStepTolerance * size / allowance + rounding;
}

// The nearest in log(shift). The null model's counts as taken at its largest curvature.
void Newton::assign_hessian(Search& search) {
  const double place = search.shift / weight_;
  auto nearest = hessians_.lower_bound(place);
  if (nearest != hessians_.begin()) {
    const Preconditioner& upper = *nearest->second;
    const double above = std::isinf(nearest->first) && upper.top_curvature() > 0
                             ? upper.top_curvature() / upper.weight()
                             : nearest->first;
    if (place / std::prev(nearest)->first < above / place) --nearest;
  }
  if (!nearest->second->suits(search.shift)) {
    if (search.hessian) return;
    refresh(search, nearest->second->shape());
    nearest = hessians_.find(place);
  }
  if (nearest->second == search.hessian) return;
  search.hessian = nearest->second;
  search.hessian_place = nearest->first;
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
  const Preconditioner& current = *at.hessian;
  // A Hessian that omits too much grows as far as all the waste so far would have paid for.
  const bool is_short = current.omitted_curvature() * volume(1 + heirs_) > at.shift ||
                        (current.is_by_class() && at.steps_on_hessian >= kMostStepsPerHessian);
  HessianShape shape = is_short ? current.shape().larger(likelihood_) : current.shape();
  const bool stays_short = is_short && shape == current.shape();
  // Near saturation the curvature changes so fast that only Newton's own steps get on.
  const bool is_stuck =
      !stays_short && at.steps_on_hessian >= kMostStepsPerHessian * (is_short ? kPatience : 1);
  // Where a new one would be much like the last, there is little to gain.
  const bool is_alike = shape == current.shape() &&
                        std::abs(std::log(at.hessian_place * weight_ / at.shift)) < kFirstSpacing;
  const double worth = stays_short || is_alike ? 1 / volume(kPatience) : volume(1 + heirs_);
  if (!is_stuck && wasted_passes_ * worth < shape.cost(likelihood_)) return;
  for (HessianShape larger = shape; is_short && larger.joint == shape.joint &&
                                    larger.cost(likelihood_) <= 2 * worth * all_wasted_passes_;) {
    shape = std::exchange(larger, larger.larger(likelihood_));
    if (larger == shape) break;
  }
  refresh(at, shape);
  for (Search* search : searches) assign_hessian(*search);
}

void Newton::refresh(const Search& at, HessianShape shape) {
  const auto fresh =
      std::make_shared<const Preconditioner>(likelihood_, at.point.parameters, shape, at.shift);
  wasted_passes_ = 0;
  if (likelihood_.basis().can_separate() &&
      fresh->least_free_curvature() <
          kVanishedCurvature * hessians_.rbegin()->second->least_free_curvature()) {
    throw NoFit(
        "No finite fit exists: unpenalised predictors separate `y`. Use a positive `lambda`, and a "
        "positive `penalty.factor` for them.");
  }
  for (auto other = hessians_.begin(); std::isfinite(other->first);) {
    const Preconditioner& older = *other->second;
    const bool outdone =
        older.shape().rank < shape.rank &&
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
