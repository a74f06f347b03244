#pragma once

#include <optional>

#include "linear/components.h"

namespace pcridge {

// Scaling the columns afresh without one row multiplies their squares by mean (1 + excess), where
// each excess is about z^2 / n. Among the components of all the rows, with loadings V, that is
// mean (I + N) for the small matrix N = V' diag(excess) V, which is known by its products.
class Rescaling {
 public:
  struct Change {
    double mean;
    Vector excess;
  };

  Rescaling(const Decomposition& all, Divisor divisor);
  // How many products with V would cost as much as refitting.
  static double affordable_products(Index predictors, Index rank);

  const Matrix& loadings() const { return loadings_; }
  // Nothing if the row holds too much of some column.
  std::optional<Change> without(Index row) const;
  // The `count` leading pairs of (diag(values) - z z') (I + N) x = value x, each with (I + N) x for
  // its vector and scaled to x'(I + N) x = 1. Nothing if they do not converge.
  std::optional<Eigenpairs> downdated_pairs(Index row, const VectorView& values,
                                            const VectorView& z, Index count) const;

 private:
  const Data& data_;
  const Scaling& scaling_;
  Divisor divisor_;
  Matrix loadings_;
  Vector shares_;  // Of each column in the loadings' squares.
  ColumnSpread spread_;
};

}  // namespace pcridge
