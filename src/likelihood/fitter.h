#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "likelihood/path.h"
#include "likelihood/scout.h"
#include "linear/penalty.h"

namespace pcridge {

// Fits one training set at any penalties, choosing a basis for them.
class LikelihoodFitter {
 public:
  // Fits all the rows. An empty `lambda` asks for the default grid.
  LikelihoodFitter(Reducer& reducer, const Family& family, PenaltyUnits units, const Vector& lambda,
                   Index grid_size);
  // Fits a training set at the penalties of `whole`, and from its fits if it can.
  LikelihoodFitter(Reducer& reducer, Index fold, const LikelihoodFitter& whole);

  const Vector& lambda() const { return lambda_; }
  double ratio() const { return penalty_ratio(units_, loss_->sample().weights.sum(), 0); }
  const Scaling& scaling() const { return stretches_[0].likelihood->basis().scaling(); }
  double null_deviance() const { return loss_->deviance(null_.losses[0]); }
  Vector deviances() const;

  // Both leave out the offset. The second is on columns that the fitter may own.
  LinearPath linear_path() const;
  std::pair<const Predictors&, LinearPath> working_path() const;

 private:
  // Fits in one basis: those at positive penalties, or those at zero.
  struct Stretch {
    std::unique_ptr<Likelihood> likelihood;
    std::unique_ptr<Scout> scout;
    std::unique_ptr<LikelihoodPath> path;
    LikelihoodPath::Fits fits;
  };

  void fit_null();
  void fit_penalised(std::unique_ptr<Basis> basis, bool on_components, Index count);
  void fit_unpenalised();
  Vector null_start(const Likelihood& likelihood) const;
  // Per unit of weight, for the first `count` penalties.
  Vector shifts(const Basis& basis, Index count) const;

  Reducer& reducer_;
  Index fold_;
  PenaltyUnits units_;
  std::unique_ptr<Loss> loss_;
  Vector lambda_;
  bool on_components_ = false;
  LikelihoodPath::Fits null_;
  std::vector<Stretch> stretches_;
};

}  // namespace pcridge
