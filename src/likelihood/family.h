#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "likelihood/loss.h"

namespace pcridge {

// A kind of response, and how it is scored.
class Family {
 public:
  virtual ~Family() = default;

  // Orthonormal rows that turn the fitted linear predictors into one for each column of y.
  virtual Matrix contrasts() const { return Matrix::Ones(1, 1); }
  // Does the loss ignore a constant added to every row's linear predictor? Then a fit still has an
  // intercept, which the loss pins, but it is no part of the model.
  virtual bool ignores_intercept() const { return false; }

  // The loss that a fit to these rows minimises, and that by which other rows judge it.
  virtual std::unique_ptr<Loss> loss(const Data& data, Sample sample) const = 0;
  virtual std::unique_ptr<Loss> judging_loss(const Data& data, Sample sample) const {
    return loss(data, std::move(sample));
  }
  // A fold's held-out loss is the first of these, less any second.
  virtual std::vector<std::unique_ptr<Loss>> held_out_losses(const Data& data, Index fold) const;

  // Replaces linear predictors, one for each column of y, by the means that they stand for. They
  // are at most kBlockRows rows.
  virtual void to_means(MatrixSpan links) const = 0;
};

}  // namespace pcridge
