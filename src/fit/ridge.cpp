#include <cmath>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "fit/fits.h"
#include "fit/likelihood_folds.h"
#include "likelihood/fitter.h"
#include "linear/default_grid.h"
#include "linear/refinement.h"
#include "linear/shrinkage.h"
#include "runtime/runtime.h"
#include "validation/joint_folds.h"
#include "validation/leave_one_out.h"

namespace pcridge {
namespace {

// Nothing if the problem's route cannot give all the components.
std::optional<Shrinkage> shrinkage_of(const Problem& problem, double observations) {
  const std::optional<Components> all = problem.spectrum();
  if (!all) return std::nullopt;
  const double free_rows = observations - volume(problem.unpenalised_rank());
  Vector unexplained = problem.y_squares() - all->responses.colwise().squaredNorm().transpose();
  if (volume(all->count()) < free_rows &&
      (unexplained.array() < kLeastResidualShare * problem.scaling.y_squares.array()).any()) {
    const std::optional<Matrix> least_squares = problem.system().solve(Vector::Zero(1));
    if (!least_squares) return std::nullopt;
    unexplained = squared_errors(problem.data, Trained::from(problem, *least_squares), kNoFold,
                                 unexplained.size());
  }
  return Shrinkage(all->values.cwiseAbs2(), all->responses, std::move(unexplained), free_rows);
}

std::optional<Vector> shifts_with_df(const Problem& problem, const VectorView& df) {
  const std::optional<Vector> values = problem.system().singular_values(true);
  if (!values) return std::nullopt;
  const Index least = problem.unpenalised_rank();
  const Index most = least + values->size();
  if (df.minCoeff() < volume(least) || df.maxCoeff() > volume(most)) {
    throw std::runtime_error("`df` must lie between " + std::to_string(least) +
                             ", for the intercept and any unpenalised predictors, and " +
                             std::to_string(most) + ", the rank of an unpenalised fit.");
  }
  const Shrinkage shrinkage(values->cwiseAbs2(), Matrix(values->size(), 0), Vector(), 0);
  return df.unaryExpr([&](double wanted) { return shrinkage.shift_for(wanted - volume(least)); });
}

// The penalties of a request that names none. There are none if the problem's route cannot tell.
Vector default_lambda(const Problem& problem, const RidgeRequest& request) {
  const std::optional<Vector> shifts =
      request.df.size() > 0 ? shifts_with_df(problem, request.df)
                            : default_shifts(problem, request.grid_size, request.observations);
  const double gain = problem.scaling.gain;
  return shifts.value_or(Vector()) / gain / gain / penalty_ratio(request.units, problem.scaling);
}

// The linear ridge path of one training set.
struct LinearFit {
  LinearFit(Reducer& reducer, Index fold, const RidgeRequest& request) {
    problem =
        reducer.solve(fold, [&](const Problem& reduced) { return attempt(reduced, request); });
  }

  bool add_reml(const Problem& reduced, double observations) {
    const std::optional<Shrinkage> shrinkage = shrinkage_of(reduced, observations);
    if (!shrinkage) return false;
    const double gain = reduced.scaling.gain;
    const double best = shrinkage->reml_shift();
    const double chosen = best / gain / gain / ratio;
    if (!(lambda.array() == chosen).any()) append(lambda, Vector::Constant(1, chosen));
    lambda = select_rows(lambda, descending_order(lambda));
    reml = {shifts_for(lambda, ratio, gain).unaryExpr([&](double k) { return shrinkage->reml(k); }),
            chosen, shrinkage->variances(best), shrinkage->slope_variances(best, gain)};
    return true;
  }

  bool attempt(const Problem& reduced, const RidgeRequest& request) {
    const Scaling& scaling = reduced.scaling;
    ratio = penalty_ratio(request.units, scaling);
    lambda = request.lambda;
    // Only a route that has the whole spectrum is worth finding a grid on.
    if (request.reml && !reduced.system().freedom(Vector::Ones(1), true)) return false;
    if (lambda.size() == 0) {
      lambda = default_lambda(reduced, request);
      if (lambda.size() == 0) return false;
    }
    if (request.reml && !add_reml(reduced, request.observations)) return false;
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
  std::optional<RemlResults> reml;
};

// The largest shift stands for an infinite one, and leaves slopes that should be exactly zero.
void zero_at_infinity(const Vector& lambda, const Scaling& scaling, LinearPath& path) {
  const Index q = path.slopes.cols() / lambda.size();
  for (Index m = 0; m < path.slopes.cols() && std::isinf(lambda[m / q]); ++m) {
    assign_rows(Vector::Zero(scaling.penalised.size()), scaling.penalised, path.slopes.col(m));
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
  LinearPath path = problem.linear_path(fit.solution);
  zero_at_infinity(fit.lambda, problem.scaling, path);
  results.set_path(data, path, storage);
  refine_unpenalised(problem, results);
  const std::optional<Vector> quick = problem.residual_squares(fit.solution, fit.shifts);
  results.deviances =
      quick ? *quick : squared_errors(data, Trained::from(problem, fit.solution), kNoFold, width);
  results.null_deviance = problem.scaling.y_squares.sum();
  results.freedom = problem.system().freedom(fit.shifts, false);
  if (results.freedom) results.freedom->rank += volume(problem.unpenalised_rank());
  results.reml = fit.reml;
  return results;
}

RidgeResults fit_ridge(Reducer& reducer, const Family& family, const RidgeRequest& request,
                       const Resampling& resampling, Storage& storage) {
  const Data& data = reducer.data();
  const LikelihoodFitter fit(reducer, family, request.units, request.lambda, request.grid_size);
  const FoldFit fit_fold = [&](Reducer& rows, Index fold, HoldOut& out) {
    const LikelihoodFitter trained(rows, fold, fit);
    const auto [columns, fits] = trained.working_path();
    score_likelihood(
        family, columns, fits, [&] { return trained.linear_path(); }, fold, out);
  };
  resampling.validate(reducer, fit.lambda().size() * data.y.cols(), fit_fold, storage);

  RidgeResults results{{data, fit.scaling()}, fit.lambda(), fit.ratio()};
  LinearPath path = fit.linear_path();
  zero_at_infinity(fit.lambda(), fit.scaling(), path);
  remove_intercepts(family, data, path);
  results.set_path(data, path, storage);
  results.deviances = fit.deviances();
  results.null_deviance = fit.null_deviance();
  return results;
}

RidgeResults fit_ridge(Reducer& reducer, const Family& family, const RidgeRequest& penalties,
                       const Box& limits, bool quadratic, const Resampling& resampling,
                       Storage& storage) {
  const Data& data = reducer.data();
  BoundedRequest request{penalties.lambda, penalties.units, limits, quadratic};
  if (request.lambda.size() == 0) {
    reducer.solve(kNoFold, [&](const Problem& problem) {
      request.lambda = default_lambda(problem, penalties);
      return request.lambda.size() > 0;
    });
  }
  BoundedPath fit(reducer, kNoFold, family, request);
  const FoldFit fit_fold = [&](Reducer& rows, Index fold, HoldOut& out) {
    const BoundedPath trained(rows, fold, family, request);
    const Predictors& x = *rows.data().x;
    if (!request.quadratic) {
      return score_likelihood(
          family, x, trained.path, [&] { return trained.path; }, fold, out);
    }
    out.score({predictor_of(std::make_shared<LinearPath>(trained.path), x), nullptr, nullptr},
              fold);
  };
  resampling.validate(reducer, fit.path.slopes.cols(), fit_fold, storage);

  RidgeResults results{
      {data, fit.scaling}, request.lambda, penalty_ratio(request.units, fit.scaling)};
  if (fit.loss) {
    const Vector losses = fit.loss->gradient(*data.x, fit.path).tally.head(request.lambda.size());
    results.deviances = losses.unaryExpr([&](double loss) { return fit.loss->deviance(loss); });
  } else {
    const std::optional<Vector> quick =
        fit.summary ? fit.summary->squared_errors(fit.path) : std::nullopt;
    const Trained trained{predictor_of(std::make_shared<LinearPath>(fit.path), *data.x), nullptr,
                          nullptr};
    results.deviances =
        quick ? *quick : squared_errors(data, trained, kNoFold, fit.path.slopes.cols());
  }
  remove_intercepts(family, data, fit.path);
  results.set_path(data, fit.path, storage);
  results.null_deviance = fit.null_deviance;
  return results;
}

}  // namespace pcridge
