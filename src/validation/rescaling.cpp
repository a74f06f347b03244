#include "validation/rescaling.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "linalg/products.h"
#include "linalg/rank_one.h"

namespace pcridge {
namespace {

// B = diag(values) - z z'
struct Downdated {
  Vector times(const VectorView& x) const { return values.cwiseProduct(x) - z.dot(x) * z; }

  // Solves (B - near) step = residual + c x with x'step = 0 (Olsen), by Sherman and Morrison.
  Vector correction(const VectorView& x, const VectorView& residual, double near) const {
    const Vector inverses = (values.array() - near).inverse();
    const Vector on_z = inverses.cwiseProduct(z);
    const double pivot = 1 - z.dot(on_z);
    const auto solve = [&](const VectorView& v) -> Vector {
      return inverses.cwiseProduct(v) + on_z.dot(v) / pivot * on_z;
    };
    const Vector step = solve(residual);
    const Vector along = solve(x);
    return step - x.dot(step) / x.dot(along) * along;
  }

  const VectorView& values;
  const VectorView& z;
};

// From each of the descending values to its nearest neighbour, as a share of it.
Vector relative_gaps(const VectorView& values) {
  const Index last = values.size() - 1;
  Vector gaps = Vector::Ones(values.size());
  gaps.head(last) = 1 - values.tail(last).array() / values.head(last).array();
  gaps.tail(last) = gaps.tail(last).cwiseMin(gaps.head(last)).eval();
  return gaps;
}

}  // namespace

Rescaling::Rescaling(const Decomposition& all, Divisor divisor)
    : data_(all.problem->data),
      scaling_(all.problem->scaling),
      divisor_(divisor),
      loadings_(all.problem->scaled_slopes(all.components.directions)),
      shares_(loadings_.rowwise().squaredNorm() / volume(loadings_.cols())) {
  const Sample sample = data_.training_sample(kNoFold);
  spread_ = data_.x->spread(sample.rows, sample.weights);
  for (Index k = 0; k < scaling_.unscaled.size(); ++k) {
    spread_.squares[scaling_.unscaled[k]] = 0;  // Which leaves every row to be refitted.
  }
}

double Rescaling::affordable_products(Index predictors, Index rank) {
  const double forming = predictors > rank ? volume(predictors, rank) : 0;
  return (forming + volume(kRefitFlops, rank, rank)) / volume(2, predictors);
}

std::optional<Rescaling::Change> Rescaling::without(Index row) const {
  const double weight = data_.weights[row];
  const double rest = scaling_.weight - weight;
  const double growth = variance_divisor(rest, scaling_.count - 1, divisor_) /
                        variance_divisor(scaling_.weight, scaling_.count, divisor_);
  Matrix x(1, loadings_.rows());
  data_.x->gather(Indices::Constant(1, static_cast<int>(row)), 0, x);
  const Eigen::ArrayXd held = weight * scaling_.weight / rest *
                              (x.transpose() - spread_.mean).array().square() /
                              spread_.squares.array();
  const Eigen::ArrayXd factors = (shares_.array() > 0).select(growth / (1 - held), 1);
  const double mean = (factors * shares_.array()).sum();
  Change change{mean, (shares_.array() > 0).select(factors / mean - 1, 0)};
  if (!(change.excess.array().abs() <= kMostRescaling).all() || !(mean * kMostRescaling < 1)) {
    return std::nullopt;
  }
  return change;
}

// Inverse iteration with the matrix before rescaling, from that matrix's own pairs.
std::optional<Eigenpairs> Rescaling::downdated_pairs(Index row, const VectorView& values,
                                                     const VectorView& z, Index count) const {
  const std::optional<Change> change = without(row);
  if (!change) return std::nullopt;
  // Any value that the change could carry past the last must be followed too.
  const double reach = (1 + change->excess.maxCoeff()) / (1 + change->excess.minCoeff());
  const std::optional<Eigenpairs> leading = leading_downdated_pairs(values, z, count);
  if (!leading) return std::nullopt;
  const Index followed =
      std::max(count, (values.array() * reach > leading->values[count - 1]).count());
  if (followed > 2 * count + 2 || followed + 1 >= values.size()) return std::nullopt;
  const std::optional<Eigenpairs> start =
      followed == count ? leading : leading_downdated_pairs(values, z, followed);
  if (!start) return std::nullopt;

  const Downdated b{values, z};
  const double typical = std::sqrt(change->excess.cwiseAbs2().dot(shares_));
  const Vector gaps = relative_gaps(start->values);
  Matrix x = start->vectors;
  Eigenpairs found{Vector(followed), Matrix(x.rows(), followed)};
  Vector last_steps = Vector::Ones(followed);
  Indices open = index_range(followed);
  for (Index round = 0; open.size() > 0; ++round) {
    if (round == kMostRescalingRounds) return std::nullopt;
    Matrix images = select_columns(x, open);
    Matrix slopes = product(loadings_, images);
    slopes.array().colwise() *= change->excess.array();
    add_product(Transpose::kLeft, 1, loadings_, slopes, images);
    std::vector<int> next;
    for (Index k = 0; k < open.size(); ++k) {
      const int j = open[k];
      auto y = images.col(k);
      const Vector image = b.times(y);
      const Vector residual = image - y.dot(image) / y.dot(x.col(j)) * x.col(j);
      const Vector step = b.correction(x.col(j), residual, (1 + kInverseOffset) * start->values[j]);
      x.col(j) -= step;
      if (!((x.col(j) - start->vectors.col(j)).norm() < kMostEigenvectorMove)) return std::nullopt;
      const double size = step.norm();
      const double rate = std::clamp(size / last_steps[j], std::min(typical / gaps[j], 1.0), 1.0);
      last_steps[j] = size;
      if (size * rate > kEigenvectorError) {
        next.push_back(j);
        continue;
      }
      y -= step;
      found.vectors.col(j) = y / std::sqrt(y.dot(x.col(j)));
      found.values[j] = found.vectors.col(j).dot(b.times(found.vectors.col(j)));
    }
    open = as_indices(next);
  }
  const Indices order = descending_order(found.values);
  const Vector sorted = select_rows(found.values, order);
  if (relative_gaps(sorted).minCoeff() < kCloseRoots) return std::nullopt;
  return Eigenpairs{sorted.head(count), select_columns(found.vectors, order.head(count))};
}

}  // namespace pcridge
