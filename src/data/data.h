#pragma once

#include <memory>
#include <vector>

#include "data/predictors.h"
#include "linalg/types.h"

namespace pcridge {

// Stands for a fold where no rows are held out.
constexpr Index kNoFold = -1;

// The rows, grouped by the fold that holds them out.
class Folds {
 public:
  // `labels` numbers each row's fold from 1, or is empty when there is no validation.
  Folds(const IndexView& labels, Index rows);

  Index count() const { return static_cast<Index>(starts_.size()) - 1; }
  bool operator==(const Folds& other) const {
    return starts_ == other.starts_ && order_ == other.order_;
  }
  IndexView all_rows() const { return order_; }
  // The rows of the folds from `first` up to `end`.
  IndexView rows(Index first, Index end) const {
    return order_.segment(starts_[first], starts_[end] - starts_[first]);
  }
  IndexView rows(Index fold) const { return fold == kNoFold ? rows(0, 0) : rows(fold, fold + 1); }
  // Folds interleave in memory. If they go through the rows in step, a stretch at a time, each
  // cache line is fetched once rather than once for each fold. This is stretch `part` of `parts`.
  static IndexView stretch(const IndexView& rows, Index part, Index parts) {
    const Index first = rows.size() * part / parts;
    return rows.segment(first, rows.size() * (part + 1) / parts - first);
  }

 private:
  Indices order_;
  std::vector<Index> starts_;
};

// The rows that a fit learns from: ascending, and each with a positive weight.
struct Sample {
  Indices rows;
  Vector weights;
};

// A training set, in which a repeated row counts that many times, and a test set. Training rows
// ascend.
struct Split {
  // The test rows, and then each training row once, with how often each counts.
  Sample listed() const;

  Indices training;
  Indices test;
  Vector factor = {};  // If it has its own, for Preprocessing.
};

struct Data {
  // Moves the responses to a typical origin if they will be `centred`.
  Data(std::shared_ptr<const Predictors> predictors, const MatrixView& responses,
       const VectorView& row_weights, const IndexView& fold_labels, bool centred);

  void set_responses(Matrix responses, bool centred);
  // The rows of `split` alone, with its test rows first and as fold 0.
  Data of_split(const Split& split) const;

  Index training_count(Index fold) const;
  Sample training_sample(Index fold) const;
  Sample test_sample(Index fold) const;

  std::shared_ptr<const Predictors> x;
  Matrix y;
  Vector y_origin;
  Matrix offset;  // Of a likelihood's linear predictors. Linear fits have it taken from y.
  Matrix times;   // For survival: each row's start, stop and stratum.
  Vector weights;
  Index weighted_rows;  // Those whose weight is positive.
  Folds folds;
  // What was subtracted from each predictor before it came here, if anything: the size of the
  // original numbers sets their rounding error.
  Vector removed;
};

}  // namespace pcridge
