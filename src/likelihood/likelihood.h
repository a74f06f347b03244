#pragma once

#include <memory>
#include <utility>

#include "likelihood/basis.h"
#include "likelihood/loss.h"

namespace pcridge {

// A loss as a function of a basis's parameters.
class Likelihood {
 public:
  Likelihood(std::unique_ptr<Basis> basis, const Loss& loss)
      : basis_(std::move(basis)), loss_(loss) {}

  const Basis& basis() const { return *basis_; }
  double weight() const { return basis_->scaling().weight; }
  Index free_size() const { return basis_->free_count() * loss_.dimension(); }
  Index size() const { return free_size() + basis_->penalised_count() * loss_.dimension(); }
  double flops_per_gradient() const;
  // Zero slopes, with the parameters of a fit in the null basis.
  Vector with_intercepts(const VectorView& null_parameters) const;

  struct Evaluation {
    Vector losses;
    Matrix gradients;
  };
  // One pass over the rows serves all the columns of `parameters`, or of `directions`.
  Evaluation evaluate(const MatrixView& parameters) const;
  Matrix hessian_times(const VectorView& parameters, const MatrixView& directions) const;

  // Fits on the working columns, one for each column of y, without the offset.
  LinearPath fits(const MatrixView& parameters) const;

 private:
  std::unique_ptr<Basis> basis_;
  const Loss& loss_;
};

}  // namespace pcridge
