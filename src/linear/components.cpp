#include "linear/components.h"

#include <utility>

#include "runtime/runtime.h"

namespace pcridge {

Matrix regression_path(const Components& components, Index fits) {
  const auto& [values, directions, responses, condition] = components;
  const Index q = responses.cols();
  require_memory(volume(3, directions.rows(), fits, q), "the coefficients");
  Matrix path = Matrix::Zero(directions.rows(), fits * q);
  for (Index a = 0; a < fits; ++a) {
    if (a > 0) path.middleCols(a * q, q) = path.middleCols((a - 1) * q, q);
    for (Index r = 0; a < values.size() && r < q; ++r) {
      path.col(a * q + r) += responses(a, r) / values[a] * directions.col(a);
    }
  }
  return path;
}

Decomposition::Decomposition(Reducer& reducer, Index fold, Index count, bool complete,
                             double most_condition) {
  const Attempt attempt = [&](const Problem& reduced) {
    if (complete) {
      all_values = reduced.system().singular_values(true);
      if (!all_values) return false;
    }
    std::optional<Components> found = reduced.components(count);
    if (!found || found->condition > most_condition) return false;
    components = std::move(*found);
    return true;
  };
  problem = reducer.solve(fold, attempt, count);
}

}  // namespace pcridge
