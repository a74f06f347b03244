#pragma once

#include <functional>
#include <memory>
#include <vector>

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
class HoldOut {
 public:
  HoldOut(const MatrixSpan& row_predictions, const MatrixSpan& by_fold, const MatrixSpan& overall)
      : predictions(row_predictions), fold_errors(by_fold), overall_errors(overall) {}

  // Runs `validate`, which is to score its fold, on every fold and on several threads.
  void for_each_fold(const Data& data, const std::function<void(Index fold)>& validate);
  void score(const Data& data, const Trained& trained, Index fold);

  MatrixSpan predictions;     // For each row, from the fit without its fold.
  MatrixSpan fold_errors;     // For each fold, its squared errors under the fit without it.
  MatrixSpan overall_errors;  // For each fold, all rows' squared errors under the fit without it.

 private:
  // Fills in the predictions of `rows`, and gives their squared errors.
  Vector predict(const Data& data, const Predict& fits, const IndexView& rows);

  // On tall data the folds' fits wait here, and then predict their rows in one pass.
  std::vector<Predict> waiting_;
};

}  // namespace pcridge
