#pragma once

#include <vector>

#include "likelihood/hessian_block.h"
#include "likelihood/likelihood.h"

namespace pcridge {

// How much of a Hessian to keep.
struct HessianShape {
  // The cheapest worth having, and the next that is affordable, which may be the same.
  static HessianShape first(const Likelihood& likelihood);
  HessianShape larger(const Likelihood& likelihood) const;
  double cost(const Likelihood& likelihood) const;  // In gradients.

  bool operator==(const HessianShape& other) const {
    return joint == other.joint && rank == other.rank;
  }

  // One block couples all the family's dimensions. Otherwise each column of y has its own, and
  // their inverses add.
  bool joint;
  Index rank;  // Of each block's penalised part.
};

// Approximates (H + shift P)^-1 for every shift, where H is the Hessian at one point and P marks
// the penalised parameters.
class Preconditioner {
 public:
  // It is sure to suit `shift`, and any larger one.
  Preconditioner(const Likelihood& likelihood, const VectorView& parameters, HessianShape shape,
                 double shift);

  // Column b is solved with shifts[b].
  void solve(MatrixSpan gradients, const VectorView& shifts) const;

  double weight() const { return weight_; }  // Of the rows whose Hessian it is.
  const Vector& point() const { return point_; }
  const HessianShape& shape() const { return shape_; }
  double doubles() const { return volume(blocks_.size(), blocks_[0].doubles()); }
  double top_curvature() const { return top_; }
  double omitted_curvature() const { return omitted_; }
  bool suits(double shift) const { return shift >= least_shift_; }
  // Does it leave out how the classes are coupled?
  bool is_by_class() const { return blocks_.size() > 1; }
  double least_free_curvature() const { return blocks_[0].least_free_curvature(); }

 private:
  double weight_;
  Vector point_;
  HessianShape shape_;
  Index free_;  // For each dimension.
  Matrix contrasts_;
  std::vector<HessianBlock> blocks_;
  double top_ = 0;
  double omitted_ = 0;
  double least_shift_ = 0;
};

}  // namespace pcridge
