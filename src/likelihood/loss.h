#pragma once

#include <stdexcept>
#include <utility>

#include "data/data.h"
#include "data/linear_path.h"

namespace pcridge {

class Family;

// Thrown where a fit does not exist, or cannot be reached.
struct NoFit : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The loss of some rows, half their deviance plus a constant, over the whole linear predictor. It
// is infinite where they have no mean. Fits have dimension() adjacent columns each, and one pass
// over the rows of `x` serves them all.
class Loss {
 public:
  Loss(const Data& data, const Family& family, Sample sample);
  virtual ~Loss() = default;

  const Family& family() const { return family_; }
  const Sample& sample() const { return sample_; }
  Index dimension() const { return offset_.cols(); }

  // X' times the gradient in the linear predictors, with each fit's loss as its tally.
  virtual RoundTrip gradient(const Predictors& x, const LinearPath& fits) const = 0;
  // X' times the Hessian at the first fit, times the linear predictors of each other.
  virtual RoundTrip curvature(const Predictors& x, const LinearPath& fits) const = 0;
  // The Hessian's diagonal at one fit, for each row and each column of y.
  virtual Matrix row_curvatures(const Predictors& x, const LinearPath& fit) const = 0;
  // Does the Hessian also join different rows?
  virtual bool couples_rows() const { return false; }
  // Can a finite linear predictor have an infinite loss?
  virtual bool has_boundary() const { return false; }

  double deviance(double loss) const { return 2 * (loss - saturated_); }
  // The deviance at which a default grid ends, as the fit is about to saturate.
  virtual double least_deviance(double null_deviance, bool is_wide) const = 0;
  // Intercepts from which Newton's method finds the null model.
  virtual Vector starting_intercepts() const = 0;
  // A change in the linear predictors that changes the means much.
  double link_scale() const { return link_scale_; }

 protected:
  const Family& family_;
  Sample sample_;
  Matrix offset_;
  double saturated_ = 0;
  double link_scale_ = 1;
};

}  // namespace pcridge
