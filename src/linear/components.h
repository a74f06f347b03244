#pragma once

#include <memory>

#include "reduce/reducer.h"

namespace pcridge {

// At most `count` components of one training set, fewer if the rank is short.
struct Decomposition {
  Decomposition(Reducer& reducer, Index fold, Index count);

  std::unique_ptr<Problem> problem;
  Components components;
};

// The regressions on the first 1, 2, ..., `fits` components, which stop growing at the rank.
Matrix regression_path(const Components& components, Index fits);

}  // namespace pcridge
