#pragma once

#include <algorithm>
#include <array>

#include "linalg/types.h"

namespace pcridge {

// The latest steps of a search and the changes in the gradient along them. The two loops of L-BFGS,
// before and after a solve with an approximate Hessian, correct it to agree with them.
class Secants {
 public:
  void clear() { added_ = 0; }

  void add(const VectorView& step, const VectorView& gradient, const VectorView& next_gradient,
           double curvature) {
    Secant& secant = secants_[added_++ % kMost];
    secant.step = step;
    secant.change = next_gradient - gradient;
    secant.curvature = curvature;
  }

  void before_solving(VectorSpan gradient) {
    for (Index k = added_ - 1; k >= oldest(); --k) {
      Secant& secant = secants_[k % kMost];
      secant.coefficient = secant.step.dot(gradient) / secant.curvature;
      gradient -= secant.coefficient * secant.change;
    }
  }

  void after_solving(VectorSpan step) const {
    for (Index k = oldest(); k < added_; ++k) {
      const Secant& secant = secants_[k % kMost];
      step += (secant.coefficient - secant.change.dot(step) / secant.curvature) * secant.step;
    }
  }

 private:
  static constexpr Index kMost = 12;

  struct Secant {
    Vector step;
    Vector change;
    double curvature = 0;
    double coefficient = 0;
  };

  Index oldest() const { return std::max<Index>(added_ - kMost, 0); }

  std::array<Secant, kMost> secants_;
  Index added_ = 0;
};

}  // namespace pcridge
