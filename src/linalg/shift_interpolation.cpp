#include "linalg/shift_interpolation.h"

#include <algorithm>
#include <cmath>

namespace pcridge {
namespace {

// In their logarithms, and closer together towards the ends, as the best points are.
Eigen::ArrayXd candidates(double least, double largest) {
  const Eigen::ArrayXd angles = Eigen::ArrayXd::LinSpaced(kNodeCandidates, 0, std::acos(-1.0));
  return least * ((1 - angles.cos()) / 2 * std::log(largest / least)).exp();
}

}  // namespace

// With s(z) the product of (z - node) / (z + pole), the relative error is s(shift) / s(-d).
ShiftInterpolation::ShiftInterpolation(double least_shift, double largest_shift, double least_d,
                                       double largest_d)
    : errors_(Vector::Ones(1)) {
  // Far from the spectrum the terms are nearly linear in the shift, or in its inverse.
  const auto within = [&](double shift) { return std::clamp(shift, least_shift, largest_shift); };
  Eigen::ArrayXd shifts = candidates(within(least_d * kTierRatio), within(largest_d / kTierRatio));
  shifts[0] = least_shift;
  shifts[kNodeCandidates - 1] = largest_shift;
  // The margin makes the error small in the terms' derivatives too.
  const Eigen::ArrayXd spectrum =
      candidates(least_d / (1 + kMostRescaling), largest_d * (1 + kMostRescaling));
  Eigen::ArrayXd on_shifts = Eigen::ArrayXd::Ones(kNodeCandidates);
  Eigen::ArrayXd inverse_on_spectrum = on_shifts;
  double error = 1;
  for (Index node = 0, pole = 0;
       error > kLeastInterpolationError && nodes_.size() < kMostShiftNodes;) {
    append(nodes_, shifts.segment(node, 1).matrix());
    append(poles_, spectrum.segment(pole, 1).matrix());
    on_shifts *= (shifts - shifts[node]).abs() / (shifts + spectrum[pole]);
    inverse_on_spectrum *= (spectrum - spectrum[pole]).abs() / (spectrum + shifts[node]);
    const double largest = on_shifts.maxCoeff(&node);
    on_shifts /= largest;
    inverse_on_spectrum *= largest;
    error = inverse_on_spectrum.maxCoeff(&pole);
    append(errors_, Vector::Constant(1, error));
  }
  scales_ = Vector::Ones(nodes_.size());
  Eigen::ArrayXd column = Eigen::ArrayXd::Ones(nodes_.size());
  for (Index m = 0; m < nodes_.size(); ++m) {
    if (m > 0) column *= nodes_.array() - nodes_[m - 1];
    column /= nodes_.array() + poles_[m];
    scales_[m] = 1 / column[m];
    column *= scales_[m];
    append_columns(at_nodes_, column.matrix());
  }
}

Index ShiftInterpolation::nodes_for(double error) const {
  return std::find_if(errors_.data(), errors_.data() + errors_.size(),
                      [&](double reached) { return reached <= error; }) -
         errors_.data();
}

Matrix ShiftInterpolation::coefficients(Matrix values) const {
  for (Index m = 1; m < values.rows(); ++m) {
    for (Index c = 0; c < values.cols(); ++c) {
      values(m, c) -= at_nodes_.row(m).head(m).dot(values.col(c).head(m));
    }
  }
  return values;
}

Matrix ShiftInterpolation::basis(const VectorView& shifts, Index count) const {
  Matrix basis(shifts.size(), count);
  for (Index m = 0; m < count; ++m) {
    basis.col(m) = scales_[m] / (shifts.array() + poles_[m]);
    if (m > 0) basis.col(m).array() *= basis.col(m - 1).array() * (shifts.array() - nodes_[m - 1]);
  }
  return basis;
}

}  // namespace pcridge
