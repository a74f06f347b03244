#pragma once

#include <optional>

#include "tuning/responses.h"
#include "validation/resampling.h"

namespace pcridge {

struct ResponseScoring {
  Vector lambda;
  PenaltyUnits units;
  bool absolute;  // Is the loss the absolute error, not its square?
  bool grouped;   // Is the standard error taken over folds, not over rows?
};

// Validates each response at each penalty, without forming any slopes. Adds each draw's mean losses
// and their standard errors, penalties by responses, to `means` and `errors`. The first draw's
// `predictions` are laid out as in Scores.
void validate_responses(Reducer& whole, const Responses& responses, const std::vector<Draw>& draws,
                        const ResponseScoring& scoring, MatrixSpan means, MatrixSpan errors,
                        const std::optional<Stored>& predictions);

}  // namespace pcridge
