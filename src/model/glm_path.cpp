#include "model/glm_path.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "model/default_grid.h"

namespace pcridge {
namespace {

// Anchors are solved first, at least this far apart in log(shift). The fits between them are then
// interpolated, and need only a step or two.
constexpr double kAnchorSpacing = 0.3;
constexpr double kInterpolationReach = 10;  // As a ratio of shifts.

// Reading the data dominates a narrow batch, but each fit in a batch keeps its own secants.
Index batch_size(const Likelihood& likelihood, Index most) {
  constexpr Index kMostParameters = 800000;
  return std::clamp<Index>(kMostParameters / (likelihood.size() + 1), 1, most);
}

}  // namespace

GlmPath::GlmPath(const Likelihood& likelihood, Vector start)
    : likelihood_(likelihood), start_(std::move(start)), newton_(likelihood, start_) {
  const Vector& curvatures = newton_.preconditioner().curvatures();
  top_curvature_ = curvatures.size() > 0 ? curvatures[0] : 0;
}

Vector GlmPath::default_shifts(Index count) const {
  constexpr double kUnpenalisedShift = 1e-3;
  constexpr double kNullCurvature = 1e-13;  // Of the largest.
  const Preconditioner& hessian = newton_.preconditioner();
  const Vector& curvatures = hessian.curvatures();
  if (curvatures.size() == 0) return geometric_sequence(kNullShift, kUnpenalisedShift, count);
  const double negligible = kNullCurvature * top_curvature_;
  const Index rank = (curvatures.array() > negligible).count();
  // Large columns may have filled the approximation, and hidden the curvature of small ones.
  const double hidden =
      hessian.omitted_curvature() > negligible ? likelihood_.scaling().x_unevenness : 1;
  return geometric_sequence(
      kNullShift * top_curvature_,
      std::max(kUnpenalisedShift * curvatures[rank - 1] / hidden, negligible / 10), count);
}

// Lagrange's polynomial through the anchors within reach, or else the last anchor. A penalised
// parameter behaves like 1 / shift when that is large, so (top + shift) times it is interpolated.
Vector GlmPath::guess(double shift) const {
  if (anchors_.empty()) return start_;
  const Vector& last = solved_.at(anchors_.back()).parameters;
  if (shift == 0 || std::log(anchors_.back() / shift) > kAnchorSpacing) return last;
  std::vector<double> nodes;
  std::copy_if(anchors_.begin(), anchors_.end(), std::back_inserter(nodes), [&](double anchor) {
    return anchor < kInterpolationReach * shift && shift < kInterpolationReach * anchor;
  });
  if (nodes.empty()) return last;

  const auto count = static_cast<Index>(nodes.size());
  const Eigen::ArrayXd places = (Eigen::ArrayXd::Map(nodes.data(), count) / shift).log();
  const Index f = likelihood_.free_size();
  const Index m = likelihood_.size() - f;
  Vector start = Vector::Zero(f + m);
  for (Index k = 0; k < count; ++k) {
    double weight = 1;
    for (Index other = 0; other < count; ++other) {
      if (other != k) weight *= places[other] / (places[other] - places[k]);
    }
    const Vector& known = solved_.at(nodes[k]).parameters;
    start.head(f) += weight * known.head(f);
    start.tail(m) +=
        weight * (top_curvature_ + nodes[k]) / (top_curvature_ + shift) * known.tail(m);
  }
  return start;
}

void GlmPath::solve_batch(const VectorView& shifts) {
  Matrix starts(likelihood_.size(), shifts.size());
  for (Index b = 0; b < shifts.size(); ++b) starts.col(b) = guess(shifts[b]);
  std::vector<Optimum> optima = newton_.minimize(starts, shifts);
  for (Index b = 0; b < shifts.size(); ++b) solved_[shifts[b]] = std::move(optima[b]);
}

void GlmPath::solve_all(const std::vector<double>& shifts, bool as_anchors, double least_loss) {
  const Eigen::Map<const Vector> all(shifts.data(), static_cast<Index>(shifts.size()));
  const Index size = batch_size(likelihood_, as_anchors ? 28 : 96);
  for (Index first = 0; first < all.size(); first += size) {
    const auto batch = all.segment(first, std::min(size, all.size() - first));
    solve_batch(batch);
    if (as_anchors) anchors_.insert(anchors_.end(), batch.data(), batch.data() + batch.size());
    if (solved_.at(batch[batch.size() - 1]).loss < least_loss) return;
  }
}

GlmPath::Fits GlmPath::solve(const VectorView& shifts, double least_loss) {
  std::vector<double> anchors{shifts[0]};
  for (Index l = 1; l < shifts.size(); ++l) {
    if (std::log(anchors.back() / shifts[l]) > kAnchorSpacing) anchors.push_back(shifts[l]);
  }
  solve_all(anchors, true, least_loss);

  const auto saturated = [&](double shift) {
    const auto found = solved_.find(shift);
    return found != solved_.end() && found->second.loss < least_loss;
  };
  std::vector<double> others;
  for (Index l = 0; l < shifts.size() && !saturated(shifts[l]); ++l) {
    if (solved_.count(shifts[l]) == 0) others.push_back(shifts[l]);
  }
  solve_all(others, false, least_loss);

  Index count = 1;
  while (count < shifts.size() && solved_.count(shifts[count]) > 0 && !saturated(shifts[count]))
    ++count;
  Fits fits{Matrix(likelihood_.size(), count), Vector(count)};
  for (Index l = 0; l < count; ++l) {
    fits.parameters.col(l) = solved_.at(shifts[l]).parameters;
    fits.losses[l] = solved_.at(shifts[l]).loss;
  }
  return fits;
}

}  // namespace pcridge
