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
  // Writes the fits of `path`, whose responses were measured from `y_origin`.
  void in_own_units(const Frame& frame, const LinearPath& path, const VectorView& y_origin,
                    MatrixSpan slopes, VectorSpan at_origin, VectorSpan intercepts) const;

  // The frame's origin is a value of the data, which a fit must not give away. This is the mean.
  Vector origin;
  Vector moved;   // From the frame's origin to this one.
  Vector centre;  // From this origin: what rounding has left.
  Vector deviation;
  Vector spread;
  Indices constant;
  Vector y_centre;
};

struct PcaResults {
  ScalingResults scaling;
  Stored loadings;
  Vector singular_values;  // Of the components, and of all the rest if `complete`.
  bool complete;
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

// At the penalty that REML chooses, the variances of each response's errors and scaled slopes.
struct RemlResults {
  Vector criterion;  // At every penalty.
  double lambda;
  Vector variances;
  Vector slope_variances;
};

struct RidgeResults {
  void set_path(const Data& data, const LinearPath& path, Storage& storage);

  ScalingResults scaling;
  Vector lambda;
  double penalty_ratio;
  Stored slopes = {};
  Vector at_origin = {};
  Vector intercepts = {};
  Vector deviances = {};
  double null_deviance = 0;
  std::optional<Freedom> freedom = {};  // With the intercept and the unpenalised columns.
  std::optional<RemlResults> reml = {};
};

// The path's `lambda` counts the components of each fit, from none.
struct LikelihoodPcrResults {
  PcaResults components;
  RidgeResults path;
  Index reached;    // The most components that have a fit,
  Index validated;  // and that have one in every training set.
};

}  // namespace pcridge
