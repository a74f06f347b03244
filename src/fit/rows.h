#pragma once

#include <vector>

#include "data/scaling.h"
#include "data/storage.h"
#include "families/row_family.h"

// Passes over rows that fit nothing.

namespace pcridge {

// (x - origin) slopes + at_origin.
void predict_rows(const Predictors& x, const VectorView& origin, const MatrixView& slopes,
                  const VectorView& at_origin, MatrixSpan out);

// The sum of the squares of those in each row.
Vector row_squares(const Predictors& x, const VectorView& origin, const MatrixView& slopes,
                   const VectorView& at_origin);

// Each fit is q adjacent columns: links in, and their means out, or one column of deviances.
void to_means(const Family& family, Index q, MatrixSpan fits);
void write_deviances(const RowFamily& family, const MatrixView& y, const MatrixView& means,
                     MatrixSpan out);

struct Averages {
  Vector means;
  Vector errors;  // Standard errors.
};
// Of each column. Rows without weight may hold anything.
Averages average_rows(const MatrixView& values, const VectorView& weights);

struct FoldMoments {
  Vector origin;
  std::vector<Summary> folds;  // Of [X y] about the origin, with square triangular factors.
};
FoldMoments summarise_folds(const Data& data);

}  // namespace pcridge
