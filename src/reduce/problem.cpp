#include "reduce/problem.h"

#include "linalg/products.h"

namespace pcridge {

LinearPath Problem::centred_path(Matrix slopes) const {
  scale_rows(scaling.multiplier, slopes);
  Vector intercepts = -crossproduct(slopes, centre());
  return {std::move(slopes), std::move(intercepts)};
}

void Problem::write_scores(const MatrixView& solution, Matrix slopes, MatrixSpan scores) const {
  const LinearPath path =
      centred_path(slopes.cols() > 0 ? std::move(slopes) : scaled_slopes(solution));
  path.predict(*data.x, index_range(scores.rows()), [&](Index first, const MatrixSpan& block) {
    scores.middleRows(first, block.rows()) = block;
  });
}

LinearPath Problem::linear_path(const MatrixView& solution) const {
  Matrix slopes = scaled_slopes(solution);
  assign_rows(unpenalised_slopes(solution), scaling.unpenalised, slopes);
  LinearPath path = centred_path(std::move(slopes));
  path.intercepts += scaling.y_centre.replicate(solution.cols() / data.y.cols(), 1);
  return path;
}

Predict Problem::predictor(const MatrixView& solution) const {
  return predictor_of(std::make_shared<LinearPath>(linear_path(solution)), *data.x);
}

}  // namespace pcridge
