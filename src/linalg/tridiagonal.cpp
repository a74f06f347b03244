#include "linalg/tridiagonal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "linalg/products.h"
#include "linalg/rank_one.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// Implicit QR steps with Wilkinson's shift, for a T whose norm is near one. They leave its
// eigenvalues on the diagonal, and rotate the columns of `vectors`, which may have no rows.
// Eigen's would take most of the time of a PCA that wants every value but few vectors.
void diagonalize(Vector& d, Vector e, Matrix& vectors) {
  const auto is_coupled = [&](Index i) {
    return std::abs(e[i]) > kEpsilon / 2 * (std::abs(d[i]) + std::abs(d[i + 1]) + kEpsilon);
  };
  for (Index last = d.size() - 1, steps = 0; last > 0;) {
    Index first = last;
    while (first > 0 && is_coupled(first - 1)) --first;
    if (first == last) {
      --last;
      continue;
    }
    require_eigenvalues(++steps <= kMostStepsPerEigenvalue * d.size());
    const double half = (d[last - 1] - d[last]) / 2;
    const double square = e[last - 1] * e[last - 1];
    const double shift =
        d[last] - square / (half + std::copysign(std::sqrt(half * half + square), half));
    // Each rotation moves the entry outside the band, the bulge, one row down.
    double lead = d[first] - shift;
    double bulge = e[first];
    for (Index i = first; i < last; ++i) {
      const double length = std::sqrt(lead * lead + bulge * bulge);
      const double cosine = length > 0 ? lead / length : 1;
      const double sine = length > 0 ? bulge / length : 0;
      if (i > first) e[i - 1] = length;
      const double mixed = sine * (d[i + 1] - d[i]) + 2 * cosine * e[i];
      d[i] += sine * mixed;
      d[i + 1] -= sine * mixed;
      lead = e[i] = cosine * mixed - e[i];
      bulge = sine * e[i + 1];
      e[i + 1] *= i + 1 < last ? cosine : 1;
      for (Index k = 0; k < vectors.rows(); ++k) {
        const double left = vectors(k, i);
        vectors(k, i) = cosine * left + sine * vectors(k, i + 1);
        vectors(k, i + 1) = cosine * vectors(k, i + 1) - sine * left;
      }
    }
  }
}

double unit_above(double norm) { return norm > 0 ? std::ldexp(1.0, std::ilogb(norm) + 1) : 1; }

// The `count` leading eigenpairs of a T whose norm is near one, by Cuppen's method. T is two
// uncoupled halves minus a term of rank one, so its eigenvectors are products of theirs and of a
// secular equation's. LAPACK's own version would leave those products to R's BLAS.
Eigenpairs divide_and_conquer(Vector diagonal, Vector off_diagonal, Index count) {
  const Index size = diagonal.size();
  if (size <= kUndivided) {
    Matrix vectors = Matrix::Identity(size, size);
    diagonalize(diagonal, std::move(off_diagonal), vectors);
    const Indices order = descending_order(diagonal).head(count);
    return {select_rows(diagonal, order), select_columns(vectors, order)};
  }
  const std::array<Index, 3> bounds{0, size / 2, size};
  const double coupling = off_diagonal[bounds[1] - 1];
  diagonal.segment(bounds[1] - 1, 2).array() += std::abs(coupling);
  std::array<Eigenpairs, 2> halves;
  parallel_for(2, volume(size, size, size + 500), [&](Index h) {
    const Index rows = bounds[h + 1] - bounds[h];
    halves[h] = divide_and_conquer(diagonal.segment(bounds[h], rows),
                                   off_diagonal.segment(bounds[h], rows), rows);
  });

  Vector values(size);
  Vector z(size);
  values.head(bounds[1]) = halves[0].values;
  values.tail(size - bounds[1]) = halves[1].values;
  z.head(bounds[1]) = halves[0].vectors.row(bounds[1] - 1);
  z.tail(size - bounds[1]) = -std::copysign(1.0, coupling) * halves[1].vectors.row(0);
  Indices order = index_range(size);
  std::inplace_merge(order.data(), order.data() + bounds[1], order.data() + size,
                     [&](int i, int j) { return values[i] > values[j]; });
  Eigenpairs pairs = all_downdated_pairs(select_rows(values, order).col(0),
                                         std::sqrt(std::abs(coupling)) * select_rows(z, order));

  parallel_blocks(count, 128, volume(size, size, count), [&](Index first, Index width) {
    auto vectors = pairs.vectors.middleCols(first, width);
    Matrix by_half(size, width);
    assign_rows(vectors, order, by_half);
    vectors.setZero();
    for (int h = 0; h < 2; ++h) {
      const Index rows = halves[h].values.size();
      add_product(Transpose::kNeither, 1, halves[h].vectors, by_half.middleRows(bounds[h], rows),
                  vectors.middleRows(bounds[h], rows));
    }
  });
  pairs.values.conservativeResize(count);
  pairs.vectors.conservativeResize(Eigen::NoChange, count);
  return pairs;
}

}  // namespace

double Tridiagonal::norm() const {
  double largest = 0;
  for (Index i = 0; i < size(); ++i) {
    const double above = i > 0 ? std::abs(off_diagonal[i - 1]) : 0;
    largest = std::max(largest, std::abs(diagonal[i]) + above + std::abs(off_diagonal[i]));
  }
  return largest;
}

// By Sylvester's law, as many as T - bound I has positive pivots.
Index Tridiagonal::count_above(double bound) const {
  constexpr double kTiny = std::numeric_limits<double>::min();
  Index count = 0;
  double carried = 0;
  for (Index i = 0; i < size(); ++i) {
    const double pivot = diagonal[i] - bound - carried;
    count += pivot > 0 ? 1 : 0;
    carried = off_diagonal[i] * off_diagonal[i] / (pivot != 0 ? pivot : -kTiny);
  }
  return count;
}

// LDL' without pivoting, which is stable for a positive definite matrix, for all shifts at once.
Matrix Tridiagonal::solve(const VectorView& shifts, const MatrixView& rhs) const {
  Eigen::ArrayXXd inverse_pivots(shifts.size(), size());
  Eigen::ArrayXd carried = Eigen::ArrayXd::Zero(shifts.size());
  for (Index i = 0; i < size(); ++i) {
    inverse_pivots.col(i) = (shifts.array() + diagonal[i] - carried).inverse();
    carried = off_diagonal[i] * off_diagonal[i] * inverse_pivots.col(i);
  }
  Matrix solution(size(), shifts.size() * rhs.cols());
  Eigen::ArrayXXd x(shifts.size(), size());
  for (Index r = 0; r < rhs.cols(); ++r) {
    carried.setZero();
    for (Index i = 0; i < size(); ++i) {
      x.col(i) = (rhs(i, r) - carried) * inverse_pivots.col(i);
      carried = off_diagonal[i] * x.col(i);
    }
    for (Index i = size() - 2; i >= 0; --i) {
      x.col(i) -= off_diagonal[i] * inverse_pivots.col(i) * x.col(i + 1);
    }
    for (Index l = 0; l < shifts.size(); ++l) solution.col(l * rhs.cols() + r) = x.row(l);
  }
  return solution;
}

// The trace is the derivative in the shift of the log determinant, which is the pivots' product.
Vector Tridiagonal::inverse_traces(const VectorView& shifts) const {
  Eigen::ArrayXd traces = Eigen::ArrayXd::Zero(shifts.size());
  Eigen::ArrayXd carried = traces;
  Eigen::ArrayXd term = traces;
  Eigen::ArrayXd inverse_pivots = traces;
  for (Index i = 0; i < size(); ++i) {
    inverse_pivots = (shifts.array() + diagonal[i] - carried).inverse();
    term = (1 + carried * term) * inverse_pivots;
    traces += term;
    carried = off_diagonal[i] * off_diagonal[i] * inverse_pivots;
  }
  return traces;
}

Vector Tridiagonal::eigenvalues() const {
  const double unit = unit_above(norm());
  Vector values = diagonal / unit;
  Matrix none;
  diagonalize(values, off_diagonal / unit, none);
  return unit * select_rows(values, descending_order(values));
}

// By bisection.
double Tridiagonal::eigenvalue(Index k) const {
  double middle = 0;
  double reach = norm();
  for (int bit = 0; bit < std::numeric_limits<double>::digits; ++bit) {
    reach /= 2;
    middle += count_above(middle) > k ? reach : -reach;
  }
  return middle;
}

Eigenpairs Tridiagonal::leading_eigenpairs(Index count) const {
  if (count == 0) return {Vector(), Matrix(size(), 0)};
  const double unit = unit_above(norm());
  Eigenpairs pairs = divide_and_conquer(diagonal / unit, off_diagonal / unit, count);
  pairs.values *= unit;
  return pairs;
}

}  // namespace pcridge
