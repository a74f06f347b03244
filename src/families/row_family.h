#pragma once

#include <cmath>
#include <limits>
#include <memory>

#include "likelihood/family.h"
#include "simd/loops.h"

namespace pcridge {

// A loss that is a sum over the rows. `eta` has dimension() columns, and holds one block of at most
// kBlockRows rows.
class RowFamily : public Family {
 public:
  std::unique_ptr<Loss> loss(const Data& data, Sample sample) const final;

  // Returns the weighted loss, and replaces eta by its gradient.
  virtual double differentiate(const MatrixView& y, const VectorView& weights,
                               MatrixSpan eta) const = 0;
  // Multiplies each set of dimension() columns of `changes` by the Hessian at eta.
  virtual void curve(const MatrixView& y, const VectorView& weights, const MatrixView& eta,
                     MatrixSpan changes) const = 0;
  // The Hessian's diagonal among the linear predictors of each column of y.
  virtual Matrix curvatures(const MatrixView& y, const VectorView& weights,
                            const MatrixView& eta) const;
  // Each row's deviance at `means`, as validation scores it.
  virtual Vector deviances(const MatrixView& y, const MatrixView& means) const = 0;
  // The loss of a perfect fit.
  virtual double saturated_loss(const MatrixView& /*y*/, const VectorView& /*weights*/) const {
    return 0;
  }
  virtual Vector starting_intercepts(const MatrixView& y, const VectorView& weights,
                                     const MatrixView& offset) const;
  // Is y a share of each class?
  virtual bool has_classes() const { return false; }
  // As in Loss.
  virtual bool has_boundary() const { return false; }
  virtual double link_scale(const MatrixView& /*y*/, const VectorView& /*weights*/) const {
    return 1;
  }

 protected:
  // One value for each row of a block, held on the stack.
  using Array = Eigen::Array<double, Eigen::Dynamic, 1, Eigen::ColMajor, kBlockRows, 1>;

  static constexpr double kNoLoss = std::numeric_limits<double>::infinity();

  static double weighted_mean(const MatrixView& values, const VectorView& weights) {
    return weights.dot(values.col(0)) / weights.sum();
  }
  // What differentiate() gives where some row has no mean.
  static double without_mean(MatrixSpan eta) {
    eta.setConstant(std::nan(""));
    return kNoLoss;
  }
  template <typename Values>
  static Values exponential(Values values) {
    loops().exponentiate(values.data(), values.size());
    return values;
  }
  static Array logarithm(Array values) {
    loops().logarithm(values.data(), values.size());
    return values;
  }
  // y log(y / mean), with 0 log(0) = 0
  static Array divergence(const Array& y, const Array& means) {
    return y * logarithm((y > 0).select(y / means, 1));
  }
};

}  // namespace pcridge
