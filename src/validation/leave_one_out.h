#pragma once

#include "linear/components.h"
#include "linear/penalty.h"
#include "validation/hold_out.h"

namespace pcridge {

// Without rescaling, leaving one row out takes a rank-one term from Z'Z, so one decomposition of
// all the rows answers for each. Every method gives false, and the row must be refitted, where
// that subtraction would cancel.
class LeaveOneOut {
 public:
  static bool applies(const Reducer& reducer, const Scaling& scaling);
  explicit LeaveOneOut(Reducer& reducer);

  bool score_pcr(Index fold, HoldOut& out) const;
  bool score_ridge(Index fold, const VectorView& lambda, PenaltyUnits units, HoldOut& out) const;

 private:
  // `errors` are observed minus predicted, for each fit.
  void record(Index fold, const VectorView& errors, HoldOut& out) const;
  // The row's weight as it counts in the scatter, once the mean has moved too; NaN if dominant.
  double effective_weight(Index row) const;

  const Data& data_;
  Decomposition decomposition_;
  const Scaling& scaling_;
  Vector eigenvalues_;
  Matrix scores_;     // One column a row.
  Matrix y_;          // Centred.
  Matrix residuals_;  // Of least squares.
  Vector least_squares_error_;
  bool interpolates_;
};

}  // namespace pcridge
