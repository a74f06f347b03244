#pragma once

#include <map>
#include <vector>

#include "likelihood/likelihood.h"
#include "likelihood/newton.h"

namespace pcridge {

// Follows the penalised fits down from the null model. They are smooth in log(shift), so most are
// started from a polynomial through their solved neighbours.
class LikelihoodPath {
 public:
  LikelihoodPath(const Likelihood& likelihood, Vector start);

  double top_curvature() const { return top_curvature_; }

  // Spans the fits from nearly null to nearly unpenalised.
  Vector default_shifts(Index count) const;

  struct Fits {
    Matrix parameters;
    Vector losses;
  };
  // Shifts descend. The path ends before the first fit whose loss is below `least_loss`.
  Fits solve(const VectorView& shifts, double least_loss);

 private:
  void solve_all(const std::vector<double>& shifts, bool as_anchors, double least_loss);
  void solve_batch(const VectorView& shifts);
  Vector guess(double shift) const;

  const Likelihood& likelihood_;
  Vector start_;
  Newton newton_;
  double top_curvature_;  // Of the null model.
  std::map<double, Optimum> solved_;
  std::vector<double> anchors_;
};

}  // namespace pcridge
