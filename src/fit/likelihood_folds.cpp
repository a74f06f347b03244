#include "fit/likelihood_folds.h"

#include <memory>

#include "linalg/products.h"

namespace pcridge {

void score_likelihood(const Family& family, const Predictors& columns, const LinearPath& fits,
                      const std::function<LinearPath()>& on_predictors, Index fold, HoldOut& out) {
  if (out.errors) {
    out.errors->row(fold).setZero();
    double sign = 1;
    for (const std::unique_ptr<Loss>& loss : family.held_out_losses(out.data, fold)) {
      const Vector losses = loss->gradient(columns, fits).tally;
      out.errors->row(fold) +=
          sign * losses.unaryExpr([&](double value) { return loss->deviance(value); });
      sign = -sign;
    }
  }
  if (!out.predictions) return;
  const auto path =
      std::make_shared<LinearPath>(family.ignores_intercept() ? on_predictors() : fits);
  remove_intercepts(family, out.data, *path);
  HoldOut predictions{out.data, out.width, out.predictions, {}, {}, {}};
  const Predictors& x = family.ignores_intercept() ? *out.data.x : columns;
  predictions.score({predictor_of(path, x), nullptr, nullptr}, fold);
}

void remove_intercepts(const Family& family, const Data& data, LinearPath& path) {
  if (!family.ignores_intercept()) return;
  const Frame& frame = data.x->frame();
  path.intercepts = crossproduct(path.slopes, frame.origin.cwiseProduct(frame.unit));
}

}  // namespace pcridge
