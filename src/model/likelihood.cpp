#include "model/likelihood.h"

#include <cmath>
#include <utility>

#include "linalg/products.h"
#include "linalg/runtime.h"
#include "reduce/rows.h"

namespace pcridge {
namespace {

// Whitens the unpenalised columns, in the predictors' frame.
Matrix unpenalised_whitening(const Data& data, const Sample& sample, const Scaling& scaling) {
  return UnpenalisedSpan(weighted_columns(data, sample, scaling, scaling.unpenalised), scaling)
      .slopes;
}

std::unique_ptr<Predictors> plain_view(const Matrix& matrix) {
  return view(DenseColumns::of(matrix), {Vector::Zero(matrix.cols()), Vector::Ones(matrix.cols())});
}

}  // namespace

Likelihood::Likelihood(const Data& data, const Preprocessing& steps, const Family& family,
                       const MatrixView& offset, Index fold, Form form)
    : data_(data),
      family_(family),
      dimension_(family.dimension()),
      sample_(data.training_sample(fold)),
      y_(select_rows(data.y, sample_.rows)),
      offset_(product(select_rows(offset, sample_.rows), family.basis().transpose())) {
  if (form == Form::kDirect) {
    use_columns(steps);
  } else if (form == Form::kNull) {
    scaling_.centred = steps.centre;
    scaling_.weight = sample_.weights.sum();
    scores_.resize(data.x->rows(), 0);
    scores_view_ = plain_view(scores_);
    x_ = scores_view_.get();
    set_free_slopes(Indices(), Matrix());
  } else {
    use_components(steps, fold, form == Form::kUnpenalised);
  }
}

void Likelihood::use_columns(const Preprocessing& steps) {
  x_ = data_.x.get();
  scaling_ = Scaling::of(data_, steps, sample_);
  centre_ = scaling_.centre;
  multiplier_ = scaling_.multiplier;
  penalised_ = scaling_.penalised;
  set_free_slopes(scaling_.unpenalised, unpenalised_whitening(data_, sample_, scaling_));
}

// At the optimum k b = Z'(residuals), so b lies in the span of the components.
void Likelihood::use_components(const Preprocessing& steps, Index fold, bool whiten) {
  Reducer reducer(data_, steps);
  decomposition_.emplace(reducer, fold, data_.x->cols());
  const Components& components = decomposition_->components;
  scaling_ = decomposition_->problem->scaling;
  const Index n = data_.x->rows();
  const Index rank = components.count();
  const Index u = scaling_.unpenalised.size();
  require_memory(volume(n, rank + u), "the principal components");
  scores_.resize(n, rank + u);
  decomposition_->problem->write_scores(components.directions, scores_.leftCols(rank));
  scores_.rightCols(u) = scaled_columns(data_, index_range(n), scaling_, scaling_.unpenalised);
  scores_view_ = plain_view(scores_);
  x_ = scores_view_.get();
  centre_ = Vector::Zero(rank + u);
  multiplier_ = Vector::Ones(rank + u);

  const Matrix whitening = unpenalised_whitening(data_, sample_, scaling_);
  const Index freed = whiten ? rank : 0;
  Matrix slopes = Matrix::Zero(freed + u, freed + whitening.cols());
  for (Index a = 0; a < freed; ++a) slopes(a, a) = 1 / components.values[a];
  slopes.bottomRightCorner(u, whitening.cols()) = whitening;
  penalised_ = index_range(rank - freed);
  set_free_slopes(index_range(rank + u).tail(freed + u), slopes);
}

// The intercept comes first, and like every working column has unit norm.
void Likelihood::set_free_slopes(const IndexView& columns, const MatrixView& slopes) {
  const Index p = x_->cols();
  free_slopes_ = Matrix::Zero(p + 1, slopes.cols() + (scaling_.centred ? 1 : 0));
  auto others = free_slopes_.topRightCorner(p, slopes.cols());
  assign_rows(slopes, columns, others);
  others.array().colwise() *= multiplier_.array();
  free_slopes_.bottomRightCorner(1, slopes.cols()) = -crossproduct(centre_, others);
  if (scaling_.centred) free_slopes_(p, 0) = 1 / std::sqrt(scaling_.weight);
}

double Likelihood::flops_per_gradient() const {
  constexpr double kFlopsPerRow = 200;
  const double per_entry = x_->is_sparse() ? 32 : 4;
  return volume(dimension_) * (per_entry * x_->stored() + kFlopsPerRow * volume(y_.rows()));
}

Vector Likelihood::rough_start() const {
  return with_intercepts(std::sqrt(scaling_.weight) *
                         family_.starting_levels(y_, sample_.weights, offset_));
}

Vector Likelihood::with_intercepts(const VectorView& null_parameters) const {
  Vector start = Vector::Zero(size());
  for (Index c = 0; scaling_.centred && c < dimension_; ++c) {
    start[c * free_slopes_.cols()] = null_parameters[c];
  }
  return start;
}

LinearPath Likelihood::working_path(const MatrixView& parameters) const {
  const Index p = x_->cols();
  const Index f = free_slopes_.cols();
  const Index m = penalised_.size();
  const Index width = parameters.cols() * dimension_;
  Matrix free(f, width);
  LinearPath path{Matrix::Zero(p, width), Vector()};
  for (Index c = 0; c < width; ++c) {
    const auto source = parameters.col(c / dimension_);
    free.col(c) = source.segment(c % dimension_ * f, f);
    const double* const penalised = source.data() + free_size() + c % dimension_ * m;
    for (Index k = 0; k < m; ++k) {
      path.slopes(penalised_[k], c) = penalised[k] * multiplier_[penalised_[k]];
    }
  }
  path.levels =
      crossproduct(free, free_slopes_.row(p).transpose()) - crossproduct(path.slopes, centre_);
  if (can_separate()) {
    add_product(Transpose::kNeither, 1, free_slopes_.topRows(p), free, path.slopes);
  }
  return path;
}

// The transpose of working_path().
Matrix Likelihood::to_parameters(const RoundTrip& trip) const {
  const Index p = x_->cols();
  const Index f = free_slopes_.cols();
  const Index m = penalised_.size();
  Matrix free = product(free_slopes_.row(p).transpose(), trip.sums.transpose());
  if (can_separate()) add_product(Transpose::kLeft, 1, free_slopes_.topRows(p), trip.product, free);
  Matrix result(size(), trip.sums.size() / dimension_);
  for (Index c = 0; c < trip.sums.size(); ++c) {
    auto target = result.col(c / dimension_);
    target.segment(c % dimension_ * f, f) = free.col(c);
    double* const penalised = target.data() + free_size() + c % dimension_ * m;
    for (Index k = 0; k < m; ++k) {
      const Index j = penalised_[k];
      penalised[k] = (trip.product(j, c) - trip.sums[c] * centre_[j]) * multiplier_[j];
    }
  }
  return result;
}

Likelihood::Evaluation Likelihood::evaluate(const MatrixView& parameters) const {
  const LinearPath path = working_path(parameters);
  const RoundTrip trip =
      x_->round_trip(sample_.rows, path.slopes, [&](Index first, MatrixSpan eta, VectorSpan tally) {
        const Index size = eta.rows();
        for (Index c = 0; c < eta.cols(); ++c) {
          eta.col(c).array() +=
              path.levels[c] + offset_.col(c % dimension_).segment(first, size).array();
        }
        for (Index b = 0; b < parameters.cols(); ++b) {
          tally[b] += family_.differentiate(y_.middleRows(first, size),
                                            sample_.weights.segment(first, size),
                                            eta.middleCols(b * dimension_, dimension_));
        }
      });
  return {trip.tally.head(parameters.cols()), to_parameters(trip)};
}

Matrix Likelihood::hessian_times(const VectorView& parameters, const MatrixView& directions) const {
  Matrix stacked(size(), 1 + directions.cols());
  stacked.col(0) = parameters;
  stacked.rightCols(directions.cols()) = directions;
  const LinearPath path = working_path(stacked);
  const RoundTrip trip = x_->round_trip(
      sample_.rows, path.slopes, [&](Index first, MatrixSpan eta, const VectorSpan&) {
        eta.rowwise() += path.levels.transpose();
        eta.leftCols(dimension_) += offset_.middleRows(first, eta.rows());
        family_.curve(sample_.weights.segment(first, eta.rows()), eta.leftCols(dimension_),
                      eta.rightCols(eta.cols() - dimension_));
      });
  return to_parameters(trip).rightCols(directions.cols());
}

LinearPath Likelihood::class_path(const MatrixView& parameters) const {
  const LinearPath working = working_path(parameters);
  const Matrix basis = family_.basis();
  const Index q = basis.cols();
  LinearPath path{Matrix(x_->cols(), parameters.cols() * q), Vector(parameters.cols() * q)};
  for (Index b = 0; b < parameters.cols(); ++b) {
    path.slopes.middleCols(b * q, q) =
        product(working.slopes.middleCols(b * dimension_, dimension_), basis);
    path.levels.segment(b * q, q) =
        crossproduct(basis, working.levels.segment(b * dimension_, dimension_));
  }
  return path;
}

LinearPath Likelihood::linear_path(const MatrixView& parameters) const {
  LinearPath path = class_path(parameters);
  if (!decomposition_) return path;
  const Matrix& directions = decomposition_->components.directions;
  Matrix slopes = decomposition_->problem->scaled_slopes(
      product(directions, path.slopes.topRows(directions.cols())));
  assign_rows(path.slopes.bottomRows(scaling_.unpenalised.size()), scaling_.unpenalised, slopes);
  slopes.array().colwise() *= scaling_.multiplier.array();
  Vector levels = path.levels - crossproduct(slopes, scaling_.centre);
  return {std::move(slopes), std::move(levels)};
}

Predict Likelihood::predictor(const MatrixView& parameters) const {
  return predictor_of(std::make_shared<LinearPath>(class_path(parameters)), *x_);
}

}  // namespace pcridge
