#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "data/storage.h"
#include "reduce/reducer.h"
#include "validation/hold_out.h"

namespace pcridge {

// One round of validation: a partition of the rows, or else a list of splits.
struct Draw {
  Index split_count() const;
  Index tested_count() const;

  Indices labels;  // Each row's fold, from 1.
  std::vector<Split> splits;
  // Which of the scores are wanted. The last two need a partition.
  bool predictions = false;
  bool errors = false;
  bool overall_errors = false;
  bool slopes = false;
};

// Rows of which the first `tested` folds are to be held out in turn. A split is the first fold of
// its own rows, and so costs what they do, not what all rows would.
struct Partition {
  Reducer& reducer;
  Index tested;
  Indices rows;        // Their numbers in the whole data.
  Index first_tested;  // Where its predictions start among the draw's.
};
// Runs `use` on the draw's partition, or on each of its splits in turn.
void for_each_partition(Reducer& whole, const Draw& draw,
                        const std::function<void(const Partition&)>& use);

// Tells the progress bar, once all the rows have been fitted.
void expect_fits(const std::vector<Draw>& draws);

// As in HoldOut. The predictions of splits are those of their test rows, one after another.
struct Scores {
  std::optional<Stored> predictions;
  std::optional<Stored> errors;
  std::optional<Stored> overall_errors;
  std::optional<Stored> slopes;
};

// Fits the training set of `fold`, and scores it in `out`.
using FoldFit = std::function<void(Reducer& reducer, Index fold, HoldOut& out)>;
// May score some folds of a partition together, before the rest are fitted. Tells which.
using JointFit = std::function<std::vector<bool>(const Reducer& reducer, HoldOut& out)>;

struct Resampling {
  // The folds that the whole data should carry, so that the first draw shares their reduction.
  Indices first_labels() const { return draws.empty() ? Indices() : draws[0].labels; }
  // Scores `width` fits on every draw, once `whole` has solved all the rows.
  void validate(Reducer& whole, Index width, const FoldFit& fit, Storage& storage,
                const JointFit& jointly = nullptr) const;

  std::vector<Draw> draws;
  // Takes each draw's scores as they are ready, so that they are never all held at once.
  std::function<void(const Scores&)> deliver;
};

}  // namespace pcridge
