#include "likelihood/component_path.h"

#include <algorithm>

#include "likelihood/newton.h"
#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {

ComponentPath::ComponentPath(const Decomposition& decomposition, Index fold, const Family& family,
                             Index count)
    : reached(count) {
  const Problem& problem = *decomposition.problem;
  const Components& components = decomposition.components;
  const Index rank = components.count();
  const Index q = problem.data.y.cols();
  require_memory(volume(3, problem.data.x->rows(), rank), "the principal components");
  scores.resize(problem.data.x->rows(), rank);
  problem.write_scores(components.directions, {}, scores);
  columns = view_in_place(scores);
  fits = {Matrix::Zero(rank, (count + 1) * q), Vector((count + 1) * q)};
  deviances.resize(count + 1);

  const std::unique_ptr<Loss> loss = family.loss(problem.data, problem.data.training_sample(fold));
  const Index d = loss->dimension();
  Vector intercepts;
  Matrix last(0, d);
  for (Index a = 0; a <= count; ++a) {
    try {
      if (a <= std::min(rank, reached)) {
        const Likelihood likelihood(
            score_basis(scores.leftCols(a), components.values.head(a), problem.scaling), *loss);
        const Vector null =
            a == 0 ? likelihood.rough_start() : likelihood.with_intercepts(intercepts);
        Matrix start = Matrix::Map(null.data(), null.size() / d, d);
        start.topRows(last.rows()) = last;
        const Vector from = Vector::Map(start.data(), start.size());
        // The null model's Hessian is what shows when a curvature has vanished.
        Hessians hessians = first_hessian(likelihood, null);
        if (a > 1) hessians[0] = first_hessian(likelihood, from).begin()->second;
        const Optimum optimum =
            Newton(likelihood, std::move(hessians), 0).minimize(from, Vector::Zero(1), false)[0];
        last = Matrix::Map(optimum.parameters.data(), start.rows(), d);
        if (a == 0) intercepts = optimum.parameters;
        const LinearPath fit = likelihood.fits(optimum.parameters);
        fits.slopes.block(0, a * q, a, q) = fit.slopes;
        fits.intercepts.segment(a * q, q) = fit.intercepts;
        deviances[a] = loss->deviance(optimum.loss);
        continue;
      }
    } catch (const NoFit&) {
      if (a == 0) throw;
      reached = a - 1;
    }
    fits.slopes.middleCols(a * q, q) = fits.slopes.middleCols((a - 1) * q, q);
    fits.intercepts.segment(a * q, q) = fits.intercepts.segment((a - 1) * q, q);
    deviances[a] = deviances[a - 1];
  }
}

LinearPath ComponentPath::on_predictors(const Decomposition& decomposition) const {
  const Problem& problem = *decomposition.problem;
  LinearPath path = problem.centred_path(
      problem.scaled_slopes(product(decomposition.components.directions, fits.slopes)));
  path.intercepts += fits.intercepts;
  return path;
}

}  // namespace pcridge
