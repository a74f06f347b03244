#pragma once

#include <memory>
#include <optional>

#include "bounded/box.h"
#include "likelihood/family.h"
#include "linear/penalty.h"
#include "reduce/reducer.h"

namespace pcridge {

struct BoundedRequest {
  Vector lambda;
  PenaltyUnits units;
  Box limits;      // Of each slope, in the user's units.
  bool quadratic;  // Is the family that of least squares, for one response at a time?
};

// The fits of one training set whose slopes keep within limits.
struct BoundedPath {
  BoundedPath(Reducer& reducer, Index fold, const Family& family, const BoundedRequest& request);

  Scaling scaling;
  LinearPath path;
  // What the fits were found from: a likelihood, or perhaps least squares' cross-products.
  std::unique_ptr<Loss> loss;
  std::optional<Summary> summary;
  double null_deviance = 0;
};

}  // namespace pcridge
