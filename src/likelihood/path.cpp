#include "likelihood/path.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "runtime/runtime.h"

namespace pcridge {
namespace {

double distance(double a, double b) { return a == b ? 0 : std::abs(std::log(a / b)); }

// Lagrange's weights for the value at zero.
Vector weights_at_zero(const VectorView& places) {
  Vector weights(places.size());
  for (Index k = 0; k < places.size(); ++k) {
    double above = 1;
    double below = 1;
    for (Index other = 0; other < places.size(); ++other) {
      if (other == k) continue;
      above *= places[other];
      below *= places[other] - places[k];
    }
    weights[k] = above / below;
  }
  return weights;
}

}  // namespace

LikelihoodPath::LikelihoodPath(const Likelihood& likelihood, Vector null, Index heirs)
    : likelihood_(likelihood),
      null_(std::move(null)),
      newton_(likelihood, first_hessian(likelihood, null_), heirs) {}

LikelihoodPath::LikelihoodPath(const Likelihood& likelihood, const LikelihoodPath& guide,
                               Index heirs)
    : likelihood_(likelihood),
      guide_(&guide),
      null_(guide.null_),
      newton_(likelihood, guide.newton_.hessians(), heirs) {}

double LikelihoodPath::top_curvature() const {
  const Preconditioner& hessian = *newton_.hessians().rbegin()->second;
  return hessian.top_curvature() / hessian.weight();
}

// Rough fits are not smooth.
Vector LikelihoodPath::baseline(double shift) const {
  return guide_ != nullptr && !guide_->rough_ ? guide_->guess(shift) : null_;
}

// A penalised parameter behaves like 1 / shift when that is large, so (top + shift) times it is
// interpolated. Beyond the nodes, the nearest stands in.
Vector LikelihoodPath::guess(double shift) const {
  const auto known = solved_.find(shift);
  if (known != solved_.end()) return known->second.parameters;
  const double place = std::log(shift);
  const Index above = first_node_from(place);
  const auto count = static_cast<Index>(nodes_.size());
  const bool within = above > 0 && above < count;
  if (guide_ != nullptr && !within && (guide_->rough_ || count == 0)) return guide_->guess(shift);
  Vector start = baseline(shift);
  if (count == 0) return start;

  // The nearest nodes are those from `first` up to `end`.
  Index first = above;
  Index end = above;
  do {
    const double down = first > 0 ? place - nodes_[first - 1].place : kLargestShift;
    const double up = end < count ? nodes_[end].place - place : kLargestShift;
    if (end > first && std::min(down, up) >= kNodeReach) break;
    if (first > 0 && down < up) {
      --first;
    } else {
      ++end;
    }
  } while (within && end - first < kMostNodes);
  Vector places(end - first);
  for (Index k = first; k < end; ++k) places[k - first] = nodes_[k].place - place;

  const Vector weights = weights_at_zero(places);
  const Index f = likelihood_.free_size();
  const Index m = likelihood_.size() - f;
  const double top = top_curvature();
  for (Index k = first; k < end; ++k) {
    const Node& node = nodes_[k];
    const double decay = within || shift > node.shift ? (top + node.shift) / (top + shift) : 1;
    start.head(f) += weights[k - first] * node.departure.head(f);
    start.tail(m) += weights[k - first] * decay * node.departure.tail(m);
  }
  return start;
}

Index LikelihoodPath::first_node_from(double place) const {
  const auto is_below = [&](const Node& node) { return node.place < place; };
  return std::partition_point(nodes_.begin(), nodes_.end(), is_below) - nodes_.begin();
}

double LikelihoodPath::distance_to_solved(double shift) const {
  const double place = std::log(shift);
  const Index above = first_node_from(place);
  const double far = std::numeric_limits<double>::infinity();
  return std::min(above > 0 ? place - nodes_[above - 1].place : far,
                  above < static_cast<Index>(nodes_.size()) ? nodes_[above].place - place : far);
}

// Reading the data dominates a narrow batch, but each fit in a batch keeps its own secants.
void LikelihoodPath::solve_round(const std::vector<double>& shifts) {
  const Eigen::Map<const Vector> all(shifts.data(), static_cast<Index>(shifts.size()));
  const Index most =
      std::clamp<Index>(kMostBatchDoubles / (likelihood_.size() + 1), 1, kMostBatchColumns);
  for (Index first = 0; first < all.size(); first += most) {
    const auto batch = all.segment(first, std::min(most, all.size() - first));
    Matrix starts(likelihood_.size(), batch.size());
    parallel_for(batch.size(), volume(kFlopsPerRead, kMostNodes, starts.size()),
                 [&](Index b) { starts.col(b) = guess(batch[b]); });
    likelihood_.pull_inside(starts, null_);
    std::vector<Optimum> optima = newton_.minimize(starts, batch, rough_);
    for (Index b = 0; b < batch.size(); ++b) {
      // Nodes much closer than the last spacing would magnify the fits' errors.
      if (batch[b] > 0 && distance_to_solved(batch[b]) > kFirstSpacing / 6) {
        const double place = std::log(batch[b]);
        nodes_.insert(nodes_.begin() + first_node_from(place),
                      {batch[b], place, optima[b].parameters - baseline(batch[b])});
      }
      solved_[batch[b]] = std::move(optima[b]);
    }
  }
}

LikelihoodPath::Fits LikelihoodPath::solve(const VectorView& shifts, bool rough) {
  rough_ = rough;
  const Index last = shifts.size() - 1;
  // Every stride-th shift of an even grid, and whichever of any other are as far apart.
  const double step =
      last > 0 && shifts[last] > 0 ? distance(shifts[0], shifts[last]) / volume(last) : 0;
  const double finest =
      step > 0 ? step * std::max(1.0, std::round(kFirstSpacing / 4 / step)) : kFirstSpacing / 4;
  for (const double spacing : {4 * finest, 2 * finest, finest, 0.0}) {
    if (spacing > 2 * kFirstSpacing) continue;
    std::vector<double> round;
    for (Index l = 0; l <= last; ++l) {
      if (solved_.count(shifts[l]) > 0 || (!round.empty() && round.back() == shifts[l])) continue;
      const double apart = std::min(distance_to_solved(shifts[l]),
                                    round.empty() ? spacing : distance(round.back(), shifts[l]));
      if (apart >= 0.99 * spacing || l == last) round.push_back(shifts[l]);
    }
    solve_round(round);
  }
  Fits fits{Matrix(likelihood_.size(), shifts.size()), Vector(shifts.size())};
  parallel_for(shifts.size(), volume(kFlopsPerRead, fits.parameters.size()), [&](Index l) {
    fits.parameters.col(l) = solved_.at(shifts[l]).parameters;
    fits.losses[l] = solved_.at(shifts[l]).loss;
  });
  return fits;
}

}  // namespace pcridge
