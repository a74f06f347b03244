#pragma once

#include <memory>
#include <optional>

#include "likelihood/path.h"
#include "reduce/reducer.h"

namespace pcridge {

// Goes down a path with rough fits, to find where the default grid should end: where the fit has
// stopped changing, is about to saturate, or has clearly come to overfit rows that it held out.
class Scout {
 public:
  Scout(Reducer& reducer, const Likelihood& whole, const Vector& null, double null_deviance);

  // Shifts per unit of weight, from a nearly null fit down to that end.
  Vector default_shifts(Index count) const;
  // Its own fits and Hessians, from which the exact ones can start.
  const LikelihoodPath& path() const { return *path_; }

 private:
  double descend(const std::optional<double>& ratio, double null_deviance);

  std::unique_ptr<Loss> training_loss_;
  std::unique_ptr<Loss> held_out_loss_;
  std::optional<Likelihood> training_;
  std::optional<Likelihood> held_out_;
  std::optional<LikelihoodPath> path_;
  double top_ = 1;
  double bottom_ = kUnpenalisedShift;
};

}  // namespace pcridge
