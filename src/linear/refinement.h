#pragma once

#include <optional>

#include "reduce/reducer.h"

namespace pcridge {

// Polynomial designs cancel so many digits that least squares is worth refining, with residuals
// in twice the precision. Only designs of few columns pay for it.
class Refinement {
 public:
  static bool applies(const Problem& problem);
  Refinement(const Problem& problem, Components all);

  // Corrects the fit of response r, whose slopes and intercept at zero are in the user's units.
  void correct(Index r, VectorSpan slopes, double& intercept) const;

 private:
  const Problem& problem_;
  Vector values_;
  Matrix loadings_;  // On the columns in their frame.
};

}  // namespace pcridge
