#include "solve/system.h"

#include "linalg/products.h"

namespace pcridge {

std::optional<Vector> System::explained() {
  const std::optional<Matrix> least_squares = solve(Vector::Zero(1));
  if (!least_squares) return std::nullopt;
  return least_squares->cwiseProduct(rhs()).colwise().sum().transpose();
}

std::optional<Components> System::from_eigenpairs(Eigenpairs pairs) const {
  const Vector& values = pairs.values;
  const double scale = values[0] + facts_.error_scale;
  if (!(values[values.size() - 1] > 2 * least_reliable(values[0]))) return std::nullopt;
  for (Index j = 1; j < values.size(); ++j) {
    if (values[j] * kNearTop < scale && (values[j - 1] - values[j]) * kMostOverGap < scale) {
      return std::nullopt;
    }
  }
  const double condition = scale / values[values.size() - 1];
  Components found = as_components(std::move(pairs));
  found.condition = condition;
  return found;
}

Components System::as_components(Eigenpairs pairs) const {
  Components found{pairs.values.cwiseSqrt(), std::move(pairs.vectors), Matrix()};
  found.responses = crossproduct(found.directions, rhs());
  found.responses.array().colwise() /= found.values.array();  // U'y = V'Z'y / D
  return found;
}

}  // namespace pcridge
