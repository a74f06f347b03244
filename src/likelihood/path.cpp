#include "likelihood/path.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "runtime/runtime.h"

namespace pcridge {
namespace {

double ratio(double a, double b) { return a == b ? 1 : std::max(a, b) / std::min(a, b); }
double distance(double a, double b) { return std::log(ratio(a, b)); }

// Lagrange's weights for the value at `shift`.
Vector weights_at(double shift, const std::vector<double>& nodes) {
  const auto count = static_cast<Index>(nodes.size());
  const Eigen::ArrayXd places = (Eigen::ArrayXd::Map(nodes.data(), count) / shift).log();
  Vector weights(count);
  for (Index k = 0; k < count; ++k) {
    double above = 1;
    double below = 1;
    for (Index other = 0; other < count; ++other) {
      if (other == k) continue;
      above *= places[other];
      below *= places[other] - places[k];
    }
    weights[k] = above / below;
  }
  return weights;
}

}  // namespace

LikelihoodPath::LikelihoodPath(const Likelihood& likelihood, Vector null)
    : likelihood_(likelihood),
      null_(std::move(null)),
      newton_(likelihood, Newton::first_hessian(likelihood, null_)) {}

LikelihoodPath::LikelihoodPath(const Likelihood& likelihood, const LikelihoodPath& guide)
    : likelihood_(likelihood),
      guide_(&guide),
      null_(guide.null_),
      newton_(likelihood, guide.newton_.hessians()) {}

double LikelihoodPath::top_curvature() const {
  const Preconditioner& hessian = *newton_.hessians().rbegin()->second;
  return hessian.rank() > 0 ? hessian.curvatures()[0] / hessian.weight() : 0;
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
  const auto [least, largest] = std::minmax_element(nodes_.begin(), nodes_.end());
  const bool within = !nodes_.empty() && shift > *least && shift < *largest;
  if (guide_ != nullptr && !within && (guide_->rough_ || nodes_.empty()))
    return guide_->guess(shift);
  Vector start = baseline(shift);
  if (nodes_.empty()) return start;
  std::vector<double> nodes = nodes_;
  std::sort(nodes.begin(), nodes.end(), [&](double a, double b) {
    return shift > 0 ? ratio(a, shift) < ratio(b, shift) : a < b;
  });
  const double reach = std::exp(kNodeReach);
  const auto reached = std::count_if(nodes.begin(), nodes.end(), [&](double node) {
    return within && ratio(node, shift) < reach;
  });
  nodes.resize(std::clamp<Index>(reached, 1, kMostNodes));

  const Vector weights = weights_at(shift, nodes);
  const Index f = likelihood_.free_size();
  const Index m = likelihood_.size() - f;
  const double top = top_curvature();
  for (Index k = 0; k < weights.size(); ++k) {
    const Vector& departure = departures_.at(nodes[k]);
    const double decay = within || shift > nodes[k] ? (top + nodes[k]) / (top + shift) : 1;
    start.head(f) += weights[k] * departure.head(f);
    start.tail(m) += weights[k] * decay * departure.tail(m);
  }
  return start;
}

double LikelihoodPath::distance_to_solved(double shift) const {
  double least = std::numeric_limits<double>::infinity();
  for (const double node : nodes_) least = std::min(least, ratio(node, shift));
  return std::log(least);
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
    std::vector<Optimum> optima = newton_.minimize(starts, batch, rough_);
    for (Index b = 0; b < batch.size(); ++b) {
      // Nodes much closer than the last spacing would magnify the fits' errors.
      if (batch[b] > 0 && distance_to_solved(batch[b]) > kFirstSpacing / 6) {
        nodes_.push_back(batch[b]);
        departures_[batch[b]] = optima[b].parameters - baseline(batch[b]);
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
  for (Index l = 0; l <= last; ++l) {
    fits.parameters.col(l) = solved_.at(shifts[l]).parameters;
    fits.losses[l] = solved_.at(shifts[l]).loss;
  }
  return fits;
}

}  // namespace pcridge
