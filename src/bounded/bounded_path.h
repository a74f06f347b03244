#pragma once

#include "bounded/box.h"
#include "likelihood/family.h"
#include "linear/penalty.h"

namespace pcridge {

struct BoundedRequest {
  Vector lambda;
  PenaltyUnits units;
  Box limits;      // Of each slope, in the user's units.
  bool quadratic;  // Is the family that of least squares, for one response at a time?
};

// The fits of one training set whose slopes keep within limits.
struct BoundedPath {
  // The deviances are found only for all the rows.
  BoundedPath(const Data& data, const Preprocessing& steps, Index fold, const Family& family,
              const BoundedRequest& request);

  Scaling scaling;
  LinearPath path;
  Vector deviances;
  double null_deviance = 0;
};

}  // namespace pcridge
