#pragma once

#include "data/data.h"
#include "data/linear_path.h"
#include "likelihood/family.h"

namespace pcridge {

// The loss of one training set, over the whole linear predictor. Fits have dimension() adjacent
// columns each, and one pass over the rows of `x` serves them all.
class Loss {
 public:
  Loss(const Data& data, const Family& family, Sample sample);

  const Family& family() const { return family_; }
  const Sample& sample() const { return sample_; }
  Index dimension() const { return offset_.cols(); }

  // X' times the gradient in the linear predictors, with each fit's loss as its tally.
  RoundTrip gradient(const Predictors& x, const LinearPath& fits) const;
  // X' times the Hessian at the first fit, times the linear predictors of each other.
  RoundTrip curvature(const Predictors& x, const LinearPath& fits) const;
  // Family::curvatures() of each row, at one fit.
  Matrix row_curvatures(const Predictors& x, const LinearPath& fit) const;

  double deviance(double loss) const { return 2 * (loss - saturated_); }
  // Is each row certain of its outcome, so that its classes could be separated?
  bool is_certain() const { return saturated_ == 0; }
  Vector starting_intercepts() const {
    return family_.starting_intercepts(y_, sample_.weights, offset_);
  }

 private:
  const Family& family_;
  Sample sample_;
  Matrix y_;
  Matrix offset_;
  double saturated_;
};

}  // namespace pcridge
