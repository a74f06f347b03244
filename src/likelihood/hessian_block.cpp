#include "likelihood/hessian_block.h"

#include <algorithm>
#include <utility>

#include "linalg/lanczos.h"
#include "linalg/products.h"
#include "linalg/svd.h"
#include "linalg/tridiagonalization.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// Eigenvalues at rounding level are raised to it, so that they can be inverted.
Eigenpairs positive_eigenpairs(Matrix symmetric) {
  const Index size = symmetric.rows();
  Eigenpairs pairs = Tridiagonalization(std::move(symmetric)).leading_eigenpairs(size);
  if (size == 0) return pairs;
  pairs.values = pairs.values.cwiseMax(std::max(kLeastInvertible, 16 * kEpsilon * pairs.values[0]));
  return pairs;
}

// Columns of very different sizes would hide the small eigenvalues. With S = D V L V' D for a
// diagonal D of those sizes, they are the squared singular values of L^(1/2) V' D, which keep their
// digits.
Eigenpairs graded_eigenpairs(Matrix symmetric, const VectorView& squares) {
  const Index size = symmetric.rows();
  if (size == 0 || squares.maxCoeff() <= kMostCondition * squares.minCoeff()) {
    return positive_eigenpairs(std::move(symmetric));
  }
  const Vector sizes = squares.cwiseMax(squares.maxCoeff() / kLargestSquarable).cwiseSqrt();
  const Vector inverses = sizes.cwiseInverse();
  const Eigenpairs even =
      positive_eigenpairs(inverses.asDiagonal() * symmetric * inverses.asDiagonal());
  const Matrix root =
      even.values.cwiseSqrt().asDiagonal() * even.vectors.transpose() * sizes.asDiagonal();
  Svd svd = reduced_svd(root, Vector::Zero(size), size);
  if (svd.values.size() < size) return positive_eigenpairs(std::move(symmetric));
  return {svd.values.cwiseAbs2().cwiseMax(kLeastInvertible), std::move(svd.right)};
}

Matrix inverse_root(const Eigenpairs& pairs) {
  return pairs.vectors.array().rowwise() / pairs.values.array().sqrt().transpose();
}

// S ~ Y (O'Y)^-1 Y' = B B', for Y = S O.
Eigenpairs nystrom(const Matrix& probes, const Matrix& images) {
  const Matrix b = product(images, inverse_root(positive_eigenpairs(crossproduct(probes, images))));
  Eigenpairs pairs = positive_eigenpairs(crossproduct(b, b));
  pairs.vectors = product(b, inverse_root(pairs));
  return pairs;
}

}  // namespace

HessianBlock::HessianBlock(const MatrixView& hessian, Index free) {
  const Index m = hessian.rows() - free;
  const Vector diagonal = hessian.diagonal();  // Eigen cannot take a part of an empty one in place.
  penalised_ = graded_eigenpairs(eliminate(hessian, free), diagonal.tail(m));
  if (m > 0) top_ = penalised_.values[0];
}

HessianBlock::HessianBlock(const BlockOperator& times, Index free, const VectorView& sizes,
                           Index rank) {
  const Index m = sizes.size();
  const Matrix probes = probe_matrix(m, rank, 0);
  const Vector inverses = sizes.cwiseInverse();
  Matrix directions = Matrix::Identity(free + m, free + rank);
  directions.bottomRightCorner(m, rank) = inverses.asDiagonal() * probes;
  const Eigenpairs even =
      nystrom(probes, inverses.asDiagonal() * eliminate(times(directions), free));

  // Directions that barely stand above the rest would cost more to apply than they save.
  const double least = even.values[rank - 1];
  const Index useful = (even.values.array() > kUsefulCurvature * least).count();
  floor_ = least * sizes.cwiseAbs2();
  penalised_ = {even.values.head(useful) / least, even.vectors.leftCols(useful)};
  const Matrix squares = penalised_.vectors.cwiseAbs2();
  along_ = crossproduct(squares, floor_.cwiseInverse()).cwiseInverse();
  top_ = std::max(floor_.maxCoeff(),
                  even.values[0] * even.vectors.col(0).cwiseProduct(sizes).squaredNorm());
}

Matrix HessianBlock::eliminate(const MatrixView& images, Index free) {
  const Index m = images.rows() - free;
  const Index rank = images.cols() - free;
  const Eigenpairs own = positive_eigenpairs(images.topLeftCorner(free, free));
  if (free > 0) least_free_curvature_ = own.values[free - 1];
  const Matrix root = inverse_root(own);
  free_inverse_ = product(root, root.transpose());
  coupling_ = product(images.bottomLeftCorner(m, free), free_inverse_);
  Matrix schur = images.bottomRightCorner(m, rank);
  add_product(Transpose::kNeither, -1, coupling_, images.topRightCorner(free, rank), schur);
  return schur;
}

// An approximation is E^(1/2) (I + V diag(c) V') E^(1/2), with E = floor + shift. Each c is what
// it would have to be if the floor were level, as it is for standardised columns.
void HessianBlock::solve(MatrixSpan gradients, const VectorView& shifts) const {
  const Index f = coupling_.cols();
  auto penalised = gradients.bottomRows(coupling_.rows());
  const auto for_each_column = [&](const std::function<void(Index)>& task) {
    parallel_for(shifts.size(), volume(4, kFlopsPerRead, gradients.size()), task);
  };
  const auto values = penalised_.values.array();
  add_product(Transpose::kNeither, -1, coupling_, gradients.topRows(f), penalised);
  if (floor_.size() == 0) {
    Matrix along = crossproduct(penalised_.vectors, penalised);
    for (Index b = 0; b < shifts.size(); ++b) along.col(b).array() /= values + shifts[b];
    penalised = product(penalised_.vectors, along);
  } else if (values.size() == 0) {
    for_each_column([&](Index b) { penalised.col(b).array() /= floor_.array() + shifts[b]; });
  } else {
    Matrix scales(floor_.size(), shifts.size());
    for_each_column([&](Index b) {
      scales.col(b) = (floor_.array() + shifts[b]).rsqrt();
      penalised.col(b).array() *= scales.col(b).array();
    });
    Matrix along = crossproduct(penalised_.vectors, penalised);
    for (Index b = 0; b < shifts.size(); ++b) {
      along.col(b).array() *= (1 - values) / (values + shifts[b] / along_.array());
    }
    add_product(Transpose::kNeither, 1, penalised_.vectors, along, penalised);
    for_each_column([&](Index b) { penalised.col(b).array() *= scales.col(b).array(); });
  }
  gradients.topRows(f) =
      product(free_inverse_, gradients.topRows(f)) - crossproduct(coupling_, penalised);
}

}  // namespace pcridge
