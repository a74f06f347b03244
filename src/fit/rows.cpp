#include "fit/rows.h"

#include <cmath>
#include <vector>

#include "linalg/products.h"
#include "linalg/runtime.h"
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

void average_rows(const MatrixView& values, const VectorView& weights, Results& results) {
  const Eigen::ArrayXd shares = weights / weights.sum();
  const Eigen::ArrayXd roots = (shares / volume((shares > 0).count() - 1)).sqrt();
  MatrixSpan means = results.allocate("mean", values.cols(), 1);
  MatrixSpan errors = results.allocate("se", values.cols(), 1);
  parallel_for(values.cols(), volume(100, values.size()), [&](Index m) {
    const Eigen::ArrayXd column = (shares > 0).select(values.col(m), 0);
    means(m, 0) = (shares * column).sum();
    errors(m, 0) = std::isfinite(means(m, 0)) ? safe_norm((roots * (column - means(m, 0))).matrix())
                                              : std::nan("");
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
