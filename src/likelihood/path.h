#pragma once

#include <map>
#include <vector>

#include "likelihood/likelihood.h"
#include "likelihood/newton.h"

namespace pcridge {

// The fits of one likelihood, by their shift per unit of weight. They are smooth in its logarithm,
// so each starts from a polynomial through its solved neighbours.
class LikelihoodPath {
 public:
  // From the parameters of the null model.
  LikelihoodPath(const Likelihood& likelihood, Vector null);
  // From the path of other rows in the same basis, which must outlive this one. Only the difference
  // from that path is then left to guess.
  LikelihoodPath(const Likelihood& likelihood, const LikelihoodPath& guide);

  double top_curvature() const;  // Of the null model, per unit of weight.

  struct Fits {
    Matrix parameters;
    Vector losses;
  };
  // Shifts descend.
  Fits solve(const VectorView& shifts, bool rough = false);

 private:
  void solve_round(const std::vector<double>& shifts);
  Vector baseline(double shift) const;
  Vector guess(double shift) const;
  double distance_to_solved(double shift) const;

  const Likelihood& likelihood_;
  const LikelihoodPath* guide_ = nullptr;
  Vector null_;
  bool rough_ = false;
  Newton newton_;
  std::map<double, Optimum> solved_;
  std::vector<double> nodes_;  // The solved shifts that are spread out enough to guess from.
  std::map<double, Vector> departures_;  // Of those from the baseline.
};

}  // namespace pcridge
