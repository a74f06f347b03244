#pragma once

#include <optional>

#include "linalg/types.h"

// Eigenpairs of diag(values) - z z', for descending values, in O(size) operations each. Eigen has
// no such update, and see secular_root.h for LAPACK's.

namespace pcridge {

void require_eigenvalues(bool found);

// The `count` largest, for positive values, each accurate relative to its own size. Gives nothing
// where close roots would cost the vectors their digits.
std::optional<Eigenpairs> leading_downdated_pairs(const VectorView& values, Vector z, Index count);

// All of them, for a matrix whose norm is near one: accurate relative to that, and orthogonal
// however close they lie.
Eigenpairs all_downdated_pairs(const VectorView& values, Vector z);

}  // namespace pcridge
