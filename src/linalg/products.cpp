#include "linalg/products.h"

#include <algorithm>

#include "linalg/runtime.h"

namespace pcridge {
namespace {

// Wide enough that packing a tile's operands is a small part of multiplying them.
constexpr Index kTile = 256;

}  // namespace

void add_product(Transpose which, double scale, const MatrixView& a, const MatrixView& b,
                 MatrixSpan c) {
  if (a.size() == 0 || b.size() == 0) return;
  const bool left = which == Transpose::kLeft;
  const bool right = which == Transpose::kRight;
  const double flops = volume(2, c.size(), left ? a.rows() : a.cols());
  const auto multiply = [&](const MatrixView& x, const MatrixView& y, const MatrixSpan& z) {
    kernels().add_product(which, scale, as_input(x), as_input(y), as_output(z));
  };
  if (c.cols() == 1) {
    multiply(a, b, c);
  } else if (c.rows() >= c.cols()) {
    parallel_blocks(c.rows(), kTile, flops, [&](Index first, Index size) {
      multiply(left ? MatrixView(a.middleCols(first, size)) : MatrixView(a.middleRows(first, size)),
               b, c.middleRows(first, size));
    });
  } else {
    parallel_blocks(c.cols(), kTile, flops, [&](Index first, Index size) {
      multiply(
          a, right ? MatrixView(b.middleRows(first, size)) : MatrixView(b.middleCols(first, size)),
          c.middleCols(first, size));
    });
  }
}

void add_gram(Transpose which, double scale, const MatrixView& a, MatrixSpan c) {
  if (a.size() == 0) return;
  const auto slice = [&](Index first, Index size) {
    return as_input(which == Transpose::kLeft ? MatrixView(a.middleCols(first, size))
                                              : MatrixView(a.middleRows(first, size)));
  };
  parallel_blocks(c.cols(), kTile, volume(a.size(), c.cols()), [&](Index first, Index size) {
    const Index below = c.rows() - first - size;
    kernels().add_gram(which, scale, slice(first, size),
                       as_output(c.block(first, first, size, size)));
    if (below == 0) return;
    kernels().add_product(which, scale, slice(first + size, below), slice(first, size),
                          as_output(c.block(first + size, first, below, size)));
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

void mirror_lower_triangle(MatrixSpan a) {
  for (Index j = 1; j < a.cols(); ++j) a.col(j).head(j) = a.row(j).head(j).transpose();
}

Index lane_count(double flops, double held) {
  constexpr double kMostLanes = 32;
  constexpr double kLeastFlops = 2e6;
  // Clearing and adding a partial sum should be a few percent of the work that fills it.
  constexpr double kFlopsPerHeld = 1000;
  constexpr double kMostHeld = 4e6;
  const double most =
      std::min({kMostLanes, flops / kLeastFlops, flops / (kFlopsPerHeld * held), kMostHeld / held});
  Index lanes = 1;
  while (volume(2, lanes) <= most) lanes *= 2;
  return lanes;
}

}  // namespace pcridge
