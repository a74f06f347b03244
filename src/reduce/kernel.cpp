#include "reduce/kernel.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/weighted_rows.h"
#include "linalg/householder.h"
#include "linalg/products.h"
#include "runtime/runtime.h"
#include "solve/formed_system.h"

namespace pcridge {
namespace {

// The intercept and the unpenalised columns span some directions among the rows. Reflecting those
// onto the first axes and dropping them leaves a smaller kernel, with no zero eigenvalues of its
// own making.
class KernelProblem : public Problem {
 public:
  KernelProblem(const Data& source, Scaling applied, Sample sample)
      : Problem(source, std::move(applied)),
        sample_(std::move(sample)),
        roots_(sample_.weights.cwiseSqrt()),
        span_(weighted_columns(data, sample_, scaling, scaling.unpenalised), scaling),
        y_(weighted_responses(data, sample_, scaling)) {
    span_rank_ = span_.basis.cols();
    reflectors_.resize(roots_.size(), unpenalised_rank());
    if (scaling.centred) reflectors_.col(0) = roots_;
    reflectors_.rightCols(span_rank_) = span_.basis;
    tau_ = triangularize(reflectors_);
    y_squares_ = reflected(y_).colwise().squaredNorm();
  }

  // The system's eigenvectors are U, and its right-hand side is y itself.
  std::optional<Components> components(Index count) const override {
    std::optional<Components> found = Problem::components(count);
    if (!found) return found;
    found->directions.array().rowwise() /= found->values.array().transpose();  // V = Z'U / D
    found->responses.array().colwise() *= found->values.array();
    return found;
  }

  std::optional<Components> spectrum() const override {
    std::optional<Components> found = Problem::spectrum();
    if (found) found->responses.array().colwise() *= found->values.array();
    return found;
  }

  // y - K a = shift a
  std::optional<Vector> residual_squares(const MatrixView& solution,
                                         const VectorView& shifts) const override {
    if (most_rank() == 0) return std::nullopt;
    Vector squares(solution.cols());
    for (Index m = 0; m < solution.cols(); ++m) {
      squares[m] = (shifts[m / y_.cols()] * solution.col(m)).squaredNorm();
    }
    return squares;
  }

  // The row weights sum to zero under centring, so X needs no centring here.
  Matrix scaled_slopes(const MatrixView& solution) const override {
    require_memory(volume(2, data.x->cols(), solution.cols()), "the coefficients");
    Matrix slopes(data.x->cols(), solution.cols());
    data.x->transpose_times(sample_.rows, row_weights(solution), slopes);
    scale_rows(scaling.penalised_multiplier(), slopes);
    return slopes;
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

 protected:
  Matrix unpenalised_slopes(const MatrixView& solution) const override {
    if (span_rank_ == 0) return Matrix::Zero(scaling.unpenalised.size(), solution.cols());
    Matrix fitted = select_rows(scores(solution), sample_.rows);
    fitted.array().colwise() *= roots_.array();
    const Matrix left = y_.replicate(1, solution.cols() / y_.cols()) - fitted;
    return product(span_.slopes, crossproduct(span_.basis, left));
  }

  // The kernel of all rows, times a vector for each column.
  virtual Matrix kernel_times(Matrix weights) const = 0;

  // From weights on the training rows to values on all rows.
  Matrix values_of(const MatrixView& training) const {
    Matrix weights = Matrix::Zero(data.x->rows(), training.cols());
    assign_rows(training, sample_.rows, weights);
    return kernel_times(std::move(weights));
  }

  // From weighted values on the training rows to the system's coordinates.
  Matrix reflected(Matrix values) const {
    apply_reflectors(reflectors_, tau_, Direction::kInverse, values);
    return values.bottomRows(free_rows());
  }

  Matrix row_weights(const MatrixView& solution) const {
    Matrix weights = Matrix::Zero(roots_.size(), solution.cols());
    weights.bottomRows(solution.rows()) = solution;
    apply_reflectors(reflectors_, tau_, Direction::kForward, weights);
    weights.array().colwise() *= roots_.array();
    return weights;
  }

  Matrix scores(const MatrixView& solution) const {
    Matrix scores = values_of(row_weights(solution));
    if (scaling.centred) {
      const Vector sums = crossproduct(select_rows(scores, sample_.rows), sample_.weights);
      scores.rowwise() -= sums.transpose() / scaling.weight;
    }
    return scores;
  }

  Sample sample_;
  Vector roots_;
  UnpenalisedSpan span_;
  Matrix y_;
  Matrix reflectors_;
  Vector tau_;
};

class FormedKernelProblem final : public KernelProblem {
 public:
  FormedKernelProblem(const Data& source, Scaling applied, Sample sample,
                      std::shared_ptr<const Matrix> kernel, bool iterate)
      : KernelProblem(source, std::move(applied), std::move(sample)), kernel_(std::move(kernel)) {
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
    pose<FormedSystem>(reflected(y_), weighted.diagonal().head(tau_.size()).sum(),
                       weighted.bottomRightCorner(free_rows(), free_rows()), iterate);
  }

  void write_scores(const MatrixView& solution, Matrix /*slopes*/, MatrixSpan out) const override {
    out = scores(solution);
  }

 private:
  Vector centre() const override {
    if (!scaling.centred || scaling.count == data.weighted_rows) return scaling.centre;
    return data.x->spread(sample_.rows, sample_.weights).mean;
  }

  Matrix kernel_times(Matrix weights) const override { return product(*kernel_, weights); }

  std::shared_ptr<const Matrix> kernel_;
};

class ImplicitKernelProblem final : public KernelProblem {
 public:
  ImplicitKernelProblem(const Data& source, Scaling applied, Sample sample)
      : KernelProblem(source, std::move(applied), std::move(sample)),
        kernel_(data.x->kernel(scaling.penalised_multiplier())) {
    const auto on_training = [this](const VectorView& weights) -> Vector {
      return select_rows(values_of(weights), sample_.rows);
    };
    const Vector mean = sample_.weights / std::sqrt(scaling.weight);
    pose<KrylovSystem>(
        reflected(y_), scaling.centred ? mean.dot(on_training(mean)) : 0,
        [this, on_training](const VectorView& v) -> Vector {
          return reflected(on_training(row_weights(v)).cwiseProduct(roots_));
        },
        KrylovSystem::Budget{2 * kShortRunSteps, kImplicitCapacity, 2 * kShortRunSteps,
                             most_rank() / (data.x->is_sparse() ? 2 : kDenseStepFlops), false,
                             !data.x->is_sparse()});
  }

 private:
  Matrix kernel_times(Matrix weights) const override { return kernel_(weights); }

  BlockOperator kernel_;
};

}  // namespace

Matrix row_kernel(const Data& data, const Scaling& scaling, const IndexView& columns) {
  const Index n = data.x->rows();
  const Index p = columns.size();
  require_memory(volume(5, n, n), "the rows' inner products");
  const Indices rows = index_range(n);
  const auto gather = [&](const IndexView& wanted, MatrixSpan out) {
    const Index width = wanted.size();
    const Index run = wanted[width - 1] - wanted[0] == width - 1 ? width : 1;
    for (Index j = 0; j < width; j += run) data.x->gather(rows, wanted[j], out.middleCols(j, run));
    for (Index j = 0; j < width; ++j) out.col(j) *= scaling.multiplier[wanted[j]];
  };
  const double flops = volume(p, n, n + 16);
  const Index lanes = lane_count(flops, volume(n, n));
  Matrix kernel = sum_over_lanes(n, n, lanes, flops, [&](Index lane, const MatrixSpan& sum) {
    Matrix storage(whole_chunks(n), std::min(kBlockColumns, p));
    const Index end = p * (lane + 1) / lanes;
    for (Index first = p * lane / lanes; first < end; first += kBlockColumns) {
      checkpoint();
      auto block = storage.topLeftCorner(n, std::min(kBlockColumns, end - first));
      parallel_blocks(block.cols(), kKernelColumns, volume(kFlopsPerRead, block.size()),
                      [&](Index j, Index width) {
                        gather(columns.segment(first + j, width), block.middleCols(j, width));
                      });
      add_gram(Transpose::kRight, 1, block, sum);
    }
  });
  mirror_lower_triangle(kernel);
  return kernel;
}

std::unique_ptr<Problem> kernel_problem(const Data& data, Scaling scaling, Sample sample,
                                        std::shared_ptr<const Matrix> kernel, bool iterate) {
  return std::make_unique<FormedKernelProblem>(data, std::move(scaling), std::move(sample),
                                               std::move(kernel), iterate);
}

std::unique_ptr<Problem> implicit_kernel_problem(const Data& data, Scaling scaling, Sample sample) {
  return std::make_unique<ImplicitKernelProblem>(data, std::move(scaling), std::move(sample));
}

}  // namespace pcridge
