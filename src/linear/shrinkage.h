#pragma once

#include "linalg/types.h"

namespace pcridge {

// How well ridge fits some responses at any shift k, from all the eigenvalues d of Z'Z. The fit
// leaves the share s = k / (d + k) of a response's coordinate along each component.
class Shrinkage {
 public:
  // `coordinates` are U'y, with a column for each response, and `unexplained` are the squares that
  // least squares leaves. `free_rows` counts the dimensions that unpenalised columns leave.
  Shrinkage(Vector eigenvalues, const MatrixView& coordinates, Vector unexplained,
            double free_rows);

  double residual_squares(double shift) const;
  double residual_df(double shift) const;
  // The shift at which the components have `df` degrees of freedom, from zero to their number.
  double shift_for(double df) const;

  // The model behind REML draws the slopes of Z from N(0, variance / k), and the weighted errors
  // from N(0, variance). Each response has its own variance.
  Vector variances(double shift) const;
  Vector slope_variances(double shift, double gain) const;  // On Z without its `gain`.
  // Minus the log-likelihood of the free dimensions, at those variances.
  double reml(double shift) const;
  // Where that is least, which may be zero or infinity.
  double reml_shift() const;

 private:
  // sum(s (linear + s square))
  double share_sum(const VectorView& linear, const VectorView& square, double shift) const;
  double penalised_squares(Index response, double shift) const;
  double reml_slope(double shift) const;  // Twice the derivative in log(k).
  bool interpolates() const { return volume(eigenvalues_.size()) >= free_rows_; }

  Vector eigenvalues_;
  Vector inverses_;
  Matrix squares_;
  Vector unexplained_;
  double free_rows_;
  Vector zeros_;
  Vector ones_;
};

}  // namespace pcridge
