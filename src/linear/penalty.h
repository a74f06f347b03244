#pragma once

#include "data/scaling.h"

namespace pcridge {

// The meanings of lambda, by the k of RSS + k sum(beta^2) that they give.
enum class PenaltyUnits {
  kTextbook,   // k = lambda
  kPerWeight,  // k = W lambda
  kPerSpread,  // k = W lambda / s_y
};

// k / lambda for a training set of the given weight and centred sum of squares of y.
double penalty_ratio(PenaltyUnits units, double weight, double y_squares);
double penalty_ratio(PenaltyUnits units, const Scaling& scaling);

// What to add to the eigenvalues of Z'Z, for the textbook penalties `ratio` * `lambda`.
Vector shifts_for(const VectorView& lambda, double ratio, double gain);

}  // namespace pcridge
