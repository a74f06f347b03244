#include "bounded/projected_path.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "likelihood/line_search.h"
#include "likelihood/secants.h"
#include "runtime/runtime.h"

namespace pcridge {

// Parameters that a step by the diagonal would take to a limit go there. The others take an L-BFGS
// step among themselves.
class ProjectedPath::Descent {
 public:
  Descent(const ProjectedPath& path, double shift, Vector start)
      : trial(std::move(start)),
        path_(path),
        shift_(shift),
        inverse_((path.curvatures_ + shift * path.penalties_).cwiseInverse()),
        secants_(trial.size()) {}

  // Takes the loss and its gradient at `trial`, and sets the next.
  void advance(double loss, VectorSpan gradient) {
    const auto pull = shift_ * path_.penalties_.cwiseProduct(trial);
    const double value = loss + pull.dot(trial) / 2;
    gradient += pull;
    if (point.size() == 0 && !std::isfinite(value)) {
      trial = (trial + path_.null_) / 2;
      return;
    }
    if (point.size() > 0 && !accepts(value, gradient)) return;
    point = trial;
    gradient_ = gradient;
    value_ = value;
    if (is_certain()) {
      state = State::kCertain;
    } else {
      choose_step();
    }
  }

  Vector point;
  Vector trial;
  State state = State::kRough;

 private:
  // Otherwise it shortens the step.
  bool accepts(double value, const VectorView& gradient) {
    const Vector step = trial - point;
    const double slope = gradient_.dot(step);
    const double later = gradient.dot(step);
    if (!is_improvement({value_, slope}, {value, later}, path_.likelihood_.weight())) {
      const double best = slope / (slope - later);
      set_trial(std::isfinite(best) ? std::clamp(best, 0.05, 0.5) * length_ : 0.05 * length_);
      return false;
    }
    const Vector change = is_free_.cwiseProduct(gradient - gradient_);
    const double curvature = change.dot(step);
    if (curvature > 0) {
      secants_.add(is_free_.cwiseProduct(step), change, curvature);
      scale_ = curvature / change.cwiseAbs2().dot(inverse_);
    }
    return true;
  }

  bool is_certain() const {
    const Likelihood& likelihood = path_.likelihood_;
    const auto g = gradient_.array();
    const auto is_blocked = (point.array() <= path_.box_.lower.array() && g >= 0) ||
                            (point.array() >= path_.box_.upper.array() && g <= 0);
    const Index f = likelihood.free_size();
    const double unit = likelihood.loss().link_scale() * std::sqrt(likelihood.weight());
    const double least = shift_ * likelihood.penalties().minCoeff();
    return is_blocked.select(0, g).matrix().norm() <=
               kStepTolerance * least * point.tail(point.size() - f).norm() &&
           gradient_.head(f).cwiseProduct(inverse_.head(f)).norm() <=
               kStepTolerance * (unit + point.head(f).norm()) / 10;
  }

  void choose_step() {
    const Vector plain = -std::min(scale_, 1.0) * inverse_.cwiseProduct(gradient_);
    const auto reached = (point + plain).array();
    is_free_ =
        (reached > path_.box_.lower.array() && reached < path_.box_.upper.array()).cast<double>();
    step_ = is_free_.cwiseProduct(gradient_);
    secants_.before_solving(step_);
    step_.array() *= scale_ * inverse_.array() * is_free_.array();
    secants_.after_solving(step_);
    step_ = (is_free_.array() > 0).select(-step_, plain);
    set_trial(1);
  }

  // Clipping may turn a long step uphill.
  void set_trial(double length) {
    for (length_ = length;; length_ /= 2) {
      trial = path_.box_.clip(point + length_ * step_);
      const auto move = trial - point;
      if (!(move.tail(path_.likelihood_.penalties().size()).norm() >
            kStalledStep * point.tail(path_.likelihood_.penalties().size()).norm()) &&
          !(move.norm() > kStalledStep * point.norm())) {
        state = State::kNear;
        return;
      }
      if (gradient_.dot(move) < 0) return;
    }
  }

  const ProjectedPath& path_;
  double shift_;
  Vector inverse_;  // Of the diagonal.
  Secants secants_;
  double scale_ = 1;
  double value_ = 0;
  Vector gradient_;
  Vector is_free_;
  Vector step_;
  double length_ = 1;
};

ProjectedPath::ProjectedPath(const Likelihood& likelihood, const Box& box, const VectorView& null,
                             const VectorView& shifts, Index most_steps)
    : parameters(likelihood.size(), shifts.size()),
      states(shifts.size(), State::kUntried),
      likelihood_(likelihood),
      box_(box),
      null_(box.clip(null)),
      shifts_(shifts.cwiseMin(kLargestSquarable)),
      most_steps_(most_steps),
      curvatures_(rough_diagonal(likelihood, mean_row_curvatures(likelihood, null))),
      penalties_(Vector::Zero(likelihood.size())) {
  if (likelihood.penalties().size() == 0) return;
  penalties_.tail(likelihood.penalties().size()) = likelihood.penalties();
  const Index most = std::clamp<Index>(kMostBatchDoubles / likelihood.size(), 1, kMostBatchColumns);
  // Each round starts from the fits on either side.
  for (Index stride = kFirstStride; stride > 0; stride /= 2) {
    std::vector<int> round;
    for (int l = 0; l < shifts.size() && shifts[l] > 0 && states[l] != State::kRough; ++l) {
      if (states[l] == State::kUntried && l % stride == 0) round.push_back(l);
    }
    const Indices all = as_indices(round);
    for (Index first = 0; first < all.size(); first += most) {
      solve(all.segment(first, std::min(most, all.size() - first)));
    }
  }
}

// A slope behaves like 1 / shift when that is large, so (curvature + shift) times it is
// interpolated.
Vector ProjectedPath::start_for(Index l) const {
  Index above = l;
  Index below = l;
  while (above >= 0 && states[above] == State::kUntried) --above;
  while (below < shifts_.size() && states[below] == State::kUntried) ++below;
  if (above < 0) return null_;
  if (below == shifts_.size() || !(shifts_[above] > shifts_[below])) return parameters.col(above);
  const double along =
      std::log(shifts_[above] / shifts_[l]) / std::log(shifts_[above] / shifts_[below]);
  const auto weighted = [&](Index k) {
    return parameters.col(k).cwiseProduct(curvatures_ + shifts_[k] * penalties_);
  };
  const auto first = parameters.col(above).array();
  const auto second = parameters.col(below).array();
  const Vector between = ((1 - along) * weighted(above) + along * weighted(below))
                             .cwiseQuotient(curvatures_ + shifts_[l] * penalties_);
  return box_.clip((first == second).select(first, between.array()).matrix());
}

void ProjectedPath::solve(const IndexView& batch) {
  std::vector<Descent> searches;
  searches.reserve(batch.size());
  std::vector<Descent*> open;
  for (Index b = 0; b < batch.size(); ++b) {
    open.push_back(&searches.emplace_back(*this, shifts_[batch[b]], start_for(batch[b])));
  }
  for (Index step = 0; step < most_steps_ && !open.empty(); ++step) {
    checkpoint();
    const auto count = static_cast<Index>(open.size());
    Matrix trials(likelihood_.size(), count);
    for (Index b = 0; b < count; ++b) trials.col(b) = open[b]->trial;
    Likelihood::Evaluation found = likelihood_.evaluate(trials);
    parallel_for(count, volume(40, kFlopsPerRead, trials.size()),
                 [&](Index b) { open[b]->advance(found.losses[b], found.gradients.col(b)); });
    const auto is_done = [](const Descent* search) { return search->state != State::kRough; };
    open.erase(std::remove_if(open.begin(), open.end(), is_done), open.end());
  }
  for (Index b = 0; b < batch.size(); ++b) {
    parameters.col(batch[b]) = searches[b].point.size() > 0 ? searches[b].point : null_;
    states[batch[b]] = searches[b].state;
  }
}

}  // namespace pcridge
