#pragma once

// The loops' one source. All of it has internal linkage, so its builds share no symbol.
// Loops are flattened because at -O2 compilers leave some of Eigen's smallest functions as calls.

#include "simd/eigen.h"
#include "simd/loops.h"
#include "simd/loops_tiles.h"

namespace pcridge {
namespace {

using InputMap = Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>>;
using OutputMap = Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>>;
using VectorMap = Eigen::Map<Eigen::VectorXd>;

InputMap map(Input a) { return {a.data, a.rows, a.cols, Eigen::OuterStride<>(a.stride)}; }
OutputMap map(Output a) { return {a.data, a.rows, a.cols, Eigen::OuterStride<>(a.stride)}; }

// For shapes too small for any register.
void add_column_plainly(Transpose which, double scale, Input a, Input b, Output c,
                        std::ptrdiff_t j) {
  const bool left = which == Transpose::kLeft;
  for (std::ptrdiff_t i = 0; i < c.rows; ++i) {
    double sum = 0;
    for (std::ptrdiff_t k = 0; k < (left ? a.rows : a.cols); ++k) {
      sum += *(left ? a.at(k, i) : a.at(i, k)) *
             *(which == Transpose::kRight ? b.at(j, k) : b.at(k, j));
    }
    *c.at(i, j) += scale * sum;
  }
}

[[gnu::flatten]] void add_product_loop(Transpose which, double scale, Input a, Input b, Output c) {
  if (a.rows >= kLanes && (c.cols > 1 || which == Transpose::kRight)) {
    return add_tiled_product(which, scale, a, b, c);
  }
  for (std::ptrdiff_t j = 0; j < c.cols; ++j) {
    if (a.rows < kLanes) {
      add_column_plainly(which, scale, a, b, c, j);
    } else if (which == Transpose::kLeft) {
      map(c).col(j).noalias() += scale * map(a).transpose() * map(b).col(j);
    } else {
      map(c).col(j).noalias() += scale * map(a) * map(b).col(j);
    }
  }
}

[[gnu::flatten]] void add_symmetric_product_loop(Input a, const double* x, double* y) {
  constexpr std::ptrdiff_t kWidth = 4;
  std::ptrdiff_t j = 0;
  for (; j + kWidth <= a.cols; j += kWidth) add_symmetric_tile<kWidth>(a, x, y, j);
  for (; j < a.cols; ++j) add_symmetric_tile<1>(a, x, y, j);
}

using Chunk = Eigen::Array<double, kChunk, 1>;

// Runs `part` on the rows of a dense operand, in as few groups as the registers allow.
template <typename Part>
void for_sparse_groups(std::ptrdiff_t rows, const Part& part) {
  std::ptrdiff_t i = 0;
  const auto take = [&](auto group) {
    for (; i + group.size() <= rows; i += group.size()) part(i, group);
  };
  take(Eigen::Array<double, 4 * kSparseGroup, 1>::Zero().eval());
  take(Eigen::Array<double, 3 * kSparseGroup, 1>::Zero().eval());
  take(Eigen::Array<double, 2 * kSparseGroup, 1>::Zero().eval());
  take(Eigen::Array<double, kSparseGroup, 1>::Zero().eval());
}

// Two sums, so that no addition waits for the one before.
[[gnu::flatten]] void sparse_product_loop(Input a, SparseVector x, double* y) {
  for_sparse_groups(a.rows, [&](std::ptrdiff_t i, auto even) {
    using Group = decltype(even);
    Group odd = even;
    std::ptrdiff_t k = 0;
    for (; k + 1 < x.size; k += 2) {
      even += x.values[k] * Group::Map(a.at(i, x.indices[k]));
      odd += x.values[k + 1] * Group::Map(a.at(i, x.indices[k + 1]));
    }
    if (k < x.size) even += x.values[k] * Group::Map(a.at(i, x.indices[k]));
    Group::Map(y + i) = even + odd;
  });
}

[[gnu::flatten]] void add_sparse_outer_product_loop(const double* y, SparseVector x, Output a) {
  for_sparse_groups(a.rows, [&](std::ptrdiff_t i, auto factors) {
    using Group = decltype(factors);
    factors = Group::Map(y + i);
    for (std::ptrdiff_t k = 0; k < x.size; ++k) {
      Group::Map(a.at(i, x.indices[k])) += x.values[k] * factors;
    }
  });
}

[[gnu::flatten]] void add_projections_loop(const FramedColumn* columns, std::ptrdiff_t count,
                                           std::ptrdiff_t size, const double* v, double* y) {
  constexpr std::ptrdiff_t kWidth = 4;
  std::ptrdiff_t j = 0;
  for (; j + kWidth <= count; j += kWidth) {
    add_projection_tile<kWidth>(columns + j, j + 2 * kWidth <= count ? kWidth : 0, size, v, y);
  }
  for (; j < count; ++j) add_projection_tile<1>(columns + j, 0, size, v, y);
}

// H A H = A - v w' - w v', with w = tau A v - (tau^2 v'A v / 2) v.
[[gnu::flatten]] void tridiagonalize_loop(Output a, double* tau) {
  OutputMap matrix = map(a);
  Eigen::VectorXd work(a.rows);
  for (Eigen::Index j = 0; j + 1 < a.rows; ++j) {
    const Eigen::Index rest = a.rows - j - 1;
    VectorMap v(&matrix(j + 1, j), rest);
    VectorMap w(work.data(), rest);
    double pivot = 0;
    v.makeHouseholderInPlace(tau[j], pivot);
    v[0] = 1;
    w.setZero();
    add_symmetric_product_loop({&matrix(j + 1, j + 1), rest, rest, a.stride}, v.data(), w.data());
    w = tau[j] * w - (0.5 * tau[j] * tau[j] * w.dot(v)) * v;
    matrix.bottomRightCorner(rest, rest).selfadjointView<Eigen::Lower>().rankUpdate(v, w, -1.0);
    v[0] = pivot;
  }
}

[[gnu::flatten]] void triangularize_loop(Output a, double* tau) {
  OutputMap matrix = map(a);
  for (Eigen::Index j = 0; j < a.cols; ++j) {
    VectorMap v(&matrix(j, j), a.rows - j);
    double pivot = 0;
    v.makeHouseholderInPlace(tau[j], pivot);
    v[0] = 1;
    for (Eigen::Index k = j + 1; k < a.cols; ++k) {
      VectorMap column(&matrix(j, k), a.rows - j);
      column -= (tau[j] * v.dot(column)) * v;
    }
    v[0] = pivot;
  }
}

// Eigen would leave a ragged end to the scalar functions, which are several times slower.
template <typename Function>
void transform_chunks(double* x, std::ptrdiff_t size, const Function& function) {
  const std::ptrdiff_t whole = size / kChunk * kChunk;
  for (std::ptrdiff_t i = 0; i < whole; i += kChunk)
    Chunk::Map(x + i) = function(Chunk::Map(x + i));
  if (whole == size) return;
  Chunk end = Chunk::Ones();
  std::copy(x + whole, x + size, end.data());
  end = function(end);
  std::copy_n(end.data(), size - whole, x + whole);
}

[[gnu::flatten]] void exponentiate_loop(double* x, std::ptrdiff_t size) {
  transform_chunks(x, size, [](const Chunk& values) -> Chunk { return values.exp(); });
}

[[gnu::flatten]] void logarithm_loop(double* x, std::ptrdiff_t size) {
  transform_chunks(x, size, [](const Chunk& values) -> Chunk { return values.log(); });
}

[[gnu::flatten]] void removed_shares_loop(const double* shifts, const double* values, Output a) {
  const auto shift = Eigen::ArrayXd::Map(shifts, a.rows);
  for (std::ptrdiff_t j = 0; j < a.cols; ++j) {
    Eigen::ArrayXd::Map(a.at(0, j), a.rows) = shift / (shift + values[j]);
  }
}

// One division serves two registers. The bound keeps their product in range.
[[gnu::flatten]] double sum_shares_loop(const double* values, double scale, const double* linear,
                                        const double* square, std::ptrdiff_t size) {
  const Lanes bound = last_lanes(kLanes) * 1e150;
  const auto divisors = [&](std::ptrdiff_t i) {
    const Lanes found = 1 + scale * load(values + i);
    return found < bound ? found : bound;
  };
  Lanes sums = {};
  Lanes others = {};
  std::ptrdiff_t i = 0;
  for (; i + 2 * kLanes <= size; i += 2 * kLanes) {
    const Lanes first = divisors(i);
    const Lanes second = divisors(i + kLanes);
    const Lanes both = 1 / (first * second);
    const Lanes shares = both * second;
    const Lanes next = both * first;
    sums += shares * (load(linear + i) + shares * load(square + i));
    others += next * (load(linear + i + kLanes) + next * load(square + i + kLanes));
  }
  double sum = lane_sum(sums + others);
  for (; i < size; ++i) {
    const double share = 1 / (1 + scale * values[i]);
    sum += share * (linear[i] + share * square[i]);
  }
  return sum;
}

[[gnu::flatten]] PoleSums sum_poles_loop(const double* squares, const double* gaps,
                                         std::ptrdiff_t size) {
  Lanes values = {};
  Lanes slopes = {};
  std::ptrdiff_t i = 0;
  for (; i + kLanes <= size; i += kLanes) {
    const Lanes inverses = 1 / load(gaps + i);
    const Lanes terms = load(squares + i) * inverses;
    values += terms;
    slopes += terms * inverses;
  }
  PoleSums sums{lane_sum(values), lane_sum(slopes)};
  for (; i < size; ++i) {
    const double inverse = 1 / gaps[i];
    sums.value += squares[i] * inverse;
    sums.slope += squares[i] * inverse * inverse;
  }
  return sums;
}

[[gnu::flatten]] double absolute_sum_loop(const double* x, std::ptrdiff_t size) {
  return Eigen::Map<const Eigen::ArrayXd>(x, size).abs().sum();
}

[[gnu::flatten]] void into_frame_loop(const double* x, std::ptrdiff_t size, double origin,
                                      double scale, double* y) {
  VectorMap(y, size) = (Eigen::Map<const Eigen::ArrayXd>(x, size) - origin) * scale;
}

[[gnu::flatten]] void integers_into_frame_loop(const int* x, std::ptrdiff_t size, double origin,
                                               double scale, double* y) {
  const Lanes missing = last_lanes(kLanes) * std::numeric_limits<double>::quiet_NaN();
  std::ptrdiff_t i = 0;
  for (; i + kLanes <= size; i += kLanes) {
    const Lanes values = load(x + i);
    store(values == kMissingInteger ? missing : (values - origin) * scale, y + i);
  }
  for (; i < size; ++i) y[i] = (as_real(x[i]) - origin) * scale;
}

constexpr Loops kLoops{add_product_loop,        add_symmetric_product_loop,
                       sparse_product_loop,     add_sparse_outer_product_loop,
                       add_projections_loop,    tridiagonalize_loop,
                       triangularize_loop,      exponentiate_loop,
                       logarithm_loop,          removed_shares_loop,
                       sum_shares_loop,         sum_poles_loop,
                       absolute_sum_loop,       into_frame_loop,
                       integers_into_frame_loop};

}  // namespace
}  // namespace pcridge
