#pragma once

#include <vector>

#include "linalg/types.h"

namespace pcridge {

// The squared error on held-out rows at any number of shifts, for the price of one product.
//
// In an orthonormal basis with inverse eigenvalues e, the fit has coordinates g u, where
// g = 1 / (1 + k e). With T and h the test rows' inner products of the basis with itself and with
// y, the error is y'y - 2 sum(g u h) + sum_jl g_j g_l u_j u_l T_jl. Partial fractions,
//   g_j g_l = (e_j g_j - e_l g_l) / (e_j - e_l),
// turn the double sum into a single one. For nearly tied values they would cancel, and there
// g_j g_l is the mean of g_j^2 and g_l^2, but for the square of the gap.
class HeldOutSquares {
 public:
  // The inverses of ties must be neighbours.
  HeldOutSquares(Matrix gram, Vector inverses);

  // Each argument has a column, or an entry, for each response: u, h, y'y and the shifts. Gives
  // those whose `errors` it left alone, since the sum would lose them to cancellation.
  std::vector<int> write(const MatrixView& coordinates, const MatrixView& tested,
                         const VectorView& totals, const MatrixView& shifts,
                         MatrixSpan errors) const;

 private:
  // T between one direction and those from `first` on that are tied with it, itself included.
  struct Ties {
    Index first;
    Vector products;
  };

  Vector inverses_;
  Matrix coupling_;  // T_jl e_j / (e_j - e_l), and zero for ties.
  std::vector<Ties> ties_;
};

}  // namespace pcridge
