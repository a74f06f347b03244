#pragma once

#include "linalg/types.h"
#include "runtime/runtime.h"

namespace pcridge {

// Solves A x = `residuals` roughly, each column with its own A: until it has fallen by its entry of
// `reductions`, in the norm of the approximate `inverse`, or the steps run out. Eigen's would take
// a pass over the data for each column, and could not be interrupted.
inline Matrix conjugate_gradients(const BlockOperator& times, const BlockOperator& inverse,
                                  Matrix residuals, const VectorView& reductions,
                                  Index most_steps) {
  const Index count = residuals.cols();
  Matrix solutions = Matrix::Zero(residuals.rows(), count);
  Matrix directions = solutions;
  Vector scales(count);
  for (Index c = 0; c < count; ++c) {
    scales[c] = safe_norm(residuals.col(c));
    if (scales[c] > 0) residuals.col(c) /= scales[c];
  }
  Vector targets(count);
  Vector sizes = Vector::Ones(count);  // Zero once a column is done.
  for (Index step = 0; step < most_steps; ++step) {
    checkpoint();
    const Matrix solved = inverse(residuals);
    for (Index c = 0; c < count; ++c) {
      const double size = solved.col(c).dot(residuals.col(c));
      if (step == 0) targets[c] = reductions[c] * reductions[c] * size;
      const bool goes_on = size > targets[c] && residuals.col(c).norm() > kKrylovError;
      if (goes_on) directions.col(c) = solved.col(c) + size / sizes[c] * directions.col(c);
      sizes[c] = goes_on ? size : 0;
    }
    if (sizes.isZero(0)) break;
    const Matrix images = times(directions);
    for (Index c = 0; c < count; ++c) {
      if (sizes[c] == 0) continue;
      const double length = sizes[c] / directions.col(c).dot(images.col(c));
      solutions.col(c) += length * directions.col(c);
      residuals.col(c) -= length * images.col(c);
    }
  }
  return solutions * scales.asDiagonal();
}

inline Vector conjugate_gradients(const Operator& times, const Operator& inverse,
                                  const VectorView& residual, double reduction, Index most_steps) {
  return conjugate_gradients([&](const MatrixView& v) -> Matrix { return times(v.col(0)); },
                             [&](const MatrixView& v) -> Matrix { return inverse(v.col(0)); },
                             Matrix(residual), Vector::Constant(1, reduction), most_steps);
}

}  // namespace pcridge
