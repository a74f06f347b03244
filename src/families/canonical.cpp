#include "families/canonical.h"

#include <cmath>

#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// sum w y log(y), with 0 log(0) = 0
double weighted_entropy(const MatrixView& y, const VectorView& weights) {
  return ((y.array() > 0).select(y.array() * y.array().log(), 0).colwise() * weights.array()).sum();
}

// As in glmnet, so that one confident mistake cannot decide the penalty.
template <typename Shares>
auto clamped(const Shares& shares) {
  return shares.array().max(kLeastValidatedShare).min(1 - kLeastValidatedShare);
}

class Gaussian final : public RowFamily {
 public:
  explicit Gaussian(Index responses) : responses_(responses) {}

  Matrix contrasts() const override { return Matrix::Identity(responses_, responses_); }

  double differentiate(const MatrixView& y, const VectorView& weights,
                       MatrixSpan eta) const override {
    eta -= y;
    const double loss = weights.dot(eta.rowwise().squaredNorm()) / 2;
    eta.array().colwise() *= weights.array();
    return loss;
  }

  void curve(const MatrixView& /*y*/, const VectorView& weights, const MatrixView& /*eta*/,
             MatrixSpan changes) const override {
    changes.array().colwise() *= weights.array();
  }

  void to_means(MatrixSpan /*links*/) const override {}

  Vector deviances(const MatrixView& y, const MatrixView& means) const override {
    return (y - means).rowwise().squaredNorm();
  }

  double link_scale(const MatrixView& y, const VectorView& weights) const override {
    const double size = safe_norm((weights / weights.sum()).cwiseSqrt().cwiseProduct(y.col(0)));
    return size > 0 ? size : 1;
  }

 private:
  Index responses_;
};

class Binomial final : public RowFamily {
 public:
  // Written in e = exp(-|eta|), so that a nearly certain row keeps the digits of its residual.
  double differentiate(const MatrixView& y, const VectorView& weights,
                       MatrixSpan eta) const override {
    const Array e = exponential<Array>(-eta.col(0).cwiseAbs());
    const Array side = eta.col(0).unaryExpr([](double value) { return std::copysign(1.0, value); });
    const auto miss = (1 + side) / 2 - y.col(0).array();
    const double loss = (weights.array() * (miss * eta.col(0).array() + logarithm(1 + e))).sum();
    eta.col(0) = weights.array() * (miss - side * e / (1 + e));
    return loss;
  }

  void curve(const MatrixView& /*y*/, const VectorView& weights, const MatrixView& eta,
             MatrixSpan changes) const override {
    const Array e = exponential<Array>(-eta.col(0).cwiseAbs());
    changes.array().colwise() *= Array(weights.array() * e / (1 + e).square());
  }

  void to_means(MatrixSpan links) const override {
    links.col(0) = (1 + exponential<Array>(-links.col(0))).inverse();
  }

  Vector deviances(const MatrixView& y, const MatrixView& means) const override {
    const Array shares = clamped(means.col(0));
    return 2 * (divergence(y.col(0), shares) + divergence(1 - y.col(0).array(), 1 - shares));
  }

  double saturated_loss(const MatrixView& y, const VectorView& weights) const override {
    return -weighted_entropy(y, weights) - weighted_entropy((1 - y.array()).matrix(), weights);
  }

  bool has_classes() const override { return true; }
};

class Poisson final : public RowFamily {
 public:
  double differentiate(const MatrixView& y, const VectorView& weights,
                       MatrixSpan eta) const override {
    const Array mean = exponential<Array>(eta.col(0));
    const double loss = weights.dot(mean.matrix() - y.col(0).cwiseProduct(eta.col(0)));
    eta.col(0) = weights.cwiseProduct(mean.matrix() - y.col(0));
    return loss;
  }

  void curve(const MatrixView& /*y*/, const VectorView& weights, const MatrixView& eta,
             MatrixSpan changes) const override {
    changes.array().colwise() *= Array(weights.array() * exponential<Array>(eta.col(0)));
  }

  // The vector loop stops short of overflow, which here must show.
  void to_means(MatrixSpan links) const override {
    links = links.unaryExpr([](double link) { return std::exp(link); });
  }

  Vector deviances(const MatrixView& y, const MatrixView& means) const override {
    const Array finite = means.col(0).array().max(kLeastInvertible).min(1 / kLeastInvertible);
    return 2 * (divergence(y.col(0), finite) - (y - means).col(0).array());
  }

  double saturated_loss(const MatrixView& y, const VectorView& weights) const override {
    return weights.dot(y.col(0)) - weighted_entropy(y, weights);
  }

  Vector starting_intercepts(const MatrixView& y, const VectorView& weights,
                             const MatrixView& offset) const override {
    const double largest = offset.maxCoeff();
    const Vector exposure = exponential<Vector>(offset.col(0).array() - largest);
    return Vector::Constant(1, std::log(weights.dot(y.col(0)) / weights.dot(exposure)) - largest);
  }
};

// Fitted in Helmert contrasts: the penalty is unchanged, the classes' coefficients sum to zero,
// and the Hessian loses its null direction.
class Multinomial final : public RowFamily {
 public:
  Multinomial(Index classes, bool apart) : contrasts_(Matrix::Zero(classes - 1, classes)) {
    for (Index k = 1; k < classes; ++k) {
      contrasts_.row(k - 1).head(k).setConstant(-1);
      contrasts_(k - 1, k) = volume(k);
      contrasts_.row(k - 1).normalize();
    }
    if (apart) contrasts_.setIdentity(classes, classes);
  }

  Matrix contrasts() const override { return contrasts_; }

  double differentiate(const MatrixView& y, const VectorView& weights,
                       MatrixSpan eta) const override {
    const Matrix links = below_largest(product(eta, contrasts_));
    Matrix shares = exponential(links);
    // Apart from the 1 of the likeliest class, so that a nearly certain row keeps its digits.
    const Matrix tied = (links.array() == 0).cast<double>();
    const Array others = row_sums(shares - tied) + (row_sums(tied) - 1);
    const double loss =
        (weights.array() * (logarithm(1 + others) - row_sums(y.cwiseProduct(links)))).sum();
    shares = ((shares - y).array() - y.array().colwise() * others).colwise() *
             (weights.array() / (1 + others)).eval();
    to_contrasts(shares, eta);
    return loss;
  }

  // The Hessian of a row is diag(p) - p p'.
  void curve(const MatrixView& /*y*/, const VectorView& weights, const MatrixView& eta,
             MatrixSpan changes) const override {
    Matrix shares = product(eta, contrasts_);
    to_means(shares);
    for (Index first = 0; first < changes.cols(); first += eta.cols()) {
      Matrix change = product(changes.middleCols(first, eta.cols()), contrasts_);
      change.array().colwise() -= row_sums(shares.cwiseProduct(change));
      change.array() *= shares.array().colwise() * weights.array();
      to_contrasts(change, changes.middleCols(first, eta.cols()));
    }
  }

  Matrix curvatures(const MatrixView& /*y*/, const VectorView& weights,
                    const MatrixView& eta) const override {
    Matrix shares = product(eta, contrasts_);
    to_means(shares);
    return (shares.array() * (1 - shares.array())).colwise() * weights.array();
  }

  void to_means(MatrixSpan links) const override {
    const Matrix odds = exponential(below_largest(links));
    links = odds.array().colwise() / row_sums(odds);
  }

  Vector deviances(const MatrixView& y, const MatrixView& means) const override {
    Array sums = Array::Zero(y.rows());
    for (Index k = 0; k < y.cols(); ++k) sums += divergence(y.col(k), clamped(means.col(k)));
    return 2 * sums;
  }

  double saturated_loss(const MatrixView& y, const VectorView& weights) const override {
    return -weighted_entropy(y, weights);
  }

  bool has_classes() const override { return true; }

 private:
  static Array row_sums(const Matrix& values) {
    Array sums = values.col(0);
    for (Index k = 1; k < values.cols(); ++k) sums += values.col(k).array();
    return sums;
  }

  static Matrix below_largest(Matrix links) {
    Vector largest = links.col(0);
    for (Index k = 1; k < links.cols(); ++k) largest = largest.cwiseMax(links.col(k));
    links.colwise() -= largest;
    return links;
  }

  void to_contrasts(const MatrixView& by_class, MatrixSpan out) const {
    out.setZero();
    add_product(Transpose::kRight, 1, by_class, contrasts_, out);
  }

  Matrix contrasts_;
};

}  // namespace

std::unique_ptr<RowFamily> gaussian_family(Index responses) {
  return std::make_unique<Gaussian>(responses);
}

std::unique_ptr<RowFamily> binomial_family() { return std::make_unique<Binomial>(); }

std::unique_ptr<RowFamily> poisson_family() { return std::make_unique<Poisson>(); }

std::unique_ptr<RowFamily> multinomial_family(Index classes, bool apart) {
  require_memory(volume(2, classes, classes), "the contrasts of the classes");
  return std::make_unique<Multinomial>(classes, apart);
}

}  // namespace pcridge
