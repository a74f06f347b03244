#include "reduce/kernel.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "linalg/householder.h"
#include "linalg/products.h"
#include "linalg/runtime.h"
#include "reduce/rows.h"

namespace pcridge {
namespace {

// The intercept and the unpenalised columns span some directions among the rows. Reflecting those
// onto the first axes and dropping them leaves a smaller kernel, with no zero eigenvalues of its
// own making.
class KernelProblem final : public Problem {
 public:
  KernelProblem(const Data& source, Scaling applied, Sample sample,
                std::shared_ptr<const Matrix> kernel)
      : Problem(source, kernel ? Route::kKernel : Route::kImplicitKernel, std::move(applied)),
        sample_(std::move(sample)),
        roots_(sample_.weights.cwiseSqrt()),
        kernel_(std::move(kernel)),
        span_(weighted_columns(data, sample_, scaling, scaling.unpenalised), scaling),
        y_(weighted_responses(data, sample_, scaling)) {
    const Index n = roots_.size();
    unpenalised_rank = span_.basis.cols();
    reflectors_.resize(n, n - free_rows());
    if (scaling.centred) reflectors_.col(0) = roots_;
    reflectors_.rightCols(unpenalised_rank) = span_.basis;
    tau_ = triangularize(reflectors_);

    if (kernel_) {
      form_matrix();
    } else {
      unformed_kernel_ = data.x->kernel(scaling.penalised_multiplier());
      implicit = [this](const VectorView& v) -> Vector {
        return reflected(kernel_times(row_weights(v))).bottomRows(free_rows());
      };
      const Vector level = sample_.weights / std::sqrt(scaling.weight);
      if (scaling.centred)
        cancelled = level.dot(select_rows(kernel_times(level), sample_.rows).col(0));
    }

    Matrix y = y_;
    apply_reflectors(reflectors_, tau_, Direction::kInverse, y);
    response = y.bottomRows(free_rows());
    y_squares = response.colwise().squaredNorm();
  }

  // The row weights sum to zero under centring, so X needs no centring here.
  Matrix scaled_slopes(const MatrixView& solution) const override {
    require_memory(volume(2, data.x->cols(), solution.cols()), "the coefficients");
    Matrix slopes(data.x->cols(), solution.cols());
    data.x->transpose_times(sample_.rows, row_weights(solution), slopes);
    slopes.array().colwise() *= scaling.penalised_multiplier().array();
    return slopes;
  }

  Matrix unpenalised_slopes(const MatrixView& solution) const override {
    if (unpenalised_rank == 0) return Matrix::Zero(scaling.unpenalised.size(), solution.cols());
    Matrix fitted = select_rows(scores(solution), sample_.rows);
    fitted.array().colwise() *= roots_.array();
    const Matrix left = y_.replicate(1, solution.cols() / y_.cols()) - fitted;
    return product(span_.slopes, crossproduct(span_.basis, left));
  }

  void write_scores(const MatrixView& solution, MatrixSpan out) const override {
    out = scores(solution);
  }

  Predict predictor(const MatrixView& solution) const override {
    Matrix fitted = scores(solution);
    add_product(Transpose::kNeither, 1,
                scaled_columns(data, index_range(fitted.rows()), scaling, scaling.unpenalised),
                unpenalised_slopes(solution), fitted);
    for (Index m = 0; m < fitted.cols(); ++m) {
      fitted.col(m).array() += scaling.y_centre[m % y_.cols()];
    }
    return [fitted = std::move(fitted)](const IndexView& rows, const BlockConsumer& consume) {
      parallel_blocks(rows.size(), kBlockRows, 0, [&](Index first, Index size) {
        Matrix block = select_rows(fitted, rows.segment(first, size));
        consume(first, block);
      });
    };
  }

 private:
  void form_matrix() {
    const Index n = roots_.size();
    Matrix weighted(n, n);
    for (Index j = 0; j < n; ++j) {
      const double* const column = kernel_->col(sample_.rows[j]).data();
      for (Index i = 0; i < n; ++i) {
        weighted(i, j) = roots_[i] * column[sample_.rows[i]] * roots_[j];
      }
    }
    apply_reflectors(reflectors_, tau_, Direction::kInverse, weighted);
    weighted.transposeInPlace();
    apply_reflectors(reflectors_, tau_, Direction::kInverse, weighted);
    matrix = weighted.bottomRightCorner(free_rows(), free_rows());
    cancelled = weighted.diagonal().head(tau_.size()).sum();
  }

  // From weights on the training rows to values on all rows.
  Matrix kernel_times(const MatrixView& training) const {
    Matrix weights = Matrix::Zero(data.x->rows(), training.cols());
    assign_rows(training, sample_.rows, weights);
    if (kernel_) return product(*kernel_, weights);
    for (Index m = 0; m < weights.cols(); ++m) weights.col(m) = unformed_kernel_(weights.col(m));
    return weights;
  }

  Matrix reflected(const MatrixView& values) const {
    Matrix training = select_rows(values, sample_.rows);
    training.array().colwise() *= roots_.array();
    apply_reflectors(reflectors_, tau_, Direction::kInverse, training);
    return training;
  }

  Matrix row_weights(const MatrixView& solution) const {
    Matrix weights = Matrix::Zero(roots_.size(), solution.cols());
    weights.bottomRows(solution.rows()) = solution;
    apply_reflectors(reflectors_, tau_, Direction::kForward, weights);
    weights.array().colwise() *= roots_.array();
    return weights;
  }

  Matrix scores(const MatrixView& solution) const {
    Matrix scores = kernel_times(row_weights(solution));
    if (scaling.centred) {
      const Vector sums = crossproduct(select_rows(scores, sample_.rows), sample_.weights);
      scores.rowwise() -= sums.transpose() / scaling.weight;
    }
    return scores;
  }

  Sample sample_;
  Vector roots_;
  std::shared_ptr<const Matrix> kernel_;
  Operator unformed_kernel_;
  UnpenalisedSpan span_;
  Matrix y_;
  Matrix reflectors_;
  Vector tau_;
};

}  // namespace

std::shared_ptr<const Matrix> row_kernel(const Data& data, const Scaling& scaling) {
  constexpr Index kBlockColumns = 256;
  const Index n = data.x->rows();
  const Index p = data.x->cols();
  require_memory(volume(5, n, n), "the rows' inner products");
  const Indices rows = index_range(n);
  const Vector multiplier = scaling.penalised_multiplier();
  const double flops = volume(p, n, n + 16);
  const Index lanes = lane_count(flops, volume(n, n));
  std::vector<Matrix> partial(lanes);
  parallel_for(lanes, flops, [&](Index lane) {
    partial[lane] = Matrix::Zero(n, n);
    Matrix block(whole_chunks(n), std::min(kBlockColumns, p));
    const Index end = p * (lane + 1) / lanes;
    for (Index first = p * lane / lanes; first < end; first += kBlockColumns) {
      checkpoint();
      auto columns = block.topLeftCorner(n, std::min(kBlockColumns, end - first));
      data.x->gather(rows, first, columns);
      for (Index j = 0; j < columns.cols(); ++j) columns.col(j) *= multiplier[first + j];
      add_gram(Transpose::kRight, 1, columns, partial[lane]);
    }
  });
  for (Index lane = 1; lane < lanes; ++lane) partial[0] += partial[lane];
  mirror_lower_triangle(partial[0]);
  return std::make_shared<const Matrix>(std::move(partial[0]));
}

std::unique_ptr<Problem> kernel_problem(const Data& data, Scaling scaling, Sample sample,
                                        std::shared_ptr<const Matrix> kernel) {
  return std::make_unique<KernelProblem>(data, std::move(scaling), std::move(sample),
                                         std::move(kernel));
}

}  // namespace pcridge
