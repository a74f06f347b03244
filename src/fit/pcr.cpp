#include <cmath>
#include <optional>

#include "fit/fits.h"
#include "linalg/runtime.h"
#include "model/components.h"
#include "validation/leave_one_out.h"

namespace pcridge {
namespace {

// Flips each component so that its largest loading is positive, and returns the loadings.
Matrix orient(Decomposition& decomposition) {
  Components& components = decomposition.components;
  Matrix loadings = decomposition.problem->scaled_slopes(components.directions);
  for (Index a = 0; a < components.count(); ++a) {
    // Among entries that tie up to rounding, the first decides.
    constexpr double kTie = 1 - 1e-10;
    const double largest = loadings.col(a).cwiseAbs().maxCoeff();
    Index j = 0;
    while (std::abs(loadings(j, a)) < kTie * largest) ++j;
    if (loadings(j, a) > 0) continue;
    loadings.col(a) *= -1;
    components.directions.col(a) *= -1;
    components.responses.row(a) *= -1;
  }
  return loadings;
}

// Returns the scores.
MatrixSpan report_components(const Decomposition& decomposition, const Matrix& loadings,
                             Index score_rows, Results& results) {
  const Problem& problem = *decomposition.problem;
  const Components& components = decomposition.components;
  const double gain = problem.scaling.gain;
  results.put_scaling(problem.data, problem.scaling);
  results.put("loadings", loadings);
  results.put("singular_values", components.values / gain);
  results.put("x_norm", std::sqrt(problem.scaling.x_squares) / gain);
  MatrixSpan scores = results.allocate("scores", score_rows, components.count());
  if (scores.size() == 0) return scores;
  if (problem.route == Route::kKernel) {
    problem.write_scores(components.directions / gain, scores);  // Without reading the data.
  } else {
    problem.write_projection(loadings / gain, scores);
  }
  return scores;
}

void report_regression(const Decomposition& decomposition, const Matrix& loadings,
                       const MatrixView& scores, Results& results) {
  const Data& data = decomposition.problem->data;
  const Scaling& scaling = decomposition.problem->scaling;
  const Components& components = decomposition.components;
  const Index q = data.y.cols();
  const Index width = components.count() * q;
  const Matrix y_loadings =
      components.responses.array().colwise() / (components.values.array() / scaling.gain);
  results.put("y_loadings", y_loadings.transpose());
  const Components scaled{components.values / scaling.gain, loadings, components.responses};
  results.put("coefficients", scaled.regression_path(components.count()));

  MatrixSpan fitted = results.allocate("fitted", scores.rows(), width);
  MatrixSpan residuals = results.allocate("residuals", scores.rows(), width);
  constexpr Index kRows = 4096;
  Matrix errors(width, (scores.rows() + kRows - 1) / kRows);
  parallel_blocks(scores.rows(), kRows, volume(100, fitted.size()), [&](Index first, Index size) {
    for (Index r = 0; r < q; ++r) {
      Vector sum = Vector::Constant(size, scaling.y_centre[r]);
      for (Index a = 0, m = r; a < components.count(); ++a, m += q) {
        sum += y_loadings(a, r) * scores.col(a).segment(first, size);
        fitted.col(m).segment(first, size) = sum.array() + data.y_origin[r];
        auto residual = residuals.col(m).segment(first, size);
        residual = data.y.col(r).segment(first, size) - sum;
        errors(m, first / kRows) = data.weights.segment(first, size).dot(residual.cwiseAbs2());
      }
    }
  });
  results.put("errors", errors.rowwise().sum());
}

void validate(Reducer& reducer, const Scaling& scaling, const PcrRequest& request, Index fits,
              Results& results) {
  const Data& data = reducer.data();
  const Index width = fits * data.y.cols();
  HoldOut out = results.allocate_hold_out(data, width, {true, true, true});
  MatrixSpan jackknife = results.allocate("jackknife", data.x->cols(),
                                          request.jackknife ? width * data.folds.count() : 0);
  std::optional<LeaveOneOut> downdate;
  if (!request.jackknife && LeaveOneOut::applies(reducer, scaling)) downdate.emplace(reducer);
  out.for_each_fold(data, [&](Index fold) {
    if (downdate && downdate->score_pcr(fold, out)) return;
    const Decomposition trained(reducer, fold, fits);
    const Matrix path = trained.components.regression_path(fits);
    out.score(data, Trained::from(reducer, *trained.problem, path), fold);
    if (!request.jackknife) return;
    jackknife.middleCols(fold * width, width) =
        trained.problem->scaling.gain * trained.problem->scaled_slopes(path);
  });
}

}  // namespace

void fit_pca(Reducer& reducer, Index count, bool with_scores, Results& results) {
  require_memory(volume(reducer.data().x->cols(), count), "the loadings");
  Decomposition decomposition(reducer, kNoFold, count);
  const Matrix loadings = orient(decomposition);
  report_components(decomposition, loadings, with_scores ? reducer.data().x->rows() : 0, results);
}

void fit_pcr(Reducer& reducer, const PcrRequest& request, Results& results) {
  const Data& data = reducer.data();
  require_memory(volume(data.x->rows() + data.x->cols(), request.count, 1 + 3 * data.y.cols()),
                 "the scores, coefficients and fitted values");
  Decomposition decomposition(reducer, kNoFold, request.count);
  const Matrix loadings = orient(decomposition);
  const MatrixSpan scores = report_components(decomposition, loadings, data.x->rows(), results);
  report_regression(decomposition, loadings, scores, results);
  const Index fits = decomposition.components.count();
  if (data.folds.count() > 0 && fits > 0) {
    validate(reducer, decomposition.problem->scaling, request, fits, results);
  }
}

}  // namespace pcridge
