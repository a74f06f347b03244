#pragma once

#include <optional>

#include "reduce/problem.h"

namespace pcridge {

// `count` descending numbers, evenly spaced in their logarithms.
Vector geometric_sequence(double first, double last, Index count);

// The least shift that a response needs, over the smallest eigenvalue, if least squares explains
// and leaves these squares with so many degrees of freedom.
double noise_allowance(double explained, double unexplained, double rank, double residual_df);

// Shifts that span the fits from nearly null to nearly unpenalised. Gives nothing if the problem's
// route cannot see the small end of the spectrum.
std::optional<Vector> default_shifts(const Problem& problem, Index count, double observations);

}  // namespace pcridge
