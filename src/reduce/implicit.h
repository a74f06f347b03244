#pragma once

#include <memory>

#include "reduce/problem.h"

// The routes that know Z only by its products with the rows.

namespace pcridge {

std::unique_ptr<Problem> lanczos_problem(const Data& data, Scaling scaling, Sample sample,
                                         bool last_resort);
std::unique_ptr<Problem> diagonal_problem(const Data& data, Scaling scaling, Sample sample);
// Null if the factor would fill in too far.
std::unique_ptr<Problem> cholesky_problem(const Data& data, Scaling scaling, Sample sample);

}  // namespace pcridge
