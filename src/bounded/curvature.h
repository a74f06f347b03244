#pragma once

#include <memory>

#include "likelihood/likelihood.h"

namespace pcridge {

// The Hessian H of a likelihood at some recent point, and Newton's steps on a face of the box:
// those that move only some of the parameters.
class Curvature {
 public:
  virtual ~Curvature() = default;

  virtual void take_at(const VectorView& parameters) = 0;
  virtual Vector times(const VectorView& direction) const = 0;
  // Nearly (H + diag(penalties))^-1 `gradient` among the ascending `face`, and zero elsewhere.
  virtual Vector solve(const IndexView& face, const VectorView& penalties,
                       const VectorView& gradient) = 0;
  // Has every solve kept eight digits?
  virtual bool is_exact() const { return false; }
  // The ratio of one step to the last, beyond which it is worth taking afresh.
  virtual double worst_contraction() const { return 0; }
};

// Each row's curvature, averaged over the columns of y; and the Hessian's diagonal if they were all
// alike.
Vector mean_row_curvatures(const Likelihood& likelihood, const VectorView& parameters);
Vector rough_diagonal(const Likelihood& likelihood, const VectorView& row_curvatures);

std::unique_ptr<Curvature> fixed_curvature(Matrix hessian);
// Formed where it is small, and otherwise known by its products. The likelihood's basis must be
// the columns of `data`.
std::unique_ptr<Curvature> curvature_of(const Likelihood& likelihood, const Data& data);
// Of a fit by Newton's method with that curvature, in gradients.
double newton_cost(const Likelihood& likelihood);

}  // namespace pcridge
