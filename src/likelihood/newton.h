#pragma once

#include <vector>

#include "likelihood/likelihood.h"
#include "likelihood/preconditioner.h"

namespace pcridge {

struct Optimum {
  Vector parameters;
  double loss = 0;  // Without the penalty.
};

// Minimises loss + shift |penalised parameters|^2 / 2, for several shifts in step so that each pass
// over the data is a matrix product. Steps are Newton's, from a Hessian that is kept until the
// passes it has cost would pay for a new one, and corrected in between by secant (L-BFGS) updates.
class Newton {
 public:
  Newton(const Likelihood& likelihood, const VectorView& start);

  const Preconditioner& preconditioner() const { return preconditioner_; }
  // Throws if a fit does not converge, or does not exist because the data are separable.
  std::vector<Optimum> minimize(const MatrixView& starts, const VectorView& shifts);

 private:
  struct Search;

  void evaluate(const std::vector<Search*>& searches);
  void choose_steps(const std::vector<Search*>& searches) const;
  bool has_converged(const Search& search) const;
  bool refresh_if_due(const Search& at);
  void refresh(const VectorView& parameters, Index rank);
  double refresh_cost(Index rank) const;

  const Likelihood& likelihood_;
  Preconditioner preconditioner_;
  double first_free_curvature_;
  double passes_since_refresh_ = 0;
};

}  // namespace pcridge
