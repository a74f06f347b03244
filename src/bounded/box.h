#pragma once

#include "bounded/curvature.h"

namespace pcridge {

// Limits on each of some numbers.
struct Box {
  Vector clip(const VectorView& values) const { return values.cwiseMax(lower).cwiseMin(upper); }

  Vector lower;
  Vector upper;
};

// Moves `point` to where a quadratic is least within the box, given its `gradient` there and its
// Hessian H + diag(penalties). Gives false if it has only moved downhill.
bool minimize_in_box(const Box& box, Curvature& curvature, const VectorView& penalties,
                     Vector gradient, Vector& point);

}  // namespace pcridge
