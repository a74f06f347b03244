#pragma once

#include <map>
#include <memory>
#include <vector>

#include "likelihood/search.h"

namespace pcridge {

// Hessians in one basis, by the shift per unit of weight at whose fit each was taken. A fit uses
// the nearest, and other training sets may start from the same ones.
using Hessians = std::map<double, std::shared_ptr<const Preconditioner>>;

// Just the Hessian at `start`, for the largest shifts.
Hessians first_hessian(const Likelihood& likelihood, const VectorView& start);

// Keeps each Hessian until the passes that it has cost would pay for a new one.
class HessianStore {
 public:
  // So many `heirs` will start from its Hessians, which are then worth that much more.
  HessianStore(const Likelihood& likelihood, Hessians hessians, Index heirs);

  const Hessians& hessians() const { return hessians_; }
  void assign(Search& search);
  void refresh_if_due(const std::vector<Search*>& searches);
  // Throws if the curvature there has vanished, since the classes are separable.
  void refresh(const Search& at, HessianShape shape);

 private:
  const Likelihood& likelihood_;
  Hessians hessians_;
  double weight_;
  Index heirs_;
  double wasted_passes_ = 0;  // Since the latest Hessian.
  double all_wasted_passes_ = 0;
};

}  // namespace pcridge
