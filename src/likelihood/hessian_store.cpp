#include "likelihood/hessian_store.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

namespace pcridge {

Hessians first_hessian(const Likelihood& likelihood, const VectorView& start) {
  return {{std::numeric_limits<double>::infinity(),
           std::make_shared<const Preconditioner>(likelihood, start,
                                                  HessianShape::first(likelihood), kLargestShift)}};
}

HessianStore::HessianStore(const Likelihood& likelihood, Hessians hessians, Index heirs)
    : likelihood_(likelihood),
      hessians_(std::move(hessians)),
      weight_(likelihood.loss().sample().weights.sum()),
      heirs_(heirs) {}

// The nearest in log(shift). The null model's counts as taken at its largest curvature.
void HessianStore::assign(Search& search) {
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

void HessianStore::refresh_if_due(const std::vector<Search*>& searches) {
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
  for (Search* search : searches) assign(*search);
}

void HessianStore::refresh(const Search& at, HessianShape shape) {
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
