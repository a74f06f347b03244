#pragma once

#include <cstddef>

// MinGW cannot align AVX registers that spill to the stack (GCC bug 54412).
#if defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32)
#define PCRIDGE_HAS_AVX_KERNELS
#endif

namespace pcridge {

// Column-major storage. No Eigen object may cross between instruction sets.
template <typename Scalar>
struct Strided {
  Scalar* data;
  std::ptrdiff_t rows;
  std::ptrdiff_t cols;
  std::ptrdiff_t stride;
};
using Input = Strided<const double>;
using Output = Strided<double>;

struct SparseVector {
  const int* indices;
  const double* values;
  std::ptrdiff_t size;
};
// The sparse kernels take dense columns whose length is a multiple of this.
constexpr std::ptrdiff_t kChunk = 8;

enum class Transpose { kNeither, kLeft, kRight };

// The hot loops, compiled once for each instruction set from kernels_source.h.
struct Kernels {
  // c += scale a b, with at most one factor transposed.
  void (*add_product)(Transpose which, double scale, Input a, Input b, Output c);
  // The lower triangle of c += scale a'a (kLeft) or scale a a' (kRight).
  void (*add_gram)(Transpose which, double scale, Input a, Output c);
  // y = a x, from the lower triangle of a.
  void (*symmetric_product)(Input a, const double* x, double* y);
  // y = a x, and a += y x'.
  void (*sparse_product)(Input a, SparseVector x, double* y);
  void (*add_sparse_outer_product)(const double* y, SparseVector x, Output a);
  // y += (x'v) x, for x = (column - shift) scale. Meanwhile fetches the `upcoming` column.
  void (*add_projection)(const double* column, const double* upcoming, std::ptrdiff_t size,
                         double shift, double scale, const double* v, double* y);
  // Householder reductions in LAPACK's packed form; the first reads the lower triangle.
  void (*tridiagonalize)(Output a, double* tau);
  void (*triangularize)(Output a, double* tau);
  void (*exponentiate)(Output a);
  void (*logarithm)(Output a);
  double (*absolute_sum)(const double* x, std::ptrdiff_t size);
  // y = (x - shift) scale
  void (*shift_and_scale)(const double* x, std::ptrdiff_t size, double shift, double scale,
                          double* y);
};

const Kernels& avx2_kernels();
const Kernels& avx512_kernels();

// The fastest kernels that the processor runs and the runtime allows.
const Kernels& kernels();

}  // namespace pcridge
