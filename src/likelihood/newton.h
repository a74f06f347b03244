#pragma once

#include <vector>

#include "likelihood/hessian_store.h"

namespace pcridge {

// Minimises loss + shift |penalised parameters|^2 / 2, for several shifts in step so that each pass
// over the data is a matrix product, which a library's optimiser would not give. Steps are
// Newton's, from stored Hessians that secant (L-BFGS) updates correct.
class Newton {
 public:
  Newton(const Likelihood& likelihood, Hessians hessians, Index heirs);

  const Hessians& hessians() const { return store_.hessians(); }
  // Throws if a fit does not converge, or does not exist because the data are separable. A `rough`
  // fit has only the first digits of its deviance.
  std::vector<Optimum> minimize(const MatrixView& starts, const VectorView& shifts, bool rough);
  // (H + shift P)^-1 `vector`, to a few digits, for the Hessian H at the latest `optimum`.
  Vector solve_hessian(const VectorView& optimum, double shift, const VectorView& vector) const;

 private:
  void evaluate(const std::vector<Search*>& searches);
  void choose_steps(const std::vector<Search*>& searches) const;
  bool has_converged(const Search& search) const;

  const Likelihood& likelihood_;
  HessianStore store_;
  double weight_;
  double least_penalty_;
};

}  // namespace pcridge
