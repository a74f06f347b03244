#include "bounded/bounded_newton.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "likelihood/line_search.h"

namespace pcridge {

BoundedNewton::BoundedNewton(const Likelihood& likelihood, const Data& data, Box box,
                             const VectorView& start, bool quadratic)
    : likelihood_(likelihood),
      box_(std::move(box)),
      curvature_(curvature_of(likelihood, data)),
      quadratic_(quadratic),
      point_(box_.clip(start)),
      at_(likelihood.evaluate(point_)),
      first_loss_(std::abs(at_.losses[0])) {
  require_start(at_.losses[0]);
  curvature_->take_at(point_);
  // Classes that are fitted apart have no curvature where they move together, so unpenalised steps
  // are damped. That changes the way to the optimum, but not where it is.
  if (likelihood.loss().dimension() > 1)
    damping_ = kClassDamping * rough_diagonal(likelihood, mean_row_curvatures(likelihood, point_));
}

void BoundedNewton::move_to(const VectorView& point) {
  point_ = point;
  at_ = likelihood_.evaluate(point_);
}

Vector BoundedNewton::minimize(double shift) {
  const Index m = likelihood_.penalties().size();
  Vector penalties = Vector::Zero(point_.size());
  penalties.tail(m) = std::min(shift, kLargestSquarable) * likelihood_.penalties();
  const Vector damped = damping_.size() > 0 ? penalties.cwiseMax(damping_) : penalties;
  double last = std::numeric_limits<double>::infinity();
  for (Index iteration = 0; iteration < kMostBoundedSteps; ++iteration) {
    const Vector gradient = at_.gradients.col(0) + penalties.cwiseProduct(point_);
    Vector target = point_;
    const bool is_least = minimize_in_box(box_, *curvature_, damped, gradient, target);
    const Vector step = target - point_;
    const double size = safe_norm(step);
    const double unit = likelihood_.loss().link_scale() * std::sqrt(likelihood_.weight());
    const bool is_small = size <= kStepTolerance * (unit + safe_norm(target)) &&
                          safe_norm(step.tail(m)) <= kStepTolerance * safe_norm(target.tail(m));
    // Along a direction that changes no row, steps are rounding errors and never shrink.
    const bool is_idle = size > last / 2 && size < kMostRefinedStep * (unit + safe_norm(target)) &&
                         -gradient.dot(step) <= kIdleGain * loss_scale();
    if (is_least && ((is_small && size <= last / 2) || is_idle)) return target;
    if (!advance(target, gradient.dot(step), penalties)) break;
    if (!quadratic_ && !(size <= curvature_->worst_contraction() * last))
      curvature_->take_at(point_);
    last = size;
  }
  throw NoFit(
      "The fit within the limits did not converge at the smallest `lambda`. Use larger ones.");
}

double BoundedNewton::loss_scale() const { return std::abs(at_.losses[0]) + first_loss_; }

bool BoundedNewton::advance(Vector target, double slope, const Vector& penalties) {
  const auto value = [&](const Vector& point, double loss) {
    return loss + penalties.dot(point.cwiseAbs2()) / 2;
  };
  const double before = value(point_, at_.losses[0]);
  for (Index halving = 0; halving < kMostHalvings; ++halving, slope /= 2) {
    Likelihood::Evaluation found = likelihood_.evaluate(target);
    const double after = value(target, found.losses[0]);
    const double later_slope =
        (found.gradients.col(0) + penalties.cwiseProduct(target)).dot(target - point_);
    if (is_improvement({before, slope}, {after, later_slope}, loss_scale(),
                       kIdleGain * loss_scale())) {
      point_ = std::move(target);
      at_ = std::move(found);
      return true;
    }
    target = (point_ + target) / 2;
  }
  return false;
}

}  // namespace pcridge
