#include "linalg/products.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "runtime/runtime.h"

namespace pcridge {

void add_product(Transpose which, double scale, const MatrixView& a, const MatrixView& b,
                 MatrixSpan c) {
  if (a.size() == 0 || b.size() == 0) return;
  const bool left = which == Transpose::kLeft;
  const bool right = which == Transpose::kRight;
  const double flops = volume(a.size()) * (kFlopsPerRead + volume(2, c.cols()));
  const Input x = as_input(a);
  const Input y = as_input(b);
  const Output z = as_output(c);
  const auto multiply = loops().add_product;
  if (flops <= kParallelFlops) {
    multiply(which, scale, x, y, z);
  } else if (left && x.rows >= kLongInnerProduct && std::max(z.rows, z.cols) <= kProductTile) {
    const Index lanes = lane_count(flops, volume(c.size()));
    c += sum_over_lanes(z.rows, z.cols, lanes, flops, [&](Index lane, const MatrixSpan& sum) {
      const Index first = x.rows * lane / lanes;
      const Index size = x.rows * (lane + 1) / lanes - first;
      multiply(which, scale, x.band(first, size), y.band(first, size), as_output(sum));
    });
  } else if (z.rows >= z.cols) {
    // Inner products with a few columns pack nothing, and may be cut finer.
    const Index tile = left && z.cols <= kTileWidth ? kProductTile / 8 : kProductTile;
    parallel_blocks(z.rows, tile, flops, [&](Index first, Index size) {
      multiply(which, scale, left ? x.columns(first, size) : x.band(first, size), y,
               z.band(first, size));
    });
  } else {
    parallel_blocks(z.cols, kProductTile, flops, [&](Index first, Index size) {
      multiply(which, scale, x, right ? y.band(first, size) : y.columns(first, size),
               z.columns(first, size));
    });
  }
}

void add_gram(Transpose which, double scale, const MatrixView& a, MatrixSpan c) {
  if (a.size() == 0) return;
  const Input factor = as_input(a);
  const Output gram = as_output(c);
  const auto multiply = loops().add_product;
  const auto add_block = [&](Index row, Index column, Index rows, Index columns) {
    const auto slice = [&](Index first, Index size) {
      return which == Transpose::kLeft ? factor.columns(first, size) : factor.band(first, size);
    };
    multiply(which, scale, slice(row, rows), slice(column, columns),
             gram.block(row, column, rows, columns));
  };
  parallel_blocks(
      c.cols(), kGramColumnsPerTask, volume(a.size(), c.cols()), [&](Index first, Index size) {
        const Index end = first + size;
        for (Index j = first; j < end; j += kTileWidth) {
          const Index top = std::max<Index>(0, std::min(j, end - kChunk) / kChunk * kChunk);
          add_block(top, j, end - top, std::min<Index>(kTileWidth, end - j));
        }
        if (end < c.rows()) add_block(end, first, c.rows() - end, size);
      });
}

Matrix product(const MatrixView& a, const MatrixView& b) {
  Matrix c = Matrix::Zero(a.rows(), b.cols());
  add_product(Transpose::kNeither, 1, a, b, c);
  return c;
}

Matrix crossproduct(const MatrixView& a, const MatrixView& b) {
  Matrix c = Matrix::Zero(a.cols(), b.cols());
  add_product(Transpose::kLeft, 1, a, b, c);
  return c;
}

Vector symmetric_product(const MatrixView& lower, const VectorView& x) {
  const Index size = x.size();
  const double flops = volume(size, size, 2 * kFlopsPerRead);
  const Index lanes = lane_count(flops, volume(kHandOver, size));
  // Each lane takes an equal area of the triangle.
  const auto rest_at = [&](Index lane) {
    return static_cast<Index>(volume(size) * std::sqrt(volume(lanes - lane) / volume(lanes)));
  };
  return sum_over_lanes(size, 1, lanes, flops, [&](Index lane, MatrixSpan sum) {
    const Index rest = rest_at(lane);
    const Index first = size - rest;
    loops().add_symmetric_product(
        as_input(lower.block(first, first, rest, rest - rest_at(lane + 1))), x.data() + first,
        sum.data() + first);
  });
}

void scale_rows(const VectorView& factors, MatrixSpan a) {
  parallel_blocks(a.cols(), kAddedPerTask / (a.rows() + 1) + 1, volume(kFlopsPerRead, a.size()),
                  [&](Index first, Index size) {
                    a.middleCols(first, size).array().colwise() *= factors.array();
                  });
}

void mirror_lower_triangle(MatrixSpan a) {
  for (Index j = 1; j < a.cols(); ++j) a.col(j).head(j) = a.row(j).head(j).transpose();
}

Index lane_count(double flops, double held) {
  const double most = std::min(
      {kMostLanes, flops / kLeastLaneFlops, flops / (kFlopsPerHeld * held), kMostHeld / held});
  Index lanes = 1;
  while (volume(2, lanes) <= most) lanes *= 2;
  return lanes;
}

Matrix sum_over_lanes(Index rows, Index cols, Index lanes, double flops,
                      const std::function<void(Index, MatrixSpan)>& add) {
  std::vector<Matrix> partial(lanes);
  parallel_for(lanes, flops, [&](Index lane) {
    partial[lane] = Matrix::Zero(rows, cols);
    add(lane, partial[lane]);
  });
  const Index size = rows * cols;
  parallel_blocks(size, kAddedPerTask, volume(kFlopsPerRead, size, lanes - 1),
                  [&](Index first, Index count) {
                    const auto part = [&](Index lane) {
                      return Vector::Map(partial[lane].data() + first, count);
                    };
                    for (Index lane = 1; lane < lanes; ++lane) part(0) += part(lane);
                  });
  return std::move(partial[0]);
}

}  // namespace pcridge
