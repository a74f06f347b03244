#pragma once

#include <memory>

#include "families/row_family.h"

// The families with their canonical links.

namespace pcridge {

// For where least squares has no direct solution.
std::unique_ptr<RowFamily> gaussian_family(Index responses);
// y holds shares of successes.
std::unique_ptr<RowFamily> binomial_family();
std::unique_ptr<RowFamily> poisson_family();
// y holds shares of each class. Their coefficients sum to zero, unless each is to be `apart`.
std::unique_ptr<RowFamily> multinomial_family(Index classes, bool apart);

}  // namespace pcridge
