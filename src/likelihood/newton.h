#pragma once

#include <map>
#include <memory>
#include <vector>

#include "likelihood/likelihood.h"
#include "likelihood/preconditioner.h"

namespace pcridge {

struct Optimum {
  Vector parameters;
  double loss = 0;  // Without the penalty.
};

// Hessians in one basis, by the shift per unit of weight at whose fit each was taken. A fit uses
// the nearest, and other training sets may start from the same ones.
using Hessians = std::map<double, std::shared_ptr<const Preconditioner>>;

// Minimises loss + shift |penalised parameters|^2 / 2, for several shifts in step so that each pass
// over the data is a matrix product. Steps are Newton's, from Hessians that are kept until the
// passes they have cost would pay for a new one, and corrected in between by secant (L-BFGS)
// updates.
class Newton {
 public:
  // So many `heirs` will start from its Hessians, which are then worth that much more.
  Newton(const Likelihood& likelihood, Hessians hessians, Index heirs);
  // Just the Hessian at `start`, for the largest shifts.
  static Hessians first_hessian(const Likelihood& likelihood, const VectorView& start);

  const Hessians& hessians() const { return hessians_; }
  // Throws if a fit does not converge, or does not exist because the data are separable. A `rough`
  // fit has only the first digits of its deviance.
  std::vector<Optimum> minimize(const MatrixView& starts, const VectorView& shifts, bool rough);
  // (H + shift P)^-1 `vector`, to a few digits, for the Hessian H at the latest `optimum`.
  Vector solve_hessian(const VectorView& optimum, double shift, Vector vector) const;

 private:
  struct Search;

  void evaluate(const std::vector<Search*>& searches);
  void choose_steps(const std::vector<Search*>& searches) const;
  bool has_converged(const Search& search) const;
  void assign_hessian(Search& search);
  void refresh_if_due(const std::vector<Search*>& searches);
  void refresh(const Search& at, HessianShape shape);

  const Likelihood& likelihood_;
  Hessians hessians_;
  double weight_;
  Index heirs_;
  double least_penalty_;
  double wasted_passes_ = 0;  // Since the latest Hessian.
  double all_wasted_passes_ = 0;
};

}  // namespace pcridge
