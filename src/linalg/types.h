#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "constants/accuracy.h"
#include "constants/costs.h"
#include "simd/eigen.h"

namespace pcridge {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Indices = Eigen::VectorXi;  // R bounds each dimension, but not their product, by 2^31.

// A view reads, and a span writes, storage that belongs to the caller.
using MatrixView = Eigen::Ref<const Matrix>;
using VectorView = Eigen::Ref<const Vector>;
using IndexView = Eigen::Ref<const Indices>;
using MatrixSpan = Eigen::Ref<Matrix>;
using VectorSpan = Eigen::Ref<Vector>;

// x -> A x, for a positive semidefinite A.
using Operator = std::function<Vector(const VectorView&)>;
// The same for several columns, in one pass.
using BlockOperator = std::function<Matrix(const MatrixView&)>;

// Eigenvalues descend.
struct Eigenpairs {
  Vector values;
  Matrix vectors;
};

// A product of sizes as a real number, for estimates of work and memory.
template <typename... Sizes>
constexpr double volume(Sizes... sizes) {
  return (static_cast<double>(sizes) * ...);
}

// Neither overflows nor underflows. Eigen's stableNorm() misaligns its buffer at our alignment.
inline double safe_norm(const VectorView& v) {
  const double largest = v.size() > 0 ? v.cwiseAbs().maxCoeff() : 0;
  return largest > 0 ? largest * (v / largest).norm() : 0;
}

inline Indices index_range(Index count) {
  Indices indices(count);
  for (Index i = 0; i < count; ++i) indices[i] = static_cast<int>(i);
  return indices;
}

inline Indices descending_order(const VectorView& values) {
  Indices order = index_range(values.size());
  std::stable_sort(order.data(), order.data() + order.size(),
                   [&](int i, int j) { return values[i] > values[j]; });
  return order;
}

inline Indices as_indices(const std::vector<int>& list) {
  return Eigen::Map<const Indices>(list.data(), static_cast<Index>(list.size()));
}

inline Matrix select_rows(const MatrixView& source, const IndexView& rows) {
  Matrix selected(rows.size(), source.cols());
  for (Index j = 0; j < source.cols(); ++j) {
    for (Index i = 0; i < rows.size(); ++i) selected(i, j) = source(rows[i], j);
  }
  return selected;
}

inline void assign_rows(const MatrixView& source, const IndexView& rows, MatrixSpan target) {
  for (Index j = 0; j < source.cols(); ++j) {
    for (Index i = 0; i < rows.size(); ++i) target(rows[i], j) = source(i, j);
  }
}

inline Matrix select_columns(const MatrixView& source, const IndexView& columns) {
  Matrix selected(source.rows(), columns.size());
  for (Index j = 0; j < columns.size(); ++j) selected.col(j) = source.col(columns[j]);
  return selected;
}

inline void append_columns(Matrix& whole, const MatrixView& part) {
  whole.conservativeResize(part.rows(), whole.cols() + part.cols());
  whole.rightCols(part.cols()) = part;
}

inline void append(Vector& whole, const VectorView& part) {
  whole.conservativeResize(whole.size() + part.size());
  whole.tail(part.size()) = part;
}

}  // namespace pcridge
