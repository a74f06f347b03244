#include "reduce/problem.h"

#include "linalg/products.h"

namespace pcridge {

void Problem::write_scores(const MatrixView& solution, Matrix slopes, MatrixSpan scores) const {
  LinearPath path{slopes.cols() > 0 ? std::move(slopes) : scaled_slopes(solution), Vector()};
  scale_rows(scaling.multiplier, path.slopes);
  path.intercepts = -crossproduct(path.slopes, scaling.centre);
  path.predict(*data.x, index_range(scores.rows()), [&](Index first, const MatrixSpan& block) {
    scores.middleRows(first, block.rows()) = block;
  });
}

LinearPath Problem::linear_path(const MatrixView& solution) const {
  LinearPath path{scaled_slopes(solution), Vector()};
  assign_rows(unpenalised_slopes(solution), scaling.unpenalised, path.slopes);
  scale_rows(scaling.multiplier, path.slopes);
  path.intercepts = scaling.y_centre.replicate(solution.cols() / data.y.cols(), 1) -
                    crossproduct(path.slopes, scaling.centre);
  return path;
}

Predict Problem::predictor(const MatrixView& solution) const {
  return predictor_of(std::make_shared<LinearPath>(linear_path(solution)), *data.x);
}

}  // namespace pcridge
