#include "linear/shrinkage.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "linalg/products.h"

namespace pcridge {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The shift between `low` and `high` at which a rising function passes zero: regula falsi in
// log(shift), with the Illinois rule to make both ends move. The core may not call R's root finder.
double rising_root(const std::function<double(double)>& function, double low, double high) {
  double below = function(low);
  double above = function(high);
  for (int step = 0, side = 0; step < kMostRootSteps && high > low * (1 + kRootWidth); ++step) {
    const double place = low * std::pow(high / low, below / (below - above));
    const double value = function(place);
    if (value == 0) return place;
    if (value < 0) {
      low = place;
      below = value;
      if (std::exchange(side, -1) < 0) above /= 2;
    } else {
      high = place;
      above = value;
      if (std::exchange(side, 1) > 0) below /= 2;
    }
  }
  return -below < above ? low : high;
}

}  // namespace

Shrinkage::Shrinkage(Vector eigenvalues, const MatrixView& coordinates, Vector unexplained,
                     double free_rows)
    : eigenvalues_(std::move(eigenvalues)),
      inverses_(eigenvalues_.cwiseInverse()),
      squares_(coordinates.cwiseAbs2()),
      unexplained_(std::move(unexplained)),
      free_rows_(free_rows),
      zeros_(Vector::Zero(eigenvalues_.size())),
      ones_(Vector::Ones(eigenvalues_.size())) {
  for (Index r = 0; r < squares_.cols(); ++r) {
    if (interpolates() || unexplained_[r] < kSpannedShare * squares_.col(r).sum()) {
      unexplained_[r] = 0;
    }
  }
}

double Shrinkage::share_sum(const VectorView& linear, const VectorView& square,
                            double shift) const {
  if (shift == 0) return 0;
  return loops().sum_shares(eigenvalues_.data(), 1 / shift, linear.data(), square.data(),
                            eigenvalues_.size());
}

double Shrinkage::residual_squares(double shift) const {
  return unexplained_.sum() + share_sum(zeros_, squares_.rowwise().sum(), shift);
}

double Shrinkage::residual_df(double shift) const {
  return free_rows_ - volume(eigenvalues_.size()) + share_sum(ones_, zeros_, shift);
}

double Shrinkage::shift_for(double df) const {
  const double rank = volume(eigenvalues_.size());
  if (df >= rank) return 0;
  if (df <= 0) return kInfinity;
  // The odds of removed to kept degrees of freedom are k / d for some d within the spectrum.
  const double odds = (rank - df) / df;
  const auto excess = [&](double shift) {
    const double kept = (1 + shift * inverses_.array()).inverse().sum();
    return std::log(share_sum(ones_, zeros_, shift) / kept / odds);
  };
  return rising_root(excess, odds * eigenvalues_.minCoeff() / 2, odds * eigenvalues_[0] * 2);
}

double Shrinkage::penalised_squares(Index response, double shift) const {
  return unexplained_[response] + share_sum(squares_.col(response), zeros_, shift);
}

Vector Shrinkage::variances(double shift) const {
  Vector found(squares_.cols());
  for (Index r = 0; r < found.size(); ++r) found[r] = penalised_squares(r, shift) / free_rows_;
  return found;
}

// At zero, variance / k has a limit.
Vector Shrinkage::slope_variances(double shift, double gain) const {
  const double rank = volume(eigenvalues_.size());
  const Vector found = shift > 0 ? Vector(variances(shift) / shift)
                                 : Vector(crossproduct(squares_, inverses_) / rank);
  return found * gain * gain;
}

// A constant response says nothing of the shift, and is left out.
double Shrinkage::reml(double shift) const {
  // An interpolating fit has a limit at zero, which a negligible shift reaches.
  if (eigenvalues_.size() > 0 && interpolates()) {
    shift = std::max(shift, kEpsilon * eigenvalues_.minCoeff());
  }
  Vector logs = 1 + eigenvalues_.array() / shift;
  loops().logarithm(logs.data(), logs.size());
  const double turn = 2 * std::acos(-1.0);
  double sum = 0;
  for (Index r = 0; r < squares_.cols(); ++r) {
    if (penalised_squares(r, kInfinity) == 0) continue;
    if (shift == 0) return unexplained_[r] == 0 ? -kInfinity : kInfinity;
    sum +=
        free_rows_ * (1 + std::log(turn * penalised_squares(r, shift) / free_rows_)) + logs.sum();
  }
  return sum / 2;
}

// ds / dlog(k) is s (1 - s), which is the same for the kept share 1 - s. Whichever is the smaller
// keeps its digits.
double Shrinkage::reml_slope(double shift) const {
  const Index rank = eigenvalues_.size();
  const double kept =
      loops().sum_shares(inverses_.data(), shift, ones_.data(), zeros_.data(), rank);
  double slope = 0;
  for (Index r = 0; r < squares_.cols(); ++r) {
    const double total = penalised_squares(r, shift);
    if (total == 0) continue;
    const Vector negated = -squares_.col(r);
    const double moved = 2 * kept > volume(rank)
                             ? share_sum(squares_.col(r), negated, shift)
                             : loops().sum_shares(inverses_.data(), shift, squares_.col(r).data(),
                                                  negated.data(), rank);
    slope += free_rows_ * moved / total - kept;
  }
  return slope;
}

// The criterion may have several minima, so its slope is followed over the whole spectrum.
double Shrinkage::reml_shift() const {
  if (eigenvalues_.size() == 0) return kInfinity;
  double bottom = eigenvalues_.minCoeff() / kRemlReach;
  bool is_exact = false;
  for (Index r = 0; r < squares_.cols() && !interpolates(); ++r) {
    const double slopes = squares_.col(r).dot(inverses_);
    if (slopes == 0) continue;
    is_exact = is_exact || unexplained_[r] == 0;
    // With little noise the best shift is its variance over that of least squares' slopes.
    bottom = std::min(bottom, unexplained_[r] / free_rows_ / slopes / 2);
  }
  if (is_exact) return 0;

  double best = kInfinity;
  double least = reml(kInfinity);
  const auto consider = [&](double shift) {
    const double value = reml(shift);
    if (value < least - kRounding * (std::abs(least) + free_rows_)) {
      best = shift;
      least = value;
    }
  };
  const auto slope_at = [this](double shift) { return reml_slope(shift); };
  double high = eigenvalues_[0] * kRemlReach;
  double above = slope_at(high);
  while (high > std::max(bottom, kLeastInvertible)) {
    const double low = high / kRemlStride;
    const double below = slope_at(low);
    if (below < 0 && above >= 0) consider(rising_root(slope_at, low, high));
    high = low;
    above = below;
  }
  if (above >= 0) consider(0);
  return best;
}

}  // namespace pcridge
