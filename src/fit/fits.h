#pragma once

#include "bounded/bounded_path.h"
#include "fit/results.h"
#include "likelihood/family.h"
#include "linear/penalty.h"
#include "validation/resampling.h"

// Whole fits: solve all the rows once, validate, and report.

namespace pcridge {

PcaResults fit_pca(Reducer& reducer, Index count, bool with_scores, Storage& storage);
PcrResults fit_pcr(Reducer& reducer, Index count, const Resampling& resampling, Storage& storage);
LikelihoodPcrResults fit_pcr(Reducer& reducer, const Family& family, Index count,
                             const Resampling& resampling, Storage& storage);

struct RidgeRequest {
  Vector lambda;  // Descending, or empty for the default grid.
  Index grid_size;
  double observations;  // More than the rows, when those stand for a summary.
  PenaltyUnits units;
  bool freedom;       // Find the degrees of freedom even if the spectrum is not at hand.
  bool reml = false;  // Add the penalty that REML chooses.
  Vector df = {};     // Ascending. If given, the penalties are those with these degrees of freedom.
};
RidgeResults fit_ridge(Reducer& reducer, const RidgeRequest& request, const Resampling& resampling,
                       Storage& storage);
RidgeResults fit_ridge(Reducer& reducer, const Family& family, const RidgeRequest& request,
                       const Resampling& resampling, Storage& storage);
// With `limits` on the slopes. Only a `quadratic` loss may ask for the default grid, which is that
// of the fit without them.
RidgeResults fit_ridge(Reducer& reducer, const Family& family, const RidgeRequest& penalties,
                       const Box& limits, bool quadratic, const Resampling& resampling,
                       Storage& storage);

}  // namespace pcridge
