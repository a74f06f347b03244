#include "families/glm.h"

#include <cmath>

namespace pcridge {
namespace {

// Far out, the lesser share would underflow. Minus its logarithm, and that one's two derivatives in
// eta, then have these forms: for the normal, by the series of Mills' ratio.
Eigen::Array3d far_tail(Link::Kind link, double eta) {
  if (link == Link::Kind::kCloglog && eta > 0) return Eigen::Array3d::Constant(std::exp(eta));
  if (link != Link::Kind::kProbit) return {std::abs(eta), std::copysign(1.0, eta), 0};
  const double u = 1 / (eta * eta);
  return {eta * eta / 2 + std::log(std::abs(eta)) + u * (1 - u * (2.5 - u * 37 / 3)),
          eta * (1 + u * (1 - u * (2 - u * (10 - 74 * u)))), 1 - u};
}

class Glm final : public RowFamily {
 public:
  Glm(Link link, Variance variance) : link_(link), variance_(variance) {}

  double differentiate(const MatrixView& y, const VectorView& weights,
                       MatrixSpan eta) const override {
    const Array near = short_of_tails(eta.col(0));
    const Means at = invert(near);
    if (!are_valid(at).all()) return without_mean(eta);
    Array slopes = misses(y.col(0), at) * (at.slope / variances(at));
    Array losses = half_deviances(y.col(0), at);
    for_each_in_tails(y, eta, near, [&](Index i, const Eigen::Array3d& beyond) {
      losses[i] += beyond[0];
      slopes[i] += beyond[1];
    });
    eta.col(0) = weights.array() * slopes;
    return (weights.array() * losses).sum();
  }

  // Away from a canonical link a row's own curvature can be negative, so it has a floor in its
  // expected one.
  void curve(const MatrixView& y, const VectorView& weights, const MatrixView& eta,
             MatrixSpan changes) const override {
    const Array near = short_of_tails(eta.col(0));
    const Means at = invert(near);
    const Array variance = variances(at);
    const Array gain = at.slope / variance;
    const Array expected = gain * at.slope;
    Array own = expected + misses(y.col(0), at) *
                               (at.bend / variance - gain * gain * variance_slopes(at, variance));
    for_each_in_tails(y, eta, near,
                      [&](Index i, const Eigen::Array3d& beyond) { own[i] += beyond[2]; });
    changes.array().colwise() *= Array(weights.array() * own.max(kLeastOwnCurvature * expected));
  }

  void to_means(MatrixSpan links) const override {
    // The vector loop stops short of overflow, which here must show.
    if (link_.kind == Link::Kind::kPower && link_.power == 0) {
      links = links.unaryExpr([](double link) { return std::exp(link); });
    } else {
      links.col(0) = invert(links.col(0)).mean;
    }
  }

  Vector deviances(const MatrixView& y, const MatrixView& means) const override {
    const Means at{means.col(0), 1 - means.col(0).array(), {}, {}};
    return are_valid(at).select(2 * half_deviances(y.col(0), at), kNoLoss);
  }

  // Any rough value does where every linear predictor has a mean.
  Vector starting_intercepts(const MatrixView& y, const VectorView& weights,
                             const MatrixView& offset) const override {
    const double mean = weighted_mean(y, weights);
    const double link = link_.kind != Link::Kind::kPower ? 0
                        : link_.power == 0               ? std::log(mean)
                                                         : std::pow(mean, link_.power);
    if (!has_boundary()) return Vector::Constant(1, link - weighted_mean(offset, weights));
    return Vector::Constant(1, link - (link < 0 ? offset.maxCoeff() : offset.minCoeff()));
  }

  bool has_classes() const override { return variance_.kind == Variance::Kind::kBinomial; }
  bool has_boundary() const override {
    return link_.kind == Link::Kind::kPower && (link_.power != 0 || has_classes());
  }
  double link_scale(const MatrixView& y, const VectorView& weights) const override {
    if (link_.kind != Link::Kind::kPower || link_.power == 0) return 1;
    return std::pow(weighted_mean(y.cwiseAbs(), weights), link_.power);
  }

 private:
  // The mean, one minus it, and its first two derivatives in eta. The tails keep their digits.
  struct Means {
    Array mean;
    Array rest;
    Array slope;
    Array bend;
  };

  Array short_of_tails(const Array& eta) const {
    if (!has_classes() || link_.kind == Link::Kind::kPower || link_.kind == Link::Kind::kCauchit) {
      return eta;
    }
    const double most = link_.kind == Link::Kind::kProbit ? kFarProbit : kFarLogShare;
    return eta.max(-most).min(link_.kind == Link::Kind::kCloglog ? std::log(most) : most);
  }

  // Visits each row beyond `near` that has some of the unlikely class, with what that adds.
  template <typename Visit>
  void for_each_in_tails(const MatrixView& y, const MatrixView& eta, const Array& near,
                         Visit visit) const {
    for (Index i = 0; i < near.size(); ++i) {
      const double unlikely = eta(i, 0) > 0 ? 1 - y(i, 0) : y(i, 0);
      if (eta(i, 0) == near[i] || unlikely == 0) continue;
      visit(i, unlikely * (far_tail(link_.kind, eta(i, 0)) - far_tail(link_.kind, near[i])));
    }
  }

  static Array power(const Array& values, double exponent) {
    if (exponent == 0) return Array::Ones(values.size());
    if (exponent == 1) return values;
    if (exponent == 2) return values.square();
    if (exponent == -1) return values.inverse();
    return (values == 0).select(0, exponential<Array>(exponent * logarithm(values)));
  }

  Means invert(const Array& eta) const {
    if (link_.kind != Link::Kind::kPower) {
      Means at = invert_to_shares(eta);
      at.mean = at.mean.max(kLeastInvertible);
      at.rest = at.rest.max(kLeastInvertible);
      return at;
    }
    if (link_.power == 0) {
      const Array mean = exponential(eta);
      return {mean, 1 - mean, mean, mean};
    }
    const double exponent = 1 / link_.power;
    if (exponent == 1) return {eta, 1 - eta, Array::Ones(eta.size()), Array::Zero(eta.size())};
    const Array mean =
        (eta > (exponent == -1 ? -kNoLoss : 0)).select(power(eta, exponent), std::nan(""));
    const Array slope = exponent * mean / eta;
    return {mean, 1 - mean, slope, (exponent - 1) * slope / eta};
  }

  Means invert_to_shares(const Array& eta) const {
    const double pi = std::acos(-1.0);
    if (link_.kind == Link::Kind::kCloglog) {
      const Array rate = exponential(eta);
      const Array rest = exponential<Array>(-rate);
      const Array slope = exponential<Array>(eta - rate);
      return {-rate.unaryExpr([](double value) { return std::expm1(-value); }), rest, slope,
              slope * (1 - rate)};
    }
    // The others are symmetric, and are written in the lesser of the two shares.
    Array lesser;
    Array slope;
    Array bend;
    if (link_.kind == Link::Kind::kLogit) {
      lesser = (1 + exponential<Array>(eta.abs())).inverse();
      slope = lesser * (1 - lesser);
      bend = slope * eta.sign() * (2 * lesser - 1);
    } else if (link_.kind == Link::Kind::kProbit) {
      lesser = eta.unaryExpr([](double z) { return std::erfc(std::abs(z) / std::sqrt(2.0)) / 2; });
      slope = exponential<Array>(-eta.square() / 2) / std::sqrt(2 * pi);
      bend = -eta * slope;
    } else {
      lesser = eta.unaryExpr([pi](double z) { return std::atan2(1.0, std::abs(z)) / pi; });
      slope = (pi * (1 + eta.square())).inverse();
      bend = -2 * pi * eta * slope.square();
    }
    return {(eta < 0).select(lesser, 1 - lesser), (eta < 0).select(1 - lesser, lesser), slope,
            bend};
  }

  Eigen::Array<bool, Eigen::Dynamic, 1, Eigen::ColMajor, kBlockRows, 1> are_valid(
      const Means& at) const {
    if (has_classes()) return at.mean > 0 && at.rest > 0;
    return at.mean.isFinite() && at.mean > (variance_.parameter == 0 ? -kNoLoss : 0);
  }

  // mean - y
  Array misses(const Array& y, const Means& at) const {
    return has_classes() ? Array(at.mean * (1 - y) - at.rest * y) : Array(at.mean - y);
  }

  Array variances(const Means& at) const {
    if (variance_.kind == Variance::Kind::kPower) return power(at.mean, variance_.parameter);
    return at.mean * (has_classes() ? at.rest : Array(1 + at.mean / variance_.parameter));
  }

  Array variance_slopes(const Means& at, const Array& variance) const {
    if (has_classes()) return at.rest - at.mean;
    if (variance_.kind != Variance::Kind::kPower) return 1 + 2 * at.mean / variance_.parameter;
    if (variance_.parameter == 0) return Array::Zero(variance.size());
    return variance_.parameter * variance / at.mean;
  }

  // The integral of (t - y) / variance(t) from y to the mean.
  Array half_deviances(const Array& y, const Means& at) const {
    const double p = variance_.parameter;
    if (has_classes()) return divergence(y, at.mean) + divergence(1 - y, at.rest);
    if (variance_.kind == Variance::Kind::kNegativeBinomial) {
      const Array gaps = (y - at.mean) / (at.mean + p);
      return divergence(y, at.mean) -
             (y + p) * gaps.unaryExpr([](double gap) { return std::log1p(gap); });
    }
    if (p == 0) return (y - at.mean).square() / 2;
    if (p == 1) return divergence(y, at.mean) - (y - at.mean);
    if (p == 2) return y / at.mean - 1 - logarithm(y / at.mean);
    const Array ratio = y / at.mean;
    return power(at.mean, 2 - p) *
           ((power(ratio, 2 - p) - 1) / ((1 - p) * (2 - p)) - (ratio - 1) / (1 - p));
  }

  Link link_;
  Variance variance_;
};

}  // namespace

std::unique_ptr<RowFamily> glm_family(Link link, Variance variance) {
  return std::make_unique<Glm>(link, variance);
}

}  // namespace pcridge
