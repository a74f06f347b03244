#include "tuning/held_out_squares.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/products.h"

namespace pcridge {

HeldOutSquares::HeldOutSquares(Matrix gram, Vector inverses)
    : inverses_(std::move(inverses)), coupling_(std::move(gram)) {
  const Index size = inverses_.size();
  for (Index l = 0; l < size; ++l) {
    const auto is_tied = [&](Index j) {
      return std::abs(inverses_[j] - inverses_[l]) <=
             kTiedShares * std::max(inverses_[j], inverses_[l]);
    };
    Index first = l;
    Index end = l + 1;
    while (first > 0 && is_tied(first - 1)) --first;
    while (end < size && is_tied(end)) ++end;
    ties_.push_back({first, coupling_.col(l).segment(first, end - first)});
    coupling_.col(l).array() *= inverses_.array() / (inverses_.array() - inverses_[l]);
    coupling_.col(l).segment(first, end - first).setZero();
  }
}

std::vector<int> HeldOutSquares::write(const MatrixView& coordinates, const MatrixView& tested,
                                       const VectorView& totals, const MatrixView& shifts,
                                       MatrixSpan errors) const {
  const Index size = inverses_.size();
  const Matrix coupled = product(coupling_, coordinates);
  const auto sum = [&](const Vector& linear, const Vector& square, double shift) {
    return loops().sum_shares(inverses_.data(), shift, linear.data(), square.data(), size);
  };
  std::vector<int> cancelled;
  Vector square(size);
  Vector found(shifts.rows());
  for (int r = 0; r < coordinates.cols(); ++r) {
    const auto u = coordinates.col(r);
    const Vector linear = 2 * u.cwiseProduct(coupled.col(r) - tested.col(r));
    for (Index j = 0; j < size; ++j) {
      const auto& [first, products] = ties_[j];
      square[j] = u[j] * (products.size() == 1 ? products[0] * u[j]
                                               : products.dot(u.segment(first, products.size())));
    }
    for (Index l = 0; l < found.size(); ++l) {
      found[l] = totals[r] + sum(linear, square, shifts(l, r));
    }
    // The terms are largest at the least shift, which seldom leaves any other in doubt.
    const Vector linear_sizes = linear.cwiseAbs();
    const Vector square_sizes = square.cwiseAbs();
    bool keeps_digits = true;
    double terms = totals[r] + linear_sizes.sum() + square_sizes.sum();
    for (Index l = found.size() - 1; l >= 0 && keeps_digits; --l) {
      if (found[l] >= kLeastErrorShare * terms) continue;
      terms = totals[r] + sum(linear_sizes, square_sizes, shifts(l, r));
      keeps_digits = found[l] >= kLeastErrorShare * terms;
    }
    if (keeps_digits) {
      errors.col(r) = found;
    } else {
      cancelled.push_back(r);
    }
  }
  return cancelled;
}

}  // namespace pcridge
