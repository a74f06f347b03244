#pragma once

#include <memory>
#include <optional>

#include "reduce/problem.h"
#include "reduce/reducer.h"

namespace pcridge {

// Leading terms of Z = U D V'.
struct Components {
  Index count() const { return values.size(); }
  // The regressions on the first 1, 2, ..., `fits` components, which stop growing at the rank.
  Matrix regression_path(Index fits) const;

  Vector values;      // D
  Matrix directions;  // The coordinates whose scaled slopes are V.
  Matrix responses;   // U'y
};

// At most `count` components, fewer if the rank is short. Gives nothing if the problem's route
// cannot find them accurately.
std::optional<Components> principal_components(const Problem& problem, Index count);

// Every component of a problem on the orthogonal route.
Components factor_components(const Problem& problem);

struct Decomposition {
  Decomposition(Reducer& reducer, Index fold, Index count);

  std::unique_ptr<Problem> problem;
  Components components;
};

// x -> matrix x, for the routes that square Z.
Operator gram_operator(const Problem& problem);

}  // namespace pcridge
