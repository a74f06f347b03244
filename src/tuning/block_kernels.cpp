#include "tuning/block_kernels.h"

#include <algorithm>
#include <utility>

#include "data/weighted_rows.h"
#include "linalg/householder.h"
#include "linalg/products.h"
#include "reduce/kernel.h"
#include "runtime/runtime.h"
#include "tuning/eigenbasis.h"

namespace pcridge {

bool uses_eigenbasis(const Data& data, Index fold) {
  return volume(data.training_count(fold)) > kClearlyTall * volume(data.x->cols());
}

BlockKernels::BlockKernels(Reducer& reducer, const Data& data, Index fold, const Blocks& blocks,
                           bool with_rows) {
  if (uses_eigenbasis(data, fold)) {
    from_eigenbasis(reducer, data, fold, blocks, with_rows);
  } else {
    from_rows(data, reducer.steps(), fold, blocks, with_rows);
  }
}

// Held-out rows are predicted from the fitted coordinates, so they need no rows of their own. Where
// the training rows lack full rank, that leaves out what the held-out ones have beyond their span.
// Only the search is affected: the fit that follows is validated exactly.
void BlockKernels::from_eigenbasis(Reducer& reducer, const Data& data, Index fold,
                                   const Blocks& blocks, bool with_rows) {
  const Eigenbasis basis(reducer, fold);
  const Sample& sample = basis.sample();
  const Scaling scaling = basis.scaling().with_responses_of(data, sample);
  const Index rank = basis.rank();
  unit_ = blocks.variance_unit(scaling);
  free_count = basis.size() - rank;
  const Matrix loadings = basis.scaled_loadings();
  for (Index b = 0; b < blocks.count; ++b) {
    parts_.push_back({select_rows(loadings, blocks.columns(b, scaling)).transpose(), false});
  }
  const Matrix coordinates = basis.coordinates(Eigenbasis::sums(data, sample.rows));
  y = coordinates.topRows(rank);
  const auto residuals_of = [&](const Matrix& fitted, const IndexView& wanted) {
    Matrix left = select_rows(data.y, wanted) - values_at(*data.x, basis.fits(fitted), wanted);
    scale_rows(select_rows(data.weights, wanted).cwiseSqrt(), left);
    return left;
  };
  if (fold != kNoFold) {
    const IndexView test = data.folds.rows(fold);
    const Matrix gram = basis.gram(test);
    Matrix free = coordinates;
    free.topRows(rank).setZero();
    const Matrix inner = basis.coordinates(Eigenbasis::sums(data, test)) - product(gram, free);
    held_out = {residuals_of(free, test).squaredNorm(), inner.topRows(rank),
                gram.topLeftCorner(rank, rank)};
    return;
  }
  rows.residuals = residuals_of(coordinates, sample.rows);
  unexplained = rows.residuals.colwise().squaredNorm();
  if (!with_rows) return;
  require_memory(volume(4, sample.rows.size(), basis.size()), "the scores");
  Matrix values = basis.values(sample.rows);
  scale_rows(sample.weights.cwiseSqrt(), values);
  rows.complements = 1 - values.rowwise().squaredNorm().array();
  rows.basis = values.leftCols(rank);
}

void BlockKernels::from_rows(const Data& data, const Preprocessing& steps, Index fold,
                             const Blocks& blocks, bool with_rows) {
  const Sample sample = data.training_sample(fold);
  const Scaling scaling = Scaling::of(data, steps, sample);
  const Index trained = sample.rows.size();
  const Index tested = data.folds.rows(fold).size();
  Indices order(trained + tested);
  order.head(trained) = sample.rows;
  order.tail(tested) = data.folds.rows(fold);
  const Vector roots = select_rows(data.weights, order).cwiseSqrt();
  const Matrix free =
      roots.asDiagonal() * values_at(*data.x, free_directions(data, sample, scaling), order);
  unit_ = blocks.variance_unit(scaling);
  free_count = free.cols();
  const Index count = trained - free_count;
  Matrix reflectors = free.topRows(trained);
  const Vector tau = triangularize(reflectors);
  // Takes the free directions' fit from every row, and their dimensions from the training ones.
  const auto freed = [&](Matrix values) -> Matrix {
    scale_rows(roots, values);
    add_product(Transpose::kNeither, -1, free.bottomRows(tested),
                crossproduct(free.topRows(trained), values.topRows(trained)),
                values.bottomRows(tested));
    apply_reflectors(reflectors, tau, Direction::kInverse, values.topRows(trained));
    return values.bottomRows(count + tested);
  };
  for (Index b = 0; b < blocks.count; ++b) {
    const Indices columns = blocks.columns(b, scaling);
    if (4 * columns.size() < count) {
      parts_.push_back({freed(scaled_columns(data, order, scaling, columns)), false});
      continue;
    }
    const Matrix kernel =
        select_columns(select_rows(row_kernel(data, scaling, columns), order), order);
    parts_.push_back({freed(freed(kernel).topRows(count).transpose()), true});
  }
  const Matrix responses = freed(select_rows(data.y, order));
  y = responses.topRows(count);
  unexplained = Vector::Zero(y.cols());
  held_out = {responses.bottomRows(tested).squaredNorm(), responses.bottomRows(tested), {}};
  if (!with_rows) return;
  rows = {freed(Matrix(roots.cwiseInverse().asDiagonal())).transpose(),
          Matrix::Zero(trained, y.cols()), Vector::Zero(trained)};
}

std::optional<Cholesky> BlockKernels::factorise(const VectorView& variances) const {
  Matrix lower = Matrix::Identity(size(), size());
  for (Index b = 0; b < variances.size(); ++b) {
    const auto& [values, is_kernel] = parts_[b];
    const double variance = unit_ * variances[b];
    if (variance == 0) continue;
    for (Index j = 0; is_kernel && j < size(); ++j) {
      lower.col(j).tail(size() - j) += variance * values.col(j).segment(j, size() - j);
    }
    for (Index j = 0; !is_kernel && j < values.cols(); j += kBlockColumns) {
      add_gram(Transpose::kRight, variance,
               values.block(0, j, size(), std::min(kBlockColumns, values.cols() - j)), lower);
    }
  }
  return Cholesky::of(std::move(lower));
}

Matrix BlockKernels::times(const Part& part, const MatrixView& right) const {
  if (part.is_kernel) return product(part.values, right);
  return product(part.values, crossproduct(part.values.topRows(size()), right));
}

Matrix BlockKernels::times(const VectorView& variances, const MatrixView& right) const {
  Matrix sum = Matrix::Zero(parts_[0].values.rows(), right.cols());
  for (Index b = 0; b < variances.size(); ++b)
    sum += unit_ * variances[b] * times(parts_[b], right);
  return sum;
}

Matrix BlockKernels::transpose_times(const VectorView& variances, const MatrixView& left) const {
  Matrix sum = Matrix::Zero(size(), left.cols());
  for (Index b = 0; b < variances.size(); ++b) {
    const auto& [values, is_kernel] = parts_[b];
    const Matrix inner = crossproduct(values.bottomRows(left.rows()), left);
    sum += unit_ * variances[b] * (is_kernel ? inner : product(values.topRows(size()), inner));
  }
  return sum;
}

Vector BlockKernels::forms(const MatrixView& left, const MatrixView& right) const {
  Vector found(parts_.size());
  for (Index b = 0; b < found.size(); ++b) {
    found[b] = unit_ * times(parts_[b], right).cwiseProduct(left).sum();
  }
  return found;
}

Vector BlockKernels::traces(const MatrixView& symmetric) const {
  Vector found(parts_.size());
  for (Index b = 0; b < found.size(); ++b) {
    const auto& [values, is_kernel] = parts_[b];
    found[b] = unit_ * (is_kernel ? values.cwiseProduct(symmetric).sum()
                                  : values.cwiseProduct(product(symmetric, values)).sum());
  }
  return found;
}

}  // namespace pcridge
