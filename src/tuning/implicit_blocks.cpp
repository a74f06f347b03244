#include "tuning/implicit_blocks.h"

#include <utility>

#include "linalg/products.h"
#include "solve/conjugate_gradients.h"
#include "tuning/eigenbasis.h"

namespace pcridge {
namespace {

// As for BlockKernels, the residuals are M^-1 y. Vectors here have an entry for each row of the
// data, times the root of its weight, and are zero outside the rows that they are about.
class ImplicitTerm final : public BlockTerm {
 public:
  ImplicitTerm(std::shared_ptr<const Data> data, const Preprocessing& steps, Index fold,
               const Blocks& blocks)
      : data_(std::move(data)),
        labels_(blocks.labels),
        rows_(index_range(data_->x->rows())),
        roots_(data_->weights.cwiseSqrt()),
        trains_(Vector::Zero(rows_.size())),
        residuals_(Matrix::Zero(rows_.size(), data_->y.cols())),
        adjoints_(residuals_) {
    const Sample sample = data_->training_sample(fold);
    const Scaling scaling = Scaling::of(*data_, steps, sample);
    assign_rows(Vector::Ones(sample.rows.size()), sample.rows, trains_);
    squares_ = blocks.variance_unit(scaling) * scaling.penalised_multiplier().cwiseAbs2();
    free_ =
        roots_.asDiagonal() * values_at(*data_->x, free_directions(*data_, sample, scaling), rows_);
  }

  Sloped evaluate(const VectorView& variances) override {
    const Vector weights = squares_.cwiseProduct(select_rows(variances, labels_));
    const auto fit = [&](const Vector& products) {
      const LinearPath path{weights.cwiseProduct(products), Vector::Zero(1)};
      return freed(values_at(*data_->x, path, rows_));
    };
    const auto times = [&](const VectorView& v) -> Vector {
      return v + trains_.cwiseProduct(fit(inner_products(v)));
    };
    // Each solution starts from the one before.
    const auto solve = [&](const Vector& rhs, VectorSpan solution, double error) {
      const Vector left = rhs - times(solution);
      solution += conjugate_gradients(
          times, [](const VectorView& v) -> Vector { return v; }, left,
          error* rhs.norm() / left.norm(), kMostDiagonalSteps);
    };
    Sloped found{0, Vector::Zero(variances.size())};
    for (Index r = 0; r < data_->y.cols(); ++r) {
      const Vector y = freed(data_->y.col(r));
      solve(trains_.cwiseProduct(y), residuals_.col(r), kAdjointError);
      const Vector products = inner_products(residuals_.col(r));
      const Vector misses = (fit(products) - y).array() * (1 - trains_.array());
      const Vector pull = inner_products(misses);
      solve(trains_.cwiseProduct(fit(pull)), adjoints_.col(r), 10 * kAdjointError);
      const Vector slopes =
          2 * squares_.cwiseProduct(products).cwiseProduct(pull - inner_products(adjoints_.col(r)));
      found.value += misses.squaredNorm();
      for (Index j = 0; j < slopes.size(); ++j) found.gradient[labels_[j]] += slopes[j];
    }
    return found;
  }

 private:
  // Weights the values, and takes from every row what the free directions fit to the training ones.
  Vector freed(const VectorView& values) const {
    const Vector weighted = roots_.cwiseProduct(values);
    return weighted - product(free_, crossproduct(free_, trains_.cwiseProduct(weighted)));
  }

  // X' times the transpose of that.
  Vector inner_products(const VectorView& v) const {
    const Vector kept = v - trains_.cwiseProduct(product(free_, crossproduct(free_, v)));
    Vector products(data_->x->cols());
    data_->x->transpose_times(rows_, roots_.cwiseProduct(kept), products);
    return products;
  }

  std::shared_ptr<const Data> data_;
  Indices labels_;
  Indices rows_;
  Vector roots_;
  Vector trains_;  // One for each training row.
  Vector squares_;
  Matrix free_;
  Matrix residuals_;
  Matrix adjoints_;
};

}  // namespace

std::unique_ptr<BlockTerm> implicit_term(std::shared_ptr<const Data> data,
                                         const Preprocessing& steps, Index fold,
                                         const Blocks& blocks) {
  return std::make_unique<ImplicitTerm>(std::move(data), steps, fold, blocks);
}

}  // namespace pcridge
