#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "data/data.h"
#include "data/fold_summaries.h"
#include "data/linear_path.h"
#include "data/scaling.h"
#include "solve/system.h"

namespace pcridge {

// One training set, centred, scaled, freed of its unpenalised columns and reduced to a system on
// its small side. A model solves that for columns of coordinates, laid out as in LinearPath, and
// the problem turns those back into slopes and predictions. Each route is one class.
class Problem {
 public:
  Problem(const Data& source, Scaling applied) : data(source), scaling(std::move(applied)) {}
  virtual ~Problem() = default;

  System& system() const { return *system_; }
  // The dimensions that the intercept and the unpenalised columns take, and that they leave.
  Index unpenalised_rank() const { return scaling.count - free_rows(); }
  Index free_rows() const { return scaling.free_rows() - span_rank_; }
  // What they leave of each response's squares.
  const Vector& y_squares() const { return y_squares_; }

  virtual std::optional<Components> components(Index count) const {
    return system_->components(std::min(count, system_->most_rank()));
  }
  virtual std::optional<Components> spectrum() const { return system_->spectrum(); }
  // The residual sums of squares, unless finding them without the rows would cancel.
  virtual std::optional<Vector> residual_squares(const MatrixView& solution,
                                                 const VectorView& shifts) const = 0;
  // The slopes on the penalised columns of Z, with zero rows for all other predictors.
  virtual Matrix scaled_slopes(const MatrixView& solution) const = 0;
  // Z `slopes`, without the weights, for every row of the data. They are scaled_slopes(solution),
  // or have no columns if they are not at hand.
  virtual void write_scores(const MatrixView& solution, Matrix slopes, MatrixSpan scores) const;
  virtual Predict predictor(const MatrixView& solution) const;
  LinearPath linear_path(const MatrixView& solution) const;
  // From slopes on all the columns of Z to fits on the predictors, which are zero at the centre.
  LinearPath centred_path(Matrix slopes) const;

  const Data& data;
  const Scaling scaling;  // If a fold shares a kernel, its predictors' figures are of all the rows.
  const FoldSummaries* summaries = nullptr;  // Those that it was made from, if any.

 protected:
  virtual Vector centre() const { return scaling.centre; }  // Of its own rows.
  // The slopes on the unpenalised columns of Z.
  virtual Matrix unpenalised_slopes(const MatrixView& solution) const = 0;

  // `cancelled` was subtracted in forming the system, and its rounding errors remain.
  template <typename Kind, typename... Arguments>
  void pose(Matrix rhs, double cancelled, Arguments&&... arguments) {
    System::Facts facts{std::move(rhs), most_rank(),
                        cancelled + kMostCondition * scaling.noise.squaredNorm()};
    if (facts.most_rank == 0) {
      system_ = std::make_unique<EmptySystem>(std::move(facts));
    } else {
      system_ = std::make_unique<Kind>(std::move(facts), std::forward<Arguments>(arguments)...);
    }
  }
  Index most_rank() const {
    return std::max<Index>(0, std::min(scaling.penalised.size(), free_rows()));
  }

  Index span_rank_ = 0;  // Of the unpenalised columns.
  Vector y_squares_;

 private:
  std::unique_ptr<System> system_;
};

}  // namespace pcridge
