#include "validation/hold_out.h"

#include <algorithm>
#include <memory>

#include "linalg/runtime.h"

namespace pcridge {
namespace {

std::optional<Vector> errors_from_summary(const Data& data, const Summary& summary,
                                          const LinearPath& path) {
  const Index p = path.slopes.rows();
  const Index q = data.y.cols();
  Matrix contrasts = Matrix::Zero(p + q, path.slopes.cols());
  contrasts.topRows(p) = -path.slopes;
  for (Index m = 0; m < contrasts.cols(); ++m) contrasts(p + m % q, m) = 1;
  return summary.squared_norms(contrasts, path.levels);
}

// Also passes each block of predictions to `keep`.
Vector errors_from_rows(const Data& data, const Predict& predict, const IndexView& rows,
                        Index width, const BlockConsumer& keep) {
  Matrix by_block(width, (rows.size() + kBlockRows - 1) / kBlockRows);
  predict(rows, [&](Index first, MatrixSpan predicted) {
    const IndexView block = rows.segment(first, predicted.rows());
    const Matrix y = select_rows(data.y, block);
    const Vector weights = select_rows(data.weights, block);
    for (Index m = 0; m < width; ++m) {
      by_block(m, first / kBlockRows) =
          weights.dot((predicted.col(m) - y.col(m % y.cols())).cwiseAbs2());
    }
    if (keep) keep(first, predicted);
  });
  return by_block.rowwise().sum();
}

}  // namespace

Trained Trained::from(Reducer& reducer, const Problem& problem, const MatrixView& solution) {
  const FoldSummaries* const summaries = reducer.summaries_for(problem);
  if (summaries == nullptr) return {problem.predictor(solution), nullptr, nullptr};
  const auto path = std::make_shared<const LinearPath>(problem.linear_path(solution));
  return {predictor_of(path, *problem.data.x), summaries, path};
}

Vector squared_errors(const Data& data, const Trained& trained, Index fold, Index width) {
  const IndexView rows = fold == kNoFold ? data.folds.all_rows() : data.folds.rows(fold);
  if (trained.summaries != nullptr && rows.size() > data.x->cols()) {
    const Summary* const summary =
        fold == kNoFold ? &trained.summaries->total() : trained.summaries->held_out(fold);
    if (summary != nullptr) {
      const std::optional<Vector> errors = errors_from_summary(data, *summary, *trained.path);
      if (errors) return *errors;
    }
  }
  return errors_from_rows(data, trained.predict, rows, width, nullptr);
}

Vector HoldOut::predict(const Data& data, const Predict& fits, const IndexView& rows) {
  return errors_from_rows(data, fits, rows, predictions.cols(), [&](Index first, MatrixSpan block) {
    for (Index m = 0; m < block.cols(); ++m) {
      block.col(m).array() += data.y_origin[m % data.y.cols()];
    }
    assign_rows(block, rows.segment(first, block.rows()), predictions);
  });
}

void HoldOut::score(const Data& data, const Trained& trained, Index fold) {
  const Index width = predictions.cols();
  if (predictions.rows() == 0) {
    fold_errors.row(fold) = squared_errors(data, trained, fold, width);
  } else if (!waiting_.empty() && trained.path != nullptr) {
    waiting_[fold] = trained.predict;
  } else {
    const Vector errors = predict(data, trained.predict, data.folds.rows(fold));
    if (fold_errors.rows() > 0) fold_errors.row(fold) = errors;
  }
  if (overall_errors.rows() > 0) {
    overall_errors.row(fold) = squared_errors(data, trained, kNoFold, width);
  }
}

void HoldOut::for_each_fold(const Data& data, const std::function<void(Index fold)>& validate) {
  constexpr double kLeastFlopsPerFold = 2e5;
  constexpr Index kMostWaiting = 20;
  const Index count = data.folds.count();
  if (count == 0) return;
  const Index stretches = data.x->rows() / (count * kBlockRows) + 1;
  if (predictions.rows() > 0 && fold_errors.rows() > 0 && count <= kMostWaiting && stretches > 1)
    waiting_.resize(count);
  const Index side = std::min(data.x->rows(), data.x->cols());
  const double flops = volume(count) * (kLeastFlopsPerFold + data.x->stored() * volume(side));
  parallel_for(count, flops, [&](Index fold) {
    validate(fold);
    Runtime::current().finish_fits(1);
  });

  if (waiting_.empty()) return;
  std::vector<Matrix> errors(count, Matrix(predictions.cols(), stretches));
  parallel_for(stretches, flops, [&](Index part) {
    for (Index fold = 0; fold < count; ++fold) {
      if (!waiting_[fold]) continue;
      errors[fold].col(part) =
          predict(data, waiting_[fold], Folds::stretch(data.folds.rows(fold), part, stretches));
    }
  });
  for (Index fold = 0; fold < count; ++fold) {
    if (waiting_[fold]) fold_errors.row(fold) = errors[fold].rowwise().sum();
  }
}

}  // namespace pcridge
