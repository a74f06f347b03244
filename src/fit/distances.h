#pragma once

#include "fit/results.h"
#include "reduce/reducer.h"

// Where rows lie among the components, from which intervals and outlier limits follow.

namespace pcridge {

// For some rows, with c = x - centre in the frame: the scores c `slopes`, and the squares of what
// c multiplier - scores loadings' leaves. Those are summed directly, since a difference of squares
// would cancel for rows that the components fit well.
struct RowParts {
  RowParts(const Predictors& x, const IndexView& rows, const VectorView& centre,
           const VectorView& multiplier, const MatrixView& slopes, const MatrixView& loadings);

  Matrix scores;
  Vector residual_squares;
};

// All the components of the penalised columns Z, once the unpenalised ones are taken out of them.
// Slopes and multipliers apply to the predictors in the user's units.
struct Spectrum {
  explicit Spectrum(Reducer& reducer);

  Vector multiplier;  // Which gives Z, and is zero for any other column.
  Vector values;
  Matrix loadings;
  Matrix free;     // The slopes that give an orthonormal basis Q of the unpenalised columns.
  Matrix overlap;  // Z'Q
};

// The rows of the first `folds`, in their order, each judged by the components of the other folds.
// Entries go by number of components, and residuals are laid out as in LinearPath.
struct HeldOutDistances {
  HeldOutDistances(Reducer& reducer, Index count, Index folds);

  Matrix leverages;  // Without the intercept's.
  Matrix residual_squares;
  Matrix residuals;
};

}  // namespace pcridge
