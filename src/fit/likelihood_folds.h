#pragma once

#include <functional>

#include "likelihood/family.h"
#include "validation/hold_out.h"

namespace pcridge {

// Scores a training set's likelihood `fits`, which are on the given `columns`. The errors are its
// held-out deviances. `on_predictors` gives the same fits on the data's own.
void score_likelihood(const Family& family, const Predictors& columns, const LinearPath& fits,
                      const std::function<LinearPath()>& on_predictors, Index fold, HoldOut& out);

// For a family that ignores its intercept: makes the fits zero where the predictors are.
void remove_intercepts(const Family& family, const Data& data, LinearPath& path);

}  // namespace pcridge
