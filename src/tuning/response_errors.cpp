#include "tuning/response_errors.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "linalg/products.h"
#include "runtime/runtime.h"
#include "tuning/eigenbasis.h"
#include "tuning/held_out_squares.h"

namespace pcridge {
namespace {

// Weighted means of losses and their squares about those, updated as each fold or row comes in.
// Losses are in each response's unit.
struct Tally {
  Tally(Index penalties, Index responses)
      : means(Matrix::Zero(penalties, responses)),
        squares(Matrix::Zero(penalties, responses)),
        weights(Vector::Zero(responses)),
        counts(Vector::Zero(responses)),
        units(Vector::Ones(responses)) {}

  void add(Index response, const VectorView& losses, double weight, double unit) {
    if (weight == 0) return;
    if (counts[response]++ == 0) units[response] = unit;
    const double before = weights[response];
    weights[response] += weight;
    const Vector gaps = losses * (units[response] / unit) - means.col(response);
    means.col(response) += weight / weights[response] * gaps;
    squares.col(response) += before / weights[response] * weight * gaps.cwiseAbs2();
  }

  Matrix means;
  Matrix squares;
  Vector weights;
  Vector counts;
  Vector units;
};

// Scores the responses on one fold.
class FoldScorer {
 public:
  FoldScorer(Reducer& reducer, Index fold, const ResponseScoring& scoring,
             std::optional<MatrixSpan> predictions)
      : scoring_(scoring),
        basis_(reducer, fold),
        inverses_(basis_.inverse_eigenvalues()),
        rows_(reducer.data().folds.rows(fold)),
        weights_(select_rows(reducer.data().weights, rows_)),
        predictions_(std::move(predictions)) {
    const bool has_few_rows = rows_.size() * scoring.lambda.size() < 2 * basis_.size();
    if (scoring.grouped && !scoring.absolute && !predictions_ && !has_few_rows) {
      squares_.emplace(basis_.gram(rows_), inverses_);
    }
  }

  // `training` and `test` are the sums of the rows on each side.
  void score(const ResponseBlock& block, const MatrixView& training, const MatrixView& test,
             Tally& tally) {
    const Scaling scaling = basis_.scaling().with_responses_of(block.data, basis_.sample());
    const Index count = block.unit.size();
    Matrix coordinates = basis_.coordinates(training);
    Matrix shifts(scoring_.lambda.size(), count);
    for (Index r = 0; r < count; ++r) {
      if (scaling.y_squares[r] == 0) coordinates.col(r).head(basis_.rank()).setZero();
      shifts.col(r) = block.shifts(scoring_.lambda, scoring_.units, scaling, r);
    }
    Matrix losses = Matrix::Zero(shifts.rows(), count);
    std::vector<int> open(count);
    std::iota(open.begin(), open.end(), 0);
    if (squares_) {
      const Vector totals = crossproduct(select_rows(block.data.y, rows_).cwiseAbs2(), weights_);
      open = squares_->write(coordinates, basis_.coordinates(test), totals, shifts, losses);
    }
    if (!open.empty()) add_from_rows(block, open, coordinates, shifts, losses, tally);
    const double weight = weights_.sum();
    for (Index r = 0; scoring_.grouped && r < count; ++r) {
      tally.add(block.first + r, losses.col(r) / weight, weight, loss_unit(block, r));
    }
  }

 private:
  double loss_unit(const ResponseBlock& block, Index r) const {
    return scoring_.absolute ? block.unit[r] : block.unit[r] * block.unit[r];
  }

  // Predicts each row, for the `open` responses.
  void add_from_rows(const ResponseBlock& block, const std::vector<int>& open,
                     const Matrix& coordinates, const Matrix& shifts, Matrix& losses,
                     Tally& tally) {
    const Index count = tally.counts.size();
    Matrix shrunk(basis_.size(), shifts.rows());
    for (Index first = 0; first < rows_.size(); first += kBlockRows) {
      const IndexView rows = rows_.segment(first, std::min(kBlockRows, rows_.size() - first));
      const auto weights = weights_.segment(first, rows.size());
      const Matrix values = basis_.values(rows);
      for (const int r : open) {
        checkpoint();
        for (Index l = 0; l < shifts.rows(); ++l) {
          shrunk.col(l) = coordinates.col(r).array() / (1 + shifts(l, r) * inverses_.array());
        }
        Matrix errors = product(values, shrunk);
        for (Index l = 0; predictions_ && l < shifts.rows(); ++l) {
          assign_rows((errors.col(l).array() + block.data.y_origin[r]).matrix() / block.unit[r],
                      rows, predictions_->col(l * count + block.first + r));
        }
        errors.colwise() -= select_rows(block.data.y.col(r), rows).col(0);
        errors = scoring_.absolute ? errors.cwiseAbs().eval() : errors.cwiseAbs2().eval();
        losses.col(r) += crossproduct(errors, weights);
        for (Index i = 0; !scoring_.grouped && i < rows.size(); ++i) {
          tally.add(block.first + r, errors.row(i).transpose(), weights[i], loss_unit(block, r));
        }
      }
    }
  }

  const ResponseScoring& scoring_;
  Eigenbasis basis_;
  Vector inverses_;
  Indices rows_;
  Vector weights_;
  std::optional<MatrixSpan> predictions_;
  std::optional<HeldOutSquares> squares_;
};

// The folds of a batch are decomposed together, and then share each pass over the responses.
void score_folds(const Partition& partition, const Responses& responses,
                 const ResponseScoring& scoring, const std::optional<MatrixSpan>& predictions,
                 bool is_known, Tally& tally) {
  Reducer& reducer = partition.reducer;
  const Data& data = reducer.data();
  const Index side = std::min(data.x->rows(), data.x->cols());
  const auto batch = std::clamp<Index>(
      static_cast<Index>(kMostEigenbasisDoubles / volume(side, side)), 2, kFoldsPerPass);
  require_memory(volume(6, std::min(batch, partition.tested), side, side), "the components");
  for (Index first = 0; first < partition.tested; first += batch) {
    const Index count = std::min(batch, partition.tested - first);
    std::vector<std::optional<FoldScorer>> scorers(count);
    parallel_for(count, validation_flops(data, count), [&](Index k) {
      const bool has_weight = data.training_count(first + k) < data.weighted_rows;
      if (has_weight || predictions) scorers[k].emplace(reducer, first + k, scoring, predictions);
    });
    const auto score = [&](const ResponseBlock& block) {
      const Matrix outside =
          Eigenbasis::sums(block.data, data.folds.rows(0, first)) +
          Eigenbasis::sums(block.data, data.folds.rows(first + count, data.folds.count()));
      std::vector<Matrix> sums(count);
      for (Index k = 0; k < count; ++k) {
        sums[k] = is_known
                      ? responses.fold_sums[first + k].middleCols(block.first, block.unit.size())
                      : Eigenbasis::sums(block.data, data.folds.rows(first + k));
      }
      for (Index k = 0; k < count; ++k) {
        std::optional<FoldScorer>& scorer = scorers[k];
        if (!scorer) continue;
        // Adding, not total minus fold: a held-out outlier would cancel the training rows' digits.
        Matrix training = outside;
        for (Index other = 0; other < count; ++other) {
          if (other != k) training += sums[other];
        }
        scorer->score(block, training, sums[k], tally);
      }
    };
    responses.for_each_block(data, partition.rows, reducer.steps().centre, score);
    Runtime::current().finish_fits(count);
  }
}

}  // namespace

void validate_responses(Reducer& whole, const Responses& responses, const std::vector<Draw>& draws,
                        const ResponseScoring& scoring, MatrixSpan means, MatrixSpan errors,
                        const std::optional<Stored>& predictions) {
  expect_fits(draws);
  for (const Draw& draw : draws) {
    Tally tally(means.rows(), means.cols());
    for_each_partition(whole, draw, [&](const Partition& partition) {
      std::optional<MatrixSpan> own;
      if (predictions && &draw == draws.data()) {
        own.emplace(predictions->values().bottomRows(predictions->rows - partition.first_tested));
      }
      const bool is_known = &partition.reducer == &whole && !responses.fold_sums.empty();
      score_folds(partition, responses, scoring, own, is_known, tally);
    });
    for (Index r = 0; r < means.cols(); ++r) {
      const double divisor = tally.weights[r] * std::max(tally.counts[r] - 1, 1.0);
      const double unit = volume(draws.size()) * tally.units[r];
      means.col(r) += tally.means.col(r) / unit;
      errors.col(r) += (tally.squares.col(r) / divisor).cwiseSqrt() / unit;
    }
  }
}

}  // namespace pcridge
