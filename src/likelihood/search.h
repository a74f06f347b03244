#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include "likelihood/line_search.h"
#include "likelihood/preconditioner.h"
#include "likelihood/secants.h"

namespace pcridge {

struct Optimum {
  Vector parameters;
  double loss = 0;  // Without the penalty.
};

// The state of Newton's method at one shift.
struct Search {
  explicit Search(Index size) : step(Vector::Zero(size)), secants(size) {}

  // Moves to the trial point if it is an improvement, and otherwise shortens the step.
  void try_point(const VectorView& trial, double trial_loss, VectorSpan trial_gradient,
                 const Vector& penalties) {
    const auto slopes = trial.tail(penalties.size()).array();
    const double trial_value = trial_loss + shift * (penalties.array() * slopes.square()).sum() / 2;
    trial_gradient.tail(penalties.size()).array() += shift * penalties.array() * slopes;
    ++steps_on_hessian;
    if (gradient.size() > 0) {
      const double slope = gradient.dot(step);
      const double trial_slope = trial_gradient.dot(step);
      // The multiple of the step at which the slope would vanish.
      const double best_length = slope / (slope - trial_slope);
      moved = is_improvement({value, slope}, {trial_value, trial_slope}, rounding_scale);
      if (!moved) {
        step *= std::isfinite(best_length) ? std::clamp(best_length, 0.05, 0.5) : 0.05;
        return;
      }
      if (trial_slope > slope) {
        secants.add(step, trial_gradient - gradient, trial_slope - slope);
        flatness = std::clamp(flatness * std::clamp(best_length, 0.5, 2.0), 0.25, 100.0);
      }
    }
    point.parameters = trial;
    point.loss = trial_loss;
    value = trial_value;
    gradient = trial_gradient;
  }

  double shift = 0;
  double rounding_scale = 0;
  Optimum point;
  double value = 0;
  Vector gradient;
  Vector step;
  bool moved = true;
  std::shared_ptr<const Preconditioner> hessian;
  double hessian_place = 0;  // Its key among the Hessians.
  Index steps_on_hessian = 0;
  Secants secants;
  // The loss is about this many times flatter here than where its Hessian was taken.
  double flatness = 1;
};

}  // namespace pcridge
