#include "likelihood/preconditioner.h"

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

Preconditioner::Preconditioner(const Likelihood& likelihood, const VectorView& parameters,
                               Index rank)
    : weight_(likelihood.loss().sample().weights.sum()), point_(parameters) {
  const Index f = likelihood.free_size();
  const Index m = likelihood.size() - f;
  require_memory(volume(8, f + m, f + rank), "the curvature of the likelihood");
  Matrix directions = Matrix::Identity(f + m, f + rank);
  if (rank < m) directions.bottomRightCorner(m, rank) = probe_matrix(m, rank, 0);
  const Matrix images = likelihood.hessian_times(parameters, directions);

  const Eigenpairs free = positive_eigenpairs(images.topLeftCorner(f, f));
  if (f > 0) least_free_curvature_ = free.values[f - 1];
  const Matrix root = inverse_root(free);
  free_inverse_ = product(root, root.transpose());
  coupling_ = product(images.bottomLeftCorner(m, f), free_inverse_);

  Matrix schur = images.bottomRightCorner(m, rank);
  add_product(Transpose::kNeither, -1, coupling_, images.topRightCorner(f, rank), schur);
  penalised_ = rank < m ? nystrom(directions.bottomRightCorner(m, rank), schur)
                        : graded_eigenpairs(std::move(schur), images.diagonal().tail(m));
}

double Preconditioner::omitted_curvature() const {
  return rank() > 0 && rank() < coupling_.rows() ? curvatures()[rank() - 1] : 0;
}

Matrix Preconditioner::solve(const MatrixView& gradients, const VectorView& shifts) const {
  const Index f = coupling_.cols();
  const Index m = coupling_.rows();
  Matrix steps = gradients;
  auto penalised = steps.bottomRows(m);
  add_product(Transpose::kNeither, -1, coupling_, gradients.topRows(f), penalised);

  Matrix along = crossproduct(penalised_.vectors, penalised);
  for (Index b = 0; b < shifts.size(); ++b) {
    const double elsewhere = rank() < m ? 1 / (omitted_curvature() + shifts[b]) : 0;
    along.col(b).array() *= (curvatures().array() + shifts[b]).inverse() - elsewhere;
    penalised.col(b) *= elsewhere;
  }
  add_product(Transpose::kNeither, 1, penalised_.vectors, along, penalised);

  steps.topRows(f) =
      product(free_inverse_, gradients.topRows(f)) - crossproduct(coupling_, penalised);
  return steps;
}

}  // namespace pcridge
