#include "likelihood/path.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "linear/default_grid.h"

namespace pcridge {
namespace {

// Reading the data dominates a narrow batch, but each fit in a batch keeps its own secants.
Index batch_size(const Likelihood& likelihood, Index most) {
  return std::clamp<Index>(kMostBatchDoubles / (likelihood.size() + 1), 1, most);
}

}  // namespace

LikelihoodPath::LikelihoodPath(const Likelihood& likelihood, Vector start)
    : likelihood_(likelihood), start_(std::move(start)), newton_(likelihood, start_) {
  const Vector& curvatures = newton_.preconditioner().curvatures();
  top_curvature_ = curvatures.size() > 0 ? curvatures[0] : 0;
}

Vector LikelihoodPath::default_shifts(Index count) const {
  const Preconditioner& hessian = newton_.preconditioner();
  const Vector& curvatures = hessian.curvatures();
  if (curvatures.size() == 0) return geometric_sequence(kNullShift, kUnpenalisedCurvature, count);
  const double negligible = kNullCurvature * top_curvature_;
  const Index rank = (curvatures.array() > negligible).count();
  // Large columns may have filled the approximation, and hidden the curvature of small ones.
  const double hidden =
      hessian.omitted_curvature() > negligible ? likelihood_.basis().scaling().x_unevenness : 1;
  return geometric_sequence(
      kNullShift * top_curvature_,
      std::max(kUnpenalisedCurvature * curvatures[rank - 1] / hidden, negligible / 10), count);
}

// Lagrange's polynomial through the anchors within reach, or else the last anchor. A penalised
// parameter behaves like 1 / shift when that is large, so (top + shift) times it is interpolated.
Vector LikelihoodPath::guess(double shift) const {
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

void LikelihoodPath::solve_batch(const VectorView& shifts) {
  Matrix starts(likelihood_.size(), shifts.size());
  for (Index b = 0; b < shifts.size(); ++b) starts.col(b) = guess(shifts[b]);
  std::vector<Optimum> optima = newton_.minimize(starts, shifts);
  for (Index b = 0; b < shifts.size(); ++b) solved_[shifts[b]] = std::move(optima[b]);
}

void LikelihoodPath::solve_all(const std::vector<double>& shifts, bool as_anchors,
                               double least_loss) {
  const Eigen::Map<const Vector> all(shifts.data(), static_cast<Index>(shifts.size()));
  const Index size = batch_size(likelihood_, as_anchors ? 28 : 96);
  for (Index first = 0; first < all.size(); first += size) {
    const auto batch = all.segment(first, std::min(size, all.size() - first));
    solve_batch(batch);
    if (as_anchors) anchors_.insert(anchors_.end(), batch.data(), batch.data() + batch.size());
    if (solved_.at(batch[batch.size() - 1]).loss < least_loss) return;
  }
}

LikelihoodPath::Fits LikelihoodPath::solve(const VectorView& shifts, double least_loss) {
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
