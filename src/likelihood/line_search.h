#pragma once

#include <cmath>

#include "constants/accuracy.h"

namespace pcridge {

// An objective at one end of a step, and its slope along the whole step.
struct StepEnd {
  double value;
  double slope;
};

// Near the optimum the decrease is below the rounding of terms of size `scale`, but slopes still
// show it. They may be out by `slope_error`.
inline bool is_improvement(StepEnd from, StepEnd to, double scale, double slope_error = 0) {
  if (!std::isfinite(to.value + to.slope)) return false;
  const bool is_level = to.value <= from.value + kLevelValues * (std::abs(from.value) + scale);
  return to.value < from.value + kSufficientDecrease * from.slope ||
         (is_level && to.slope <= slope_error - kMostOvershoot * from.slope);
}

}  // namespace pcridge
