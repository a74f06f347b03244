#include "data/predictors.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {

Matrix Predictors::gather_columns(const IndexView& rows, const IndexView& columns) const {
  require_memory(volume(rows.size(), columns.size()), "a dense copy of the predictors");
  Matrix gathered(rows.size(), columns.size());
  for (Index j = 0; j < columns.size(); ++j) gather(rows, columns[j], gathered.middleCols(j, 1));
  return gathered;
}

BlockOperator Predictors::kernel(const MatrixView& multipliers) const {
  return [this, all = index_range(rows()), own = Matrix(multipliers)](const MatrixView& v) {
    Matrix inner(cols(), v.cols());
    transpose_times(all, v, inner);
    for (Index c = 0; c < v.cols(); ++c) {
      inner.col(c).array() *= own.col(c % own.cols()).array().square();
    }
    Matrix values(rows(), v.cols());
    times(all, inner, [&](Index first, const MatrixSpan& block) {
      values.middleRows(first, block.rows()) = block;
    });
    return values;
  };
}

Index Predictors::block_height(Index rows) {
  const Index blocks = rows > kBlockRows / 2 ? 2 * ((rows - 1) / (2 * kBlockRows) + 1) : 1;
  return whole_chunks((std::max<Index>(rows, 1) - 1) / blocks + 1);
}

bool Predictors::are_nearly_all(const IndexView& rows) const {
  const int* const end = rows.data() + rows.size();
  return volume(rows.size()) >= kNearlyAllRows * volume(rows_) &&
         std::adjacent_find(rows.data(), end, std::greater_equal<>()) == end;
}

RoundTrip Predictors::sum_over_blocks(Index rows, double flops, Index product_rows,
                                      Index product_cols, Index width,
                                      const std::function<void(Index, Index, PartialTrip&)>& pass) {
  const Index height = block_height(rows);
  const Index blocks = (rows + height - 1) / height;
  const Index lanes =
      std::clamp<Index>(blocks, 1, lane_count(flops, volume(product_rows, product_cols)));
  Matrix sums(width, lanes);
  Matrix tallies(width, lanes);
  Matrix product = sum_over_lanes(
      product_rows, product_cols, lanes, flops, [&](Index lane, const MatrixSpan& sum) {
        PartialTrip partial{sum, Vector::Zero(width), Vector::Zero(width)};
        for (Index b = blocks * lane / lanes; b < blocks * (lane + 1) / lanes; ++b) {
          pass(b * height, std::min(height, rows - b * height), partial);
        }
        sums.col(lane) = partial.sums;
        tallies.col(lane) = partial.tally;
      });
  return {std::move(product), sums.rowwise().sum(), tallies.rowwise().sum()};
}

DenseColumns DenseColumns::of(const MatrixView& matrix) {
  DenseColumns dense{matrix.rows(), std::vector<DenseColumn>(matrix.cols())};
  for (Index j = 0; j < matrix.cols(); ++j) dense.columns[j] = matrix.col(j).data();
  return dense;
}

// A median, not a mean: an outlier in a held-out row must not move the training rows' origin.
double typical_value(Index rows, const std::function<double(Index)>& value_at) {
  constexpr Index kSamples = 5;
  std::array<double, kSamples> sample{};
  for (Index i = 0; i < kSamples; ++i) {
    sample[i] = value_at(rows * (2 * i + 1) / (2 * kSamples));
    if (!std::isfinite(sample[i])) return 0;
  }
  std::sort(sample.begin(), sample.end());
  return sample[kSamples / 2];
}

double unit_for(const VectorView& values) {
  constexpr int kLargestExponent = 1000;
  const double total = loops().absolute_sum(values.data(), values.size());
  if (!std::isfinite(total)) return std::nan("");
  return total == 0 ? 1 : std::ldexp(1.0, std::min(-std::ilogb(total), kLargestExponent));
}

}  // namespace pcridge
