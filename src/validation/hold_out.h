#pragma once

#include <functional>
#include <memory>

#include "reduce/problem.h"
#include "reduce/reducer.h"

namespace pcridge {

// What one training set taught.
struct Trained {
  // From a linear model's solution of `problem`, which must outlive the result.
  static Trained from(Reducer& reducer, const Problem& problem, const MatrixView& solution);

  Predict predict;
  // With these, errors come from summaries, without reading the rows again.
  const FoldSummaries* summaries = nullptr;
  std::shared_ptr<const LinearPath> path;
};

// The weighted sum of squared errors of each of `width` fits, on one fold or, for kNoFold, on all.
Vector squared_errors(const Data& data, const Trained& trained, Index fold, Index width);

// Where cross-validation puts what is wanted of it. Each has one column a fit, as in LinearPath,
// and no rows if it is not wanted.
struct HoldOut {
  MatrixSpan predictions;     // For each row, from the fit without its fold.
  MatrixSpan fold_errors;     // For each fold, its squared errors under the fit without it.
  MatrixSpan overall_errors;  // For each fold, all rows' squared errors under the fit without it.

  void score(const Data& data, const Trained& trained, Index fold);
};

// Runs `validate` on every fold, on several threads.
void for_each_fold(const Data& data, const std::function<void(Index fold)>& validate);

}  // namespace pcridge
