#pragma once

#include <cstddef>
#include <limits>

// Before version 9, GCC cannot describe AVX-512's registers to Windows (its bug 65782).
#if defined(__x86_64__) && defined(__GNUC__) && \
    (!defined(_WIN32) || defined(__clang__) || __GNUC__ >= 9)
#define PCRIDGE_HAS_AVX_LOOPS
#endif

namespace pcridge {

// Column-major storage. No Eigen object may cross between instruction sets.
template <typename Scalar>
struct Strided {
  Scalar* at(std::ptrdiff_t i, std::ptrdiff_t j) const { return data + i + j * stride; }
  Strided block(std::ptrdiff_t i, std::ptrdiff_t j, std::ptrdiff_t height,
                std::ptrdiff_t width) const {
    return {at(i, j), height, width, stride};
  }
  Strided band(std::ptrdiff_t i, std::ptrdiff_t height) const { return block(i, 0, height, cols); }
  Strided columns(std::ptrdiff_t j, std::ptrdiff_t width) const { return block(0, j, rows, width); }

  Scalar* data;
  std::ptrdiff_t rows;
  std::ptrdiff_t cols;
  std::ptrdiff_t stride;
};
using Input = Strided<const double>;
using Output = Strided<double>;

// The least integer stands for a missing one, as in R.
constexpr double kMissingInteger = std::numeric_limits<int>::min();
constexpr double as_real(double value) { return value; }
constexpr double as_real(int value) {
  return value == kMissingInteger ? std::numeric_limits<double>::quiet_NaN() : value;
}

// Stands for (data - origin) scale.
struct FramedColumn {
  const double* data;
  double origin;
  double scale;
};

struct SparseVector {
  const int* indices;
  const double* values;
  std::ptrdiff_t size;
};
// The sparse loops need dense columns of whole groups.
constexpr std::ptrdiff_t kSparseGroup = 4;
// A cache line. Loops are faster for columns of whole chunks.
constexpr std::ptrdiff_t kChunk = 8;
constexpr std::ptrdiff_t whole_chunks(std::ptrdiff_t size) {
  return (size + kChunk - 1) / kChunk * kChunk;
}

// Thin products are fastest for a multiple of this many columns.
constexpr std::ptrdiff_t kTileWidth = 6;

// The sums of square / gap and of square / gap^2.
struct PoleSums {
  double value;
  double slope;
};

enum class Transpose { kNeither, kLeft, kRight };

// The hot loops, compiled once for each instruction set from loops_source.h.
struct Loops {
  // c += scale a b, with at most one factor transposed.
  void (*add_product)(Transpose which, double scale, Input a, Input b, Output c);
  // y += S x, for the part of a symmetric S held in a, the first columns of its lower triangle.
  void (*add_symmetric_product)(Input a, const double* x, double* y);
  // y = a x, and a += y x'.
  void (*sparse_product)(Input a, SparseVector x, double* y);
  void (*add_sparse_outer_product)(const double* y, SparseVector x, Output a);
  // y += sum (x'v) x, over `count` columns x of the given size.
  void (*add_projections)(const FramedColumn* columns, std::ptrdiff_t count, std::ptrdiff_t size,
                          const double* v, double* y);
  // Householder reductions in LAPACK's packed form; the first reads the lower triangle.
  void (*tridiagonalize)(Output a, double* tau);
  void (*triangularize)(Output a, double* tau);
  void (*exponentiate)(double* x, std::ptrdiff_t size);
  void (*logarithm)(double* x, std::ptrdiff_t size);
  // a(i, j) = shifts[i] / (values[j] + shifts[i])
  void (*removed_shares)(const double* shifts, const double* values, Output a);
  // The sum of g (linear + g square), where g = 1 / (1 + scale value).
  double (*sum_shares)(const double* values, double scale, const double* linear,
                       const double* square, std::ptrdiff_t size);
  PoleSums (*sum_poles)(const double* squares, const double* gaps, std::ptrdiff_t size);
  double (*absolute_sum)(const double* x, std::ptrdiff_t size);
  // y = (x - origin) scale
  void (*into_frame)(const double* x, std::ptrdiff_t size, double origin, double scale, double* y);
  void (*integers_into_frame)(const int* x, std::ptrdiff_t size, double origin, double scale,
                              double* y);
};

const Loops& baseline_loops();
const Loops& avx2_loops();
const Loops& avx512_loops();

// The fastest loops that the processor runs and the runtime allows.
const Loops& loops();

}  // namespace pcridge
