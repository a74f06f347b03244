#include "solve/subspace.h"

#include <utility>

#include "linalg/products.h"
#include "runtime/runtime.h"
#include "solve/eigen_factorisations.h"

namespace pcridge {
namespace {

// Borders a symmetric matrix with its new last columns.
void extend(Matrix& symmetric, const MatrixView& columns) {
  symmetric.conservativeResize(columns.rows(), columns.rows());
  symmetric.rightCols(columns.cols()) = columns;
  symmetric.bottomRows(columns.cols()) = columns.transpose();
}

}  // namespace

Subspace::Subspace(BlockOperator times, Vector sizes)
    : times_(std::move(times)), sizes_(std::move(sizes)), basis_(sizes_.size(), 0) {}

// Gram and Schmidt's method, since the basis grows a column at a time, which Eigen's QR cannot.
void Subspace::add(const MatrixView& solutions) {
  const Index before = basis_.cols();
  require_memory(volume(basis_.rows(), before + 2 * solutions.cols()), "the solutions' span");
  basis_.conservativeResize(Eigen::NoChange, before + solutions.cols());
  Index count = before;
  for (Index l = 0; l < solutions.cols(); ++l) {
    Vector v = solutions.col(l) / safe_norm(solutions.col(l).cwiseProduct(sizes_));
    const auto known = basis_.leftCols(count);
    for (int pass = 0; pass < 2; ++pass) {
      add_product(Transpose::kNeither, -1, known,
                  crossproduct(known, v.cwiseProduct(sizes_.cwiseAbs2())), v);
    }
    const double novelty = safe_norm(v.cwiseProduct(sizes_));
    if (novelty > kLeastNovelty) basis_.col(count++) = v / novelty;
  }
  basis_.conservativeResize(Eigen::NoChange, count);
  if (count == before) return;
  const auto added = basis_.rightCols(count - before);
  extend(gram_, crossproduct(basis_, times_(added)));
  extend(mass_, crossproduct(basis_, added));
}

Matrix Subspace::solve(const MatrixView& residuals, const VectorView& shifts) const {
  Matrix coordinates = crossproduct(basis_, residuals);
  for (Index l = 0; l < shifts.size() && basis_.cols() > 0; ++l) {
    const Eigen::LLT<Matrix> factor(gram_ + shifts[l] * mass_);
    if (factor.info() == Eigen::Success) {
      factor.solveInPlace(coordinates.col(l));
    } else {
      coordinates.col(l).setZero();
    }
  }
  return product(basis_, coordinates);
}

}  // namespace pcridge
