#include "tuning/linear_blocks.h"

#include <cmath>
#include <limits>
#include <utility>

#include "linalg/products.h"

// Every gradient follows from d(M^-1) = -M^-1 dM M^-1.

namespace pcridge {
namespace {

Matrix gram_of(const MatrixView& a) {
  Matrix gram = Matrix::Zero(a.cols(), a.cols());
  add_gram(Transpose::kLeft, 1, a, gram);
  mirror_lower_triangle(gram);
  return gram;
}

class LinearTerm : public BlockTerm {
 public:
  explicit LinearTerm(BlockKernels kernels, double observations = 0)
      : kernels_(std::move(kernels)), free_rows_(observations - volume(kernels_.free_count)) {}

  Sloped evaluate(const VectorView& variances) final {
    const std::optional<Cholesky> factor = kernels_.factorise(variances);
    if (!factor) return {std::numeric_limits<double>::infinity(), Vector::Zero(variances.size())};
    return at(variances, *factor, factor->solve(kernels_.y));
  }

 protected:
  virtual Sloped at(const VectorView& variances, const Cholesky& factor,
                    const Matrix& residuals) const = 0;

  BlockKernels kernels_;
  double free_rows_;
};

class HeldOutTerm final : public LinearTerm {
 public:
  using LinearTerm::LinearTerm;

 private:
  Sloped at(const VectorView& variances, const Cholesky& factor,
            const Matrix& residuals) const override {
    const auto& [total, inner, gram] = kernels_.held_out;
    // In an eigenbasis the fit is y less its residuals, which cannot cancel however large M is.
    if (gram) {
      const Matrix fitted = kernels_.y - residuals;
      const Matrix misses = product(*gram, fitted) - inner;
      return {total + fitted.cwiseProduct(misses - inner).sum(),
              2 * kernels_.forms(factor.solve(misses), residuals)};
    }
    Matrix left = kernels_.times(variances, residuals);
    auto misses = left.bottomRows(inner.rows());
    misses -= inner;
    left.topRows(kernels_.size()) = -factor.solve(kernels_.transpose_times(variances, misses));
    return {misses.squaredNorm(), 2 * kernels_.forms(left, residuals)};
  }
};

class RemlTerm final : public LinearTerm {
 public:
  using LinearTerm::LinearTerm;

 private:
  Sloped at(const VectorView& /*variances*/, const Cholesky& factor,
            const Matrix& residuals) const override {
    const Eigen::ArrayXd squares =
        kernels_.unexplained + kernels_.y.cwiseProduct(residuals).colwise().sum().transpose();
    // A constant response says nothing of the variances.
    const double count = volume((squares > 0).count());
    const Vector precisions = (squares > 0).select(free_rows_ / squares, 0);
    const double logs = (squares > 0).select(squares.log(), 0).sum();
    return {(free_rows_ * logs + count * factor.log_determinant()) / 2,
            (count * kernels_.traces(factor.inverse()) -
             kernels_.forms(residuals * precisions.asDiagonal(), residuals)) /
                2};
  }
};

// Its slope in log(v_b) is tr(M^-1 v_b K_b), the block's effective degrees of freedom.
class DeterminantTerm final : public LinearTerm {
 public:
  using LinearTerm::LinearTerm;

 private:
  Sloped at(const VectorView& /*variances*/, const Cholesky& factor,
            const Matrix& /*residuals*/) const override {
    return {factor.log_determinant(), kernels_.traces(factor.inverse())};
  }
};

class GcvTerm final : public LinearTerm {
 public:
  using LinearTerm::LinearTerm;

 private:
  Sloped at(const VectorView& /*variances*/, const Cholesky& factor,
            const Matrix& residuals) const override {
    const Matrix inverse = factor.inverse();
    const double df = free_rows_ - volume(kernels_.size()) + inverse.trace();
    const double value = (kernels_.unexplained.sum() + residuals.squaredNorm()) / df / df;
    return {value, 2 * value / df * kernels_.traces(gram_of(inverse)) -
                       2 / df / df * kernels_.forms(product(inverse, residuals), residuals)};
  }
};

// A row's left-out error is its residual over one minus its leverage.
class LeaveOneOutTerm final : public LinearTerm {
 public:
  using LinearTerm::LinearTerm;

 private:
  Sloped at(const VectorView& /*variances*/, const Cholesky& factor,
            const Matrix& residuals) const override {
    const BlockKernels::Rows& rows = kernels_.rows;
    Matrix solved = product(rows.basis, factor.inverse());
    // An unpenalised column may fit some row by itself, which then says nothing.
    const Eigen::ArrayXd complements =
        (rows.complements + solved.cwiseProduct(rows.basis).rowwise().sum())
            .cwiseMax(kLeastComplement);
    const Matrix errors =
        (rows.residuals + product(rows.basis, residuals)).array().colwise() / complements;
    const Matrix pull = crossproduct(solved, (errors.array().colwise() / complements).matrix());
    scale_rows((errors.rowwise().squaredNorm().array() / complements).sqrt().matrix(), solved);
    return {errors.squaredNorm(),
            2 * (kernels_.traces(gram_of(solved)) - kernels_.forms(pull, residuals))};
  }
};

}  // namespace

std::unique_ptr<BlockTerm> held_out_term(Reducer& reducer, const Data& data, Index fold,
                                         const Blocks& blocks) {
  return std::make_unique<HeldOutTerm>(BlockKernels(reducer, data, fold, blocks, false));
}

std::unique_ptr<BlockTerm> whole_data_term(Reducer& reducer, const Data& data, const Blocks& blocks,
                                           Criterion criterion, double observations) {
  const bool by_rows = criterion == Criterion::kLeaveOneOut;
  BlockKernels kernels(reducer, data, kNoFold, blocks, by_rows);
  if (by_rows) return std::make_unique<LeaveOneOutTerm>(std::move(kernels));
  if (criterion == Criterion::kDeterminant) {
    return std::make_unique<DeterminantTerm>(std::move(kernels));
  }
  if (criterion == Criterion::kGcv) {
    return std::make_unique<GcvTerm>(std::move(kernels), observations);
  }
  return std::make_unique<RemlTerm>(std::move(kernels), observations);
}

}  // namespace pcridge
