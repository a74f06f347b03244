#include "solve/factored_system.h"

#include <algorithm>
#include <cmath>

#include "linalg/products.h"
#include "linalg/svd.h"

namespace pcridge {

FactoredSystem::FactoredSystem(Facts facts, const MatrixView& factor, const MatrixView& y,
                               const VectorView& noise)
    : System(std::move(facts)) {
  Svd svd = reduced_svd(factor, noise, most_rank());
  all_ = {std::move(svd.values), std::move(svd.right), crossproduct(svd.left, y)};
}

std::optional<Components> FactoredSystem::components(Index count) {
  count = std::min(count, all_.count());
  return Components{all_.values.head(count), all_.directions.leftCols(count),
                    all_.responses.topRows(count)};
}

// x = V diag(d / (d^2 + shift)) U'y
std::optional<Matrix> FactoredSystem::solve(const VectorView& shifts) {
  const Index q = all_.responses.cols();
  const auto d = all_.values.array();
  Matrix coordinates(all_.count(), shifts.size() * q);
  for (Index l = 0; l < shifts.size(); ++l) {
    coordinates.middleCols(l * q, q) = all_.responses.array().colwise() / (d + shifts[l] / d);
  }
  return product(all_.directions, coordinates);
}

std::optional<SpectrumEnds> FactoredSystem::ends(bool nearly_square) {
  const Index rank = all_.count();
  if (rank == 0) return SpectrumEnds{};
  const auto eigenvalue = [&](Index k) { return std::pow(all_.values[k], 2); };
  const double reliable = least_grid_shift(eigenvalue(0));
  if (nearly_square && eigenvalue(rank - 1) < reliable && eigenvalue(rank * 9 / 10) >= reliable) {
    return SpectrumEnds{eigenvalue(0), 0, reliable};
  }
  return SpectrumEnds{eigenvalue(0), eigenvalue(rank - 1), 0};
}

std::optional<Freedom> FactoredSystem::freedom(const VectorView& shifts, bool /*insist*/) {
  return Freedom{volume(all_.count()), shifts.unaryExpr([&](double shift) {
                   return (1 + (all_.values.array() / std::sqrt(shift)).square()).inverse().sum();
                 })};
}

std::optional<Vector> FactoredSystem::explained() {
  return all_.responses.colwise().squaredNorm().transpose();
}

}  // namespace pcridge
