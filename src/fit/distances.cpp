#include "fit/distances.h"

#include <algorithm>

#include "data/weighted_rows.h"
#include "linalg/products.h"
#include "linear/components.h"
#include "runtime/runtime.h"
#include "validation/hold_out.h"

namespace pcridge {

RowParts::RowParts(const Predictors& x, const IndexView& rows, const VectorView& centre,
                   const VectorView& multiplier, const MatrixView& slopes,
                   const MatrixView& loadings) {
  require_memory(volume(rows.size(), slopes.cols()), "the scores");
  scores.resize(rows.size(), slopes.cols());
  residual_squares.setZero(rows.size());
  const LinearPath path{slopes, -crossproduct(slopes, centre)};
  path.predict(x, rows, [&](Index first, const MatrixSpan& block) {
    scores.middleRows(first, block.rows()) = block;
    Vector whole = Vector::Zero(block.rows());
    auto own = residual_squares.segment(first, block.rows());
    Matrix storage(whole_chunks(block.rows()), std::min(kBlockColumns, x.cols()));
    for (Index column = 0; column < x.cols(); column += kBlockColumns) {
      auto left = storage.topLeftCorner(block.rows(), std::min(kBlockColumns, x.cols() - column));
      x.gather(rows.segment(first, block.rows()), column, left);
      for (Index j = 0; j < left.cols(); ++j) {
        left.col(j) = (left.col(j).array() - centre[column + j]) * multiplier[column + j];
        whole += left.col(j).cwiseAbs2();
      }
      add_product(Transpose::kRight, -1, block, loadings.middleRows(column, left.cols()), left);
      for (Index j = 0; j < left.cols(); ++j) own += left.col(j).cwiseAbs2();
    }
    own = (own.array() < kSpannedShare * whole.array()).select(0, own);
  });
}

Spectrum::Spectrum(Reducer& reducer) {
  const Data& data = reducer.data();
  const Predictors& x = *data.x;
  require_memory(volume(4, x.cols(), std::min(x.rows(), x.cols())), "the loadings");
  const Decomposition all(reducer, kNoFold, x.cols());
  const Scaling& scaling = all.problem->scaling;
  multiplier = scaling.penalised_multiplier().cwiseProduct(x.frame().unit) / scaling.gain;
  values = all.components.values / scaling.gain;
  loadings = all.problem->scaled_slopes(all.components.directions);

  const Sample sample = data.training_sample(kNoFold);
  const UnpenalisedSpan span(weighted_columns(data, sample, scaling, scaling.unpenalised), scaling);
  free = Matrix::Zero(x.cols(), span.slopes.cols());
  assign_rows(span.slopes, scaling.unpenalised, free);
  scale_rows(scaling.multiplier.cwiseProduct(x.frame().unit), free);
  overlap.setZero(x.cols(), free.cols());
  assign_rows(penalised_products(data, sample, scaling, span.basis) / scaling.gain,
              scaling.penalised, overlap);
}

HeldOutDistances::HeldOutDistances(Reducer& reducer, Index count, Index folds) {
  const Data& data = reducer.data();
  const Index q = data.y.cols();
  const IndexView tested = data.folds.rows(0, folds);
  require_memory(volume(tested.size(), count, 3 + q), "the held-out distances");
  leverages.resize(tested.size(), count);
  residual_squares.resize(tested.size(), count);
  residuals.resize(tested.size(), count * q);
  const Decomposition whole(reducer, kNoFold, count);  // Which settles what the folds share.
  parallel_for(folds, validation_flops(data, folds), [&](Index fold) {
    const Decomposition trained(reducer, fold, count);
    // Not the problem's own, which for a shared kernel has the centre of all the rows.
    const Scaling scaling = Scaling::of(data, reducer.steps(), data.training_sample(fold));
    const double gain = trained.problem->scaling.gain;
    const Components& components = trained.components;
    const IndexView rows = data.folds.rows(fold);
    const Index first = rows.data() - tested.data();
    const Matrix loadings = trained.problem->scaled_slopes(components.directions);
    // A column that was constant has no loading, but a row may still depart from it.
    const Vector multiplier =
        reducer.steps().factor.cwiseQuotient(scaling.deviation.cwiseProduct(data.x->frame().unit));
    const RowParts parts(*data.x, rows, scaling.centre, multiplier,
                         multiplier.asDiagonal() * loadings, loadings);

    Vector leverage = Vector::Zero(rows.size());
    Matrix residual = select_rows(data.y, rows).rowwise() - scaling.y_centre.transpose();
    for (Index a = 0; a < count; ++a) {
      if (a < components.count()) {
        const Vector u = parts.scores.col(a) * (gain / components.values[a]);
        leverage += u.cwiseAbs2();
        add_product(Transpose::kNeither, -1, u, components.responses.middleRows(a, 1), residual);
      }
      leverages.col(a).segment(first, rows.size()) = leverage;
      residuals.block(first, a * q, rows.size(), q) = residual;
    }
    Vector left = parts.residual_squares;
    for (Index a = count - 1; a >= 0; --a) {
      residual_squares.col(a).segment(first, rows.size()) = left;
      if (a < components.count()) left += parts.scores.col(a).cwiseAbs2();
    }
  });
}

}  // namespace pcridge
