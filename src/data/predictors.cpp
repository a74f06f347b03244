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

RoundTrip Predictors::sum_over_blocks(Index rows, double flops, Index product_rows,
                                      Index product_cols, Index width,
                                      const std::function<void(Index, Index, RoundTrip&)>& pass) {
  const Index blocks = std::max<Index>((rows + kBlockRows - 1) / kBlockRows, 1);
  const Index lanes = std::min(blocks, lane_count(flops, volume(product_rows, product_cols)));
  std::vector<RoundTrip> partial(lanes);
  parallel_for(lanes, flops, [&](Index lane) {
    partial[lane] = {Matrix::Zero(product_rows, product_cols), Vector::Zero(width),
                     Vector::Zero(width)};
    const Index end = std::min(rows, whole_chunks(rows * (lane + 1) / lanes));
    for (Index first = whole_chunks(rows * lane / lanes); first < end; first += kBlockRows) {
      pass(first, std::min(kBlockRows, end - first), partial[lane]);
    }
  });
  for (Index lane = 1; lane < lanes; ++lane) {
    partial[0].product += partial[lane].product;
    partial[0].sums += partial[lane].sums;
    partial[0].tally += partial[lane].tally;
  }
  return std::move(partial[0]);
}

DenseColumns DenseColumns::of(const MatrixView& matrix) {
  DenseColumns dense{matrix.rows(), std::vector<const double*>(matrix.cols())};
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
