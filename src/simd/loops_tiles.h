#pragma once

// Products that keep a tile of sums in registers and read their operands where they lie. Eigen
// first repacks its operands, which for a thin product costs more than the arithmetic, and does so
// on the stack, of which a thread may have little. Part of loops_source.h, and like it of internal
// linkage.

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "simd/eigen.h"
#include "simd/loops.h"

namespace pcridge {
namespace {

// A tile is kTileHeight registers by kTileWidth, which leaves a few registers for the operands.
#if defined(EIGEN_VECTORIZE_AVX512)
constexpr std::ptrdiff_t kLanes = 8;
constexpr std::ptrdiff_t kTileHeight = 4;
#elif defined(EIGEN_VECTORIZE_AVX)
constexpr std::ptrdiff_t kLanes = 4;
constexpr std::ptrdiff_t kTileHeight = 2;
#elif defined(__aarch64__)
constexpr std::ptrdiff_t kLanes = 2;
constexpr std::ptrdiff_t kTileHeight = 4;
#else
constexpr std::ptrdiff_t kLanes = 2;
constexpr std::ptrdiff_t kTileHeight = 2;
#endif

using Lanes [[gnu::vector_size(kLanes * sizeof(double))]] = double;

Lanes load(const double* source) {
  Lanes lanes;
  std::memcpy(&lanes, source, sizeof(Lanes));
  return lanes;
}

Lanes load(const int* source) {
  Lanes lanes = {};
#pragma GCC unroll 8
  for (int t = 0; t < kLanes; ++t) lanes[t] = source[t];
  return lanes;
}

void store(Lanes lanes, double* target) { std::memcpy(target, &lanes, sizeof(Lanes)); }

double lane_sum(Lanes lanes) {
  return Eigen::Array<double, kLanes, 1>::Map(reinterpret_cast<const double*>(&lanes)).sum();
}

// One in the last `count` lanes. A ragged end is taken as a whole register that overlaps the one
// before, times this.
Lanes last_lanes(std::ptrdiff_t count) {
  static constexpr double kStep[] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
  return load(kStep + 8 - kLanes + count);
}

// c += scale a b or scale a b', for `kHeight` registers of rows from row i and `kWidth` columns
// from column j.
template <std::ptrdiff_t kHeight, std::ptrdiff_t kWidth>
void add_tile(Transpose which, Lanes scale, Input a, Input b, Output c, std::ptrdiff_t i,
              std::ptrdiff_t j) {
  const std::ptrdiff_t down = which == Transpose::kRight ? b.stride : 1;
  const std::ptrdiff_t across = which == Transpose::kRight ? 1 : b.stride;
  Lanes sums[kHeight * kWidth] = {};
  for (std::ptrdiff_t k = 0; k < a.cols; ++k) {
    // The processor does not foresee steps from column to column.
    __builtin_prefetch(a.at(i + 2 * kHeight * kLanes, k), 0, 2);
#pragma GCC unroll 24
    for (int t = 0; t < kHeight * kWidth; ++t) {
      sums[t] +=
          load(a.at(i + t % kHeight * kLanes, k)) * b.data[k * down + (j + t / kHeight) * across];
    }
  }
#pragma GCC unroll 24
  for (int t = 0; t < kHeight * kWidth; ++t) {
    double* const target = c.at(i + t % kHeight * kLanes, j + t / kHeight);
    store(load(target) + scale * sums[t], target);
  }
}

// c += scale a'b, for `kHeight` rows from row i and `kWidth` columns from column j.
template <std::ptrdiff_t kHeight, std::ptrdiff_t kWidth>
void add_dot_tile(double scale, Input a, Input b, Output c, std::ptrdiff_t i, std::ptrdiff_t j) {
  const std::ptrdiff_t last = a.rows - kLanes;
  const Lanes ragged = last_lanes((a.rows - 1) % kLanes + 1);
  Lanes sums[kHeight * kWidth];
#pragma GCC unroll 24
  for (int t = 0; t < kHeight * kWidth; ++t) {
    sums[t] = ragged * load(a.at(last, i + t % kHeight)) * load(b.at(last, j + t / kHeight));
  }
  for (std::ptrdiff_t k = 0; k < last; k += kLanes) {
#pragma GCC unroll 24
    for (int t = 0; t < kHeight * kWidth; ++t) {
      sums[t] += load(a.at(k, i + t % kHeight)) * load(b.at(k, j + t / kHeight));
    }
  }
#pragma GCC unroll 24
  for (int t = 0; t < kHeight * kWidth; ++t) {
    *c.at(i + t % kHeight, j + t / kHeight) += scale * lane_sum(sums[t]);
  }
}

// The columns of a product from j on: whole tiles, then one narrower.
template <std::ptrdiff_t kWidth = kTileWidth>
void add_tile_columns(Transpose which, double scale, Input a, Input b, Output c,
                      std::ptrdiff_t j = 0) {
  for (; j + kWidth <= c.cols; j += kWidth) {
    std::ptrdiff_t i = 0;
    if (which == Transpose::kLeft) {
      for (; i + kTileHeight <= c.rows; i += kTileHeight) {
        add_dot_tile<kTileHeight, kWidth>(scale, a, b, c, i, j);
      }
      for (; i < c.rows; ++i) add_dot_tile<1, kWidth>(scale, a, b, c, i, j);
      continue;
    }
    for (; i + kTileHeight * kLanes <= c.rows; i += kTileHeight * kLanes) {
      add_tile<kTileHeight, kWidth>(which, scale * last_lanes(kLanes), a, b, c, i, j);
    }
    for (; i < c.rows; i += kLanes) {
      const std::ptrdiff_t rows = std::min(kLanes, c.rows - i);
      add_tile<1, kWidth>(which, scale * last_lanes(rows), a, b, c, i + rows - kLanes, j);
    }
  }
  if constexpr (kWidth > 1) add_tile_columns<kWidth - 1>(which, scale, a, b, c, j);
}

// c += scale a b, with at most one factor transposed and at least kLanes rows in a. Since a is read
// once for each few columns of c, it is taken in parts that stay in cache.
[[gnu::flatten, gnu::noinline]] void add_tiled_product(Transpose which, double scale, Input a,
                                                       Input b, Output c) {
  constexpr std::ptrdiff_t kPartRows = 256;
  constexpr std::ptrdiff_t kPartColumns = 128;
  const bool left = which == Transpose::kLeft;
  for (std::ptrdiff_t i = 0, rows = 0; i < a.rows; i += rows) {
    rows = a.rows - i > 2 * kPartRows ? kPartRows : a.rows - i;
    for (std::ptrdiff_t j = 0; j < a.cols; j += kPartColumns) {
      const std::ptrdiff_t cols = std::min(kPartColumns, a.cols - j);
      const Input factor = left                         ? b.band(i, rows)
                           : which == Transpose::kRight ? b.columns(j, cols)
                                                        : b.band(j, cols);
      add_tile_columns(which, scale, a.block(i, j, rows, cols), factor,
                       left ? c.band(j, cols) : c.band(i, rows));
    }
  }
}

// y += sum (x'v) x, over `kWidth` columns x = (column - origin) scale. Meanwhile fetches the
// columns that lie `ahead`.
template <std::ptrdiff_t kWidth>
void add_projection_tile(const FramedColumn* columns, std::ptrdiff_t ahead, std::ptrdiff_t size,
                         const double* v, double* y) {
  const std::ptrdiff_t whole = size / kLanes * kLanes;
  FramedColumn x[kWidth];
  std::copy_n(columns, kWidth, x);
  Lanes sums[kWidth] = {};
  for (std::ptrdiff_t i = 0; i < whole; i += kLanes) {
#pragma GCC unroll 8
    for (int t = 0; t < kWidth; ++t) sums[t] += (load(x[t].data + i) - x[t].origin) * load(v + i);
  }
  double factors[kWidth];
#pragma GCC unroll 8
  for (int t = 0; t < kWidth; ++t) {
    double sum = lane_sum(sums[t]);
    for (std::ptrdiff_t i = whole; i < size; ++i) sum += (x[t].data[i] - x[t].origin) * v[i];
    factors[t] = sum * x[t].scale * x[t].scale;
    for (std::ptrdiff_t i = whole; i < size; ++i) y[i] += factors[t] * (x[t].data[i] - x[t].origin);
  }
  for (std::ptrdiff_t i = 0; i < whole; i += kLanes) {
    Lanes total = load(y + i);
#pragma GCC unroll 8
    for (int t = 0; t < kWidth; ++t) {
      __builtin_prefetch(columns[t + ahead].data + i, 0, 2);
      total += factors[t] * (load(x[t].data + i) - x[t].origin);
    }
    store(total, y + i);
  }
}

// y += S x, for the part of a symmetric S that `kWidth` columns of its lower triangle hold.
template <std::ptrdiff_t kWidth>
void add_symmetric_tile(Input a, const double* x, double* y, std::ptrdiff_t j) {
  double factors[kWidth];
  std::memcpy(factors, x + j, sizeof(factors));
  Lanes sums[kWidth] = {};
  const std::ptrdiff_t ahead = j + 2 * kWidth <= a.cols ? kWidth : 0;
  std::ptrdiff_t i = a.rows;
  for (; i - kLanes >= j + kWidth; i -= kLanes) {
    Lanes row_sums = load(y + i - kLanes);
#pragma GCC unroll 8
    for (int t = 0; t < kWidth; ++t) {
      const Lanes column = load(a.at(i - kLanes, j + t));
      __builtin_prefetch(a.at(i - kLanes, j + t + ahead));
      sums[t] += column * load(x + i - kLanes);
      row_sums += column * factors[t];
    }
    store(row_sums, y + i - kLanes);
  }
#pragma GCC unroll 8
  for (int t = 0; t < kWidth; ++t) {
    double total = lane_sum(sums[t]) + *a.at(j + t, j + t) * factors[t];
    for (std::ptrdiff_t k = j + t + 1; k < i; ++k) {
      total += *a.at(k, j + t) * x[k];
      y[k] += *a.at(k, j + t) * factors[t];
    }
    y[j + t] += total;
  }
}

}  // namespace
}  // namespace pcridge
