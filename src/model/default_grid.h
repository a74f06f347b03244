#pragma once

#include <optional>

#include "model/ridge.h"

namespace pcridge {

// `count` descending numbers, evenly spaced in their logarithms.
Vector geometric_sequence(double first, double last, Index count);

// A shift this many times the largest eigenvalue leaves a nearly null fit.
constexpr double kNullShift = 1e3;

// Shifts that span the fits from nearly null to nearly unpenalised. Gives nothing if the problem's
// route cannot see the small end of the spectrum.
std::optional<Vector> default_shifts(RidgeSolver& solver, Index count, double observations);

}  // namespace pcridge
