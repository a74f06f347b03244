#pragma once

#include "likelihood/likelihood.h"

namespace pcridge {

// Approximates (H + shift P)^-1 for every shift, where H is the Hessian at one point and P marks
// the penalised parameters. The free parameters are eliminated exactly. What they leave is replaced
// by its Nystrom approximation of the given rank, which at full rank is exact too.
class Preconditioner {
 public:
  Preconditioner(const Likelihood& likelihood, const VectorView& parameters, Index rank);

  // Column b is solved with shifts[b].
  Matrix solve(const MatrixView& gradients, const VectorView& shifts) const;

  double weight() const { return weight_; }  // Of the rows whose Hessian it is.
  double doubles() const { return volume(penalised_.vectors.size()); }
  Index rank() const { return penalised_.values.size(); }
  const Vector& curvatures() const { return penalised_.values; }
  // Stands for the curvature of the directions that the approximation omits.
  double omitted_curvature() const;
  double least_free_curvature() const { return least_free_curvature_; }
  const Vector& point() const { return point_; }

 private:
  double weight_;
  Vector point_;
  Matrix free_inverse_;
  Matrix coupling_;  // H_pf H_ff^-1
  Eigenpairs penalised_;
  double least_free_curvature_ = 0;
};

}  // namespace pcridge
