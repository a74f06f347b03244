#pragma once

#include <vector>

#include "linalg/types.h"
#include "simd/loops.h"

namespace pcridge {

// Dense operands are held transposed, so that each entry touches adjacent numbers. Several columns
// are padded to the vector loops' groups.
inline Index padded(Index width) {
  return width == 1 ? 1 : (width + kSparseGroup - 1) / kSparseGroup * kSparseGroup;
}
Matrix padded_transpose(const MatrixView& a);

// The rows of a sparse matrix, or else its columns.
struct SparseLines {
  SparseVector operator[](Index i) const {
    return {indices.data() + starts[i], values.data() + starts[i], starts[i + 1] - starts[i]};
  }

  // Column i is `dense` times line which[i].
  Matrix times(const IndexView& which, const MatrixView& dense) const;
  // dense += factors.col(i) times line which[i], for each i.
  void add_multiples(const IndexView& which, const MatrixView& factors, MatrixSpan dense) const;

  std::vector<Index> starts;
  Indices indices;
  Vector values;
};

}  // namespace pcridge
