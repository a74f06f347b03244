#pragma once

#include <memory>

#include "bounded/box.h"

namespace pcridge {

// Newton's method in which each step minimises the quadratic model within the box. Each fit starts
// from the one before.
class BoundedNewton {
 public:
  // The Hessian of a `quadratic` loss is taken once.
  BoundedNewton(const Likelihood& likelihood, const Data& data, Box box, const VectorView& start,
                bool quadratic);

  void move_to(const VectorView& point);
  Vector minimize(double shift);

 private:
  double loss_scale() const;
  bool advance(Vector target, double slope, const Vector& penalties);

  const Likelihood& likelihood_;
  Box box_;
  std::unique_ptr<Curvature> curvature_;
  bool quadratic_;
  Vector point_;
  Likelihood::Evaluation at_;
  double first_loss_;
  Vector damping_;
};

}  // namespace pcridge
