#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "data/predictors.h"
#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// Only such a column can have a mean far above its spread, and storing its zeros costs little.
bool is_mostly_filled(const SparseColumns& x, Index j) {
  return 2 * static_cast<Index>(x.starts[j + 1] - x.starts[j]) > x.rows;
}

Frame without_sparse_origins(const SparseColumns& x, Frame frame) {
  for (Index j = 0; j < x.cols; ++j) {
    if (!is_mostly_filled(x, j)) frame.origin[j] = 0;
  }
  return frame;
}

// The products take transposed operands, so that each entry touches adjacent numbers. Several
// columns are padded to the vector loops' chunks.
Index padded(Index width) { return width == 1 ? 1 : whole_chunks(width); }

Matrix padded_transpose(const MatrixView& a) {
  if (a.cols() == 1) return Matrix::Map(a.data(), 1, a.rows());
  Matrix transposed(padded(a.cols()), a.rows());
  transposed.topRows(a.cols()) = a.transpose();
  transposed.bottomRows(transposed.rows() - a.cols()).setZero();
  return transposed;
}

// Four sums, so that no addition waits for the one before.
double dot(SparseVector x, const double* dense) {
  const auto term = [&](Index k) { return x.values[k] * dense[x.indices[k]]; };
  std::array<double, 4> sums{};
  Index k = 0;
  for (; k + 4 <= x.size; k += 4) {
#pragma GCC unroll 4
    for (int t = 0; t < 4; ++t) sums[t] += term(k + t);
  }
  double sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  for (; k < x.size; ++k) sum += term(k);
  return sum;
}

void add_multiple(double factor, SparseVector x, double* dense) {
#pragma GCC unroll 4
  for (Index k = 0; k < x.size; ++k) dense[x.indices[k]] += factor * x.values[k];
}

// Stored by rows, so that a fold reads only its own.
class SparsePredictors final : public Predictors {
 public:
  SparsePredictors(const SparseColumns& x, Frame frame)
      : Predictors(x.rows, without_sparse_origins(x, std::move(frame))), starts_(x.rows + 1, 0) {
    for_each_entry(x, [&](Index row, Index, double) { ++starts_[row + 1]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    require_memory(1.5 * volume(starts_.back()), "the sparse predictors by rows");
    columns_.resize(starts_.back());
    values_.resize(starts_.back());
    std::vector<Index> next(starts_.begin(), starts_.end() - 1);
    for_each_entry(x, [&](Index row, Index column, double value) {
      columns_[next[row]] = static_cast<int>(column);
      values_[next[row]++] = value;
    });
  }

  bool is_sparse() const override { return true; }
  double stored() const override { return volume(values_.size()); }

  void gather(const IndexView& rows, Index first_column, MatrixSpan out) const override {
    out.setZero();
    for (Index i = 0; i < rows.size(); ++i) {
      const SparseVector x = row(rows[i]);
      for (Index k = std::lower_bound(x.indices, x.indices + x.size, first_column) - x.indices;
           k < x.size && x.indices[k] < first_column + out.cols(); ++k) {
        out(i, x.indices[k] - first_column) = x.values[k];
      }
    }
  }

  ColumnSpread spread(const IndexView& rows, const VectorView& weights) const override {
    ColumnSpread result{Vector::Zero(cols()), Vector::Zero(cols())};
    const double total = weights.sum();
    Vector weight_of_zeros = Vector::Constant(cols(), total);
    visit_stored(rows, [&](Index i, Index j, double value) {
      result.mean[j] += weights[i] * value;
      weight_of_zeros[j] -= weights[i];
    });
    result.mean /= total;
    visit_stored(rows, [&](Index i, Index j, double value) {
      result.squares[j] += weights[i] * (value - result.mean[j]) * (value - result.mean[j]);
    });
    // What rounding leaves of the weight must not give a constant column a spread.
    const double rounding = volume(rows.size()) * kEpsilon * total;
    result.squares.array() +=
        (weight_of_zeros.array() > rounding)
            .select(weight_of_zeros.array() * result.mean.array().square(), 0);
    return result;
  }

  void times(const IndexView& rows, const MatrixView& slopes,
             const BlockConsumer& consume) const override {
    const Matrix by_predictor = padded_transpose(slopes);
    parallel_blocks(rows.size(), kBlockRows, flops(slopes.cols()), [&](Index first, Index size) {
      Matrix products = block_times(rows.segment(first, size), by_predictor, slopes.cols());
      consume(first, products);
    });
  }

  void transpose_times(const IndexView& rows, const MatrixView& values,
                       MatrixSpan out) const override {
    Matrix by_predictor = Matrix::Zero(padded(values.cols()), cols());
    add_block(rows, values, by_predictor);
    out = by_predictor.topRows(values.cols()).transpose();
  }

  RoundTrip round_trip(const IndexView& rows, const MatrixView& slopes,
                       const BlockTransform& transform) const override {
    const Index width = slopes.cols();
    const Matrix by_predictor = padded_transpose(slopes);
    RoundTrip trip = sum_over_blocks(rows.size(), flops(2 * width), padded(width), cols(), width,
                                     [&](Index first, Index size, RoundTrip& sum) {
                                       const IndexView block = rows.segment(first, size);
                                       Matrix values = block_times(block, by_predictor, width);
                                       transform(first, values, sum.tally);
                                       sum.sums += values.colwise().sum().transpose();
                                       add_block(block, values, sum.product);
                                     });
    trip.product = trip.product.topRows(width).transpose().eval();
    return trip;
  }

  void for_each_stored(const IndexView& rows,
                       const std::function<void(Index, Index, double)>& visit) const override {
    visit_stored(rows, visit);
  }

 private:
  double flops(Index products) const { return stored() * kFlopsPerSparseEntry * volume(products); }

  // Visits the entries in their frame, with the zeros of each column whose origin has moved.
  template <typename Visit>
  void for_each_entry(const SparseColumns& x, const Visit& visit) const {
    for (Index j = 0; j < x.cols; ++j) {
      const double origin = frame().origin[j];
      const double unit = frame().unit[j];
      Index k = x.starts[j];
      const Index end = x.starts[j + 1];
      for (Index i = 0; origin != 0 && i < x.rows; ++i) {
        visit(i, j, ((k < end && x.row_numbers[k] == i ? x.values[k++] : 0) - origin) * unit);
      }
      for (; k < end; ++k) visit(x.row_numbers[k], j, x.values[k] * unit);
    }
  }

  SparseVector row(Index i) const {
    return {columns_.data() + starts_[i], values_.data() + starts_[i], starts_[i + 1] - starts_[i]};
  }

  template <typename Visit>
  void visit_stored(const IndexView& rows, const Visit& visit) const {
    for (Index i = 0; i < rows.size(); ++i) {
      const SparseVector x = row(rows[i]);
      for (Index k = 0; k < x.size; ++k) visit(i, x.indices[k], x.values[k]);
    }
  }

  Matrix block_times(const IndexView& rows, const Matrix& by_predictor, Index width) const {
    Matrix products(by_predictor.rows(), rows.size());
    const auto multiply = loops().sparse_product;
    const Input slopes = as_input(by_predictor);
    for (Index i = 0; i < rows.size(); ++i) {
      const SparseVector x = row(rows[i]);
      if (width == 1) {
        products(i) = dot(x, slopes.data);
      } else {
        multiply(slopes, x, products.col(i).data());
      }
    }
    return products.topRows(width).transpose();
  }

  void add_block(const IndexView& rows, const MatrixView& values, Matrix& by_predictor) const {
    const Output sums = as_output(by_predictor);
    if (values.cols() == 1) {
      for (Index i = 0; i < rows.size(); ++i) add_multiple(values(i, 0), row(rows[i]), sums.data);
      return;
    }
    const Matrix by_row = padded_transpose(values);
    const auto add = loops().add_sparse_outer_product;
    for (Index i = 0; i < rows.size(); ++i) add(by_row.col(i).data(), row(rows[i]), sums);
  }

  std::vector<Index> starts_;
  Indices columns_;
  Vector values_;
};

}  // namespace

Frame survey(const SparseColumns& x, bool centred) {
  Frame frame{Vector::Zero(x.cols), Vector(x.cols)};
  for (Index j = 0; j < x.cols; ++j) {
    const Eigen::Map<const Vector> values(x.values + x.starts[j], x.starts[j + 1] - x.starts[j]);
    frame.unit[j] = unit_for(values);
    if (!centred || !is_mostly_filled(x, j)) continue;
    frame.origin[j] = typical_value(values.size(), [&](Index i) { return values[i]; });
  }
  return frame;
}

std::unique_ptr<Predictors> view(const SparseColumns& x, Frame frame) {
  return std::make_unique<SparsePredictors>(x, std::move(frame));
}

}  // namespace pcridge
