#include "likelihood/likelihood.h"

#include <algorithm>
#include <cmath>

#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {

double Likelihood::flops_per_gradient() const {
  const Predictors& x = basis_->columns();
  const double per_entry = x.is_sparse() ? kFlopsPerSparseEntry : 4;
  return kFlopsPerStep +
         volume(loss_.dimension()) *
             (per_entry * x.stored() + volume(kFlopsPerLoss, loss_.sample().rows.size()));
}

Vector Likelihood::with_intercepts(const VectorView& null_parameters) const {
  Vector start = Vector::Zero(size());
  for (Index c = 0; basis_->scaling().centred && c < loss_.dimension(); ++c) {
    start[c * basis_->free_count()] = null_parameters[c];
  }
  return start;
}

Vector Likelihood::rough_start() const {
  Vector start = with_intercepts(std::sqrt(weight()) * loss_.starting_intercepts());
  if (loss_.has_boundary() || !start.allFinite()) require_start(evaluate(start).losses[0]);
  return start;
}

void require_start(double loss) {
  if (std::isfinite(loss)) return;
  throw NoFit(
      "The fit cannot start: without slopes, the link gives no valid mean for `y`. It needs an "
      "intercept, a mean of `y` within its range, and an `offset` that keeps it there.");
}

bool Likelihood::are_near(const VectorView& first, const VectorView& second) const {
  const Vector apart = (first - second).cwiseAbs();
  const Vector norms = basis_->penalised_norms().replicate(loss_.dimension(), 1);
  return apart.head(free_size()).sum() + apart.tail(size() - free_size()).dot(norms) <
         kNearPredictors * loss_.link_scale();
}

Likelihood::Evaluation Likelihood::evaluate(const MatrixView& parameters) const {
  const Index d = loss_.dimension();
  const RoundTrip trip = loss_.gradient(basis_->columns(), basis_->to_fits(parameters, d));
  return {trip.tally.head(parameters.cols()), basis_->to_parameters(trip, d)};
}

Matrix Likelihood::hessian_times(const VectorView& parameters, const MatrixView& directions) const {
  const Index d = loss_.dimension();
  Matrix images(size(), directions.cols());
  // A loss that couples rows holds all their values for each direction.
  const Index most = loss_.couples_rows() ? kMostBatchColumns : directions.cols();
  for (Index first = 0; first < directions.cols(); first += most) {
    const Index count = std::min(most, directions.cols() - first);
    Matrix stacked(size(), 1 + count);
    stacked.col(0) = parameters;
    stacked.rightCols(count) = directions.middleCols(first, count);
    const RoundTrip trip = loss_.curvature(basis_->columns(), basis_->to_fits(stacked, d));
    images.middleCols(first, count) = basis_->to_parameters(trip, d).rightCols(count);
  }
  return images;
}

void Likelihood::pull_inside(MatrixSpan parameters, const VectorView& inside) const {
  for (Index halving = 0; loss_.has_boundary() && halving < kMostHalvings; ++halving) {
    const Vector losses = evaluate(parameters).losses;
    if (losses.allFinite()) return;
    for (Index b = 0; b < losses.size(); ++b) {
      if (!std::isfinite(losses[b])) parameters.col(b) = (parameters.col(b) + inside) / 2;
    }
  }
}

LinearPath Likelihood::fits(const MatrixView& parameters) const {
  const Index d = loss_.dimension();
  LinearPath fitted = basis_->to_fits(parameters, d);
  const Matrix contrasts = loss_.family().contrasts();
  const Index q = contrasts.cols();
  if (q == 1) return fitted;
  const Index count = parameters.cols();
  LinearPath path{Matrix(fitted.slopes.rows(), count * q), Vector(count * q)};
  parallel_for(count, volume(path.slopes.size(), kFlopsPerRead + volume(2, d)), [&](Index b) {
    path.slopes.middleCols(b * q, q) = product(fitted.slopes.middleCols(b * d, d), contrasts);
    path.intercepts.segment(b * q, q) =
        crossproduct(contrasts, fitted.intercepts.segment(b * d, d));
  });
  return path;
}

}  // namespace pcridge
