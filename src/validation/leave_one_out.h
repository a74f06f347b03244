#pragma once

#include <memory>
#include <optional>

#include "linear/components.h"
#include "linear/penalty.h"
#include "validation/hold_out.h"
#include "validation/rescaled_ridge.h"

namespace pcridge {

// Leaving one row out takes a rank-one term from Z'Z, and rescaling then changes it only a little,
// so one decomposition of all the rows answers for each. Every method gives false, and the row must
// be refitted, where that subtraction would cancel or that change is large.
class LeaveOneOut {
 public:
  // Each is null if the folds are not single rows, or if refitting them would cost less.
  static std::unique_ptr<LeaveOneOut> for_pcr(Reducer& reducer, const Problem& whole, Index count);
  static std::unique_ptr<LeaveOneOut> for_ridge(Reducer& reducer, const Problem& whole,
                                                const VectorView& shifts);
  explicit LeaveOneOut(Reducer& reducer);

  bool score_pcr(Index fold, HoldOut& out) const;
  bool score_ridge(Index fold, const VectorView& lambda, PenaltyUnits units, HoldOut& out) const;

 private:
  // `errors` are observed minus predicted, for each fit.
  void record(Index fold, const VectorView& errors, HoldOut& out) const;
  // The row's weight as it counts in the scatter, once the mean has moved too; NaN if dominant.
  double effective_weight(Index row) const;
  Vector floored(const VectorView& shifts) const;

  const Data& data_;
  Decomposition decomposition_;
  const Scaling& scaling_;
  Vector eigenvalues_;
  Matrix scores_;     // One column a row.
  Matrix y_;          // Centred.
  Matrix residuals_;  // Of least squares.
  Vector least_squares_error_;
  bool interpolates_;
  std::optional<Rescaling> rescaling_;
  std::optional<RescaledRidge> series_;
};

}  // namespace pcridge
