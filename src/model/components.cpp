#include "model/components.h"

#include <algorithm>
#include <utility>

#include "linalg/products.h"
#include "linalg/runtime.h"
#include "linalg/svd.h"
#include "linalg/tridiagonalization.h"

namespace pcridge {
namespace {

// The steps after which Lanczos has cost as much as the alternative, or has filled its memory.
Index step_limit(const Problem& problem, Index count) {
  constexpr double kMostBasisDoubles = 6e7;
  const Index size = problem.size();
  if (problem.route == Route::kImplicitKernel) return problem.most_rank() / kDenseStepFlops;
  if (problem.route != Route::kImplicit) return size / 3;
  return std::min(size / 2,
                  std::max(5 * count + 200, static_cast<Index>(kMostBasisDoubles / volume(size))));
}

std::optional<Eigenpairs> leading_eigenpairs(const Problem& problem, Index count) {
  const Index size = problem.size();
  const Index most_steps = step_limit(problem, count);
  if (most_steps >= 2 * count + 10) {
    std::optional<Eigenpairs> pairs =
        lanczos_eigenpairs(gram_operator(problem), size, count, most_steps);
    if (pairs) return pairs;
  }
  if (problem.implicit) return std::nullopt;
  const Tridiagonalization reduced(problem.matrix);
  // Most of the work is still to come, and a hopeless condition number already shows.
  const Tridiagonal& t = reduced.tridiagonal();
  if (count == size && !t.exceeds(t.diagonal.maxCoeff() / kMostCondition)) return std::nullopt;
  return reduced.leading_eigenpairs(count);
}

// An eigenvector's error is the matrix's rounding error over the gap to the next eigenvalue. Near
// the top of the spectrum an SVD would do no better, so only lower gaps count.
bool is_accurate(const Vector& values, double error_scale) {
  constexpr double kMostOverGap = 1e9;
  constexpr double kNearTop = 1e2;
  const double scale = values[0] + error_scale;
  if (!(values[values.size() - 1] * kMostCondition > 2 * scale)) return false;
  for (Index j = 1; j < values.size(); ++j) {
    if (values[j] * kNearTop < scale && (values[j - 1] - values[j]) * kMostOverGap < scale) {
      return false;
    }
  }
  return true;
}

}  // namespace

Operator gram_operator(const Problem& problem) {
  if (problem.implicit) return problem.implicit;
  return [&matrix = problem.matrix](const VectorView& x) { return symmetric_product(matrix, x); };
}

Matrix Components::regression_path(Index fits) const {
  const Index q = responses.cols();
  require_memory(volume(3, directions.rows(), fits, q), "the coefficients");
  Matrix path = Matrix::Zero(directions.rows(), fits * q);
  for (Index a = 0; a < fits; ++a) {
    if (a > 0) path.middleCols(a * q, q) = path.middleCols((a - 1) * q, q);
    for (Index r = 0; a < count() && r < q; ++r) {
      path.col(a * q + r) += responses(a, r) / values[a] * directions.col(a);
    }
  }
  return path;
}

Components factor_components(const Problem& problem) {
  const Scaling& scaling = problem.scaling;
  Svd svd = reduced_svd(problem.matrix, select_rows(scaling.noise, scaling.penalised).col(0),
                        problem.most_rank());
  return {std::move(svd.values), std::move(svd.right), crossproduct(svd.left, problem.response)};
}

std::optional<Components> principal_components(const Problem& problem, Index count) {
  count = std::min(count, problem.most_rank());
  if (count == 0) {
    return Components{Vector(), Matrix(problem.size(), 0), Matrix(0, problem.response.cols())};
  }
  if (problem.route == Route::kOrthogonal) {
    Components all = factor_components(problem);
    if (count >= all.count()) return all;
    return Components{all.values.head(count), all.directions.leftCols(count),
                      all.responses.topRows(count)};
  }
  std::optional<Eigenpairs> pairs = leading_eigenpairs(problem, count);
  if (!pairs || !is_accurate(pairs->values, problem.error_scale())) {
    return std::nullopt;
  }
  const Matrix overlap = crossproduct(pairs->vectors, problem.response);
  Components found{pairs->values.cwiseSqrt(), std::move(pairs->vectors), overlap};
  if (problem.is_dual()) {
    found.directions.array().rowwise() /= found.values.array().transpose();  // V = Z'U / D
  } else {
    found.responses.array().colwise() /= found.values.array();  // U'y = V'Z'y / D
  }
  return found;
}

Decomposition::Decomposition(Reducer& reducer, Index fold, Index count) {
  const Attempt attempt = [&](const Problem& reduced) {
    std::optional<Components> found = principal_components(reduced, count);
    if (found) components = std::move(*found);
    return found.has_value();
  };
  problem = reducer.solve(fold, attempt, count);
}

}  // namespace pcridge
