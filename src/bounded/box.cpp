#include "bounded/box.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "runtime/runtime.h"

namespace pcridge {
namespace {

// Newton's method on one face after another. A step that is clipped to the box may change many
// limits at once. Where that gains little, the step goes as far as the first limit, as in Lawson
// and Hanson's method, which always gains and so cannot cycle. A library's solver
// would need the Hessian formed, and could not start from the last penalty's face.
class BoxSearch {
 public:
  BoxSearch(const Box& box, Curvature& curvature, const VectorView& penalties, Vector gradient,
            Vector& point)
      : box_(box),
        curvature_(curvature),
        penalties_(penalties),
        gradient_(std::move(gradient)),
        point_(point) {}

  bool run() {
    std::vector<int> solved;  // The face on which the point is least, if any.
    for (Index round = 0; round < kMostBoxRounds + 3 * point_.size(); ++round) {
      checkpoint();
      std::vector<int> face;
      for (int j = 0; j < point_.size(); ++j) {
        if (box_.lower[j] < box_.upper[j] && !is_blocked(j, -gradient_[j])) face.push_back(j);
      }
      if (std::includes(solved.begin(), solved.end(), face.begin(), face.end())) return true;
      Vector step = -curvature_.solve(as_indices(face), penalties_, gradient_);
      if (safe_norm(step) <= kRounding * safe_norm(point_)) return true;
      solved.clear();
      if (reach(step).first < 1) {
        if (try_move(box_.clip(point_ + step), -kClippedGain * gradient_.dot(step) / 2)) continue;
        step = unblocked_step(face, std::move(step));
      }
      if (go_along(step)) solved = std::move(face);
    }
    return false;
  }

 private:
  bool is_blocked(Index j, double direction) const {
    return (point_[j] <= box_.lower[j] && direction <= 0) ||
           (point_[j] >= box_.upper[j] && direction >= 0);
  }

  // The share of the step at which it meets a limit, and the parameter that does.
  std::pair<double, Index> reach(const Vector& step) const {
    std::pair<double, Index> first{1, -1};
    for (Index j = 0; j < step.size(); ++j) {
      if (step[j] == 0) continue;
      const double share = ((step[j] < 0 ? box_.lower[j] : box_.upper[j]) - point_[j]) / step[j];
      if (share < first.first) first = {share, j};
    }
    return first;
  }

  // Takes from the face whatever its own step would push outwards.
  Vector unblocked_step(std::vector<int>& face, Vector step) {
    for (;;) {
      const auto end =
          std::remove_if(face.begin(), face.end(), [&](int j) { return is_blocked(j, step[j]); });
      if (end == face.end()) return step;
      face.erase(end, face.end());
      step = -curvature_.solve(as_indices(face), penalties_, gradient_);
    }
  }

  // Tells whether the whole step stayed within the box.
  bool go_along(const Vector& step) {
    const auto [share, limited] = reach(step);
    double tried = 1;
    for (Index k = 0; k < kMostClippedTrials && tried > share; ++k, tried /= 2) {
      // It must gain more than going to the first limit would.
      const double sure = -gradient_.dot(step) * share * (1 - share / 2);
      if (try_move(box_.clip(point_ + tried * step), sure)) return false;
    }
    Vector target = box_.clip(point_ + share * step);
    if (limited >= 0) target[limited] = (step[limited] < 0 ? box_.lower : box_.upper)[limited];
    try_move(target, -kLargestShift);
    return limited < 0;
  }

  bool try_move(const Vector& target, double least_gain) {
    const Vector move = target - point_;
    const Vector image = curvature_.times(move) + penalties_.cwiseProduct(move);
    if (!(-move.dot(gradient_ + image / 2) > least_gain)) return false;
    point_ = target;
    gradient_ += image;
    return true;
  }

  const Box& box_;
  Curvature& curvature_;
  Vector penalties_;
  Vector gradient_;
  Vector& point_;
};

}  // namespace

bool minimize_in_box(const Box& box, Curvature& curvature, const VectorView& penalties,
                     Vector gradient, Vector& point) {
  return BoxSearch(box, curvature, penalties, std::move(gradient), point).run();
}

}  // namespace pcridge
