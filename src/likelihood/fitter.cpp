#include "likelihood/fitter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/runtime.h"

namespace pcridge {
namespace {

// Reducing wide data to their components pays if it saves more than it costs over a whole path.
bool components_are_cheaper(const Predictors& x) {
  const Index n = x.rows();
  const double saved = kLikelihoodFlops * (x.stored() * (x.is_sparse() ? 8 : 1) - volume(n, n));
  return saved > volume(n, n, 2 * x.cols() + 20 * n + 5000);
}

}  // namespace

LikelihoodFitter::LikelihoodFitter(Reducer& reducer, const Family& family, PenaltyUnits units,
                                   const Vector& lambda, Index grid_size)
    : reducer_(reducer),
      fold_(kNoFold),
      units_(units),
      loss_(family.loss(reducer.data(), reducer.data().training_sample(kNoFold))),
      lambda_(lambda) {
  const Data& data = reducer.data();
  const Index count = lambda.size() > 0 ? (lambda.array() > 0).count() : grid_size;
  require_memory(volume(6, data.x->cols(), std::max(count, lambda.size()), data.y.cols()),
                 "the coefficients");
  fit_null();
  if (count > 0) {
    const bool cheaper = components_are_cheaper(*data.x);
    fit_penalised(cheaper ? component_basis(reducer, fold_, loss_->sample(), false)
                          : column_basis(data, loss_->sample(),
                                         Scaling::of(data, reducer.steps(), loss_->sample())),
                  cheaper, count);
  }
  fit_unpenalised();
}

LikelihoodFitter::LikelihoodFitter(Reducer& reducer, Index fold, const LikelihoodFitter& whole)
    : reducer_(reducer),
      fold_(fold),
      units_(whole.units_),
      loss_(whole.loss_->family().loss(reducer.data(), reducer.data().training_sample(fold))),
      lambda_(whole.lambda_) {
  const Data& data = reducer.data();
  const Index count = (lambda_.array() > 0).count();
  fit_null();
  if (count > 0 && whole.on_components_) {
    fit_penalised(component_basis(reducer, fold, loss_->sample(), false), true, count);
  } else if (count > 0) {
    Scaling own = Scaling::of(data, reducer.steps(), loss_->sample());
    const Stretch& guide = whole.stretches_[0];
    const std::optional<Vector> penalties = data.x == whole.reducer_.data().x
                                                ? guide.likelihood->basis().penalties_for(own)
                                                : std::nullopt;
    if (penalties) {
      Stretch& stretch = stretches_.emplace_back();
      stretch.likelihood =
          std::make_unique<Likelihood>(guide.likelihood->shared_basis(), *loss_, *penalties);
      stretch.path = std::make_unique<LikelihoodPath>(*stretch.likelihood, *guide.path);
      stretch.fits = stretch.path->solve(shifts(stretch.likelihood->basis(), count));
    } else {
      fit_penalised(column_basis(data, loss_->sample(), std::move(own)), false, count);
    }
  }
  fit_unpenalised();
}

void LikelihoodFitter::fit_null() {
  const Likelihood null(null_basis(reducer_.data(), reducer_.steps().centre, loss_->sample()),
                        *loss_);
  null_ = LikelihoodPath(null, null.rough_start()).solve(Vector::Zero(1));
}

Vector LikelihoodFitter::null_start(const Likelihood& likelihood) const {
  return likelihood.with_intercepts(null_.parameters.col(0));
}

Vector LikelihoodFitter::shifts(const Basis& basis, Index count) const {
  // The ratio of a weight of one is exact, so that every training set gets the same numbers.
  const double weight = units_ == PenaltyUnits::kTextbook ? loss_->sample().weights.sum() : 1;
  return shifts_for(lambda_.head(count), 1 / weight, basis.scaling().gain);
}

void LikelihoodFitter::fit_penalised(std::unique_ptr<Basis> basis, bool on_components,
                                     Index count) {
  Stretch stretch;
  stretch.likelihood = std::make_unique<Likelihood>(std::move(basis), *loss_);
  const Likelihood& likelihood = *stretch.likelihood;
  // With many parameters, a fold's own Hessian differs too much for the whole data's to be worth
  // more.
  const bool guides = fold_ == kNoFold && !on_components &&
                      2 * likelihood.basis().penalised_count() <= loss_->sample().rows.size();
  const Index heirs = guides ? reducer_.data().folds.count() : 0;
  if (lambda_.size() == 0) {
    stretch.scout =
        std::make_unique<Scout>(reducer_, likelihood, null_start(likelihood), null_deviance());
    stretch.path = std::make_unique<LikelihoodPath>(likelihood, stretch.scout->path(), heirs);
    const double gain = likelihood.basis().scaling().gain;
    lambda_ = stretch.scout->default_shifts(count) * (likelihood.weight() / ratio()) / gain / gain;
  } else {
    stretch.path = std::make_unique<LikelihoodPath>(likelihood, null_start(likelihood), heirs);
  }
  const Vector wanted = shifts(likelihood.basis(), count);
  // On orthogonal scores, rounding in strong directions cannot swamp the weak ones.
  const Predictors& x = *reducer_.data().x;
  if (!on_components && stretch.path->top_curvature() > kMostCondition * wanted.minCoeff() &&
      volume(x.rows(), x.cols()) <= kLargestScores) {
    return fit_penalised(component_basis(reducer_, fold_, loss_->sample(), false), true, count);
  }
  on_components_ = on_components;
  stretch.fits = stretch.path->solve(wanted);
  stretches_.push_back(std::move(stretch));
}

void LikelihoodFitter::fit_unpenalised() {
  const Index zeros = (lambda_.array() == 0).count();
  if (zeros == 0) return;
  Stretch& stretch = stretches_.emplace_back();
  stretch.likelihood =
      std::make_unique<Likelihood>(component_basis(reducer_, fold_, loss_->sample(), true), *loss_);
  stretch.fits = LikelihoodPath(*stretch.likelihood, null_start(*stretch.likelihood))
                     .solve(Vector::Zero(zeros));
}

Vector LikelihoodFitter::deviances() const {
  Vector losses;
  for (const Stretch& stretch : stretches_) append(losses, stretch.fits.losses);
  return losses.unaryExpr([&](double loss) { return loss_->deviance(loss); });
}

LinearPath LikelihoodFitter::linear_path() const {
  LinearPath path;
  for (const Stretch& stretch : stretches_) {
    const Likelihood& likelihood = *stretch.likelihood;
    LinearPath part = likelihood.basis().on_predictors(likelihood.fits(stretch.fits.parameters));
    if (stretches_.size() == 1) return part;
    append_columns(path.slopes, part.slopes);
    append(path.intercepts, part.intercepts);
  }
  return path;
}

// One basis predicts from its own columns, which for wide data are far fewer.
std::pair<const Predictors&, LinearPath> LikelihoodFitter::working_path() const {
  if (stretches_.size() > 1) return {*reducer_.data().x, linear_path()};
  const Likelihood& likelihood = *stretches_[0].likelihood;
  return {likelihood.basis().columns(), likelihood.fits(stretches_[0].fits.parameters)};
}

}  // namespace pcridge
