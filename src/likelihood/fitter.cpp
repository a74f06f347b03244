#include "likelihood/fitter.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "runtime/runtime.h"

namespace pcridge {
namespace {

constexpr double kWholePath = -std::numeric_limits<double>::infinity();

// Reducing wide data to their components pays if it saves more than it costs over a whole path.
bool components_are_cheaper(const Predictors& x) {
  const Index n = x.rows();
  const double saved = kLikelihoodFlops * (x.stored() * (x.is_sparse() ? 8 : 1) - volume(n, n));
  return saved > volume(n, n, 2 * x.cols() + 20 * n + 5000);
}

void append_columns(Matrix& whole, const MatrixView& part) {
  whole.conservativeResize(part.rows(), whole.cols() + part.cols());
  whole.rightCols(part.cols()) = part;
}

void append(Vector& whole, const VectorView& part) {
  whole.conservativeResize(whole.size() + part.size());
  whole.tail(part.size()) = part;
}

}  // namespace

LikelihoodFitter::LikelihoodFitter(Reducer& reducer, const Family& family, Index fold,
                                   PenaltyUnits units, const Vector& lambda, Index grid_size)
    : reducer_(reducer),
      fold_(fold),
      loss_(reducer.data(), family, fold),
      saturated_(loss_.saturated()),
      ratio_(penalty_ratio(units, loss_.sample().weights.sum(), 0)),
      lambda_(lambda) {
  const Likelihood null(null_basis(reducer, loss_.sample()), loss_);
  const Vector rough = null.with_intercepts(std::sqrt(null.weight()) * loss_.starting_intercepts());
  null_ = LikelihoodPath(null, rough).solve(Vector::Zero(1), kWholePath);

  const Index zeros = (lambda.array() == 0).count();
  const Index positive = lambda.size() > 0 ? lambda.size() - zeros : grid_size;
  require_memory(volume(4, reducer.data().x->cols(), positive + zeros, reducer.data().y.cols()),
                 "the coefficients");
  if (positive > 0) fit_penalised(components_are_cheaper(*reducer.data().x), positive);
  if (zeros == 0) return;
  auto unpenalised =
      std::make_unique<Likelihood>(component_basis(reducer, fold, loss_.sample(), true), loss_);
  LikelihoodPath::Fits fits = start(*unpenalised).solve(Vector::Zero(zeros), kWholePath);
  stretches_.push_back({std::move(unpenalised), std::move(fits)});
}

LikelihoodPath LikelihoodFitter::start(const Likelihood& likelihood) const {
  return {likelihood, likelihood.with_intercepts(null_.parameters.col(0))};
}

void LikelihoodFitter::fit_penalised(bool on_components, Index count) {
  auto likelihood = std::make_unique<Likelihood>(
      on_components ? component_basis(reducer_, fold_, loss_.sample(), false)
                    : column_basis(reducer_, loss_.sample()),
      loss_);
  LikelihoodPath path = start(*likelihood);
  const bool by_default = lambda_.size() == 0;
  const double gain = likelihood->basis().scaling().gain;
  const Vector shifts =
      by_default ? path.default_shifts(count) : shifts_for(lambda_.head(count), ratio_, gain);
  // On orthogonal scores, rounding in strong directions cannot swamp the weak ones.
  const Predictors& x = *reducer_.data().x;
  if (!on_components && path.top_curvature() > kMostCondition * shifts.minCoeff() &&
      volume(x.rows(), x.cols()) <= kLargestScores) {
    return fit_penalised(true, count);
  }
  const double least_deviance = std::min(kSaturatedShare * null_deviance(),
                                         kSaturatedPerRow * volume(loss_.sample().rows.size()));
  LikelihoodPath::Fits fits =
      path.solve(shifts, by_default ? saturated_ + least_deviance / 2 : kWholePath);
  if (by_default) lambda_ = shifts.head(fits.losses.size()) / gain / gain / ratio_;
  stretches_.push_back({std::move(likelihood), std::move(fits)});
}

Vector LikelihoodFitter::deviances() const {
  Vector losses;
  for (const Stretch& stretch : stretches_) append(losses, stretch.fits.losses);
  return 2 * (losses.array() - saturated_);
}

LinearPath LikelihoodFitter::linear_path() const {
  LinearPath path;
  for (const auto& [likelihood, fits] : stretches_) {
    LinearPath part = likelihood->basis().on_predictors(likelihood->fits(fits.parameters));
    if (stretches_.size() == 1) return part;
    append_columns(path.slopes, part.slopes);
    append(path.intercepts, part.intercepts);
  }
  return path;
}

// One basis predicts from its own columns, which for wide data are far fewer.
Predict LikelihoodFitter::predictor() const {
  if (stretches_.size() > 1) {
    return predictor_of(std::make_shared<LinearPath>(linear_path()), *reducer_.data().x);
  }
  const auto& [likelihood, fits] = stretches_[0];
  return predictor_of(std::make_shared<LinearPath>(likelihood->fits(fits.parameters)),
                      likelihood->basis().columns());
}

}  // namespace pcridge
