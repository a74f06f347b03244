#pragma once

#include <memory>
#include <vector>

#include "data/scaling.h"
#include "likelihood/family.h"
#include "linear/penalty.h"
#include "tuning/criterion.h"
#include "validation/resampling.h"

// A penalty for each block of predictors. Criteria are functions of the reciprocals of the blocks'
// lambdas, their `variances`, which are zero for a block that is left out.

namespace pcridge {

struct Sloped {
  double value;
  Vector gradient;
};

struct Blocks {
  // The penalised columns of a training set that belong to `block`.
  Indices columns(Index block, const Scaling& scaling) const;
  // A variance of one in the units of Z, whose penalty is then one.
  double variance_unit(const Scaling& scaling) const {
    return 1 / (penalty_ratio(units, scaling) * scaling.gain * scaling.gain);
  }

  Indices labels;  // Of each predictor, from zero.
  Index count;
  PenaltyUnits units;
};

// One training set's part in a criterion.
class BlockTerm {
 public:
  virtual ~BlockTerm() = default;
  // The value is infinite where there is no fit.
  virtual Sloped evaluate(const VectorView& variances) = 0;
};

class BlockCriterion {
 public:
  // `family` is null for least squares. Only that has criteria that hold no folds out.
  BlockCriterion(const Data& data, const Preprocessing& steps, Blocks blocks,
                 std::unique_ptr<Family> family, Criterion criterion,
                 const std::vector<Draw>& draws, double observations);

  // The trace of each block's Z'Z over the shift, at a lambda of one.
  const Vector& traces() const { return traces_; }
  Sloped evaluate(const VectorView& variances);

 private:
  Blocks blocks_;
  std::unique_ptr<Family> family_;
  Vector traces_;
  double flops_ = 0;
  std::vector<std::unique_ptr<BlockTerm>> terms_;
};

}  // namespace pcridge
