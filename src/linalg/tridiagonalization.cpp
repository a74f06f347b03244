#include "linalg/tridiagonalization.h"

#include <algorithm>
#include <utility>

#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// Reduces the first columns of a. Each reflector takes A to A - v w' - w v', with
// w = tau A v - (tau^2 v'A v / 2) v. Those updates wait in A - left right' until the panel ends.
void reduce_panel(MatrixSpan a, VectorSpan tau) {
  Matrix left(a.rows(), 2 * kTridiagonalPanel);
  Matrix right(a.rows(), 2 * kTridiagonalPanel);
  for (Index j = 0; j < kTridiagonalPanel; ++j) {
    const Index rest = a.rows() - j - 1;
    add_product(Transpose::kNeither, -1, left.block(j, 0, rest + 1, 2 * j),
                right.row(j).head(2 * j).transpose(), a.col(j).tail(rest + 1));
    auto v = a.col(j).tail(rest);
    double pivot = 0;
    v.makeHouseholderInPlace(tau[j], pivot);
    v[0] = 1;
    Vector w = symmetric_product(a.bottomRightCorner(rest, rest), v);
    add_product(Transpose::kNeither, -1, left.bottomLeftCorner(rest, 2 * j),
                crossproduct(right.bottomLeftCorner(rest, 2 * j), v), w);
    w = tau[j] * w - (0.5 * tau[j] * tau[j] * w.dot(v)) * v;
    left.col(2 * j).tail(rest) = right.col(2 * j + 1).tail(rest) = v;
    left.col(2 * j + 1).tail(rest) = right.col(2 * j).tail(rest) = w;
    v[0] = pivot;
  }
  const Index rest = a.rows() - kTridiagonalPanel;
  parallel_blocks(
      rest, kUpdatedPerTask, volume(8 * kTridiagonalPanel, rest, rest), [&](Index j, Index width) {
        add_product(Transpose::kRight, -1, left.bottomRows(rest - j),
                    right.middleRows(kTridiagonalPanel + j, width),
                    a.block(kTridiagonalPanel + j, kTridiagonalPanel + j, rest - j, width));
      });
}

}  // namespace

Tridiagonalization::Tridiagonalization(Matrix symmetric)
    : packed_(std::move(symmetric)), tau_(std::max<Index>(packed_.rows() - 1, 0)) {
  Index rest = packed_.rows();
  for (; rest > kUnblocked; rest -= kTridiagonalPanel) {
    checkpoint();
    reduce_panel(packed_.bottomRightCorner(rest, rest), tau_.tail(rest - 1));
  }
  loops().tridiagonalize(as_output(packed_.bottomRightCorner(rest, rest)),
                         tau_.data() + packed_.rows() - rest);
  tridiagonal_ = {packed_.diagonal(), Vector::Zero(packed_.rows())};
  for (Index i = 0; i < tau_.size(); ++i) tridiagonal_.off_diagonal[i] = packed_(i + 1, i);
}

void Tridiagonalization::rotate(Direction direction, MatrixSpan b) const {
  const Index count = tau_.size();
  apply_reflectors(packed_.bottomLeftCorner(count, count), tau_, direction, b.bottomRows(count));
}

Eigenpairs Tridiagonalization::leading_eigenpairs(Index count) const {
  Eigenpairs pairs = tridiagonal_.leading_eigenpairs(count);
  rotate(Direction::kForward, pairs.vectors);
  return pairs;
}

}  // namespace pcridge
