#pragma once

#include "data/data.h"
#include "data/scaling.h"
#include "linalg/svd.h"

// Parts of Z and y for the routes that work on the training rows themselves.

namespace pcridge {

// The weighted, centred responses, with zeros for a constant one.
inline Matrix weighted_responses(const Data& data, const Sample& sample, const Scaling& scaling) {
  Matrix y = select_rows(data.y, sample.rows).rowwise() - scaling.y_centre.transpose();
  y.array().colwise() *= sample.weights.array().sqrt();
  for (Index r = 0; r < y.cols(); ++r) {
    if (scaling.y_squares[r] == 0) y.col(r).setZero();
  }
  return y;
}

// The given columns of Z, without the weights.
inline Matrix scaled_columns(const Data& data, const IndexView& rows, const Scaling& scaling,
                             const IndexView& columns) {
  Matrix z = data.x->gather_columns(rows, columns);
  for (Index j = 0; j < columns.size(); ++j) {
    z.col(j) = (z.col(j).array() - scaling.centre[columns[j]]) * scaling.multiplier[columns[j]];
  }
  return z;
}

inline Matrix weighted_columns(const Data& data, const Sample& sample, const Scaling& scaling,
                               const IndexView& columns) {
  Matrix z = scaled_columns(data, sample.rows, scaling, columns);
  z.array().colwise() *= sample.weights.array().sqrt();
  return z;
}

// Turns X' sqrt(w) v, given the column `sums` of sqrt(w) v, into Z'v.
inline void scale_products(const Scaling& scaling, const VectorView& sums, Matrix& products) {
  for (Index m = 0; m < products.cols(); ++m) {
    products.col(m) = (products.col(m) - sums[m] * scaling.centre).cwiseProduct(scaling.multiplier);
  }
}

// Z'v, for the penalised columns.
inline Matrix penalised_products(const Data& data, const Sample& sample, const Scaling& scaling,
                                 Matrix values) {
  values.array().colwise() *= sample.weights.array().sqrt();
  Matrix products(data.x->cols(), values.cols());
  if (values.cols() > 0) data.x->transpose_times(sample.rows, values, products);
  scale_products(scaling, values.colwise().sum().transpose(), products);
  return select_rows(products, scaling.penalised);
}

// The unpenalised columns U span what the orthonormal `basis` = U `slopes` spans.
struct UnpenalisedSpan {
  UnpenalisedSpan(const MatrixView& columns, const Scaling& scaling) {
    Svd svd = reduced_svd(columns, select_rows(scaling.noise, scaling.unpenalised).col(0),
                          scaling.free_rows());
    basis = std::move(svd.left);
    slopes = svd.right.array().rowwise() / svd.values.array().transpose();
  }

  Matrix basis;
  Matrix slopes;
};

}  // namespace pcridge
