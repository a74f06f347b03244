#pragma once

#include <memory>
#include <optional>

#include "model/components.h"
#include "model/family.h"
#include "reduce/reducer.h"

namespace pcridge {

// The loss of one training set, as a function of a parameter vector. Its first free_size() entries
// carry no penalty: they belong to the intercept and to whitened unpenalised columns. The rest are
// slopes on the penalised columns of Z, or on their principal components. Either part lists the
// family's dimensions one after another.
class Likelihood {
 public:
  enum class Form {
    kNull,        // The intercept alone.
    kDirect,      // The columns themselves.
    kComponents,  // All principal components: exact, and smaller when the data are wide.
    kUnpenalised  // The components, whitened and all free: the minimum-norm fit at lambda = 0.
  };

  // `offset` has one row for each row of the data and one column for each of the family's.
  Likelihood(const Data& data, const Preprocessing& steps, const Family& family,
             const MatrixView& offset, Index fold, Form form);

  const Scaling& scaling() const { return scaling_; }
  Index free_size() const { return free_slopes_.cols() * dimension_; }
  Index size() const { return free_size() + penalised_.size() * dimension_; }
  bool can_separate() const { return free_slopes_.cols() > (scaling_.centred ? 1 : 0); }
  double flops_per_gradient() const;
  double saturated_loss() const { return family_.saturated_loss(y_, sample_.weights); }
  Vector rough_start() const;
  // The parameters of a fit of the kNull form to the same rows.
  Vector with_intercepts(const VectorView& null_parameters) const;

  struct Evaluation {
    Vector losses;
    Matrix gradients;
  };
  // One pass over the rows serves all the columns of `parameters`, or of `directions`.
  Evaluation evaluate(const MatrixView& parameters) const;
  Matrix hessian_times(const VectorView& parameters, const MatrixView& directions) const;

  // The fits for the columns of y, without the offset.
  LinearPath linear_path(const MatrixView& parameters) const;
  Predict predictor(const MatrixView& parameters) const;

 private:
  void use_columns(const Preprocessing& steps);
  void use_components(const Preprocessing& steps, Index fold, bool whiten);
  LinearPath working_path(const MatrixView& parameters) const;
  void set_free_slopes(const IndexView& columns, const MatrixView& slopes);
  LinearPath class_path(const MatrixView& parameters) const;
  Matrix to_parameters(const RoundTrip& trip) const;

  const Data& data_;
  const Family& family_;
  const Index dimension_;
  const Sample sample_;
  const Matrix y_;
  Matrix offset_;
  Scaling scaling_;

  // The working columns are the data's own, or the scores followed by the unpenalised columns.
  const Predictors* x_ = nullptr;
  std::optional<Decomposition> decomposition_;
  Matrix scores_;
  std::unique_ptr<Predictors> scores_view_;
  Vector centre_;
  Vector multiplier_;
  Indices penalised_;
  Matrix free_slopes_;  // One row a working column, then one for the level.
};

}  // namespace pcridge
