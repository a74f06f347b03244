#pragma once

#include "linalg/types.h"

namespace pcridge {

// Approximates (H + shift P)^-1 for every shift, where P marks the penalised parameters. The free
// ones, which come first, are eliminated exactly, and leave a matrix S.
class HessianBlock {
 public:
  HessianBlock() = default;
  // Exact, from H itself.
  HessianBlock(const MatrixView& hessian, Index free);
  // S is divided on both sides by the `sizes` of its columns, and then replaced by its Nystrom
  // approximation of the given rank and a multiple of the identity.
  HessianBlock(const BlockOperator& times, Index free, const VectorView& sizes, Index rank);

  // Column b is solved with shifts[b].
  void solve(MatrixSpan gradients, const VectorView& shifts) const;

  double doubles() const { return volume(penalised_.vectors.size() + coupling_.size()); }
  double top_curvature() const { return top_; }
  // Stands for the curvature of the directions that the approximation omits.
  double omitted_curvature() const { return floor_.size() > 0 ? floor_.maxCoeff() : 0; }
  double least_free_curvature() const { return least_free_curvature_; }

 private:
  // From H times the free axes and some penalised directions, gives S times the latter.
  Matrix eliminate(const MatrixView& images, Index free);

  Matrix free_inverse_;
  Matrix coupling_;  // H_pf H_ff^-1
  Eigenpairs penalised_;
  Vector floor_;  // The diagonal that stands for what is omitted. Empty if nothing is.
  Vector along_;  // Its harmonic mean along each direction.
  double top_ = 0;
  double least_free_curvature_ = 0;
};

}  // namespace pcridge
