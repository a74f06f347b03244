#pragma once

#include "linalg/types.h"

namespace pcridge {

// a = left diag(values) right', with descending, positive values.
struct Svd {
  Matrix left;
  Vector values;
  Matrix right;
};

// The singular triplets of a that stand clear of rounding error, at most `most_rank` of them.
// `noise[j]` is the norm of the error that column j already carries.
Svd reduced_svd(const MatrixView& a, const VectorView& noise, Index most_rank);

}  // namespace pcridge
