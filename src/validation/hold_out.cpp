#include "validation/hold_out.h"

#include <algorithm>
#include <memory>

#include "runtime/runtime.h"

namespace pcridge {
namespace {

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

// Fills in the predictions of `rows`, and gives their squared errors.
Vector predict_into(HoldOut& out, const Predict& fits, const IndexView& rows) {
  const Data& data = out.data;
  return errors_from_rows(data, fits, rows, out.width, [&](Index first, MatrixSpan block) {
    for (Index m = 0; m < block.cols(); ++m) {
      block.col(m).array() += data.y_origin[m % data.y.cols()];
    }
    assign_rows(block, rows.segment(first, block.rows()), *out.predictions);
  });
}

}  // namespace

Trained Trained::from(const Problem& problem, const MatrixView& solution) {
  if (problem.summaries == nullptr) return {problem.predictor(solution), nullptr, nullptr};
  const auto path = std::make_shared<const LinearPath>(problem.linear_path(solution));
  return {predictor_of(path, *problem.data.x), problem.summaries, path};
}

Vector squared_errors(const Data& data, const Trained& trained, Index fold, Index width) {
  const IndexView rows = fold == kNoFold ? data.folds.all_rows() : data.folds.rows(fold);
  if (trained.summaries != nullptr && rows.size() > data.x->cols()) {
    const Summary* const summary =
        fold == kNoFold ? &trained.summaries->total() : trained.summaries->held_out(fold);
    if (summary != nullptr) {
      const std::optional<Vector> errors = summary->squared_errors(*trained.path);
      if (errors) return *errors;
    }
  }
  return errors_from_rows(data, trained.predict, rows, width, nullptr);
}

void HoldOut::score(const Trained& trained, Index fold) {
  if (!predictions) {
    errors->row(fold) = squared_errors(data, trained, fold, width);
  } else if (!waiting.empty() && trained.path != nullptr) {
    waiting[fold] = trained.predict;
  } else {
    const Vector found = predict_into(*this, trained.predict, data.folds.rows(fold));
    if (errors) errors->row(fold) = found;
  }
  if (overall_errors) overall_errors->row(fold) = squared_errors(data, trained, kNoFold, width);
}

double validation_flops(const Data& data, Index count) {
  const Index side = std::min(data.x->rows(), data.x->cols());
  return volume(count) * (kLeastFlopsPerFold + data.x->stored() * volume(side));
}

void HoldOut::for_each_fold(const std::function<void(Index fold)>& validate) {
  const Index count = data.folds.count();
  const Index stretches = data.x->rows() / (count * kBlockRows) + 1;
  if (predictions && errors && count <= kMostWaitingFolds && stretches > 1) waiting.resize(count);
  const double flops = validation_flops(data, count);
  parallel_for(count, flops, [&](Index fold) {
    validate(fold);
    Runtime::current().finish_fits(1);
  });

  if (waiting.empty()) return;
  std::vector<Matrix> by_stretch(count, Matrix(width, stretches));
  parallel_for(stretches, flops, [&](Index part) {
    for (Index fold = 0; fold < count; ++fold) {
      if (!waiting[fold]) continue;
      by_stretch[fold].col(part) = predict_into(
          *this, waiting[fold], Folds::stretch(data.folds.rows(fold), part, stretches));
    }
  });
  for (Index fold = 0; fold < count; ++fold) {
    if (waiting[fold]) errors->row(fold) = by_stretch[fold].rowwise().sum();
  }
}

}  // namespace pcridge
