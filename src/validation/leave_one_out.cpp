#include "validation/leave_one_out.h"

#include <algorithm>
#include <cmath>

#include "linalg/products.h"
#include "linalg/rank_one.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// With rescaling, a row takes about so many `products` with the loadings.
bool applies(const Reducer& reducer, const Problem& whole, double products) {
  const Data& data = reducer.data();
  const Index p = data.x->cols();
  const Index rank = whole.system().most_rank();
  if (data.folds.count() != data.x->rows() || whole.scaling.unpenalised.size() > 0 || rank == 0) {
    return false;
  }
  return reducer.steps().divisor == Divisor::kNone ||
         (whole.scaling.count >= kLeastRescaledRows &&
          products <= Rescaling::affordable_products(p, rank) &&
          volume(p, rank) <= std::max(kSmallSparseCopy, data.x->stored()));
}

}  // namespace

std::unique_ptr<LeaveOneOut> LeaveOneOut::for_pcr(Reducer& reducer, const Problem& whole,
                                                  Index count) {
  if (!applies(reducer, whole, kProductsPerComponent * volume(count))) return nullptr;
  return std::make_unique<LeaveOneOut>(reducer);
}

std::unique_ptr<LeaveOneOut> LeaveOneOut::for_ridge(Reducer& reducer, const Problem& whole,
                                                    const VectorView& shifts) {
  if (!applies(reducer, whole, kProductsPerResponse * volume(1 + whole.data.y.cols())) ||
      whole.system().most_rank() > kLargestDowndate) {
    return nullptr;
  }
  auto downdate = std::make_unique<LeaveOneOut>(reducer);
  const Components& all = downdate->decomposition_.components;
  if (downdate->rescaling_)
    downdate->series_.emplace(*downdate->rescaling_, all, downdate->floored(shifts));
  return downdate;
}

LeaveOneOut::LeaveOneOut(Reducer& reducer)
    : data_(reducer.data()),
      decomposition_(reducer, kNoFold, data_.x->cols(), false, kMostDowndatedCondition),
      scaling_(decomposition_.problem->scaling),
      eigenvalues_(decomposition_.components.values.cwiseAbs2()),
      y_(data_.y.rowwise() - scaling_.y_centre.transpose()),
      residuals_(y_),
      interpolates_(eigenvalues_.size() == scaling_.free_rows()) {
  const Components& components = decomposition_.components;
  require_memory(volume(2, y_.rows(), components.count()), "the scores");
  Matrix scores(y_.rows(), components.count());
  decomposition_.problem->write_scores(components.directions, {}, scores);
  add_product(Transpose::kNeither, -1, scores,
              (components.responses.array().colwise() / components.values.array()).matrix(),
              residuals_);
  if (interpolates_) residuals_.setZero();
  least_squares_error_ = crossproduct(residuals_.cwiseAbs2(), data_.weights);
  scores_ = scores.transpose();
  const Divisor divisor = reducer.steps().divisor;
  if (divisor != Divisor::kNone) rescaling_.emplace(decomposition_, divisor);
}

// An interpolating fit has a limit at zero, which a negligible shift reaches.
Vector LeaveOneOut::floored(const VectorView& shifts) const {
  return shifts.cwiseMax(interpolates_ ? kEpsilon * eigenvalues_.minCoeff() : 0);
}

double LeaveOneOut::effective_weight(Index row) const {
  const double weight = data_.weights[row];
  const double rest = scaling_.centred ? 1 - weight / scaling_.weight : 1;
  return weight > 0 && rest >= kLeastDowndated ? weight / rest : std::nan("");
}

void LeaveOneOut::record(Index fold, const VectorView& errors, HoldOut& out) const {
  const Index row = out.data.folds.rows(fold)[0];
  if (out.errors) out.errors->row(fold) = data_.weights[row] * errors.cwiseAbs2();
  for (Index m = 0; out.predictions && m < errors.size(); ++m) {
    const Index r = m % y_.cols();
    (*out.predictions)(row, m) = data_.y(row, r) - errors[m] + data_.y_origin[r];
  }
}

// In the basis of the components, with t the row's scores and rho its effective weight, the other
// rows have Z'Z = D^2 - rho t t' and Z'y = D U'y - rho t y.
bool LeaveOneOut::score_pcr(Index fold, HoldOut& out) const {
  const Components& all = decomposition_.components;
  const Index row = out.data.folds.rows(fold)[0];
  const Index q = y_.cols();
  const Index fits = out.width / q;
  const Index count = std::min(fits, all.count());
  const double rho = effective_weight(row);
  if (std::isnan(rho)) return false;
  const auto t = scores_.col(row);
  // A row that nearly fills some far larger components leaves the rest to a cancelled remainder.
  const auto larger = eigenvalues_.array() * kLeastDowndated > eigenvalues_[count - 1];
  if (rho * larger.select(t.array().square() / eigenvalues_.array(), 0).sum() >
      1 - kLeastDowndated) {
    return false;
  }
  const Vector z = std::sqrt(rho) * t;
  const std::optional<Eigenpairs> pairs =
      rescaling_ ? rescaling_->downdated_pairs(row, eigenvalues_, z, count)
                 : leading_downdated_pairs(eigenvalues_, z, count);
  if (!pairs || pairs->values[0] < kLeastDowndated * eigenvalues_[0] ||
      (pairs->values.array() < kLeastDowndated * kLeastDowndated * eigenvalues_.head(count).array())
          .any() ||
      (rho * y_.row(row).transpose().array().square() >
       (1 - kLeastDowndated) * scaling_.y_squares.array())
          .any()) {
    return false;
  }

  // The training mean lies on the far side of the overall mean from the row.
  const double stretch = rho / data_.weights[row];
  Vector errors(fits * q);
  for (Index r = 0; r < q; ++r) {
    const Vector rhs = all.values.cwiseProduct(all.responses.col(r)) - rho * y_(row, r) * t;
    Vector slopes = Vector::Zero(all.count());
    for (Index a = 0; a < fits; ++a) {
      if (a < count) {
        slopes += pairs->vectors.col(a).dot(rhs) / pairs->values[a] * pairs->vectors.col(a);
      }
      const double about_mean = y_(row, r) - t.dot(slopes);
      errors[a * q + r] = stretch * about_mean;
      (*out.overall_errors)(fold, a * q + r) =
          least_squares_error_[r] +
          (all.responses.col(r) - all.values.cwiseProduct(slopes)).squaredNorm() +
          scaling_.weight * std::pow((stretch - 1) * about_mean, 2);
    }
  }
  record(fold, errors, out);
  return true;
}

// The left-out error is residual / (1 - leverage), at the row's own penalty. Both are written as
// their least-squares values plus what the penalty adds, which cannot cancel.
bool LeaveOneOut::score_ridge(Index fold, const VectorView& lambda, PenaltyUnits units,
                              HoldOut& out) const {
  const Components& all = decomposition_.components;
  const Index row = out.data.folds.rows(fold)[0];
  const Index q = y_.cols();
  const double weight = data_.weights[row];
  const double rho = effective_weight(row);
  const double y_squares = scaling_.y_squares[0] - rho * y_(row, 0) * y_(row, 0);
  const Vector u = scores_.col(row).cwiseQuotient(all.values);
  const Vector leverages = weight * u.cwiseAbs2();
  if (!(y_squares >= kLeastDowndated * scaling_.y_squares[0]) ||
      !(rho * u[0] * u[0] < 1 - kLeastDowndated)) {
    return false;
  }
  const double unexplained = interpolates_ ? 0 : weight / rho - leverages.sum();
  const std::optional<Rescaling::Change> change =
      rescaling_ ? rescaling_->without(row) : Rescaling::Change{1, {}};
  if (!change) return false;
  const double ratio = penalty_ratio(units, scaling_.weight - weight, y_squares) / change->mean;
  const Vector shifts = floored(shifts_for(lambda, ratio, scaling_.gain));

  // Column 0 sums to what the penalty adds to 1 - leverage, and the others to the residuals.
  Matrix terms(all.count(), 1 + q);
  terms.col(0) = leverages;
  terms.rightCols(q) = all.responses.array().colwise() * u.array();
  Matrix removed(lambda.size(), all.count());
  loops().removed_shares(shifts.data(), eigenvalues_.data(), as_output(removed));
  Matrix added = product(removed, terms);
  if (series_) {
    std::optional<Matrix> correction = series_->correction(*change, u, shifts);
    if (!correction) return false;
    correction->col(0) *= weight;
    added += *correction;
  }
  const Eigen::ArrayXd complement = unexplained + added.col(0).array();
  // With nothing to cancel, a row may still have so small a share in what the penalty removes
  // that the singular vectors' rounding errors would show.
  if (interpolates_
          ? (complement < kLeastDowndated * kLeastDowndated * removed.rowwise().mean().array())
                .any()
          : complement.minCoeff() < kLeastDowndated) {
    return false;
  }
  Vector errors(lambda.size() * q);
  Matrix::Map(errors.data(), q, lambda.size()) =
      ((added.rightCols(q).rowwise() + residuals_.row(row)).array().colwise() / complement)
          .transpose();
  record(fold, errors, out);
  return true;
}

}  // namespace pcridge
