#pragma once

#include "data/data.h"
#include "data/summary.h"
#include "linalg/types.h"

namespace pcridge {

enum class Divisor {
  kNone,            // Columns keep their scale.
  kSample,          // Standard deviations divide by W - 1, as in pls.
  kPopulation,      // They divide by W, as in glmnet.
  kRootMeanSquare,  // As kSample, but about zero if the data are not centred, as in prcomp.
};

struct Preprocessing {
  bool centre = true;
  Divisor divisor = Divisor::kNone;
  // Multiplies each column after scaling: zero drops it, infinity leaves it unpenalised.
  Vector factor;
};

// What a column's squares are divided by, for `count` rows of this total weight.
double variance_divisor(double weight, Index count, Divisor divisor);

// How one training set turns X into Z = sqrt(w) (X - centre) multiplier.
struct Scaling {
  static Scaling of(const Data& data, const Preprocessing& steps, const Summary& summary,
                    Index count);
  static Scaling of(const Data& data, const Preprocessing& steps, const Sample& sample);
  // Takes the responses' figures from `sample`, and keeps the predictors'.
  Scaling with_responses_of(const Data& data, const Sample& sample) const;

  // The dimensions that centring leaves.
  Index free_rows() const { return count - (centred ? 1 : 0); }
  Vector penalised_multiplier() const {
    Vector kept = multiplier;
    assign_rows(Vector::Zero(unpenalised.size()), unpenalised, kept);
    return kept;
  }

  bool centred = true;
  Index count = 0;
  double weight = 0;
  // Z is the scaled data times this power of two, which brings its largest column near unit norm.
  double gain = 1;
  Indices penalised;
  Indices unpenalised;
  Indices constant;
  Indices unscaled;         // Constant too, but fitted for want of an intercept.
  Vector centre;            // In the predictors' frame.
  Vector multiplier;        // Zero for a column that is not fitted.
  Vector deviation;         // What scaling divides by, in the user's units.
  Vector spread;            // Each column's standard deviation, with divisor W, in the same units.
  Vector norms;             // Of the penalised columns of Z.
  Vector noise;             // The norm of the rounding error in each column of Z.
  double x_unevenness = 1;  // The largest squared norm over the least.
  Vector y_centre;
  Vector y_squares;  // Zero for a constant response.
};

}  // namespace pcridge
