#pragma once

#include <memory>
#include <string>

#include "linalg/types.h"

namespace pcridge {

// A loss, half the deviance plus a constant, as a function of each row's linear predictors. `eta`
// has dimension() columns, and holds one block of at most kBlockRows rows.
class Family {
 public:
  virtual ~Family() = default;

  // Orthonormal rows that turn the fitted linear predictors into one for each column of y.
  virtual Matrix contrasts() const { return Matrix::Ones(1, 1); }
  Index dimension() const { return contrasts().rows(); }

  // Returns the weighted loss, and replaces eta by its gradient.
  virtual double differentiate(const MatrixView& y, const VectorView& weights,
                               MatrixSpan eta) const = 0;
  // Multiplies each set of dimension() columns of `changes` by the Hessian at eta.
  virtual void curve(const VectorView& weights, const MatrixView& eta,
                     MatrixSpan changes) const = 0;
  // The Hessian's diagonal among the linear predictors of each column of y.
  virtual Matrix curvatures(const VectorView& weights, const MatrixView& eta) const;
  // Replaces linear predictors, one for each column of y, by the means that they stand for.
  virtual void to_means(MatrixSpan links) const = 0;
  // Each row's deviance at `means`, as validation scores it.
  virtual Vector deviances(const MatrixView& y, const MatrixView& means) const = 0;
  // The loss of a perfect fit.
  virtual double saturated_loss(const MatrixView& y, const VectorView& weights) const;
  // Intercepts from which Newton's method finds the null model.
  virtual Vector starting_intercepts(const MatrixView& y, const VectorView& weights,
                                     const MatrixView& offset) const;
};

// y holds shares of successes, shares of each of the `columns` classes, or counts.
std::unique_ptr<Family> make_family(const std::string& name, Index columns);

}  // namespace pcridge
