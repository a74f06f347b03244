#pragma once

#include "likelihood/family.h"
#include "linear/components.h"

namespace pcridge {

// The unpenalised fits of one training set on its first 0, 1, ..., `count` components. They stop
// growing at the rank, or before the first that has no finite fit.
struct ComponentPath {
  ComponentPath(const Decomposition& decomposition, Index fold, const Family& family, Index count);
  // The same fits on the data's own predictors.
  LinearPath on_predictors(const Decomposition& decomposition) const;

  Matrix scores;  // Of every row of the data.
  std::shared_ptr<const Predictors> columns;
  LinearPath fits;  // On those.
  Vector deviances;
  Index reached;  // The last number of components that has a fit.
};

}  // namespace pcridge
