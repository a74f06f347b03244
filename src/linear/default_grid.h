#pragma once

#include <optional>

#include "reduce/problem.h"

namespace pcridge {

// `count` descending numbers, evenly spaced in their logarithms.
Vector geometric_sequence(double first, double last, Index count);

// Shifts that span the fits from nearly null to nearly unpenalised. Gives nothing if the problem's
// route cannot see the small end of the spectrum.
std::optional<Vector> default_shifts(const Problem& problem, Index count, double observations);

}  // namespace pcridge
