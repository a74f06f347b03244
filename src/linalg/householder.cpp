#include "linalg/householder.h"

#include <algorithm>

#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// A panel's product is I - V T V', with T upper triangular (Schreiber and Van Loan).
void apply_panel(const MatrixView& packed, const VectorView& tau, Direction direction,
                 MatrixSpan b) {
  const Index width = tau.size();
  Matrix v = packed;
  v.topRows(width).triangularView<Eigen::StrictlyUpper>().setZero();
  v.diagonal().setOnes();
  const Matrix overlap = crossproduct(v, v);
  Matrix t = Matrix::Zero(width, width);
  for (Index j = 0; j < width; ++j) {
    for (Index k = 0; k < j; ++k) {
      t.col(j).head(k + 1) -= tau[j] * overlap(k, j) * t.col(k).head(k + 1);
    }
    t(j, j) = tau[j];
  }
  const Matrix inner = crossproduct(v, b);
  add_product(Transpose::kNeither, -1, v,
              direction == Direction::kForward ? product(t, inner) : crossproduct(t, inner), b);
}

void triangularize_into(MatrixSpan a, VectorSpan tau) {
  const Index count = tau.size();
  if (count <= kNarrowForReflectors) {
    loops().triangularize(as_output(a), tau.data());
    return;
  }
  const Index half = count / 2;
  triangularize_into(a.leftCols(half), tau.head(half));
  apply_reflectors(a.leftCols(half), tau.head(half), Direction::kInverse,
                   a.rightCols(count - half));
  triangularize_into(a.bottomRightCorner(a.rows() - half, count - half), tau.tail(count - half));
}

}  // namespace

void apply_reflectors(const MatrixView& packed, const VectorView& tau, Direction direction,
                      MatrixSpan b) {
  const Index panels = (tau.size() + kReflectorPanel - 1) / kReflectorPanel;
  const double flops = volume(2, b.size(), tau.size());
  parallel_blocks(b.cols(), kReflectedPerTask, flops, [&](Index column, Index columns) {
    for (Index step = 0; step < panels; ++step) {
      const Index first =
          kReflectorPanel * (direction == Direction::kInverse ? step : panels - 1 - step);
      const Index width = std::min(kReflectorPanel, tau.size() - first);
      const Index height = packed.rows() - first;
      apply_panel(packed.block(first, first, height, width), tau.segment(first, width), direction,
                  b.block(first, column, height, columns));
    }
  });
}

Vector triangularize(MatrixSpan a) {
  Vector tau(std::min(a.rows(), a.cols()));
  triangularize_into(a.leftCols(tau.size()), tau);
  apply_reflectors(a.leftCols(tau.size()), tau, Direction::kInverse,
                   a.rightCols(a.cols() - tau.size()));
  return tau;
}

}  // namespace pcridge
