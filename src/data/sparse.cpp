#include <algorithm>
#include <numeric>
#include <utility>

#include "data/predictors.h"
#include "data/sparse_lines.h"
#include "linalg/products.h"
#include "runtime/once.h"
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

// Stored by rows, so that a fold reads only its own; and by columns too, once a product would
// otherwise have to add into long vectors, which threads cannot share.
class SparsePredictors final : public Predictors {
 public:
  SparsePredictors(const SparseColumns& x, Frame frame)
      : Predictors(x.rows, without_sparse_origins(x, std::move(frame))), source_(x) {
    std::vector<Index>& starts = by_rows_.starts;
    starts.assign(x.rows + 1, 0);
    for_each_entry([&](Index row, Index, double) { ++starts[row + 1]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    require_memory(3 * volume(starts.back()), "the sparse predictors by rows and by columns");
    by_rows_.indices.resize(starts.back());
    by_rows_.values.resize(starts.back());
    std::vector<Index> next(starts.begin(), starts.end() - 1);
    for_each_entry([&](Index row, Index column, double value) {
      by_rows_.indices[next[row]] = static_cast<int>(column);
      by_rows_.values[next[row]++] = value;
    });
  }

  bool is_sparse() const override { return true; }
  double stored() const override { return volume(by_rows_.values.size()); }

  void gather(const IndexView& rows, Index first_column, MatrixSpan out) const override {
    out.setZero();
    for (Index i = 0; i < rows.size(); ++i) {
      const SparseVector x = by_rows_[rows[i]];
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
    if (flops(values.cols()) > kParallelFlops && are_nearly_all(rows)) {
      Matrix by_row = Matrix::Zero(padded(values.cols()), this->rows());
      place_block(rows, values, by_row);
      return write_by_columns(by_row, out);
    }
    Matrix by_predictor = Matrix::Zero(padded(values.cols()), cols());
    by_rows_.add_multiples(rows, padded_transpose(values), by_predictor);
    out = by_predictor.topRows(values.cols()).transpose();
  }

  RoundTrip round_trip(const IndexView& rows, const MatrixView& slopes,
                       const BlockTransform& transform) const override {
    const Index width = slopes.cols();
    const Matrix by_predictor = padded_transpose(slopes);
    const double work = flops(2 * padded(width));
    const bool by_columns = width > 1 && work > kParallelFlops && are_nearly_all(rows) &&
                            lane_count(work, volume(by_predictor.size())) < kFewestSparseLanes;
    Matrix by_row = Matrix::Zero(padded(width), by_columns ? this->rows() : 0);
    RoundTrip trip =
        sum_over_blocks(rows.size(), work, padded(width), by_columns ? 1 : cols(), width,
                        [&](Index first, Index size, PartialTrip& sum) {
                          const IndexView block = rows.segment(first, size);
                          Matrix values = block_times(block, by_predictor, width);
                          transform(first, values, sum.tally);
                          sum.sums += values.colwise().sum().transpose();
                          if (by_columns) return place_block(block, values, by_row);
                          by_rows_.add_multiples(block, padded_transpose(values), sum.product);
                        });
    if (by_columns) {
      trip.product.resize(cols(), width);
      write_by_columns(by_row, trip.product);
    } else {
      trip.product = trip.product.topRows(width).transpose().eval();
    }
    return trip;
  }

  // No vector as long as a row is ever formed.
  BlockOperator kernel(const MatrixView& multipliers) const override {
    const ByColumns& by = by_columns();
    const Matrix squares = padded_transpose(select_rows(multipliers, by.order).cwiseAbs2());
    return [this, &by, squares](const MatrixView& v) -> Matrix {
      const Matrix by_row = padded_transpose(v);
      const double work = flops(2 * by_row.rows());
      const Index lanes = lane_count(work, volume(by_row.size()) / 4);
      const auto add = [&](Index lane, const MatrixSpan& sum) {
        for (Index b = lane; b < by.blocks(); b += lanes) {
          Matrix inner = by.lines.times(by.block(b), by_row);
          const auto own = squares.middleCols(by.cuts[b], inner.cols()).array();
          if (own.rows() == inner.rows()) {
            inner.array() *= own;
          } else {
            inner.array().rowwise() *= own.row(0);
          }
          by.lines.add_multiples(by.block(b), inner, sum);
        }
      };
      return sum_over_lanes(by_row.rows(), rows(), lanes, work, add).topRows(v.cols()).transpose();
    };
  }

  void for_each_stored(const IndexView& rows,
                       const std::function<void(Index, Index, double)>& visit) const override {
    visit_stored(rows, visit);
  }

 private:
  // The columns are cut into blocks of about equal work. Within each they are taken in `order` of
  // length, so that the processor can foresee where the short ones end.
  struct ByColumns {
    Index blocks() const { return static_cast<Index>(cuts.size()) - 1; }
    IndexView block(Index b) const { return order.segment(cuts[b], cuts[b + 1] - cuts[b]); }

    SparseLines lines;
    std::vector<Index> cuts;
    Indices order;
  };

  double flops(Index products) const { return stored() * kFlopsPerSparseEntry * volume(products); }

  // Visits the entries in their frame, with the zeros of each column whose origin has moved.
  template <typename Visit>
  void for_each_entry(Visit visit) const {
    const SparseColumns& x = source_;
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

  const ByColumns& by_columns() const {
    copying_.run([&] {
      auto& [lines, cuts, order] = by_columns_;
      lines = {std::vector<Index>(cols() + 1), Indices(by_rows_.values.size()),
               Vector(by_rows_.values.size())};
      for_each_entry([&copy = lines, k = Index{0}](Index row, Index column, double value) mutable {
        ++copy.starts[column + 1];
        copy.indices[k] = static_cast<int>(row);
        copy.values[k++] = value;
      });
      std::partial_sum(lines.starts.begin(), lines.starts.end(), lines.starts.begin());
      order = index_range(cols());
      cuts = {0};
      for (Index j = 1; j <= cols(); ++j) {
        if (j < cols() && j - cuts.back() < kBlockColumns &&
            lines.starts[j] - lines.starts[cuts.back()] < kEntriesPerTask) {
          continue;
        }
        std::stable_sort(order.data() + cuts.back(), order.data() + j,
                         [&copy = lines](int a, int b) { return copy[a].size < copy[b].size; });
        cuts.push_back(j);
      }
    });
    return by_columns_;
  }

  template <typename Visit>
  void visit_stored(const IndexView& rows, const Visit& visit) const {
    for (Index i = 0; i < rows.size(); ++i) {
      const SparseVector x = by_rows_[rows[i]];
      for (Index k = 0; k < x.size; ++k) visit(i, x.indices[k], x.values[k]);
    }
  }

  Matrix block_times(const IndexView& rows, const Matrix& by_predictor, Index width) const {
    return by_rows_.times(rows, by_predictor).topRows(width).transpose();
  }

  static void place_block(const IndexView& rows, const MatrixView& values, Matrix& by_row) {
    for (Index i = 0; i < rows.size(); ++i) by_row.col(rows[i]).head(values.cols()) = values.row(i);
  }

  void write_by_columns(const Matrix& by_row, MatrixSpan out) const {
    const ByColumns& by = by_columns();
    parallel_for(by.blocks(), flops(by_row.rows()), [&](Index b) {
      const IndexView block = by.block(b);
      const Matrix products = by.lines.times(block, by_row);
      for (Index c = 0; c < out.cols(); ++c) {
        for (Index i = 0; i < block.size(); ++i) out(block[i], c) = products(c, i);
      }
    });
  }

  SparseColumns source_;
  SparseLines by_rows_;
  mutable Once copying_;
  mutable ByColumns by_columns_;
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
