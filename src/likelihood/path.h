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
  // From the parameters of the null model. `heirs` counts the paths that this one will guide.
  LikelihoodPath(const Likelihood& likelihood, Vector null, Index heirs = 0);
  // From the path of other rows in the same basis, which must outlive this one. Only the difference
  // from that path is then left to guess.
  LikelihoodPath(const Likelihood& likelihood, const LikelihoodPath& guide, Index heirs = 0);

  double top_curvature() const;  // Of the null model, per unit of weight.

  struct Fits {
    Matrix parameters;
    Vector losses;
  };
  // Shifts descend.
  Fits solve(const VectorView& shifts, bool rough = false);

 private:
  // A solved shift that is far enough from the others to guess from.
  struct Node {
    double shift;
    double place;      // Its logarithm.
    Vector departure;  // From the baseline.
  };

  Index first_node_from(double place) const;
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
  std::vector<Node> nodes_;  // Ascending.
};

}  // namespace pcridge
