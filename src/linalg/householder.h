#pragma once

#include "linalg/types.h"

namespace pcridge {

enum class Direction { kForward, kInverse };

// b <- Q b, or Q'b for the inverse. Q is the product of the reflectors I - tau_j v_j v_j', where
// v_j is 1 on the diagonal of `packed` and is stored below it.
void apply_reflectors(const MatrixView& packed, const VectorView& tau, Direction direction,
                      MatrixSpan b);

// Overwrites a with its packed QR decomposition, and returns tau. Eigen's HouseholderQR would apply
// its panels at the baseline's width, on one thread.
Vector triangularize(MatrixSpan a);

}  // namespace pcridge
