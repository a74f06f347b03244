#pragma once

#include <optional>

#include "bounded/box.h"
#include "data/scaling.h"

namespace pcridge {

// Least squares within limits, for few rows and every column penalised. The residuals are k a, and
// the slopes are Z'a clipped to the box. So a minimises the convex, piecewise quadratic
//   k a'a / 2 - y'a + sum(b t - b^2 / 2),  for t = Z'a and b = clip(t),
// and each Newton step solves with the kernel of the unclipped columns and reads x once.
class DualNewton {
 public:
  // `box` is for the scaling's penalised columns, and `y` is weighted and centred.
  DualNewton(const Data& data, const Sample& sample, const Scaling& scaling, const Box& box,
             Vector y);

  // The slopes on those columns. Nothing if the kernel lacks the digits.
  std::optional<Vector> minimize(double shift);

 private:
  double value(double shift, const VectorView& weights, const VectorView& products) const;
  void start_face();  // With every slope held at zero.
  // Brings the kernel up to date, and tells whether any column has met or left a limit.
  bool update_face();

  const Data& data_;
  const Sample& sample_;
  const Scaling& scaling_;
  const Box& box_;
  Vector roots_;
  Vector y_;
  Vector weights_;   // a
  Vector products_;  // t
  Vector is_free_;
  Vector held_;  // The slopes of the other columns.
  Matrix kernel_;
  double peak_;  // Of its trace, since it was started.
  Vector rest_;  // What those leave of y.
};

}  // namespace pcridge
