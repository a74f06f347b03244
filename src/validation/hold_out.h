#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "reduce/problem.h"

namespace pcridge {

// What one training set taught.
struct Trained {
  // From a linear model's solution of `problem`, which must outlive the result.
  static Trained from(const Problem& problem, const MatrixView& solution);

  Predict predict;
  // With these, errors come from summaries, without reading the rows again.
  const FoldSummaries* summaries = nullptr;
  std::shared_ptr<const LinearPath> path;
};

// The weighted sum of squared errors of each of `width` fits, on one fold or, for kNoFold, on all.
Vector squared_errors(const Data& data, const Trained& trained, Index fold, Index width);

// Where the folds of `data` put what is wanted of them, with one column a fit, as in LinearPath.
struct HoldOut {
  // Runs `validate`, which is to score its fold, on every fold and on several threads.
  void for_each_fold(const std::function<void(Index fold)>& validate);
  void score(const Trained& trained, Index fold);

  const Data& data;
  const Index width;
  std::optional<MatrixSpan> predictions;     // For each row, from the fit without its fold.
  std::optional<MatrixSpan> errors;          // For each fold, its squared errors under that fit.
  std::optional<MatrixSpan> overall_errors;  // For each fold, all rows' squared errors under it.
  std::optional<MatrixSpan> slopes;          // Each fold's, side by side.
  // On tall data the folds' fits wait here, and then predict their rows in one pass.
  std::vector<Predict> waiting = {};
};

// The work of fitting `count` training sets, for deciding whether to use threads.
double validation_flops(const Data& data, Index count);

}  // namespace pcridge
