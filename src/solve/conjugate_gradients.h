#pragma once

#include "linalg/types.h"
#include "runtime/runtime.h"

namespace pcridge {

// Solves A x = `residual` roughly: until that has fallen by `reduction`, in the norm of the
// approximate `inverse`, or the steps run out.
inline Vector conjugate_gradients(const Operator& times, const Operator& inverse, Vector residual,
                                  double reduction, Index most_steps) {
  Vector solution = Vector::Zero(residual.size());
  const double scale = safe_norm(residual);
  if (scale == 0) return solution;
  residual /= scale;
  Vector direction = solution;
  double first = 0;
  double last = 1;
  for (Index step = 0; step < most_steps && residual.norm() > kKrylovError; ++step) {
    checkpoint();
    const Vector solved = inverse(residual);
    const double size = solved.dot(residual);
    if (step == 0) first = size;
    if (!(size > reduction * reduction * first)) break;
    direction = solved + size / last * direction;
    last = size;
    const Vector image = times(direction);
    const double length = size / direction.dot(image);
    solution += length * direction;
    residual -= length * image;
  }
  return scale * solution;
}

}  // namespace pcridge
