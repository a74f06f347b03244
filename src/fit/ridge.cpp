#include <optional>
#include <stdexcept>
#include <utility>

#include "fit/fits.h"
#include "likelihood/fitter.h"
#include "linear/default_grid.h"
#include "linear/refinement.h"
#include "runtime/runtime.h"
#include "validation/joint_folds.h"
#include "validation/leave_one_out.h"

namespace pcridge {
namespace {

// The linear ridge path of one training set.
struct LinearFit {
  LinearFit(Reducer& reducer, Index fold, const RidgeRequest& request) {
    problem =
        reducer.solve(fold, [&](const Problem& reduced) { return attempt(reduced, request); });
  }

  bool attempt(const Problem& reduced, const RidgeRequest& request) {
    const Scaling& scaling = reduced.scaling;
    ratio = penalty_ratio(request.units, scaling);
    lambda = request.lambda;
    if (lambda.size() == 0) {
      const std::optional<Vector> grid =
          default_shifts(reduced, request.grid_size, request.observations);
      if (!grid) return false;
      lambda = *grid / scaling.gain / scaling.gain / ratio;
    }
    shifts = shifts_for(lambda, ratio, scaling.gain);
    require_memory(volume(3, reduced.data.x->cols(), shifts.size(), reduced.data.y.cols()),
                   "the coefficients");
    if (request.freedom && !reduced.system().freedom(shifts, true)) return false;
    std::optional<Matrix> found = reduced.system().solve(shifts);
    if (found) solution = std::move(*found);
    return found.has_value();
  }

  std::unique_ptr<Problem> problem;
  Vector lambda;
  double ratio = 1;
  Vector shifts;
  Matrix solution;
};

void report_path(const Data& data, const LinearPath& path, RidgeResults& results,
                 Storage& storage) {
  const Frame& frame = data.x->frame();
  const Index width = path.slopes.cols();
  results.slopes = storage.allocate(path.slopes.rows(), width);
  results.at_origin = path.intercepts + data.y_origin.replicate(width / data.y.cols(), 1);
  results.intercepts.resize(width);
  parallel_for(width, volume(32, path.slopes.size()), [&](Index m) {
    auto slopes = results.slopes.values();
    slopes.col(m) = path.slopes.col(m).cwiseProduct(frame.unit);
    results.at_origin[m] += results.scaling.moved.dot(slopes.col(m));
    results.intercepts[m] = results.at_origin[m] - results.scaling.origin.dot(slopes.col(m));
  });
  // Any slope that is not finite makes its intercept so.
  if (!results.intercepts.allFinite()) {
    throw std::runtime_error(
        "The coefficients are too large to represent. Rescale `x` or `y` to more moderate units.");
  }
}

void refine_unpenalised(const Problem& problem, RidgeResults& results) {
  if (results.lambda.minCoeff() > 0 || !Refinement::applies(problem)) return;
  std::optional<Components> all = problem.components(problem.data.x->cols());
  if (!all) return;
  const Refinement refinement(problem, std::move(*all));
  const Index q = problem.data.y.cols();
  for (Index m = 0; m < results.intercepts.size(); ++m) {
    if (results.lambda[m / q] > 0) continue;
    refinement.correct(m % q, results.slopes.values().col(m), results.intercepts[m]);
  }
}

}  // namespace

RidgeResults fit_ridge(Reducer& reducer, const RidgeRequest& request, const Resampling& resampling,
                       Storage& storage) {
  const Data& data = reducer.data();
  const LinearFit fit(reducer, kNoFold, request);
  const Problem& problem = *fit.problem;
  const Index width = fit.solution.cols();

  const std::optional<JointFolds> joint =
      JointFolds::plan(problem, reducer.steps(), fit.shifts.minCoeff());
  const bool few_steps = joint && reducer.steps().divisor != Divisor::kNone && joint->is_short();
  const auto downdate = few_steps ? nullptr : LeaveOneOut::for_ridge(reducer, problem, fit.shifts);
  const RidgeRequest refit{fit.lambda, 0, 0, request.units, false};
  const FoldFit fit_fold = [&](Reducer& rows, Index fold, HoldOut& out) {
    if (downdate && downdate->score_ridge(fold, fit.lambda, request.units, out)) return;
    const LinearFit trained(rows, fold, refit);
    out.score(Trained::from(*trained.problem, trained.solution), fold);
  };
  JointFit jointly;
  if (joint && !downdate) {
    jointly = [&](const Reducer& rows, HoldOut& out) {
      return joint->score(rows, fit.lambda, request.units, out);
    };
  }
  resampling.validate(reducer, width, fit_fold, storage, jointly);

  RidgeResults results{{data, problem.scaling}, fit.lambda, fit.ratio};
  report_path(data, problem.linear_path(fit.solution), results, storage);
  refine_unpenalised(problem, results);
  const std::optional<Vector> quick = problem.residual_squares(fit.solution, fit.shifts);
  results.deviances =
      quick ? *quick : squared_errors(data, Trained::from(problem, fit.solution), kNoFold, width);
  results.null_deviance = problem.scaling.y_squares.sum();
  results.freedom = problem.system().freedom(fit.shifts, false);
  if (results.freedom) results.freedom->rank += volume(problem.unpenalised_rank());
  return results;
}

RidgeResults fit_ridge(Reducer& reducer, const Family& family, const RidgeRequest& request,
                       const Resampling& resampling, Storage& storage) {
  const Data& data = reducer.data();
  const LikelihoodFitter fit(reducer, family, request.units, request.lambda, request.grid_size);
  const FoldFit fit_fold = [&](Reducer& rows, Index fold, HoldOut& out) {
    const LikelihoodFitter trained(rows, fold, fit);
    out.score({trained.predictor(), nullptr, nullptr}, fold);
  };
  resampling.validate(reducer, fit.lambda().size() * data.y.cols(), fit_fold, storage);

  RidgeResults results{{data, fit.scaling()}, fit.lambda(), fit.ratio()};
  report_path(data, fit.linear_path(), results, storage);
  results.deviances = fit.deviances();
  results.null_deviance = fit.null_deviance();
  return results;
}

}  // namespace pcridge
