#include "bounded/dual_newton.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "data/weighted_rows.h"
#include "linalg/cholesky.h"
#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {

DualNewton::DualNewton(const Data& data, const Sample& sample, const Scaling& scaling,
                       const Box& box, Vector y)
    : data_(data),
      sample_(sample),
      scaling_(scaling),
      box_(box),
      roots_(sample.weights.cwiseSqrt()),
      y_(std::move(y)) {
  start_face();
}

void DualNewton::start_face() {
  is_free_.setZero(box_.lower.size());
  held_ = is_free_;
  kernel_.setZero(y_.size(), y_.size());
  rest_ = y_;
  peak_ = 0;
}

double DualNewton::value(double shift, const VectorView& weights,
                         const VectorView& products) const {
  const Vector slopes = box_.clip(products);
  return weights.dot(shift / 2 * weights - y_) + slopes.dot(products - slopes / 2);
}

bool DualNewton::update_face() {
  const auto free =
      products_.array() > box_.lower.array() && products_.array() < box_.upper.array();
  const Vector held = free.select(0, box_.clip(products_));
  const Vector joined = free.cast<double>().matrix() - is_free_;
  const Vector moved = held - held_;
  bool has_changed = false;
  for (const double sign : {-1.0, 0.0, 1.0}) {
    std::vector<int> places;
    for (int k = 0; k < joined.size(); ++k) {
      if (joined[k] == sign && (sign != 0 || moved[k] != 0)) places.push_back(k);
    }
    const Indices all = as_indices(places);
    for (Index first = 0; first < all.size(); first += kBlockColumns) {
      const Indices part = all.segment(first, std::min(kBlockColumns, all.size() - first));
      const Indices columns = part.unaryExpr([&](int k) { return scaling_.penalised[k]; });
      const Matrix z = weighted_columns(data_, sample_, scaling_, columns);
      if (sign != 0) add_gram(Transpose::kRight, sign, z, kernel_);
      add_product(Transpose::kNeither, -1, z, select_rows(moved, part), rest_);
      has_changed = true;
    }
  }
  is_free_ += joined;
  held_ = held;
  // Taking a large column out leaves its rounding errors behind.
  const double trace = kernel_.trace();
  peak_ = std::max(peak_, trace);
  if (trace < kLeastDowndated * peak_) {
    start_face();
    update_face();
  }
  return has_changed;
}

std::optional<Vector> DualNewton::minimize(double shift) {
  if (weights_.size() == 0) {
    weights_ = y_ / (shift + scaling_.norms.squaredNorm() / volume(y_.size()));
    products_ = penalised_products(data_, sample_, scaling_, weights_);
    update_face();
  }
  for (Index iteration = 0; iteration < kMostBoundedSteps; ++iteration) {
    checkpoint();
    Matrix lower = kernel_;
    // Centring leaves a null direction, in which y has nothing. It may as well have a curvature.
    const double mean = scaling_.centred ? kernel_.diagonal().mean() : 0;
    add_gram(Transpose::kRight, mean / scaling_.weight, roots_, lower);
    lower.diagonal().array() += shift;
    const Vector diagonal = lower.diagonal();
    const std::optional<Cholesky> factor = Cholesky::of(std::move(lower));
    if (!factor || factor->least_pivot_share(diagonal) < kLeastExactPivot) return std::nullopt;
    Vector weights = factor->solve(rest_);
    Vector products = penalised_products(data_, sample_, scaling_, weights);
    const double before = value(shift, weights_, products_);
    Index halvings = 0;
    while (value(shift, weights, products) > before + kLevelValues * std::abs(before)) {
      if (++halvings > kMostHalvings) return std::nullopt;
      weights = (weights + weights_) / 2;
      products = (products + products_) / 2;
    }
    weights_ = std::move(weights);
    products_ = std::move(products);
    if (!update_face() && halvings == 0) return box_.clip(products_);
  }
  return std::nullopt;
}

}  // namespace pcridge
