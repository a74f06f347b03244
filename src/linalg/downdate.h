#pragma once

#include <optional>

#include "linalg/tridiagonal.h"
#include "linalg/types.h"

namespace pcridge {

// The `count` largest eigenpairs of diag(values) - z z', for positive descending values, in
// O(size) operations each. Gives nothing where close roots would cost the vectors their digits.
std::optional<Eigenpairs> downdated_eigenpairs(const VectorView& values, Vector z, Index count);

}  // namespace pcridge
