#pragma once

#include <functional>

#include "linalg/types.h"
#include "simd/loops.h"

namespace pcridge {

inline Input as_input(const MatrixView& a) {
  return {a.data(), a.rows(), a.cols(), a.outerStride()};
}
inline Output as_output(MatrixSpan a) { return {a.data(), a.rows(), a.cols(), a.outerStride()}; }

// c += scale a b, with at most one factor transposed.
void add_product(Transpose which, double scale, const MatrixView& a, const MatrixView& b,
                 MatrixSpan c);

// The lower triangle of c += scale a'a (kLeft) or scale a a' (kRight). Some entries above the
// diagonal change too.
void add_gram(Transpose which, double scale, const MatrixView& a, MatrixSpan c);

Matrix product(const MatrixView& a, const MatrixView& b);       // a b
Matrix crossproduct(const MatrixView& a, const MatrixView& b);  // a'b
Vector symmetric_product(const MatrixView& lower, const VectorView& x);

void scale_rows(const VectorView& factors, MatrixSpan a);
void mirror_lower_triangle(MatrixSpan a);

// How many partial sums to cut a pass over a long side into, when each holds `held` numbers and
// the whole pass takes `flops`. It is a power of two, which common core counts divide.
Index lane_count(double flops, double held);

// The sum of the matrices that add(lane, zeros) fills in, on several threads.
Matrix sum_over_lanes(Index rows, Index cols, Index lanes, double flops,
                      const std::function<void(Index, MatrixSpan)>& add);

}  // namespace pcridge
