#include "validation/joint_folds.h"

#include <algorithm>
#include <utility>

#include "data/weighted_rows.h"
#include "linalg/lanczos.h"
#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// One fold. Its vectors have an entry for every row, which is zero for those that it lacks.
class FoldRun {
 public:
  // Writes the `multiplier` of its columns.
  FoldRun(const Reducer& reducer, Index fold, const VectorView& lambda, PenaltyUnits units,
          VectorSpan multiplier)
      : tested_(reducer.data().folds.rows(fold)) {
    const Data& data = reducer.data();
    const Sample sample = data.training_sample(fold);
    const Scaling scaling = Scaling::of(data, reducer.steps(), sample);
    shifts_ = shifts_for(lambda, penalty_ratio(units, scaling), scaling.gain);
    multiplier = scaling.multiplier;
    y_centre_ = scaling.y_centre;
    mean_share_ = scaling.centred ? 1 / scaling.weight : 0;
    weights_ = Vector::Zero(data.x->rows());
    assign_rows(sample.weights, sample.rows, weights_);
    roots_ = weights_.cwiseSqrt();
    y_ = Matrix::Zero(data.y.rows(), data.y.cols());
    assign_rows(weighted_responses(data, sample, scaling), sample.rows, y_);
    error_scale_ = scaling.weight * scaling.centre.cwiseProduct(scaling.multiplier).squaredNorm() +
                   kMostCondition * scaling.noise.squaredNorm();
    failed_ = scaling.unpenalised.size() > 0 || (scaling.y_squares.array() == 0).any();
    predictions_.resize(tested_.size(), shifts_.size() * y_.cols());
  }

  bool is_running() const { return run_.has_value(); }
  bool has_failed() const { return failed_; }

  void start(Index response) {
    response_ = response;
    values_.resize(tested_.size(), 0);
    if (!failed_) run_.emplace(nullptr, y_.col(response), 0);
  }

  // The weights of the rows in Z'v, for the current vector v.
  Vector row_weights() const {
    const Vector weighted = run_->current().cwiseProduct(roots_);
    return weighted - mean_share_ * weighted.sum() * weights_;
  }

  // Takes the kernel of all rows times those.
  void step(Vector values, Index most_steps) {
    values.array() -= mean_share_ * values.dot(weights_);
    append_columns(values_, select_rows(values, tested_));
    run_->step(values.cwiseProduct(roots_));
    const Tridiagonal& t = run_->tridiagonal();
    const double least = shifts_.minCoeff();
    failed_ = t.size() > most_steps || !(least * kMostCondition >= t.norm() + error_scale_);
    if (!failed_ && !run_->solves(least)) return;
    if (!failed_) predict(t);
    run_.reset();
  }

  Predict predictor() const {
    return [this](const IndexView& rows, const BlockConsumer& consume) {
      parallel_blocks(rows.size(), kBlockRows, 0, [&](Index first, Index size) {
        Matrix block = predictions_.middleRows(first, size);
        consume(first, block);
      });
    };
  }

 private:
  void predict(const Tridiagonal& t) {
    const Vector start = safe_norm(y_.col(response_)) * Vector::Unit(t.size(), 0);
    const Matrix path = product(values_, t.solve(shifts_, start));
    for (Index l = 0; l < path.cols(); ++l) {
      predictions_.col(l * y_.cols() + response_) = path.col(l).array() + y_centre_[response_];
    }
  }

  Indices tested_;
  Vector y_centre_;
  double mean_share_;  // Of a weighted sum, in what centring removes.
  Vector shifts_;
  Vector weights_;
  Vector roots_;
  Matrix y_;
  double error_scale_;
  bool failed_;
  Index response_ = 0;
  std::optional<Lanczos> run_;
  Matrix values_;  // Of each Lanczos vector, on the tested rows.
  Matrix predictions_;
};

void advance_together(const Data& data, const BlockOperator& kernel,
                      std::vector<std::unique_ptr<FoldRun>>& runs, Index most_steps) {
  const auto count = static_cast<Index>(runs.size());
  Matrix weights = Matrix::Zero(data.x->rows(), count);
  const auto for_each_running = [&](const std::function<void(Index)>& task) {
    parallel_for(count, volume(8, kFlopsPerRead, weights.size()), [&](Index k) {
      if (runs[k]->is_running()) task(k);
    });
  };
  for (Index r = 0; r < data.y.cols(); ++r) {
    for (const auto& run : runs) run->start(r);
    while (std::any_of(runs.begin(), runs.end(), std::mem_fn(&FoldRun::is_running))) {
      for_each_running([&](Index k) { weights.col(k) = runs[k]->row_weights(); });
      const Matrix values = kernel(weights);
      for_each_running([&](Index k) { runs[k]->step(values.col(k), most_steps); });
    }
  }
}

}  // namespace

std::optional<JointFolds> JointFolds::plan(const Problem& whole, const Preprocessing& steps,
                                           double least_shift) {
  const Predictors& x = *whole.data.x;
  const Index n = whole.scaling.count;
  if (whole.data.folds.count() < 2 || whole.scaling.unpenalised.size() > 0 ||
      volume(whole.scaling.penalised.size()) < kClearlyWide * volume(n) ||
      !x.frame().is_squarable()) {
    return std::nullopt;
  }
  const double per_step = x.stored() * (x.is_sparse() ? kJointSparseFlops : kJointFlops);
  const bool rescales = steps.divisor != Divisor::kNone;
  // Without rescaling, a fold could take the same steps on a kernel that is formed once.
  if (!rescales && per_step > volume(kFlopsPerRead, n, n)) return std::nullopt;
  const double alone = volume(n, n) * (volume(rescales, x.cols()) + volume(kDecomposingFlops, n));
  const auto most = static_cast<Index>(
      std::min(volume(kLongRunSteps), alone / (per_step + 1) / volume(whole.data.y.cols())));
  if (most < kFewestJointSteps) return std::nullopt;
  const std::optional<Index> needed = whole.system().steps(least_shift, most);
  if (!needed) return std::nullopt;
  return JointFolds(*needed);
}

std::vector<bool> JointFolds::score(const Reducer& reducer, const VectorView& lambda,
                                    PenaltyUnits units, HoldOut& out) const {
  const Data& data = reducer.data();
  const Index folds = data.folds.count();
  std::vector<bool> scored(folds);
  for (Index first = 0; first < folds; first += kFoldsPerPass) {
    const Index count = std::min(kFoldsPerPass, folds - first);
    const double flops = validation_flops(data, count);
    std::vector<std::unique_ptr<FoldRun>> runs(count);
    Matrix multipliers(data.x->cols(), count);
    parallel_for(count, flops, [&](Index k) {
      runs[k] = std::make_unique<FoldRun>(reducer, first + k, lambda, units, multipliers.col(k));
    });
    advance_together(data, data.x->kernel(multipliers), runs, 2 * steps_ + kFewestJointSteps);
    parallel_for(count, flops, [&](Index k) {
      if (!runs[k]->has_failed()) out.score({runs[k]->predictor(), nullptr, nullptr}, first + k);
    });
    for (Index k = 0; k < count; ++k) scored[first + k] = !runs[k]->has_failed();
  }
  return scored;
}

}  // namespace pcridge
