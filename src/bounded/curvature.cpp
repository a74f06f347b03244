#include "bounded/curvature.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "data/weighted_rows.h"
#include "linalg/cholesky.h"
#include "linalg/products.h"
#include "runtime/runtime.h"
#include "solve/conjugate_gradients.h"

namespace pcridge {
namespace {

bool is_by_row(const Loss& loss) { return loss.dimension() == 1 && !loss.couples_rows(); }

Matrix row_curvatures(const Likelihood& likelihood, const VectorView& parameters) {
  const Basis& basis = likelihood.basis();
  return likelihood.loss().row_curvatures(basis.columns(),
                                          basis.to_fits(parameters, likelihood.loss().dimension()));
}

// Where the matrix is singular, any solution of the face will do, and a jitter picks one.
Cholesky factorise(Matrix lower) {
  for (double jitter = kLeastPivot;; jitter *= 100) {
    std::optional<Cholesky> factor = Cholesky::of(lower);
    if (factor && factor->least_pivot_share(lower.diagonal()) > kLeastPivot / 10) {
      return std::move(*factor);
    }
    if (!(jitter < 1)) throw NoFit("The fit within the limits has lost its curvature.");
    lower.diagonal().array() += jitter * lower.diagonal().array() + kLeastInvertible;
  }
}

class FixedCurvature : public Curvature {
 public:
  explicit FixedCurvature(Matrix hessian) : hessian_(std::move(hessian)) {}

  void take_at(const VectorView& /*parameters*/) override {}
  Vector times(const VectorView& direction) const override { return product(hessian_, direction); }

  Vector solve(const IndexView& face, const VectorView& penalties,
               const VectorView& gradient) override {
    const Vector own = select_rows(penalties, face);
    if (!factor_ || face.size() != face_.size() || face != face_ || own != penalties_) {
      Matrix lower(face.size(), face.size());
      for (Index j = 0; j < face.size(); ++j) {
        for (Index i = j; i < face.size(); ++i) lower(i, j) = hessian_(face[i], face[j]);
      }
      lower.diagonal() += own;
      const Vector diagonal = lower.diagonal();
      factor_ = factorise(std::move(lower));
      is_exact_ = is_exact_ && factor_->least_pivot_share(diagonal) > kLeastExactPivot;
      face_ = face;
      penalties_ = own;
    }
    Vector solution = Vector::Zero(gradient.size());
    assign_rows(factor_->solve(select_rows(gradient, face)), face, solution);
    return solution;
  }

  bool is_exact() const override { return is_exact_; }

 protected:
  Matrix hessian_;
  std::optional<Cholesky> factor_;

 private:
  Indices face_;
  Vector penalties_;
  bool is_exact_ = true;
};

class FormedCurvature final : public FixedCurvature {
 public:
  explicit FormedCurvature(const Likelihood& likelihood)
      : FixedCurvature(Matrix()), likelihood_(likelihood) {}

  void take_at(const VectorView& parameters) override {
    const Index size = likelihood_.size();
    hessian_ = is_by_row(likelihood_.loss())
                   ? likelihood_.basis().gram(likelihood_.loss().sample().rows,
                                              row_curvatures(likelihood_, parameters).col(0))
                   : likelihood_.hessian_times(parameters, Matrix::Identity(size, size));
    factor_.reset();
  }

  double worst_contraction() const override {
    return is_by_row(likelihood_.loss()) ? kStaleContraction : kCostlyStaleContraction;
  }

 private:
  const Likelihood& likelihood_;
};

// Conjugate gradients, preconditioned by the diagonal.
class ImplicitCurvature : public Curvature {
 public:
  explicit ImplicitCurvature(const Likelihood& likelihood) : likelihood_(likelihood) {}

  void take_at(const VectorView& parameters) override {
    point_ = parameters;
    weights_ = mean_row_curvatures(likelihood_, parameters);
    diagonal_ = rough_diagonal(likelihood_, weights_);
  }

  Vector times(const VectorView& direction) const final {
    if (!is_by_row(likelihood_.loss())) return likelihood_.hessian_times(point_, direction);
    return likelihood_.basis().gram_times(likelihood_.loss().sample().rows, weights_, direction);
  }

  Vector solve(const IndexView& face, const VectorView& penalties,
               const VectorView& gradient) final {
    Vector mask = Vector::Zero(gradient.size());
    assign_rows(Vector::Ones(face.size()), face, mask);
    const Vector floored = penalties.cwiseMax(kLeastPivot * diagonal_);
    const Operator inverse = preconditioner(face, floored);
    return conjugate_gradients(
        [&](const VectorView& v) -> Vector {
          return mask.cwiseProduct(times(v) + floored.cwiseProduct(v));
        },
        [&](const VectorView& v) -> Vector { return mask.cwiseProduct(inverse(v)); },
        mask.cwiseProduct(gradient), kRoundReduction, kMostDiagonalSteps);
  }

 protected:
  virtual Operator preconditioner(const IndexView& /*face*/, const Vector& penalties) {
    return [sums = Vector(diagonal_ + penalties)](const VectorView& v) -> Vector {
      return v.cwiseQuotient(sums);
    };
  }

  const Likelihood& likelihood_;
  Vector weights_;
  Vector diagonal_;

 private:
  Vector point_;
};

// For few rows, Woodbury's identity through the kernel K of the face's columns is nearly exact:
// (Z'W Z + k)^-1 = (I - Z' (K + k / W)^-1 Z) / k.
class KernelCurvature final : public ImplicitCurvature {
 public:
  KernelCurvature(const Likelihood& likelihood, const Data& data)
      : ImplicitCurvature(likelihood),
        data_(data),
        rows_(likelihood.loss().sample().rows),
        kernel_(Matrix::Zero(rows_.size(), rows_.size())) {}

 private:
  Operator preconditioner(const IndexView& face, const Vector& penalties) override {
    const Basis& basis = likelihood_.basis();
    const Index f = likelihood_.free_size();
    std::vector<int> columns;
    for (Index k = 0; k < face.size(); ++k) {
      if (face[k] >= f) columns.push_back(basis.scaling().penalised[face[k] - f]);
    }
    update(columns, columns_, 1);
    update(columns_, columns, -1);
    columns_ = std::move(columns);
    const double shift = penalties.maxCoeff();
    Matrix lower = kernel_;
    lower.diagonal() += (shift / weights_.array()).min(kLargestShift).matrix();
    return [this, &basis, f, shift, factor = factorise(std::move(lower))](const VectorView& v) {
      Vector solved = v;
      solved.head(f).setZero();
      const Matrix pulls = factor.solve(values_at(*data_.x, basis.to_fits(solved, 1), rows_));
      RoundTrip trip{Matrix(data_.x->cols(), 1), pulls.colwise().sum(), {}};
      data_.x->transpose_times(rows_, pulls, trip.product);
      solved = (solved - basis.to_parameters(trip, 1)) / shift;
      solved.head(f) = v.head(f).cwiseQuotient(diagonal_.head(f));
      return solved;
    };
  }

  // Adds `sign` times the kernel of those `columns` that are not among the `others`.
  void update(const std::vector<int>& columns, const std::vector<int>& others, double sign) {
    std::vector<int> changed;
    std::set_difference(columns.begin(), columns.end(), others.begin(), others.end(),
                        std::back_inserter(changed));
    const Indices all = as_indices(changed);
    for (Index first = 0; first < all.size(); first += kBlockColumns) {
      const IndexView part = all.segment(first, std::min(kBlockColumns, all.size() - first));
      add_gram(Transpose::kRight, sign,
               scaled_columns(data_, rows_, likelihood_.basis().scaling(), part), kernel_);
    }
  }

  const Data& data_;
  Indices rows_;
  Matrix kernel_;
  std::vector<int> columns_;
};

bool is_formed(const Likelihood& likelihood) {
  const Index size = likelihood.size();
  const bool has_few_rows = size > 3 * likelihood.loss().sample().rows.size();
  return size <= kLargestFormedFace &&
         (likelihood.loss().dimension() > 1 || !has_few_rows || size <= kSmallFace);
}

}  // namespace

Vector mean_row_curvatures(const Likelihood& likelihood, const VectorView& parameters) {
  return row_curvatures(likelihood, parameters).rowwise().mean().cwiseMax(kLeastInvertible);
}

Vector rough_diagonal(const Likelihood& likelihood, const VectorView& row_curvatures) {
  Vector diagonal = Vector::Constant(likelihood.size(), row_curvatures.sum() / likelihood.weight());
  const Vector squares = likelihood.basis().penalised_norms().cwiseAbs2();
  diagonal.tail(likelihood.size() - likelihood.free_size()).array() *=
      squares.replicate(likelihood.loss().dimension(), 1).array();
  return diagonal;
}

std::unique_ptr<Curvature> fixed_curvature(Matrix hessian) {
  return std::make_unique<FixedCurvature>(std::move(hessian));
}

std::unique_ptr<Curvature> curvature_of(const Likelihood& likelihood, const Data& data) {
  const Index rows = likelihood.loss().sample().rows.size();
  if (is_formed(likelihood)) return std::make_unique<FormedCurvature>(likelihood);
  if (likelihood.loss().dimension() == 1 && rows < likelihood.size() &&
      rows <= kLargestFormedFace && !data.x->is_sparse()) {
    return std::make_unique<KernelCurvature>(likelihood, data);
  }
  return std::make_unique<ImplicitCurvature>(likelihood);
}

// Several fits share a Hessian, which takes a product for each column unless it is a Gram matrix.
double newton_cost(const Likelihood& likelihood) {
  if (!is_formed(likelihood)) return kImplicitNewtonSteps;
  const Index size = likelihood.size();
  const double forming = volume(size) / (is_by_row(likelihood.loss()) ? 16 : 2);
  const double factorising = volume(size, size, size) / 2 / likelihood.flops_per_gradient();
  return kFormedNewtonSteps + forming + factorising;
}

}  // namespace pcridge
