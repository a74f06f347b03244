#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>

#include "fit/fits.h"
#include "fit/likelihood_folds.h"
#include "likelihood/component_path.h"
#include "linear/components.h"
#include "linear/refinement.h"
#include "runtime/runtime.h"
#include "validation/leave_one_out.h"

namespace pcridge {
namespace {

// Flips each component so that its largest loading is positive, and returns the loadings.
Matrix orient(Decomposition& decomposition) {
  Components& components = decomposition.components;
  Matrix loadings = decomposition.problem->scaled_slopes(components.directions);
  for (Index a = 0; a < components.count(); ++a) {
    // Among entries that tie up to rounding, the first decides.
    const double largest = loadings.col(a).cwiseAbs().maxCoeff();
    Index j = 0;
    while (std::abs(loadings(j, a)) < (1 - kTiedLoadings) * largest) ++j;
    if (loadings(j, a) > 0) continue;
    loadings.col(a) *= -1;
    components.directions.col(a) *= -1;
    components.responses.row(a) *= -1;
  }
  return loadings;
}

PcaResults report_components(Decomposition& decomposition, bool with_scores, Storage& storage) {
  const Matrix loadings = orient(decomposition);
  const Problem& problem = *decomposition.problem;
  const Components& components = decomposition.components;
  const double gain = problem.scaling.gain;
  PcaResults results{{problem.data, problem.scaling},
                     storage.copy(loadings),
                     decomposition.all_values.value_or(components.values) / gain,
                     decomposition.all_values.has_value(),
                     problem.scaling.norms.norm() / gain,
                     {}};
  if (with_scores) {
    results.scores = storage.allocate(problem.data.x->rows(), components.count());
    problem.write_scores(components.directions / gain, loadings / gain, results.scores->values());
  }
  return results;
}

// With every component, the last model is least squares.
void refine_last_model(const Decomposition& decomposition, MatrixSpan coefficients) {
  const Problem& problem = *decomposition.problem;
  const Scaling& scaling = problem.scaling;
  if (decomposition.components.count() < scaling.penalised.size() || !Refinement::applies(problem))
    return;
  const Refinement refinement(problem, decomposition.components);
  const ScalingResults means(problem.data, scaling);
  const Vector to_user =
      scaling.multiplier.cwiseProduct(problem.data.x->frame().unit) / scaling.gain;
  const Index q = problem.data.y.cols();
  for (Index r = 0; r < q; ++r) {
    auto scaled = coefficients.col(coefficients.cols() - q + r);
    Vector slopes = scaled.cwiseProduct(to_user);
    double intercept = means.y_centre[r] - (means.origin + means.centre).dot(slopes);
    refinement.correct(r, slopes, intercept);
    scaled = (to_user.array() > 0).select(slopes.cwiseQuotient(to_user), 0);
  }
}

PcrResults report_regression(Decomposition& decomposition, Storage& storage) {
  const PcaResults pca = report_components(decomposition, true, storage);
  const Data& data = decomposition.problem->data;
  const Scaling& scaling = decomposition.problem->scaling;
  const Components scaled{pca.singular_values, pca.loadings.values(),
                          decomposition.components.responses};
  const Index n = data.x->rows();
  const Index q = data.y.cols();
  const Index width = scaled.count() * q;
  const Matrix y_loadings = scaled.responses.array().colwise() / scaled.values.array();
  PcrResults results{pca,
                     y_loadings.transpose(),
                     storage.copy(regression_path(scaled, scaled.count())),
                     storage.allocate(n, width),
                     storage.allocate(n, width),
                     {}};

  const auto scores = pca.scores->values();
  auto fitted = results.fitted.values();
  auto residuals = results.residuals.values();
  Matrix errors(width, (n + kFittedRowsPerTask - 1) / kFittedRowsPerTask);
  parallel_blocks(n, kFittedRowsPerTask, volume(100, n, width), [&](Index first, Index size) {
    for (Index r = 0; r < q; ++r) {
      Vector sum = Vector::Constant(size, scaling.y_centre[r]);
      for (Index a = 0, m = r; a < scaled.count(); ++a, m += q) {
        sum += y_loadings(a, r) * scores.col(a).segment(first, size);
        fitted.col(m).segment(first, size) = sum.array() + data.y_origin[r];
        auto residual = residuals.col(m).segment(first, size);
        residual = data.y.col(r).segment(first, size) - sum;
        errors(m, first / kFittedRowsPerTask) =
            data.weights.segment(first, size).dot(residual.cwiseAbs2());
      }
    }
  });
  results.errors = errors.rowwise().sum();
  refine_last_model(decomposition, results.coefficients.values());
  return results;
}

}  // namespace

PcaResults fit_pca(Reducer& reducer, Index count, bool with_scores, Storage& storage) {
  const Predictors& x = *reducer.data().x;
  require_memory(volume(x.cols(), count), "the loadings");
  const Index side = std::min(x.rows(), x.cols());
  const bool all = count >= std::min(x.rows() - (reducer.steps().centre ? 1 : 0), x.cols());
  Decomposition decomposition(reducer, kNoFold, count, !all && side <= kLargestCompleteSide);
  if (all) {
    decomposition.all_values = decomposition.components.values;
  } else if (!decomposition.all_values) {
    const bool cheap = std::max(x.rows(), x.cols()) >= kRowsPerCheapValue * side;
    decomposition.all_values = decomposition.problem->system().singular_values(cheap);
  }
  return report_components(decomposition, with_scores, storage);
}

PcrResults fit_pcr(Reducer& reducer, Index count, const Resampling& resampling, Storage& storage) {
  const Data& data = reducer.data();
  require_memory(volume(data.x->rows() + data.x->cols(), count, 1 + 3 * data.y.cols()),
                 "the scores, coefficients and fitted values");
  Decomposition decomposition(reducer, kNoFold, count);
  const Index fits = decomposition.components.count();

  const bool wants_slopes = !resampling.draws.empty() && resampling.draws[0].slopes;
  const auto downdate = wants_slopes || fits == 0
                            ? nullptr
                            : LeaveOneOut::for_pcr(reducer, *decomposition.problem, fits);
  const FoldFit fit_fold = [&](Reducer& rows, Index fold, HoldOut& out) {
    if (downdate && downdate->score_pcr(fold, out)) return;
    const Decomposition trained(rows, fold, fits);
    const Matrix path = regression_path(trained.components, fits);
    out.score(Trained::from(*trained.problem, path), fold);
    if (!out.slopes) return;
    out.slopes->middleCols(fold * out.width, out.width) =
        trained.problem->scaling.gain * trained.problem->scaled_slopes(path);
  };
  if (fits > 0) resampling.validate(reducer, fits * data.y.cols(), fit_fold, storage);
  return report_regression(decomposition, storage);
}

LikelihoodPcrResults fit_pcr(Reducer& reducer, const Family& family, Index count,
                             const Resampling& resampling, Storage& storage) {
  const Data& data = reducer.data();
  require_memory(volume(data.x->rows() + data.x->cols(), count, 1 + 3 * data.y.cols()),
                 "the scores and coefficients");
  Decomposition decomposition(reducer, kNoFold, count);
  const PcaResults pca = report_components(decomposition, true, storage);
  const ComponentPath fit(decomposition, kNoFold, family, decomposition.components.count());
  const Index width = (fit.reached + 1) * data.y.cols();

  Index validated = fit.reached;
  std::mutex mutex;
  const FoldFit fit_fold = [&](Reducer& rows, Index fold, HoldOut& out) {
    const Decomposition own(rows, fold, std::max<Index>(fit.reached, 1));
    const ComponentPath trained(own, fold, family, fit.reached);
    score_likelihood(
        family, *trained.columns, trained.fits, [&] { return trained.on_predictors(own); }, fold,
        out);
    const std::lock_guard<std::mutex> lock(mutex);
    validated = std::min(validated, trained.reached);
  };
  resampling.validate(reducer, width, fit_fold, storage);

  const LinearPath all = fit.on_predictors(decomposition);
  LinearPath path{all.slopes.leftCols(width), all.intercepts.head(width)};
  remove_intercepts(family, data, path);
  RidgeResults results{pca.scaling, index_range(fit.reached + 1).cast<double>(), 1};
  results.set_path(data, path, storage);
  results.deviances = fit.deviances.head(fit.reached + 1);
  results.null_deviance = fit.deviances[0];
  return {pca, results, fit.reached, validated};
}

}  // namespace pcridge
