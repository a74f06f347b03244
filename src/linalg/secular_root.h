#pragma once

#include <optional>

#include "linalg/types.h"

namespace pcridge {

// Root k of 1 + sum squares_i / (poles_i - root), for ascending poles and positive squares. It lies
// above pole k. `gaps` receives poles - root, each accurate relative to its own size.
// LAPACK has this, but linking it would make a Fortran toolchain a condition of installing.
std::optional<double> secular_root(const VectorView& poles, const VectorView& squares, Index k,
                                   VectorSpan gaps);

}  // namespace pcridge
