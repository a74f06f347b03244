#pragma once

#include <memory>
#include <utility>

#include "likelihood/basis.h"
#include "likelihood/family.h"

namespace pcridge {

// A loss as a function of a basis's parameters. The basis may be that of more rows than the loss
// has. Each slope's penalty is then multiplied by its entry of `penalties`, which makes up for the
// scaling of those rows.
class Likelihood {
 public:
  Likelihood(std::shared_ptr<const Basis> basis, const Loss& loss, const Vector& penalties = {})
      : basis_(std::move(basis)),
        loss_(loss),
        penalties_(penalties.size() > 0 ? Vector(penalties.replicate(loss.dimension(), 1))
                                        : Vector::Ones(size() - free_size())) {}

  const Basis& basis() const { return *basis_; }
  const std::shared_ptr<const Basis>& shared_basis() const { return basis_; }
  const Loss& loss() const { return loss_; }
  const Vector& penalties() const { return penalties_; }
  double weight() const { return basis_->scaling().weight; }
  Index free_size() const { return basis_->free_count() * loss_.dimension(); }
  Index size() const { return free_size() + basis_->penalised_count() * loss_.dimension(); }
  double flops_per_gradient() const;
  // Zero slopes, with the parameters of a fit in the null basis.
  Vector with_intercepts(const VectorView& null_parameters) const;
  // Zero slopes, with intercepts near those. Throws if they give some row no mean.
  Vector rough_start() const;
  // Do these parameters give nearly the same linear predictor in every row?
  bool are_near(const VectorView& first, const VectorView& second) const;

  struct Evaluation {
    Vector losses;
    Matrix gradients;
  };
  // One pass over the rows serves all the columns of `parameters`, or of `directions`.
  Evaluation evaluate(const MatrixView& parameters) const;
  Matrix hessian_times(const VectorView& parameters, const MatrixView& directions) const;

  // Moves any column that gives some row no mean towards `inside`, until it does not.
  void pull_inside(MatrixSpan parameters, const VectorView& inside) const;

  // Fits on the working columns, one for each column of y, without the offset.
  LinearPath fits(const MatrixView& parameters) const;

 private:
  std::shared_ptr<const Basis> basis_;
  const Loss& loss_;
  Vector penalties_;
};

// Throws unless the loss from which a fit starts is finite.
void require_start(double loss);

}  // namespace pcridge
