#pragma once

#include <memory>
#include <vector>

#include "likelihood/path.h"
#include "linear/penalty.h"

namespace pcridge {

// Fits one training set at any penalties, choosing a basis for them.
class LikelihoodFitter {
 public:
  // An empty `lambda` asks for the default grid.
  LikelihoodFitter(Reducer& reducer, const Family& family, Index fold, PenaltyUnits units,
                   const Vector& lambda, Index grid_size);

  const Vector& lambda() const { return lambda_; }
  double ratio() const { return ratio_; }
  const Scaling& scaling() const { return stretches_[0].likelihood->basis().scaling(); }
  double null_deviance() const { return 2 * (null_.losses[0] - saturated_); }
  Vector deviances() const;

  // Both leave out the offset. The fitter must outlive its predictor.
  LinearPath linear_path() const;
  Predict predictor() const;

 private:
  // Fits in one basis: those at positive penalties, or those at zero.
  struct Stretch {
    std::unique_ptr<Likelihood> likelihood;
    LikelihoodPath::Fits fits;
  };

  LikelihoodPath start(const Likelihood& likelihood) const;
  void fit_penalised(bool on_components, Index count);

  Reducer& reducer_;
  Index fold_;
  Loss loss_;
  double saturated_;
  double ratio_;
  Vector lambda_;
  LikelihoodPath::Fits null_;
  std::vector<Stretch> stretches_;
};

}  // namespace pcridge
