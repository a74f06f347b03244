#include "fit/rows.h"

#include <vector>

#include "linalg/products.h"
#include "reduce/fold_summaries.h"

namespace pcridge {

void predict_rows(const Predictors& x, const VectorView& origin, const MatrixView& slopes,
                  const VectorView& levels, Results& results) {
  // Sparse columns stay at a zero origin.
  LinearPath path{slopes, levels};
  path.levels += crossproduct(path.slopes, x.frame().origin - origin);
  MatrixSpan out = results.allocate("predictions", x.rows(), slopes.cols());
  path.predict(x, index_range(x.rows()), [&](Index first, const MatrixSpan& block) {
    out.middleRows(first, block.rows()) = block;
  });
}

void summarise_folds(const Data& data, Results& results) {
  const Index folds = data.folds.count();
  const Index columns = data.x->cols() + data.y.cols();
  Vector origin(columns);
  Vector unit = Vector::Ones(columns);
  origin.head(data.x->cols()) = data.x->frame().origin;
  origin.tail(data.y.cols()) = data.y_origin;
  unit.head(data.x->cols()) = data.x->frame().unit;
  results.put("origin", origin);
  MatrixSpan means = results.allocate("means", columns, folds);
  MatrixSpan factors = results.allocate("factors", columns, columns * folds);
  factors.setZero();
  const std::vector<Summary> summaries = summarise_groups(data, SummaryForm::kTriangle, folds);
  for (Index fold = 0; fold < folds; ++fold) {
    const Summary& summary = summaries[fold];
    means.col(fold) = summary.mean.cwiseQuotient(unit);
    factors.block(0, fold * columns, summary.scatter.rows(), columns) =
        summary.scatter.array().rowwise() / unit.array().transpose();
  }
}

}  // namespace pcridge
