#pragma once

#include <vector>

#include "linalg/types.h"

namespace pcridge {

// Interpolates sums of terms c / (shift + d), for any d in a known range, by rational functions in
// Newton's form. Each node and pole is put where the error is largest (Leja and Bagby), so the
// first few serve for a few digits, and the number grows only with the logarithm of the range.
class ShiftInterpolation {
 public:
  ShiftInterpolation(double least_shift, double largest_shift, double least_d, double largest_d);

  const Vector& nodes() const { return nodes_; }  // The least shift comes first.
  // How many give each term this relative error. More than there are, if they cannot.
  Index nodes_for(double error) const;
  // Newton's coefficients, from the values at the first nodes in each column.
  Matrix coefficients(Matrix values) const;
  Matrix basis(const VectorView& shifts, Index count) const;  // One row a shift.

 private:
  Vector nodes_;
  Vector poles_;   // Negated.
  Vector scales_;  // Which make each basis function one at its own node.
  Vector errors_;  // Entry m is that of m nodes.
  Matrix at_nodes_;
};

}  // namespace pcridge
