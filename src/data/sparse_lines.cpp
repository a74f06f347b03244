#include "data/sparse_lines.h"

#include <array>

#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// Four sums, so that no addition waits for the one before.
double dot(SparseVector x, const double* dense) {
  const auto term = [&](Index k) { return x.values[k] * dense[x.indices[k]]; };
  std::array<double, 4> sums{};
  Index k = 0;
  for (; k + 4 <= x.size; k += 4) {
#pragma GCC unroll 4
    for (int t = 0; t < 4; ++t) sums[t] += term(k + t);
  }
  double sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  for (; k < x.size; ++k) sum += term(k);
  return sum;
}

void add_multiple(double factor, SparseVector x, double* dense) {
#pragma GCC unroll 4
  for (Index k = 0; k < x.size; ++k) dense[x.indices[k]] += factor * x.values[k];
}

}  // namespace

Matrix padded_transpose(const MatrixView& a) {
  if (a.cols() == 1) return Matrix::Map(a.data(), 1, a.rows());
  Matrix transposed(padded(a.cols()), a.rows());
  parallel_blocks(a.rows(), kBlockRows, volume(kFlopsPerSparseEntry, transposed.size()),
                  [&](Index first, Index size) {
                    transposed.middleCols(first, size).setZero();
                    transposed.block(0, first, a.cols(), size) =
                        a.middleRows(first, size).transpose();
                  });
  return transposed;
}

Matrix SparseLines::times(const IndexView& which, const MatrixView& dense) const {
  Matrix products(dense.rows(), which.size());
  const auto multiply = loops().sparse_product;
  const Input operand = as_input(dense);
  for (Index i = 0; i < which.size(); ++i) {
    if (operand.rows == 1) {
      products(i) = dot((*this)[which[i]], operand.data);
    } else {
      multiply(operand, (*this)[which[i]], products.col(i).data());
    }
  }
  return products;
}

void SparseLines::add_multiples(const IndexView& which, const MatrixView& factors,
                                MatrixSpan dense) const {
  const auto add = loops().add_sparse_outer_product;
  const Output sums = as_output(dense);
  for (Index i = 0; i < which.size(); ++i) {
    if (sums.rows == 1) {
      add_multiple(factors(0, i), (*this)[which[i]], sums.data);
    } else {
      add(factors.col(i).data(), (*this)[which[i]], sums);
    }
  }
}

}  // namespace pcridge
