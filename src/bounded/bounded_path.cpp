#include "bounded/bounded_path.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "bounded/bounded_newton.h"
#include "bounded/dual_newton.h"
#include "bounded/projected_path.h"
#include "data/weighted_rows.h"
#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// A parameter for each fitted column. Limits are on single slopes, so unpenalised columns cannot be
// whitened together, and are ordinary ones whose penalty is zero.
struct Parameters {
  Parameters(const Data& data, Scaling applied, const BoundedRequest& request)
      : scaling(std::move(applied)),
        shifts(shifts_for(request.lambda, penalty_ratio(request.units, scaling), scaling.gain)) {
    const Indices& free = scaling.unpenalised;
    const Indices& penalised = scaling.penalised;
    Vector factors = Vector::Ones(scaling.multiplier.size());
    assign_rows(Vector::Zero(free.size()), free, factors);
    assign_rows(Vector::Ones(free.size()), free, scaling.norms);
    Indices all(penalised.size() + free.size());
    std::merge(penalised.data(), penalised.data() + penalised.size(), free.data(),
               free.data() + free.size(), all.data());
    scaling.penalised = all;
    scaling.unpenalised = Indices();
    penalties = select_rows(factors, all);
    const Vector& unit = data.x->frame().unit;
    limits = {request.limits.lower.cwiseQuotient(unit), request.limits.upper.cwiseQuotient(unit)};
    box = {select_rows(limits.lower.cwiseQuotient(scaling.multiplier), all),
           select_rows(limits.upper.cwiseQuotient(scaling.multiplier), all)};
  }

  // Scaling back would leave a slope at its limit only up to rounding.
  void write_slopes(const VectorView& parameters, VectorSpan slopes) const {
    slopes.setZero();
    for (Index k = 0; k < parameters.size(); ++k) {
      const int j = scaling.penalised[k];
      slopes[j] = parameters[k] <= box.lower[k]   ? limits.lower[j]
                  : parameters[k] >= box.upper[k] ? limits.upper[j]
                                                  : parameters[k] * scaling.multiplier[j];
    }
  }

  Scaling scaling;
  Vector shifts;
  Vector penalties;
  Box limits;  // Of every slope, in the frame.
  Box box;
};

LinearPath through_means(Matrix slopes, const Scaling& scaling) {
  Vector intercepts = scaling.y_centre.replicate(slopes.cols() / scaling.y_centre.size(), 1) -
                      crossproduct(slopes, scaling.centre);
  return {std::move(slopes), std::move(intercepts)};
}

// Least squares from its cross-products alone. Nothing if they lack the digits.
std::optional<LinearPath> from_cross_products(Summary summary, const Parameters& parameters) {
  const Scaling& scaling = parameters.scaling;
  if (!scaling.centred) summary.absorb(std::sqrt(summary.weight) * summary.mean.transpose());
  const Index p = summary.leading();
  const Index q = summary.rest.size();
  mirror_lower_triangle(summary.scatter.topRows(p));
  summary.scatter *= scaling.multiplier.asDiagonal();
  scale_rows(scaling.multiplier, summary.scatter.topRows(p));
  const Matrix products = select_columns(summary.scatter, scaling.penalised);
  const Matrix hessian = select_rows(products, scaling.penalised);
  const Index count = parameters.shifts.size();
  Matrix slopes(p, count * q);
  // Each fit starts from the one before, in stretches that threads can share.
  const Index stretches = count / kBoundedStretch + 1;
  std::atomic<bool> is_exact{true};
  parallel_for(stretches * q, volume(count, q, kFlopsPerStep + volume(p, p, p)), [&](Index task) {
    const Index r = task / stretches;
    const std::unique_ptr<Curvature> curvature = fixed_curvature(hessian);
    const Vector rhs = products.row(p + r) * (scaling.y_squares[r] > 0 ? 1 : 0);
    Vector point = parameters.box.clip(Vector::Zero(rhs.size()));
    const Index end = count * (task % stretches + 1) / stretches;
    for (Index l = count * (task % stretches) / stretches; l < end && is_exact; ++l) {
      const Vector penalties =
          std::min(parameters.shifts[l], kLargestSquarable) * parameters.penalties;
      const Vector gradient = curvature->times(point) + penalties.cwiseProduct(point) - rhs;
      const double before = safe_norm(point);
      if (!minimize_in_box(parameters.box, *curvature, penalties, gradient, point) ||
          !curvature->is_exact() || safe_norm(point) < kLeastDowndated * before) {
        is_exact = false;
      }
      parameters.write_slopes(point, slopes.col(l * q + r));
    }
  });
  if (!is_exact) return std::nullopt;
  return through_means(std::move(slopes), scaling);
}

// The same for few rows, from their kernel.
std::optional<LinearPath> from_kernel(const Data& data, Index fold, const Parameters& parameters) {
  const Sample sample = data.training_sample(fold);
  const Matrix y = weighted_responses(data, sample, parameters.scaling);
  Matrix slopes(data.x->cols(), parameters.shifts.size() * y.cols());
  for (Index r = 0; r < y.cols(); ++r) {
    DualNewton newton(data, sample, parameters.scaling, parameters.box, y.col(r));
    for (Index l = 0; l < parameters.shifts.size(); ++l) {
      const std::optional<Vector> point =
          newton.minimize(std::min(parameters.shifts[l], kLargestSquarable));
      if (!point) return std::nullopt;
      parameters.write_slopes(*point, slopes.col(l * y.cols() + r));
    }
  }
  return through_means(std::move(slopes), parameters.scaling);
}

Box with_free_intercepts(const Box& box, const Likelihood& likelihood) {
  const Vector none = Vector::Constant(likelihood.size(), std::numeric_limits<double>::infinity());
  Box whole{-none, none};
  const Index d = likelihood.loss().dimension();
  whole.lower.tail(box.lower.size() * d) = box.lower.replicate(d, 1);
  whole.upper.tail(box.upper.size() * d) = box.upper.replicate(d, 1);
  return whole;
}

Matrix fits_within(const Likelihood& likelihood, const Data& data, const Box& box,
                   const Vector& null, const Vector& shifts, bool quadratic) {
  using State = ProjectedPath::State;
  ProjectedPath path(likelihood, box, null, shifts, static_cast<Index>(newton_cost(likelihood)));
  Matrix& fits = path.parameters;
  std::optional<BoundedNewton> newton;
  for (Index l = 0; l < shifts.size(); ++l) {
    if (path.states[l] == State::kCertain) continue;
    if (path.states[l] == State::kUntried) fits.col(l) = l > 0 ? Vector(fits.col(l - 1)) : null;
    if (!newton) {
      newton.emplace(likelihood, data, box, fits.col(l), quadratic);
    } else if (path.states[l] == State::kNear || path.states[l - 1] == State::kCertain) {
      newton->move_to(fits.col(l));
    }
    fits.col(l) = newton->minimize(shifts[l]);
  }
  return std::move(fits);
}

// Also gives the null model's loss.
LinearPath from_rows(const Data& data, const Loss& loss, const Parameters& parameters,
                     bool quadratic, double& null_loss) {
  const Likelihood null(null_basis(data, parameters.scaling.centred, loss.sample()), loss);
  const Vector intercepts =
      BoundedNewton(null, data, with_free_intercepts({}, null), null.rough_start(), false)
          .minimize(0);
  null_loss = null.evaluate(intercepts).losses[0];
  const Likelihood likelihood(column_basis(data, loss.sample(), parameters.scaling), loss,
                              parameters.penalties);
  const Matrix fits =
      fits_within(likelihood, data, with_free_intercepts(parameters.box, likelihood),
                  likelihood.with_intercepts(intercepts), parameters.shifts, quadratic);
  LinearPath path = likelihood.fits(fits);
  const Index d = loss.dimension();
  const Index m = parameters.penalties.size();
  for (Index c = 0; c < path.slopes.cols(); ++c) {
    parameters.write_slopes(fits.col(c / d).segment(likelihood.free_size() + c % d * m, m),
                            path.slopes.col(c));
  }
  return path;
}

LinearPath least_squares_from_rows(const Data& data, Index fold, const Family& family,
                                   const Parameters& parameters) {
  const Index q = data.y.cols();
  const Index width = parameters.shifts.size() * q;
  LinearPath path{Matrix(data.x->cols(), width), Vector(width)};
  Data own = data;
  own.offset = data.offset.col(0);
  for (Index r = 0; r < q; ++r) {
    own.y = data.y.col(r);
    double null_loss = 0;
    const LinearPath found =
        from_rows(own, *family.loss(own, own.training_sample(fold)), parameters, true, null_loss);
    for (Index l = 0; l < parameters.shifts.size(); ++l) {
      path.slopes.col(l * q + r) = found.slopes.col(l);
      path.intercepts[l * q + r] = found.intercepts[l];
    }
  }
  return path;
}

}  // namespace

BoundedPath::BoundedPath(Reducer& reducer, Index fold, const Family& family,
                         const BoundedRequest& request) {
  const Data& data = reducer.data();
  const Preprocessing& steps = reducer.steps();
  const Index q = data.y.cols();
  const Index count = data.training_count(fold);
  require_memory(volume(4, data.x->cols(), request.lambda.size(), q), "the coefficients");
  const Index side = std::min(count, data.x->cols());
  const bool factorises = request.quadratic && side <= kLargestFormedFace &&
                          (!data.x->is_sparse() || side <= kSmallFace ||
                           volume(side, side, side) <= kKrylovFlops * data.x->stored());
  if (factorises && data.x->cols() <= count) {
    summary = reducer.summaries(SummaryForm::kCrossProducts).training(fold);
  }
  scaling = summary ? Scaling::of(data, steps, *summary, count)
                    : Scaling::of(data, steps, data.training_sample(fold));
  const Parameters parameters(data, scaling, request);
  if (request.quadratic) {
    std::optional<LinearPath> quick;
    if (summary) {
      quick = from_cross_products(*summary, parameters);
    } else if (factorises && scaling.unpenalised.size() == 0) {
      quick = from_kernel(data, fold, parameters);
    }
    path = quick ? std::move(*quick) : least_squares_from_rows(data, fold, family, parameters);
    null_deviance = scaling.y_squares.sum();
  } else {
    loss = family.loss(data, data.training_sample(fold));
    double null_loss = 0;
    path = from_rows(data, *loss, parameters, false, null_loss);
    null_deviance = loss->deviance(null_loss);
  }
  // A constant column, or an infinite penalty, gets the least slope that it may have.
  for (Index m = 0; m < path.slopes.cols(); ++m) {
    Vector slopes = path.slopes.col(m);
    if (std::isinf(request.lambda[m / q])) {
      assign_rows(Vector::Zero(scaling.penalised.size()), scaling.penalised, slopes);
    }
    slopes = (steps.factor.array() > 0).select(parameters.limits.clip(slopes), 0);
    path.intercepts[m] -= (slopes - path.slopes.col(m)).dot(scaling.centre);
    path.slopes.col(m) = slopes;
  }
}

}  // namespace pcridge
