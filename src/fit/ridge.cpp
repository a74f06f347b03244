#include <optional>
#include <utility>

#include "fit/fits.h"
#include "model/default_grid.h"
#include "validation/leave_one_out.h"

namespace pcridge {
namespace {

// The largest small side for which every component is found, to leave rows out by downdating.
constexpr Index kLargestDowndate = 5000;

struct RidgeFit {
  RidgeFit(Reducer& reducer, Index fold, const RidgeRequest& request, bool try_krylov) {
    problem = reducer.solve(fold, [&](const Problem& reduced) {
      RidgeSolver solver(reduced, try_krylov && !request.spectrum);
      return (!request.spectrum || reduced.route != Route::kImplicit) && attempt(solver, request);
    });
  }

  bool attempt(RidgeSolver& solver, const RidgeRequest& request) {
    const Scaling& scaling = solver.problem().scaling;
    ratio = penalty_ratio(request.units, scaling);
    lambda = request.lambda;
    if (lambda.size() == 0) {
      const std::optional<Vector> grid =
          default_shifts(solver, request.grid_size, request.observations);
      if (!grid) return false;
      lambda = *grid / scaling.gain / scaling.gain / ratio;
    }
    shifts = shifts_for(lambda, ratio, scaling.gain);
    std::optional<Matrix> found = solver.solve(shifts);
    if (!found) return false;
    solution = std::move(*found);
    used_krylov = solver.used_krylov();
    if (request.spectrum) eigenvalues = solver.eigenvalues().cwiseMax(0);
    return true;
  }

  std::unique_ptr<Problem> problem;
  Vector lambda;
  double ratio = 1;
  Vector shifts;
  Matrix solution;
  Vector eigenvalues;
  bool used_krylov = false;
};

void report(Reducer& reducer, const RidgeFit& fit, Results& results) {
  const Data& data = reducer.data();
  const Problem& problem = *fit.problem;
  results.put_scaling(data, problem.scaling);
  results.put_path(data, problem.linear_path(fit.solution));
  results.put("lambda", fit.lambda);
  results.put("penalty_ratio", fit.ratio);
  results.put("singular_values", fit.eigenvalues.cwiseSqrt() / problem.scaling.gain);
  results.put("unpenalised_rank", volume(problem.scaling.count - problem.free_rows()));
  results.put("null_deviance", problem.scaling.y_squares.sum());
  const std::optional<Vector> quick = residual_squares(problem, fit.solution, fit.shifts);
  results.put("deviances", quick
                               ? *quick
                               : squared_errors(data, Trained::from(reducer, problem, fit.solution),
                                                kNoFold, fit.solution.cols()));
  // Later fits at other penalties can start from this, without reading the rows.
  if (problem.route == Route::kCrossProducts) {
    const Summary& total = reducer.summaries_for(problem)->total();
    results.put("summary_mean", total.mean);
    results.put("summary_scatter", total.scatter);
  }
}

}  // namespace

void fit_ridge(Reducer& reducer, const RidgeRequest& request, Results& results) {
  const Data& data = reducer.data();
  const RidgeFit fit(reducer, kNoFold, request, true);
  report(reducer, fit, results);

  HoldOut out =
      results.allocate_hold_out(data, fit.solution.cols(), {request.keep_predictions, true, false});
  std::optional<LeaveOneOut> downdate;
  if (LeaveOneOut::applies(reducer, fit.problem->scaling) &&
      fit.problem->most_rank() <= kLargestDowndate) {
    downdate.emplace(reducer);
  }
  const RidgeRequest refit{fit.lambda, 0, 0, request.units, false, false};
  out.for_each_fold(data, [&](Index fold) {
    if (downdate && downdate->score_ridge(fold, fit.lambda, request.units, out)) return;
    const RidgeFit trained(reducer, fold, refit, fit.used_krylov);
    out.score(data, Trained::from(reducer, *trained.problem, trained.solution), fold);
  });
}

void report_gradient(const Data& data, const Preprocessing& steps, Results& results) {
  const Sample sample = data.training_sample(kNoFold);
  const Scaling scaling = Scaling::of(data, steps, sample);
  Matrix values = select_rows(data.y, sample.rows).rowwise() - scaling.y_centre.transpose();
  values.array().colwise() *= sample.weights.array() / scaling.weight;
  MatrixSpan gradient = results.allocate("gradient", data.x->cols(), values.cols());
  data.x->transpose_times(sample.rows, values, gradient);
  gradient.array().colwise() *= scaling.penalised_multiplier().array() / scaling.gain;
}

}  // namespace pcridge
