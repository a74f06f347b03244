#pragma once

#include <optional>

#include "data/scaling.h"
#include "data/storage.h"
#include "data/summary.h"
#include "solve/system.h"

// What whole fits give, in the user's units.

namespace pcridge {

struct ScalingResults {
  ScalingResults(const Data& data, const Scaling& scaling);

  Vector origin;
  Vector centre;  // From the origin.
  Vector deviation;
  Indices constant;
  Vector y_centre;
};

struct PcaResults {
  ScalingResults scaling;
  Stored loadings;
  Vector singular_values;
  double x_norm;
  std::optional<Stored> scores;
};

// Fits are laid out as in LinearPath.
struct PcrResults {
  PcaResults components;
  Matrix y_loadings;
  Stored coefficients;
  Stored fitted;
  Stored residuals;
  Vector errors;
};

struct RidgeResults {
  ScalingResults scaling;
  Vector lambda;
  double penalty_ratio;
  Stored slopes = {};
  Vector at_origin = {};
  Vector intercepts = {};
  Vector deviances = {};
  double null_deviance = 0;
  std::optional<Freedom> freedom = {};  // With the intercept and the unpenalised columns.
};

}  // namespace pcridge
