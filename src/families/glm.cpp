#include "families/glm.h"

#include <cmath>
#include <limits>
#include <utility>

namespace pcridge {
namespace {

constexpr double kNoLoss = std::numeric_limits<double>::infinity();

double weighted_mean(const MatrixView& values, const VectorView& weights) {
  return weights.dot(values.col(0)) / weights.sum();
}

double without_mean(MatrixSpan eta) {
  eta.setConstant(std::nan(""));
  return kNoLoss;
}

class Glm final : public RowFamily {
 public:
  Glm(Link link, Variance variance) : link_(link), variance_(variance) {}

  double differentiate(const MatrixView& y, const VectorView& weights,
                       MatrixSpan eta) const override {
    const Means at = invert(eta.col(0));
    if (!are_valid(at).all()) return without_mean(eta);
    eta.col(0) = weights.array() * misses(y.col(0), at) * (at.slope / variances(at));
    return (weights.array() * half_deviances(y.col(0), at)).sum();
  }

  // Away from a canonical link a row's own curvature can be negative, so it has a floor in its
  // expected one.
  void curve(const MatrixView& y, const VectorView& weights, const MatrixView& eta,
             MatrixSpan changes) const override {
    const Means at = invert(eta.col(0));
    const Array variance = variances(at);
    const Array gain = at.slope / variance;
    const Array expected = gain * at.slope;
    const Array own =
        expected +
        misses(y.col(0), at) * (at.bend / variance - gain * gain * variance_slopes(at, variance));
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

class Foreign final : public RowFamily {
 public:
  explicit Foreign(ForeignGlm functions) : functions_(std::move(functions)) {}

  double differentiate(const MatrixView& y, const VectorView& weights,
                       MatrixSpan eta) const override {
    const Matrix found = functions_.differentiate(y.col(0), eta.col(0));
    if (!found.allFinite()) return without_mean(eta);
    eta.col(0) = weights.cwiseProduct(found.col(1));
    return weights.dot(found.col(0));
  }

  void curve(const MatrixView& y, const VectorView& weights, const MatrixView& eta,
             MatrixSpan changes) const override {
    changes.array().colwise() *=
        Array(weights.cwiseProduct(functions_.curvatures(y.col(0), eta.col(0))));
  }

  void to_means(MatrixSpan links) const override { links.col(0) = functions_.means(links.col(0)); }

  Vector deviances(const MatrixView& y, const MatrixView& means) const override {
    return functions_.deviances(y.col(0), means.col(0));
  }

  Vector starting_intercepts(const MatrixView& y, const VectorView& weights,
                             const MatrixView& offset) const override {
    return functions_.link(weighted_mean(y, weights)).head(1).array() -
           weighted_mean(offset, weights);
  }

  bool has_classes() const override { return functions_.has_classes; }
  bool has_boundary() const override { return true; }
  double link_scale(const MatrixView& y, const VectorView& weights) const override {
    return functions_.link(weighted_mean(y, weights))[1];
  }

 private:
  ForeignGlm functions_;
};

}  // namespace

std::unique_ptr<RowFamily> glm_family(Link link, Variance variance) {
  return std::make_unique<Glm>(link, variance);
}

std::unique_ptr<RowFamily> foreign_family(ForeignGlm functions) {
  return std::make_unique<Foreign>(std::move(functions));
}

}  // namespace pcridge
