#include "tuning/likelihood_blocks.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "data/weighted_rows.h"
#include "likelihood/newton.h"
#include "linalg/cholesky.h"
#include "linalg/products.h"
#include "reduce/kernel.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// As many columns as rows, with the same kernel as the given ones.
Matrix kernel_factor(const Data& data, const Scaling& scaling, const IndexView& columns) {
  Matrix kernel = row_kernel(data, scaling, columns);
  kernel.diagonal().array() += kKernelJitter * kernel.trace();
  const std::optional<Cholesky> factor = Cholesky::of(std::move(kernel));
  return factor ? factor->factor()
                : scaled_columns(data, index_range(data.x->rows()), scaling, columns);
}

class LikelihoodTerm final : public BlockTerm {
 public:
  LikelihoodTerm(std::shared_ptr<const Data> data, const Preprocessing& steps, Index fold,
                 const Blocks& blocks, const Family& family)
      : data_(std::move(data)),
        loss_(family.loss(*data_, data_->training_sample(fold))),
        test_losses_(family.held_out_losses(*data_, fold)),
        scaling_(Scaling::of(*data_, steps, loss_->sample())),
        labels_(blocks.labels),
        unit_(blocks.variance_unit(scaling_)),
        floors_(blocks.count) {
    Index narrowed = 0;
    const Index n = data_->x->rows();
    for (Index b = 0; b < blocks.count; ++b) {
      const Indices columns = blocks.columns(b, scaling_);
      const double trace = select_rows(scaling_.norms, columns).squaredNorm();
      floors_[b] = trace > 0 ? kLeastBlockTrace / trace : 1;
      narrowed += std::min(n, columns.size());
    }
    if (narrowed > 0 && n <= kLargestBlockSide && volume(2, n, narrowed) < data_->x->stored()) {
      narrow(blocks);
    }
  }

  Sloped evaluate(const VectorView& variances) override {
    try {
      return at(variances);
    } catch (const NoFit&) {
      return {std::numeric_limits<double>::infinity(), Vector::Zero(variances.size())};
    }
  }

 private:
  // The fit b solves gradient + shift b = 0, so the test loss moves as if by the `adjoint`
  // (H + shift)^-1 (test gradient), and its slope in log(variance) is shift adjoint'b over a block.
  Sloped at(const VectorView& variances) {
    const Vector used = (unit_ * variances).cwiseMax(floors_);
    const Index m = scaling_.penalised.size();
    const Indices owners = scaling_.penalised.unaryExpr([&](int j) { return labels_[j]; });
    Vector roots = select_rows(used, owners).cwiseSqrt();
    const double top =
        m > 0 ? roots.cwiseProduct(select_rows(scaling_.norms, scaling_.penalised)).maxCoeff() : 1;
    const double shift = 1 / top / top;
    Scaling scaling = scaling_;
    for (Index k = 0; k < m; ++k) {
      scaling.multiplier[scaling.penalised[k]] *= roots[k] / top;
      scaling.norms[scaling.penalised[k]] *= roots[k] / top;
    }
    const Likelihood likelihood(column_basis(*data_, loss_->sample(), std::move(scaling)), *loss_);
    const Index d = loss_->dimension();
    roots = roots.replicate(d, 1).eval();
    Vector start = last_;
    if (last_.size() == 0) {
      start = likelihood.rough_start();
    } else {
      // Slopes stay as they were under a lighter penalty, and shrink with a heavier one.
      const Eigen::ArrayXd ratios = roots.cwiseQuotient(last_roots_);
      start.tail(m * d).array() *= top * ratios.min(ratios.inverse());
      if (loss_->has_boundary()) likelihood.pull_inside(start, likelihood.rough_start());
    }
    Newton newton(likelihood, first_hessian(likelihood, start), 0);
    const Vector fit =
        newton.minimize(start, Vector::Constant(1, shift / likelihood.weight()), false)[0]
            .parameters;
    last_ = fit;
    last_.tail(m * d) /= top;
    last_roots_ = roots;

    Sloped found{0, Vector::Zero(variances.size())};
    Vector pull = Vector::Zero(fit.size());
    double sign = 1;
    for (const std::unique_ptr<Loss>& loss : test_losses_) {
      const auto [losses, gradients] = Likelihood(likelihood.shared_basis(), *loss).evaluate(fit);
      if (!std::isfinite(losses[0])) return {losses[0], found.gradient};
      found.value += sign * loss->deviance(losses[0]);
      pull += sign * gradients.col(0);
      sign = -sign;
    }
    const Vector adjoint = newton.solve_hessian(fit, shift, pull);
    for (Index k = 0, f = likelihood.free_size(); k < m * d; ++k) {
      found.gradient[owners[k % m]] += 2 * shift * adjoint[f + k] * fit[f + k];
    }
    found.gradient.array() *= unit_ / used.array();
    return found;
  }

  // Replaces each wide block by a factor of its kernel, which gives the same fits.
  void narrow(const Blocks& blocks) {
    const Index n = data_->x->rows();
    const Indices rows = index_range(n);
    std::vector<int> labels;
    for (Index b = 0; b < blocks.count; ++b) {
      const Indices columns = blocks.columns(b, scaling_);
      append_columns(columns_, columns.size() > n
                                   ? kernel_factor(*data_, scaling_, columns)
                                   : scaled_columns(*data_, rows, scaling_, columns));
      labels.resize(columns_.cols(), static_cast<int>(b));
    }
    Preprocessing steps{scaling_.centred, Divisor::kNone, Vector::Ones(columns_.cols())};
    append_columns(columns_, scaled_columns(*data_, rows, scaling_, scaling_.unpenalised));
    append(steps.factor,
           Vector::Constant(scaling_.unpenalised.size(), std::numeric_limits<double>::infinity()));
    const auto narrowed = std::make_shared<Data>(*data_);
    narrowed->x = view_in_place(columns_);
    narrowed->removed = Vector();
    data_ = narrowed;
    labels_ = as_indices(labels);
    scaling_ = Scaling::of(*data_, steps, loss_->sample());
    unit_ /= scaling_.gain * scaling_.gain;
    floors_ /= scaling_.gain * scaling_.gain;
  }

  std::shared_ptr<const Data> data_;
  std::unique_ptr<Loss> loss_;
  std::vector<std::unique_ptr<Loss>> test_losses_;
  Scaling scaling_;
  Indices labels_;
  double unit_;
  Vector floors_;  // Stand for zero, at which a block's columns would vanish and show no slope.
  Matrix columns_;
  Vector last_;  // The latest fit, with a shift of one.
  Vector last_roots_;
};

}  // namespace

std::unique_ptr<BlockTerm> likelihood_term(std::shared_ptr<const Data> data,
                                           const Preprocessing& steps, Index fold,
                                           const Blocks& blocks, const Family& family) {
  return std::make_unique<LikelihoodTerm>(std::move(data), steps, fold, blocks, family);
}

}  // namespace pcridge
