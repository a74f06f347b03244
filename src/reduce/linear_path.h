#pragma once

#include "linalg/types.h"
#include "reduce/predictors.h"

namespace pcridge {

// Fits that predict X slopes + levels, in the frames of the data. With q responses, column
// m * q + r is fit m of response r.
struct LinearPath {
  void predict(const Predictors& x, const IndexView& rows, const BlockConsumer& consume) const {
    x.times(rows, slopes, [&](Index first, MatrixSpan products) {
      products.rowwise() += levels.transpose();
      consume(first, products);
    });
  }

  Matrix slopes;
  Vector levels;
};

}  // namespace pcridge
