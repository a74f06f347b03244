#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "data/data.h"
#include "data/scaling.h"
#include "linear/penalty.h"

namespace pcridge {

// Neighbouring responses, as the data of an ordinary fit. Each is multiplied by its `unit`, a power
// of two, so that even the squares of its squared errors stay in range.
struct ResponseBlock {
  // What a training set's figures for them make of the penalties `lambda`.
  Vector shifts(const VectorView& lambda, PenaltyUnits units, const Scaling& scaling,
                Index response) const {
    return shifts_for(lambda, ratio(units, scaling, response), scaling.gain);
  }
  double ratio(PenaltyUnits units, const Scaling& scaling, Index response) const {
    return penalty_ratio(units, scaling.weight,
                         in_own_units(scaling.y_squares[response], response));
  }
  double in_own_units(double squares, Index response) const {
    return squares / unit[response] / unit[response];
  }

  Index first;  // Among all the responses.
  Vector unit;
  Data data;
};

// Responses too many to copy, which are read where they lie, a block at a time. A row without
// weight may hold anything.
struct Responses {
  Index count() const { return columns.size(); }
  // Runs `use` on every block, on several threads. Row i of `data` is row `rows[i]` of `values`.
  void for_each_block(const Data& data, const IndexView& rows, bool centred,
                      const std::function<void(const ResponseBlock&)>& use) const;

  std::shared_ptr<const Predictors> values;
  Indices columns;                  // Those of `values` that are wanted.
  Eigen::Map<const Matrix> offset;  // To subtract. It has no column, one, or those of `values`.
  // If an earlier pass has left them: Eigenbasis::sums() of each fold of the whole data.
  std::vector<Matrix> fold_sums = {};
};

}  // namespace pcridge
