#include <algorithm>
#include <utility>

#include "data/predictors.h"
#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

using Column = Eigen::Map<const Vector>;

bool is_consecutive(const IndexView& rows) {
  const auto jumps = [](int a, int b) { return b != a + 1; };
  return std::adjacent_find(rows.data(), rows.data() + rows.size(), jumps) ==
         rows.data() + rows.size();
}

class DensePredictors final : public Predictors {
 public:
  DensePredictors(DenseColumns x, Frame frame)
      : Predictors(x.rows, std::move(frame)), columns_(std::move(x.columns)) {}

  bool is_sparse() const override { return false; }
  double stored() const override { return volume(rows(), cols()); }

  void gather(const IndexView& rows, Index first_column, MatrixSpan out) const override {
    const Index count = rows.size();
    const bool consecutive = count > 0 && is_consecutive(rows);
    const int* const row = rows.data();
    const auto into_frame = loops().into_frame;
    for (Index j = first_column, end = first_column + out.cols(); j < end; ++j) {
      const double* const column = columns_[j];
      // A block's runs are too short for the processor to learn that the next one follows.
      const double* const upcoming = columns_[std::min(j + 2, end - 1)];
      const double origin = frame().origin[j];
      const double unit = frame().unit[j];
      double* const target = out.col(j - first_column).data();
      if (consecutive) {
        for (Index i = 0; i < std::min(count, kBlockRows); i += 8) {
          __builtin_prefetch(upcoming + row[0] + i);
        }
        into_frame(column + row[0], count, origin, unit, target);
      } else {
        for (Index i = 0; i < count; ++i) {
          __builtin_prefetch(upcoming + row[i]);
          target[i] = (column[row[i]] - origin) * unit;
        }
      }
    }
  }

  ColumnSpread spread(const IndexView& rows, const VectorView& weights) const override {
    ColumnSpread result{Vector(cols()), Vector(cols())};
    const double total = weights.sum();
    const Index width = std::max<Index>(1, kBlockRows * kBlockColumns / rows.size());
    parallel_blocks(cols(), width, flops(rows, 2), [&](Index first, Index size) {
      Matrix block(rows.size(), size);
      gather(rows, first, block);
      for (Index j = 0; j < size; ++j) {
        const double mean = weights.dot(block.col(j)) / total;
        result.mean[first + j] = mean;
        result.squares[first + j] =
            (weights.array() * (block.col(j).array() - mean).square()).sum();
      }
    });
    return result;
  }

  void times(const IndexView& rows, const MatrixView& slopes,
             const BlockConsumer& consume) const override {
    parallel_blocks(
        rows.size(), kBlockRows, flops(rows, slopes.cols()), [&](Index first, Index size) {
          Matrix block(whole_chunks(size), std::min(kBlockColumns, cols()));
          Matrix products = block_times(rows.segment(first, size), slopes, block.topRows(size));
          consume(first, products);
        });
  }

  void transpose_times(const IndexView& rows, const MatrixView& values,
                       MatrixSpan out) const override {
    const double work = flops(rows, values.cols());
    parallel_blocks(cols(), kBlockColumns, work, [&](Index column, Index width) {
      Matrix block(whole_chunks(std::min(kBlockRows, rows.size())), width);
      Matrix sum = Matrix::Zero(width, values.cols());
      for (Index first = 0; first < rows.size(); first += kBlockRows) {
        const Index size = std::min(kBlockRows, rows.size() - first);
        gather(rows.segment(first, size), column, block.topRows(size));
        add_product(Transpose::kLeft, 1, block.topRows(size), values.middleRows(first, size), sum);
      }
      out.middleRows(column, width) = sum;
    });
  }

  RoundTrip round_trip(const IndexView& rows, const MatrixView& slopes,
                       const BlockTransform& transform) const override {
    const Index width = slopes.cols();
    return sum_over_blocks(rows.size(), flops(rows, 2 * width), cols(), width, width,
                           [&](Index first, Index size, RoundTrip& sum) {
                             Matrix storage(whole_chunks(size), cols());
                             const MatrixSpan block = storage.topRows(size);
                             Matrix values = block_times(rows.segment(first, size), slopes, block);
                             transform(first, values, sum.tally);
                             sum.sums += values.colwise().sum().transpose();
                             add_product(Transpose::kLeft, 1, block, values, sum.product);
                           });
  }

  // It takes a single pass, since each column is still in cache for its second use.
  Operator kernel(const VectorView& multiplier) const override {
    std::vector<FramedColumn> columns(cols());
    for (Index j = 0; j < cols(); ++j) {
      columns[j] = {columns_[j], frame().origin[j], frame().unit[j] * multiplier[j]};
    }
    return [this, columns = std::move(columns)](const VectorView& v) -> Vector {
      const double work = stored() * kFlopsPerRead;
      const Index lanes = lane_count(work, volume(rows()));
      return sum_over_lanes(rows(), lanes, work, [&](Index lane, double* sum) {
        const Index first = cols() * lane / lanes;
        loops().add_projections(columns.data() + first, cols() * (lane + 1) / lanes - first, rows(),
                                v.data(), sum);
      });
    };
  }

 private:
  double flops(const IndexView& rows, Index products) const {
    return volume(rows.size(), cols()) * (kFlopsPerRead + volume(2, products));
  }

  // Goes through the columns block.cols() at a time, and leaves the last of them in `block`.
  Matrix block_times(const IndexView& rows, const MatrixView& slopes, MatrixSpan block) const {
    Matrix products = Matrix::Zero(rows.size(), slopes.cols());
    for (Index column = 0; column < cols(); column += block.cols()) {
      const Index width = std::min(block.cols(), cols() - column);
      gather(rows, column, block.leftCols(width));
      add_product(Transpose::kNeither, 1, block.leftCols(width), slopes.middleRows(column, width),
                  products);
    }
    return products;
  }

  std::vector<const double*> columns_;
};

}  // namespace

Frame survey(const DenseColumns& x, bool centred) {
  const auto count = static_cast<Index>(x.columns.size());
  Frame frame{Vector::Zero(count), Vector(count)};
  const Index width = std::max<Index>(1, kBlockRows * kBlockColumns / x.rows);
  parallel_blocks(count, width, volume(x.rows, count, kFlopsPerRead), [&](Index first, Index size) {
    for (Index j = first; j < first + size; ++j) {
      const Column column(x.columns[j], x.rows);
      frame.unit[j] = unit_for(column);
      if (centred) frame.origin[j] = typical_value(x.rows, [&](Index i) { return column[i]; });
    }
  });
  return frame;
}

std::unique_ptr<Predictors> view(DenseColumns x, Frame frame) {
  return std::make_unique<DensePredictors>(std::move(x), std::move(frame));
}

}  // namespace pcridge
