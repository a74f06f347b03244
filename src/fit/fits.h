#pragma once

#include <string>

#include "fit/results.h"
#include "model/ridge.h"
#include "reduce/reducer.h"

// Whole fits: solve all the rows, report, and then validate on the data's folds, if it has any.

namespace pcridge {

void fit_pca(Reducer& reducer, Index count, bool with_scores, Results& results);

struct PcrRequest {
  Index count;
  bool jackknife;
};
void fit_pcr(Reducer& reducer, const PcrRequest& request, Results& results);

struct RidgeRequest {
  Vector lambda;  // Descending, or empty for the default grid.
  Index grid_size;
  double observations;  // More than the rows, when those stand for a summary.
  PenaltyUnits units;
  bool keep_predictions;
  bool spectrum;  // Report the eigenvalues, which give the degrees of freedom.
};
void fit_ridge(Reducer& reducer, const RidgeRequest& request, Results& results);

void fit_glm(const Data& data, const Preprocessing& steps, const std::string& family_name,
             const MatrixView& offset, const RidgeRequest& request, Results& results);

// X'(w y) / (W s) for each column's standard deviation s, from which glmnet starts its sequence.
void report_gradient(const Data& data, const Preprocessing& steps, Results& results);

}  // namespace pcridge
