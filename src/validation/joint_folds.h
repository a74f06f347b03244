#pragma once

#include <optional>
#include <vector>

#include "linear/penalty.h"
#include "reduce/reducer.h"
#include "validation/hold_out.h"

namespace pcridge {

// Ridge on the folds of wide data, none of which forms a kernel or slopes. Each has a Lanczos run
// on its own Z Z', and one pass over x advances them all. The pass also gives each Lanczos vector's
// values on the held-out rows, of which the predictions at every penalty are combinations.
class JointFolds {
 public:
  // Nothing if fitting each fold would cost less, to judge by the `whole` data at its least shift.
  static std::optional<JointFolds> plan(const Problem& whole, const Preprocessing& steps,
                                        double least_shift);

  // Would a fold take less than a row of leave-one-out with rescaling?
  bool is_short() const { return volume(steps_) <= 2 * kProductsPerResponse; }
  // Scores the folds that it can, and tells which they are.
  std::vector<bool> score(const Reducer& reducer, const VectorView& lambda, PenaltyUnits units,
                          HoldOut& out) const;

 private:
  explicit JointFolds(Index steps) : steps_(steps) {}

  Index steps_;  // That the whole data take.
};

}  // namespace pcridge
