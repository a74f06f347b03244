#include "linear/penalty.h"

#include <cmath>

namespace pcridge {

double penalty_ratio(PenaltyUnits units, double weight, double y_squares) {
  if (units == PenaltyUnits::kTextbook) return 1;
  // A constant response has zero slopes at any penalty.
  if (units == PenaltyUnits::kPerWeight || y_squares <= 0) return weight;
  return weight / std::sqrt(y_squares / weight);
}

double penalty_ratio(PenaltyUnits units, const Scaling& scaling) {
  return penalty_ratio(units, scaling.weight, scaling.y_squares[0]);
}

Vector shifts_for(const VectorView& lambda, double ratio, double gain) {
  return (lambda.array() * ratio * gain * gain).min(kLargestShift);
}

}  // namespace pcridge
