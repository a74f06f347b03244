#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "fit/results.h"
#include "tuning/criterion.h"
#include "tuning/response_errors.h"

namespace pcridge {

struct ResponseRequest {
  ResponseScoring scoring;
  // If there are no penalties, this is given the top and the bottom of each response's own default
  // grid, as two rows, and gives those that they are to share.
  std::function<Vector(const Matrix& ends)> share_grid;
  Criterion criterion;
  // Without a criterion, the penalties to fit: a row for each model, and a column a response.
  Matrix chosen;
  double observations;
  bool predictions;  // Keep the held-out ones?
};

// One fit of each response, at its own penalty.
struct ResponseFits {
  Vector lambda;
  Stored slopes;
  Vector at_origin;
  Vector intercepts;
  Vector deviances;
  Vector df;
};

struct ResponseResults {
  ScalingResults scaling;
  Vector lambda;
  Stored means = {};  // Of the criterion, by penalty and response.
  Stored errors = {};
  std::optional<Stored> predictions = {};
  // At the best penalties and, for held-out rows, at the largest within a standard error of those.
  std::vector<ResponseFits> fits = {};
  Vector least = {};  // The criterion at the best.
  Vector ratios = {};
  Vector null_deviances = {};
  Vector variances = {};  // Of the errors, by REML.
  Vector slope_variances = {};
};

// The reducer's data must be without_responses().
ResponseResults fit_responses(Reducer& reducer, const Responses& responses, ResponseRequest request,
                              const std::vector<Draw>& draws, Storage& storage);

}  // namespace pcridge
