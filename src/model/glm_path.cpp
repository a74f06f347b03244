#include "model/glm_path.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "model/default_grid.h"

namespace pcridge {
namespace {

// Anchors are solved first, in small batches, about this far apart in log(shift). The fits between
// them can then be interpolated, which is far more accurate than extrapolating.
constexpr double kAnchorSpacing = 0.3;
constexpr Index kAnchorBatch = 4;
constexpr std::size_t kBatch = 32;
// A longer jump is bridged by extra anchors.
constexpr double kLongestJump = 1.2;

}  // namespace

Likelihood::Form choose_form(const Data& data, double least_lambda) {
  constexpr double kTinyLambda = 1e-9;
  constexpr double kLargestScores = 2.5e7;
  constexpr double kFlopsPerEntry = 6000;  // Over a whole path.
  const Predictors& x = *data.x;
  const Index n = x.rows();
  // On orthogonal scores, rounding in strong directions cannot swamp the weak ones.
  if (least_lambda < kTinyLambda && volume(n, x.cols()) <= kLargestScores) {
    return Likelihood::Form::kComponents;
  }
  const double saved = kFlopsPerEntry * (x.stored() * (x.is_sparse() ? 8 : 1) - volume(n, n));
  return saved > volume(n, n, 2 * x.cols() + 20 * n + 5000) ? Likelihood::Form::kComponents
                                                            : Likelihood::Form::kDirect;
}

GlmPath::GlmPath(const Likelihood& likelihood)
    : likelihood_(likelihood), newton_(likelihood, likelihood.null_start()) {
  const Vector& curvatures = newton_.preconditioner().curvatures();
  top_curvature_ = curvatures.size() > 0 ? curvatures[0] : 0;
}

Vector GlmPath::default_shifts(Index count) const {
  constexpr double kUnpenalisedShift = 1e-3;
  constexpr double kWidestRange = 1e7;
  const Vector& curvatures = newton_.preconditioner().curvatures();
  if (curvatures.size() == 0) return geometric_sequence(kNullShift, kUnpenalisedShift, count);
  const double bottom = kUnpenalisedShift * curvatures[curvatures.size() - 1];
  return geometric_sequence(kNullShift * top_curvature_,
                            std::max(bottom, top_curvature_ / kWidestRange), count);
}

// Interpolates through many anchors, but extrapolates through few. A penalised parameter behaves
// like 1 / shift when that is large, so it is (top + shift) times it that is nearly polynomial.
Vector GlmPath::guess(double shift) const {
  if (anchors_.empty()) return likelihood_.null_start();
  if (top_curvature_ == 0) return solved_.at(anchors_[0]).parameters;
  const auto next = std::lower_bound(anchors_.begin(), anchors_.end(), shift, std::greater<>());
  const auto available = static_cast<Index>(anchors_.size());
  const double beyond = std::log(anchors_.back() / shift);
  const Index wanted = beyond <= 0 ? 12 : beyond < 1.7 ? 4 : beyond < 4 ? 2 : 1;
  const Index count = std::min(available, wanted);
  const Index first = std::clamp<Index>(next - anchors_.begin() - count / 2, 0, available - count);

  const Index f = likelihood_.free_size();
  const Index m = likelihood_.size() - f;
  Vector start = Vector::Zero(f + m);
  for (Index i = first; i < first + count; ++i) {
    double weight = 1;
    for (Index j = first; j < first + count; ++j) {
      if (j != i) weight *= std::log(shift / anchors_[j]) / std::log(anchors_[i] / anchors_[j]);
    }
    const Vector& known = solved_.at(anchors_[i]).parameters;
    start.head(f) += weight * known.head(f);
    start.tail(m) +=
        weight * (top_curvature_ + anchors_[i]) / (top_curvature_ + shift) * known.tail(m);
  }
  return start;
}

void GlmPath::solve_batch(const std::vector<double>& shifts) {
  const auto count = static_cast<Index>(shifts.size());
  Matrix starts(likelihood_.size(), count);
  for (Index b = 0; b < count; ++b) starts.col(b) = guess(shifts[b]);
  std::vector<Optimum> optima =
      newton_.minimize(starts, Eigen::Map<const Vector>(shifts.data(), count));
  for (Index b = 0; b < count; ++b) solved_[shifts[b]] = std::move(optima[b]);
}

// Above the top curvature every fit is close to the null model, and no jump needs bridging.
std::vector<double> GlmPath::plan_anchors(const VectorView& shifts) const {
  std::vector<double> planned{std::max(shifts[0], top_curvature_)};
  for (Index l = 0; l < shifts.size() && top_curvature_ > 0; ++l) {
    const double target = std::max(shifts[l], kEpsilon * top_curvature_);
    for (double from = std::min(planned.back(), top_curvature_);
         std::log(from / target) > kLongestJump;) {
      from *= std::exp(-0.75 * kLongestJump);
      planned.push_back(from);
    }
    if (std::log(planned.back() / target) > kAnchorSpacing) planned.push_back(target);
  }
  return planned;
}

void GlmPath::solve_anchors(const std::vector<double>& shifts, double least_loss) {
  for (auto first = shifts.begin(); first != shifts.end();) {
    const auto end = first + std::min(kAnchorBatch, shifts.end() - first);
    solve_batch({first, end});
    anchors_.insert(anchors_.end(), first, end);
    if (solved_.at(anchors_.back()).loss < least_loss) return;
    first = end;
  }
}

GlmPath::Fits GlmPath::solve(const VectorView& shifts, double least_loss) {
  solve_anchors(plan_anchors(shifts), least_loss);
  Fits fits{Matrix(likelihood_.size(), shifts.size()), Vector(shifts.size())};
  for (Index l = 0; l < shifts.size(); ++l) {
    std::vector<double> batch;
    for (Index k = l; solved_.count(shifts[l]) == 0 && k < shifts.size() && batch.size() < kBatch;
         ++k) {
      if (solved_.count(shifts[k]) == 0) batch.push_back(shifts[k]);
    }
    if (!batch.empty()) solve_batch(batch);
    const Optimum& optimum = solved_.at(shifts[l]);
    if (l > 0 && optimum.loss < least_loss)
      return {fits.parameters.leftCols(l), fits.losses.head(l)};
    fits.parameters.col(l) = optimum.parameters;
    fits.losses[l] = optimum.loss;
  }
  return fits;
}

}  // namespace pcridge
