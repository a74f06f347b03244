#include "data/scaling.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace pcridge {
namespace {

void describe_responses(const Data& data, const ColumnSpread& y, Scaling& scaling) {
  scaling.y_centre = scaling.centred ? y.mean : Vector::Zero(y.mean.size());
  scaling.y_squares = y.squares + scaling.weight * (y.mean - scaling.y_centre).cwiseAbs2();
  const Eigen::ArrayXd level = y.mean.array().abs() + data.y_origin.array().abs();
  scaling.y_squares = ((scaling.y_squares.array() / scaling.weight).sqrt() > kRounding * level)
                          .select(scaling.y_squares, 0);
}

void describe_predictors(const Data& data, const Preprocessing& steps, const ColumnSpread& x,
                         Scaling& scaling) {
  const Frame& frame = data.x->frame();
  const Index columns = x.mean.size();
  const double root_weight = std::sqrt(scaling.weight);
  const double root_divisor =
      std::sqrt(variance_divisor(scaling.weight, scaling.count, steps.divisor));
  const double summing_error = kEpsilon * std::sqrt(volume(scaling.count));
  scaling.centre = steps.centre ? x.mean : Vector::Zero(columns);
  scaling.multiplier = Vector::Zero(columns);
  scaling.deviation = Vector::Ones(columns);
  scaling.spread = x.squares.cwiseSqrt().cwiseQuotient(frame.unit) / root_weight;
  scaling.noise = Vector::Zero(columns);
  Vector norms = Vector::Zero(columns);
  std::vector<int> penalised;
  std::vector<int> unpenalised;
  std::vector<int> constant;
  std::vector<int> unscaled;
  for (int j = 0; j < columns; ++j) {
    if (steps.factor[j] == 0) continue;
    const double spread = std::sqrt(x.squares[j]);
    const double origin = frame.origin[j] + (data.removed.size() > 0 ? data.removed[j] : 0);
    const double level = root_weight * (std::abs(x.mean[j]) + std::abs(origin * frame.unit[j]));
    const bool is_constant = spread <= kRounding * level;
    if (is_constant && (steps.centre || level == 0)) {
      constant.push_back(j);
      continue;
    }
    if (is_constant) unscaled.push_back(j);
    const double norm = steps.centre ? spread : std::hypot(spread, level);
    if (steps.divisor == Divisor::kRootMeanSquare) {
      scaling.deviation[j] = norm / root_divisor / frame.unit[j];
    } else if (steps.divisor != Divisor::kNone && !is_constant) {
      scaling.deviation[j] = spread / root_divisor / frame.unit[j];
    }
    // glmnet's penalty on a column is its variance, which is nil for a constant one.
    if (std::isinf(steps.factor[j]) || (is_constant && steps.divisor == Divisor::kPopulation)) {
      unpenalised.push_back(j);
      scaling.multiplier[j] = 1 / norm;
    } else {
      penalised.push_back(j);
      scaling.multiplier[j] = steps.factor[j] / (scaling.deviation[j] * frame.unit[j]);
      norms[j] = norm * scaling.multiplier[j];
    }
    scaling.noise[j] = (kRounding * (level + norm) + summing_error * norm) * scaling.multiplier[j];
  }

  const double largest = norms.maxCoeff();
  if (!penalised.empty()) scaling.gain = std::ldexp(1.0, -std::ilogb(largest));
  for (const int j : penalised) {
    scaling.multiplier[j] *= scaling.gain;
    scaling.noise[j] *= scaling.gain;
    scaling.x_unevenness = std::max(scaling.x_unevenness, std::pow(largest / norms[j], 2));
  }
  scaling.norms = scaling.gain * norms;
  scaling.penalised = as_indices(penalised);
  scaling.unpenalised = as_indices(unpenalised);
  scaling.constant = as_indices(constant);
  scaling.unscaled = as_indices(unscaled);
}

}  // namespace

double variance_divisor(double weight, Index count, Divisor divisor) {
  if (divisor == Divisor::kPopulation) return weight;
  // Weights that sum to one or less are shares, not counts.
  const bool are_counts = weight > 1 + std::sqrt(kEpsilon);
  return weight - (are_counts ? 1 : weight / volume(count));
}

Scaling Scaling::of(const Data& data, const Preprocessing& steps, const Summary& summary,
                    Index count) {
  Scaling scaling;
  scaling.centred = steps.centre;
  scaling.count = count;
  scaling.weight = summary.weight;
  const Vector squares = summary.squares();
  const Index p = data.x->cols();
  const Index q = data.y.cols();
  describe_predictors(data, steps, {summary.mean.head(p), squares.head(p)}, scaling);
  describe_responses(data, {summary.mean.tail(q), squares.tail(q)}, scaling);
  return scaling;
}

Scaling Scaling::of(const Data& data, const Preprocessing& steps, const Sample& sample) {
  Scaling scaling;
  scaling.centred = steps.centre;
  scaling = scaling.with_responses_of(data, sample);
  describe_predictors(data, steps, data.x->spread(sample.rows, sample.weights), scaling);
  return scaling;
}

Scaling Scaling::with_responses_of(const Data& data, const Sample& sample) const {
  Scaling scaling = *this;
  scaling.count = sample.rows.size();
  scaling.weight = sample.weights.sum();
  describe_responses(data, view_in_place(data.y)->spread(sample.rows, sample.weights), scaling);
  return scaling;
}

}  // namespace pcridge
