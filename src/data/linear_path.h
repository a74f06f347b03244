#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "data/predictors.h"
#include "linalg/types.h"

namespace pcridge {

// Fits that predict X slopes + intercepts, in the frames of the data. With q responses, column
// m * q + r is fit m of response r.
struct LinearPath {
  void predict(const Predictors& x, const IndexView& rows, const BlockConsumer& consume) const {
    x.times(rows, slopes, [&](Index first, MatrixSpan products) {
      products.rowwise() += intercepts.transpose();
      consume(first, products);
    });
  }

  Matrix slopes;
  Vector intercepts;
};

inline Matrix values_at(const Predictors& x, const LinearPath& fits, const IndexView& rows) {
  Matrix values(rows.size(), fits.slopes.cols());
  fits.predict(x, rows, [&](Index first, const MatrixSpan& block) {
    values.middleRows(first, block.rows()) = block;
  });
  return values;
}

// Predicts any rows of the data, block by block.
using Predict = std::function<void(const IndexView& rows, const BlockConsumer& consume)>;

inline Predict predictor_of(std::shared_ptr<const LinearPath> path, const Predictors& x) {
  return [path = std::move(path), &x](const IndexView& rows, const BlockConsumer& consume) {
    path->predict(x, rows, consume);
  };
}

}  // namespace pcridge
