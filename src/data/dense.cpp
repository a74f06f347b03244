#include <algorithm>
#include <utility>

#include "data/predictors.h"
#include "linalg/products.h"
#include "runtime/once.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

bool is_consecutive(const IndexView& rows) {
  const auto jumps = [](int a, int b) { return b != a + 1; };
  return std::adjacent_find(rows.data(), rows.data() + rows.size(), jumps) ==
         rows.data() + rows.size();
}

void into_frame(const double* x, Index size, double origin, double unit, double* y) {
  loops().into_frame(x, size, origin, unit, y);
}

void into_frame(const int* x, Index size, double origin, double unit, double* y) {
  loops().integers_into_frame(x, size, origin, unit, y);
}

// Unlike std::visit, this needs nothing that older macOS lacks.
template <typename Use>
void with_values(const DenseColumn& column, const Use& use) {
  if (const auto* const reals = std::get_if<const double*>(&column)) return use(*reals);
  use(*std::get_if<const int*>(&column));
}

// The column where it lies, or if it holds integers, converted into `scratch`.
const double* as_reals(const DenseColumn& column, VectorSpan scratch) {
  if (const auto* const reals = std::get_if<const double*>(&column)) return *reals;
  into_frame(*std::get_if<const int*>(&column), scratch.size(), 0, 1, scratch.data());
  return scratch.data();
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
    for (Index j = first_column, end = first_column + out.cols(); j < end; ++j) {
      const double origin = frame().origin[j];
      const double unit = frame().unit[j];
      double* const target = out.col(j - first_column).data();
      with_values(columns_[j], [&](const auto* column) {
        // A block's runs are too short for the processor to learn that the next one follows.
        const auto* const later =
            std::get_if<decltype(column)>(&columns_[std::min(j + 2, end - 1)]);
        const auto* const upcoming = later != nullptr ? *later : column;
        if (consecutive) {
          for (Index i = 0; i < std::min(count, kBlockRows); i += kChunk) {
            __builtin_prefetch(upcoming + row[0] + i);
          }
          return into_frame(column + row[0], count, origin, unit, target);
        }
        for (Index i = 0; i < count; ++i) {
          __builtin_prefetch(upcoming + row[i]);
          target[i] = (as_real(column[row[i]]) - origin) * unit;
        }
      });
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
    if (stored() <= kMostPackedCells && are_nearly_all(rows)) {
      return packed_round_trip(rows, slopes, transform);
    }
    return sum_over_blocks(rows.size(), flops(rows, 2 * width), cols(), width, width,
                           [&](Index first, Index size, PartialTrip& sum) {
                             Matrix storage(whole_chunks(size), cols());
                             const MatrixSpan block = storage.topRows(size);
                             Matrix values = block_times(rows.segment(first, size), slopes, block);
                             transform(first, values, sum.tally);
                             sum.sums += values.colwise().sum().transpose();
                             add_product(Transpose::kLeft, 1, block, values, sum.product);
                           });
  }

  // It takes a single pass, since each column is still in cache for its second use.
  BlockOperator kernel(const MatrixView& multipliers) const override {
    return [this, all = index_range(rows()), own = Matrix(multipliers)](const MatrixView& v) {
      const double work = v.cols() == 1 ? stored() * kFlopsPerRead : flops(all, 2 * v.cols());
      const Index lanes = lane_count(work, volume(v.size()));
      return sum_over_lanes(rows(), v.cols(), lanes, work, [&](Index lane, MatrixSpan sum) {
        Matrix scratch(whole_chunks(rows()), v.cols() == 1 ? kChunk : kKernelColumns);
        const Index end = cols() * (lane + 1) / lanes;
        for (Index first = cols() * lane / lanes; first < end;) {
          first += v.cols() == 1 ? add_projections(first, end, own.col(0), v.col(0), scratch, sum)
                                 : add_projections(all, first, end, own, v, scratch, sum);
        }
      });
    };
  }

 private:
  // These add the kernel's terms for some columns from `first` on, and give how many they took.
  // One vector is not worth copying a column for.
  Index add_projections(Index first, Index end, const VectorView& multiplier, const VectorView& v,
                        Matrix& scratch, MatrixSpan sum) const {
    std::vector<FramedColumn> framed;
    framed.reserve(kBlockColumns);
    Index used = 0;
    for (Index j = first; j < std::min(end, first + kBlockColumns) && used < scratch.cols(); ++j) {
      framed.push_back({as_reals(columns_[j], scratch.col(used).head(rows())), frame().origin[j],
                        frame().unit[j] * multiplier[j]});
      if (std::holds_alternative<const int*>(columns_[j])) ++used;
    }
    const auto count = static_cast<Index>(framed.size());
    loops().add_projections(framed.data(), count, rows(), v.data(), sum.data());
    return count;
  }

  Index add_projections(const IndexView& all, Index first, Index end, const Matrix& multipliers,
                        const MatrixView& v, Matrix& scratch, const MatrixSpan& sum) const {
    const Index count = std::min(scratch.cols(), end - first);
    const MatrixSpan block = scratch.topLeftCorner(rows(), count);
    gather(all, first, block);
    Matrix inner = crossproduct(block, v);
    for (Index c = 0; c < v.cols(); ++c) {
      inner.col(c).array() *=
          multipliers.col(c % multipliers.cols()).segment(first, count).array().square();
    }
    add_product(Transpose::kNeither, 1, block, inner, sum);
    return count;
  }

  // Every fold reads the same blocks of all the rows, and zeros stand for those that it lacks.
  RoundTrip packed_round_trip(const IndexView& wanted, const MatrixView& slopes,
                              const BlockTransform& transform) const {
    const Index height = block_height(rows());
    packing_.run([&] {
      const Indices all = index_range(rows());
      // The padding keeps a row's entries from competing for the same cache lines.
      packed_.resize(height | kChunk, (rows() + height - 1) / height * cols());
      parallel_blocks(rows(), height, stored() * kFlopsPerRead, [&](Index first, Index size) {
        gather(all.segment(first, size), 0,
               packed_.block(0, first / height * cols(), size, cols()));
      });
    });
    const auto place_of = [&](Index row) {
      return std::lower_bound(wanted.data(), wanted.data() + wanted.size(), row) - wanted.data();
    };
    const Index width = slopes.cols();
    return sum_over_blocks(
        rows(), flops(wanted, 2 * width), cols(), width, width,
        [&](Index first, Index size, PartialTrip& sum) {
          const Index place = place_of(first);
          const Index count = place_of(first + size) - place;
          if (count == 0) return;
          const auto block = packed_.block(0, first / height * cols(), size, cols());
          Matrix values = product(block, slopes);
          if (count == size) {
            transform(place, values, sum.tally);
          } else {
            const Indices within = wanted.segment(place, count).array() - static_cast<int>(first);
            Matrix own = select_rows(values, within);
            transform(place, own, sum.tally);
            values.setZero();
            assign_rows(own, within, values);
          }
          sum.sums += values.colwise().sum().transpose();
          add_product(Transpose::kLeft, 1, block, values, sum.product);
        });
  }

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

  std::vector<DenseColumn> columns_;
  mutable Once packing_;
  mutable Matrix packed_;  // The blocks of rows in their frame, side by side.
};

}  // namespace

Frame survey(const DenseColumns& x, bool centred) {
  const auto count = static_cast<Index>(x.columns.size());
  Frame frame{Vector::Zero(count), Vector(count)};
  const Index width = std::max<Index>(1, kBlockRows * kBlockColumns / x.rows);
  parallel_blocks(count, width, volume(x.rows, count, kFlopsPerRead), [&](Index first, Index size) {
    Vector scratch(x.rows);
    for (Index j = first; j < first + size; ++j) {
      const Eigen::Map<const Vector> column(as_reals(x.columns[j], scratch), x.rows);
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
