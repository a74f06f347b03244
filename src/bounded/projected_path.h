#pragma once

#include <vector>

#include "bounded/box.h"

namespace pcridge {

// Fits within a box by projected quasi-Newton steps, for many shifts in step so that each pass over
// the data is a matrix product. It needs no Hessian, and so serves wherever the shifts keep the
// problem well conditioned; Newton's method does the rest. A library's L-BFGS-B would take a pass
// for each shift.
class ProjectedPath {
 public:
  enum class State {
    kUntried,
    kRough,    // Its steps ran out. Lower shifts are then not tried.
    kNear,     // It has stopped moving, but its gradient proves nothing.
    kCertain,  // Its error is at most |gradient| / shift, which is within tolerance.
  };

  // `null` is the fit without slopes, and the `shifts` descend.
  ProjectedPath(const Likelihood& likelihood, const Box& box, const VectorView& null,
                const VectorView& shifts, Index most_steps);

  Matrix parameters;
  std::vector<State> states;

 private:
  class Descent;

  Vector start_for(Index l) const;
  void solve(const IndexView& batch);

  const Likelihood& likelihood_;
  const Box& box_;
  Vector null_;
  Vector shifts_;
  Index most_steps_;
  Vector curvatures_;  // The diagonal of the null model's Hessian, roughly.
  Vector penalties_;   // Of every parameter.
};

}  // namespace pcridge
