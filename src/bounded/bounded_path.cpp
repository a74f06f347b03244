#include "bounded/bounded_path.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// Newton's method in which each step minimises the quadratic model within the box. Each fit starts
// from the one before.
class BoundedNewton {
 public:
  BoundedNewton(const Likelihood& likelihood, const Data& data, Box box, const VectorView& start,
                bool quadratic)
      : likelihood_(likelihood),
        box_(std::move(box)),
        curvature_(curvature_of(likelihood, data)),
        quadratic_(quadratic),
        point_(box_.clip(start)),
        at_(likelihood.evaluate(point_)) {
    require_start(at_.losses[0]);
    curvature_->take_at(point_);
  }

  Vector minimize(double shift) {
    const Index m = likelihood_.penalties().size();
    Vector penalties = Vector::Zero(point_.size());
    penalties.tail(m) = std::min(shift, kLargestSquarable) * likelihood_.penalties();
    double last = kUnlimited;
    for (Index iteration = 0; iteration < kMostBoundedSteps; ++iteration) {
      const Vector gradient = at_.gradients.col(0) + penalties.cwiseProduct(point_);
      Vector target = point_;
      const bool is_least = minimize_in_box(box_, *curvature_, penalties, gradient, target);
      const Vector step = target - point_;
      // The model is then the loss itself, and the rows need not be read.
      if (quadratic_ && is_least && curvature_->is_exact()) {
        const Vector image = curvature_->times(step);
        at_.losses[0] += step.dot(at_.gradients.col(0) + image / 2);
        at_.gradients.col(0) += image;
        return point_ = target;
      }
      const double size = safe_norm(step);
      const double unit = likelihood_.loss().link_scale() * std::sqrt(likelihood_.weight());
      const bool is_small = size <= kStepTolerance * (unit + safe_norm(target)) &&
                            safe_norm(step.tail(m)) <= kStepTolerance * safe_norm(target.tail(m));
      // Along a direction that changes no row, steps are rounding errors and never shrink.
      const bool is_idle = size > last / 2 &&
                           size < kMostRefinedStep * (unit + safe_norm(target)) &&
                           -gradient.dot(step) <= kIdleGain * loss_scale();
      if (is_least && ((is_small && size <= last / 2) || is_idle)) return target;
      if (!advance(target, gradient.dot(step), penalties)) break;
      if (!quadratic_ && (curvature_->is_cheap() || size > kStaleContraction * last)) {
        curvature_->take_at(point_);
      }
      last = size;
    }
    throw NoFit(
        "The fit within the limits did not converge at the smallest `lambda`. Use larger ones.");
  }

 private:
  double loss_scale() const { return std::abs(at_.losses[0]) + first_loss_; }

  // Near the optimum the decrease is below rounding, but slopes still show it.
  bool advance(Vector target, double slope, const Vector& penalties) {
    const auto value = [&](const Vector& point, double loss) {
      return loss + penalties.dot(point.cwiseAbs2()) / 2;
    };
    const double before = value(point_, at_.losses[0]);
    for (Index halving = 0; halving < kMostHalvings; ++halving, slope /= 2) {
      Likelihood::Evaluation found = likelihood_.evaluate(target);
      const double after = value(target, found.losses[0]);
      const double later_slope =
          (found.gradients.col(0) + penalties.cwiseProduct(target)).dot(target - point_);
      const bool is_level = after <= before + 1e-11 * (std::abs(before) + loss_scale());
      if (after < before + 1e-4 * slope ||
          (is_level && later_slope <= -0.8 * slope + kIdleGain * loss_scale())) {
        point_ = std::move(target);
        at_ = std::move(found);
        return true;
      }
      target = (point_ + target) / 2;
    }
    return false;
  }

  const Likelihood& likelihood_;
  Box box_;
  std::unique_ptr<Curvature> curvature_;
  bool quadratic_;
  Vector point_;
  Likelihood::Evaluation at_;
  double first_loss_ = std::abs(at_.losses[0]);
};

// Limits are on single slopes, so unpenalised columns cannot be whitened together. They become
// ordinary columns whose penalty is zero.
std::pair<Scaling, Vector> with_all_penalised(Scaling scaling) {
  Vector factors = Vector::Ones(scaling.multiplier.size());
  assign_rows(Vector::Zero(scaling.unpenalised.size()), scaling.unpenalised, factors);
  assign_rows(Vector::Ones(scaling.unpenalised.size()), scaling.unpenalised, scaling.norms);
  Indices all(scaling.penalised.size() + scaling.unpenalised.size());
  std::merge(scaling.penalised.data(), scaling.penalised.data() + scaling.penalised.size(),
             scaling.unpenalised.data(), scaling.unpenalised.data() + scaling.unpenalised.size(),
             all.data());
  scaling.penalised = all;
  scaling.unpenalised = Indices();
  return {std::move(scaling), select_rows(factors, all)};
}

Box unlimited(Index size) {
  return {Vector::Constant(size, -kUnlimited), Vector::Constant(size, kUnlimited)};
}

struct OneResponse {
  LinearPath path;
  Vector deviances;
  double null_deviance;
};

OneResponse fit_path(const Data& data, const Scaling& scaling, Index fold, const Family& family,
                     const BoundedRequest& request) {
  const std::unique_ptr<Loss> loss = family.loss(data, data.training_sample(fold));
  const Likelihood null(null_basis(data, scaling.centred, loss->sample()), *loss);
  const Vector intercepts =
      BoundedNewton(null, data, unlimited(null.size()), null.rough_start(), false).minimize(0);

  const auto [flat, factors] = with_all_penalised(scaling);
  const Likelihood likelihood(column_basis(data, loss->sample(), flat), *loss, factors);
  const Vector units = flat.multiplier.cwiseProduct(data.x->frame().unit);
  const auto on_parameters = [&units, &columns = flat.penalised,
                              &loss](const Vector& limits) -> Vector {
    return select_rows(limits.cwiseQuotient(units), columns).replicate(loss->dimension(), 1);
  };
  Box box = unlimited(likelihood.size());
  box.lower.tail(likelihood.penalties().size()) = on_parameters(request.limits.lower);
  box.upper.tail(likelihood.penalties().size()) = on_parameters(request.limits.upper);
  BoundedNewton newton(likelihood, data, std::move(box), likelihood.with_intercepts(intercepts),
                       request.quadratic);
  const Vector shifts =
      shifts_for(request.lambda, penalty_ratio(request.units, scaling), scaling.gain);
  Matrix parameters(likelihood.size(), shifts.size());
  for (Index l = 0; l < shifts.size(); ++l) parameters.col(l) = newton.minimize(shifts[l]);

  OneResponse found{likelihood.fits(parameters), {}, 0};
  if (fold != kNoFold) return found;
  found.deviances = likelihood.evaluate(parameters).losses.unaryExpr([&](double value) {
    return loss->deviance(value);
  });
  found.null_deviance = loss->deviance(null.evaluate(intercepts).losses[0]);
  return found;
}

}  // namespace

BoundedPath::BoundedPath(const Data& data, const Preprocessing& steps, Index fold,
                         const Family& family, const BoundedRequest& request)
    : scaling(Scaling::of(data, steps, data.training_sample(fold))) {
  const Index count = request.quadratic ? data.y.cols() : 1;
  const Index width = request.lambda.size() * data.y.cols();
  require_memory(volume(4, data.x->cols(), width), "the coefficients");
  path = {Matrix(data.x->cols(), width), Vector(width)};
  deviances.resize(request.lambda.size() * count);
  for (Index r = 0; r < count; ++r) {
    Data own = data;
    if (request.quadratic) {
      own.y = data.y.col(r);
      own.offset = data.offset.col(r);
    }
    const OneResponse found = fit_path(own, scaling, fold, family, request);
    for (Index m = 0; m < found.path.slopes.cols(); ++m) {
      path.slopes.col(m * count + r) = found.path.slopes.col(m);
      path.intercepts[m * count + r] = found.path.intercepts[m];
    }
    for (Index l = 0; l < found.deviances.size(); ++l)
      deviances[l * count + r] = found.deviances[l];
    null_deviance += found.null_deviance;
  }
  // This undoes rounding, and gives a constant column the least slope that it may have.
  const Vector& unit = data.x->frame().unit;
  const Box limits{request.limits.lower.cwiseQuotient(unit),
                   request.limits.upper.cwiseQuotient(unit)};
  for (Index m = 0; m < width; ++m) {
    Vector slopes = path.slopes.col(m);
    if (std::isinf(request.lambda[m / data.y.cols()])) {
      assign_rows(Vector::Zero(scaling.penalised.size()), scaling.penalised, slopes);
    }
    slopes = (steps.factor.array() > 0).select(limits.clip(slopes), 0);
    path.intercepts[m] -= (slopes - path.slopes.col(m)).dot(scaling.centre);
    path.slopes.col(m) = slopes;
  }
}

}  // namespace pcridge
