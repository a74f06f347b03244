#pragma once

#include <memory>

#include "reduce/reducer.h"

namespace pcridge {

// At most `count` components of one training set, fewer if the rank is short.
struct Decomposition {
  // It must find all the singular values too, if they are to be `complete`.
  Decomposition(Reducer& reducer, Index fold, Index count, bool complete = false,
                double most_condition = kMostCondition);

  std::unique_ptr<Problem> problem;
  Components components;
  std::optional<Vector> all_values;
};

// The regressions on the first 1, 2, ..., `fits` components, which stop growing at the rank.
Matrix regression_path(const Components& components, Index fits);

}  // namespace pcridge
