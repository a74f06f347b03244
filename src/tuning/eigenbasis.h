#pragma once

#include "linear/components.h"

namespace pcridge {

// The same rows and folds with one response of zeros, so that nothing is reduced but x.
Data without_responses(const Data& data);

// Directions among the rows that are orthonormal in one training set: all its components, and then
// the free ones, which the intercept and the unpenalised columns span. At shift k, ridge keeps the
// share 1 / (1 + k / d) of any response's coordinate along each, where d is infinite if it is free.
class Eigenbasis {
 public:
  // The reducer's data must be without_responses().
  Eigenbasis(Reducer& reducer, Index fold);

  const Scaling& scaling() const { return decomposition_.problem->scaling; }
  const Sample& sample() const { return sample_; }
  Index rank() const { return decomposition_.components.count(); }
  Index size() const { return map_.cols(); }
  Vector eigenvalues() const { return decomposition_.components.values.cwiseAbs2(); }
  Vector inverse_eigenvalues() const;  // With zeros for the free directions.
  // Z'U, with a row for each predictor.
  Matrix scaled_loadings() const;

  // What some rows of `data` add to its responses' coordinates. The sums of other rows add to them,
  // and serve every training set.
  static Matrix sums(const Data& data, const IndexView& rows);
  Index sums_size() const { return map_.rows(); }
  Matrix coordinates(const MatrixView& sums) const;

  // The directions at any rows, and their weighted inner products over those.
  Matrix values(const IndexView& rows) const;
  Matrix gram(const IndexView& rows) const;
  // The fits that have the given coordinates.
  LinearPath fits(const MatrixView& coordinates) const;

 private:
  const Data& data() const { return decomposition_.problem->data; }
  Matrix whitened_directions() const;

  Decomposition decomposition_;
  Sample sample_;
  LinearPath free_;
  // For tall data each direction's slopes, and then its intercept. Otherwise its value in each row.
  Matrix map_;
};

// The free directions of a training set, as fits.
LinearPath free_directions(const Data& data, const Sample& sample, const Scaling& scaling);

}  // namespace pcridge
