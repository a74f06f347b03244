#pragma once

#include "fit/results.h"

// Passes over rows that fit nothing.

namespace pcridge {

// (x - origin) slopes + levels.
void predict_rows(const Predictors& x, const VectorView& origin, const MatrixView& slopes,
                  const VectorView& levels, Results& results);

// The weighted mean of each column, and its standard error. Rows without weight may hold anything.
void average_rows(const MatrixView& values, const VectorView& weights, Results& results);

// The mean of [X y] and its square triangular factor for each fold, side by side.
void summarise_folds(const Data& data, Results& results);

}  // namespace pcridge
