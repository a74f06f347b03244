#include "tuning/eigenbasis.h"

#include <algorithm>
#include <cmath>

#include "data/weighted_rows.h"
#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

bool has_more_rows(const Data& data) { return data.x->rows() > data.x->cols(); }

}  // namespace

Data without_responses(const Data& data) {
  Data bare = data;
  bare.y = Matrix::Zero(data.x->rows(), 1);
  bare.y_origin = Vector::Zero(1);
  return bare;
}

LinearPath free_directions(const Data& data, const Sample& sample, const Scaling& scaling) {
  const UnpenalisedSpan span(weighted_columns(data, sample, scaling, scaling.unpenalised), scaling);
  const Index count = span.slopes.cols();
  LinearPath free{Matrix::Zero(data.x->cols(), count + (scaling.centred ? 1 : 0)), Vector()};
  assign_rows(span.slopes, scaling.unpenalised, free.slopes.leftCols(count));
  scale_rows(scaling.multiplier, free.slopes);
  free.intercepts = -crossproduct(free.slopes, scaling.centre);
  if (scaling.centred) free.intercepts[count] = 1 / std::sqrt(scaling.weight);
  return free;
}

// With a response of zeros, the problem's fit of a direction is just what the free ones leave of
// it.
Eigenbasis::Eigenbasis(Reducer& reducer, Index fold)
    : decomposition_(reducer, fold, reducer.data().x->cols()),
      sample_(data().training_sample(fold)),
      free_(free_directions(data(), sample_, scaling())) {
  const Problem& problem = *decomposition_.problem;
  const Predictors& x = *data().x;
  const Index free = free_.slopes.cols();
  if (has_more_rows(data())) {
    const LinearPath components = problem.linear_path(whitened_directions());
    map_.resize(x.cols() + 1, rank() + free);
    map_.topLeftCorner(x.cols(), rank()) = components.slopes;
    map_.topRightCorner(x.cols(), free) = free_.slopes;
    map_.bottomLeftCorner(1, rank()) = components.intercepts.transpose();
    map_.bottomRightCorner(1, free) = free_.intercepts.transpose();
    return;
  }
  const Indices all = index_range(x.rows());
  map_.resize(x.rows(), rank() + free);
  problem.predictor(whitened_directions())(all, [&](Index first, const MatrixSpan& block) {
    map_.block(first, 0, block.rows(), rank()) = block;
  });
  map_.rightCols(free) = values_at(x, free_, all);
}

Matrix Eigenbasis::whitened_directions() const {
  const Components& components = decomposition_.components;
  return components.directions.array().rowwise() / components.values.array().transpose();
}

Vector Eigenbasis::inverse_eigenvalues() const {
  Vector inverses = Vector::Zero(size());
  inverses.head(rank()) = eigenvalues().cwiseInverse();
  return inverses;
}

Matrix Eigenbasis::scaled_loadings() const {
  const Components& components = decomposition_.components;
  return decomposition_.problem->scaled_slopes(components.directions) *
         components.values.asDiagonal();
}

Matrix Eigenbasis::sums(const Data& data, const IndexView& rows) {
  Matrix weighted = select_rows(data.y, rows);
  weighted.array().colwise() *= select_rows(data.weights, rows).col(0).array();
  const Index p = data.x->cols();
  Matrix sums = Matrix::Zero(has_more_rows(data) ? p + 1 : data.x->rows(), data.y.cols());
  if (!has_more_rows(data)) {
    assign_rows(weighted, rows, sums);
  } else if (rows.size() > 0) {
    data.x->transpose_times(rows, weighted, sums.topRows(p));
    sums.bottomRows(1) = weighted.colwise().sum();
  }
  return sums;
}

Matrix Eigenbasis::coordinates(const MatrixView& sums) const { return crossproduct(map_, sums); }

Matrix Eigenbasis::values(const IndexView& rows) const {
  if (!has_more_rows(data())) return select_rows(map_, rows);
  const Index p = data().x->cols();
  Matrix values(rows.size(), size());
  data().x->times(rows, map_.topRows(p), [&](Index first, const MatrixSpan& block) {
    values.middleRows(first, block.rows()) = block.rowwise() + map_.row(p);
  });
  return values;
}

Matrix Eigenbasis::gram(const IndexView& rows) const {
  Matrix sum = Matrix::Zero(size(), size());
  for (Index first = 0; first < rows.size(); first += kFittedRowsPerTask) {
    checkpoint();
    const IndexView part = rows.segment(first, std::min(kFittedRowsPerTask, rows.size() - first));
    Matrix block = values(part);
    scale_rows(select_rows(data().weights, part).cwiseSqrt(), block);
    add_gram(Transpose::kLeft, 1, block, sum);
  }
  mirror_lower_triangle(sum);
  return sum;
}

LinearPath Eigenbasis::fits(const MatrixView& coordinates) const {
  const Components& components = decomposition_.components;
  const Matrix along = coordinates.topRows(rank()).array().colwise() / components.values.array();
  LinearPath path = decomposition_.problem->linear_path(product(components.directions, along));
  const auto free = coordinates.bottomRows(size() - rank());
  if (scaling().unpenalised.size() > 0) {
    add_product(Transpose::kNeither, 1, free_.slopes, free, path.slopes);
  }
  path.intercepts += crossproduct(free, free_.intercepts);
  return path;
}

}  // namespace pcridge
