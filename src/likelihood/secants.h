#pragma once

#include <algorithm>
#include <array>

#include "linalg/types.h"

namespace pcridge {

// The latest steps of a search and the changes in the gradient along them. The two loops of L-BFGS,
// before and after a solve with an approximate Hessian, correct it to agree with them.
class Secants {
 public:
  // Long vectors would spend more on their secants than the passes that those save.
  explicit Secants(Index size)
      : most_(std::clamp(kMostSecantDoubles / (size + 1), kFewestSecants, kMostSecants)) {}

  void clear() { added_ = 0; }

  template <typename Step, typename Change>
  void add(const Step& step, const Change& change, double curvature) {
    if (steps_.size() == 0) {
      steps_.resize(step.size(), most_);
      changes_.resize(step.size(), most_);
    }
    const Index slot = added_++ % most_;
    steps_.col(slot) = step;
    changes_.col(slot) = change;
    curvatures_[slot] = curvature;
  }

  void before_solving(VectorSpan gradient) {
    for (Index k = added_ - 1; k >= oldest(); --k) {
      const Index slot = k % most_;
      coefficients_[slot] = steps_.col(slot).dot(gradient) / curvatures_[slot];
      gradient -= coefficients_[slot] * changes_.col(slot);
    }
  }

  void after_solving(VectorSpan step) const {
    for (Index k = oldest(); k < added_; ++k) {
      const Index slot = k % most_;
      const double back = changes_.col(slot).dot(step) / curvatures_[slot];
      step += (coefficients_[slot] - back) * steps_.col(slot);
    }
  }

 private:
  Index oldest() const { return std::max<Index>(added_ - most_, 0); }

  Index most_;
  Matrix steps_;
  Matrix changes_;
  std::array<double, kMostSecants> curvatures_{};
  std::array<double, kMostSecants> coefficients_{};
  Index added_ = 0;
};

}  // namespace pcridge
