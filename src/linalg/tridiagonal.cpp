#include "linalg/tridiagonal.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/lapack.h"
#include "linalg/products.h"
#include "linalg/runtime.h"

namespace pcridge {

double Tridiagonal::norm() const {
  double largest = 0;
  for (Index i = 0; i < size(); ++i) {
    const double above = i > 0 ? std::abs(off_diagonal[i - 1]) : 0;
    largest = std::max(largest, std::abs(diagonal[i]) + above + std::abs(off_diagonal[i]));
  }
  return largest;
}

// By Sylvester's law, when every pivot of T - bound I is positive.
bool Tridiagonal::exceeds(double bound) const {
  double carried = 0;
  for (Index i = 0; i < size(); ++i) {
    const double pivot = diagonal[i] - bound - carried;
    if (!(pivot > 0)) return false;
    carried = off_diagonal[i] * off_diagonal[i] / pivot;
  }
  return true;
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

Vector Tridiagonal::eigenvalues() const {
  Tridiagonal work = *this;
  lapack::tridiagonal_eigenvalues(static_cast<int>(size()), work.diagonal.data(),
                                  work.off_diagonal.data());
  return work.diagonal.reverse();
}

Eigenpairs Tridiagonal::leading_eigenpairs(Index count) const {
  if (count == 0) return {Vector(), Matrix(size(), 0)};
  const int rows = static_cast<int>(size());
  // Inverse iteration is the faster for a few vectors, unless eigenvalues tie, where it can fail.
  constexpr Index kFewVectors = 32;
  constexpr double kTie = 1e-10;
  if (count <= kFewVectors || 3 * count <= size()) {
    const Vector values = eigenvalues().head(count);
    const Vector ascending = values.reverse();
    const bool distinct =
        values[0] > 0 &&
        ((values.head(count - 1) - values.tail(count - 1)).array() > kTie * values[0]).all();
    Matrix vectors(size(), count);
    if (distinct && lapack::tridiagonal_eigenvectors(rows, diagonal.data(), off_diagonal.data(),
                                                     static_cast<int>(count), ascending.data(),
                                                     vectors.data())) {
      return {values, vectors.rowwise().reverse()};
    }
  }
  Tridiagonal work = *this;
  Vector values(size());
  Matrix vectors(size(), size());
  lapack::tridiagonal_eigenpairs(rows, work.diagonal.data(), work.off_diagonal.data(),
                                 values.data(), vectors.data());
  return {values.tail(count).reverse(), vectors.rightCols(count).rowwise().reverse()};
}

Tridiagonalization::Tridiagonalization(Matrix symmetric)
    : packed_(std::move(symmetric)), tau_(std::max<Index>(packed_.rows() - 1, 0)) {
  checkpoint();
  kernels().tridiagonalize(as_output(packed_), tau_.data());
  tridiagonal_ = {packed_.diagonal(), Vector::Zero(packed_.rows())};
  for (Index i = 0; i < tau_.size(); ++i) tridiagonal_.off_diagonal[i] = packed_(i + 1, i);
  checkpoint();
}

void Tridiagonalization::rotate(Direction direction, MatrixSpan b) const {
  const Index count = tau_.size();
  apply_reflectors(packed_.bottomLeftCorner(count, count), tau_, direction, b.bottomRows(count));
}

Eigenpairs Tridiagonalization::leading_eigenpairs(Index count) const {
  Eigenpairs pairs = tridiagonal_.leading_eigenpairs(count);
  rotate(Direction::kForward, pairs.vectors);
  return pairs;
}

}  // namespace pcridge
