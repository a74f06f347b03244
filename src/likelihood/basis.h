#pragma once

#include <memory>
#include <optional>

#include "reduce/reducer.h"

namespace pcridge {

// The coordinates of a likelihood fit, as slopes on some working columns. The free ones carry no
// penalty: they belong to the intercept and to whitened unpenalised columns. A parameter vector has
// those of each of the family's dimensions, and then the penalised ones of each.
class Basis {
 public:
  virtual ~Basis() = default;

  const Scaling& scaling() const { return scaling_; }
  const Predictors& columns() const { return *columns_; }
  Index free_count() const { return free_slopes_.cols(); }
  Index penalised_count() const { return penalised_.size(); }
  const Vector& penalised_norms() const { return penalised_norms_; }  // The free ones' are one.
  bool can_separate() const { return free_count() > (scaling_.centred ? 1 : 0); }

  // Fits on the working columns, and the transpose of that map.
  LinearPath to_fits(const MatrixView& parameters, Index dimension) const;
  Matrix to_parameters(const RoundTrip& trip, Index dimension) const;
  // For one dimension, with B the given rows of the columns that the parameters multiply and W
  // their `weights`: B'W B, that times some directions, and its penalised diagonal without an
  // intercept's share.
  Matrix gram(const IndexView& rows, const VectorView& weights) const;
  Matrix gram_times(const IndexView& rows, const VectorView& weights,
                    const MatrixView& directions) const;
  Vector gram_diagonal(const IndexView& rows, const VectorView& weights) const;
  // If it can also serve a training set with `other` scaling, the penalties that make it do so.
  virtual std::optional<Vector> penalties_for(const Scaling& /*other*/) const {
    return std::nullopt;
  }
  // The same fits on the data's own predictors.
  virtual LinearPath on_predictors(LinearPath fits) const { return fits; }

 protected:
  // `slopes` on the given working columns make them orthonormal.
  void set_free(const IndexView& columns, const MatrixView& slopes);

  Scaling scaling_;
  std::shared_ptr<const Predictors> columns_;
  Vector centre_;
  Vector multiplier_;
  Indices penalised_;
  Vector penalised_norms_;

 private:
  Matrix free_slopes_;  // One row a working column, then one for the intercept.
};

// The intercept alone.
std::unique_ptr<Basis> null_basis(const Data& data, bool centred, const Sample& sample);
// With that, some orthogonal `scores` of the given `norms`, unpenalised. They must outlive it.
std::unique_ptr<Basis> score_basis(const MatrixView& scores, const VectorView& norms,
                                   const Scaling& scaling);
// The columns themselves.
std::unique_ptr<Basis> column_basis(const Data& data, const Sample& sample, Scaling scaling);
// All principal components: exact, and smaller when the data are wide. If `all_free` they are
// whitened and unpenalised, which gives the minimum-norm fit at lambda = 0.
std::unique_ptr<Basis> component_basis(Reducer& reducer, Index fold, const Sample& sample,
                                       bool all_free);

}  // namespace pcridge
