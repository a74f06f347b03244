#include "fit/per_response.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "linalg/products.h"
#include "linear/default_grid.h"
#include "linear/shrinkage.h"
#include "runtime/runtime.h"
#include "tuning/eigenbasis.h"

namespace pcridge {
namespace {

// A block of responses in the eigenbasis of all the rows.
struct Projection {
  // The coordinates and what they leave are found from the rows' `sums`, unless they are `known`.
  Projection(const Eigenbasis& of, const ResponseBlock& block, double observations,
             const Matrix& known, const Matrix& sums)
      : basis(of),
        scaling(basis.scaling().with_responses_of(block.data, basis.sample())),
        free_rows(observations - volume(basis.size() - basis.rank())) {
    if (known.size() > 0) {
      coordinates = known.topRows(basis.size());
      unexplained = known.bottomRows(1).transpose();
      return;
    }
    coordinates = basis.coordinates(sums);
    const Data& data = block.data;
    const Vector totals = crossproduct(data.y.cwiseAbs2(), data.weights);
    unexplained = totals - coordinates.colwise().squaredNorm().transpose();
    if (volume(basis.rank()) < free_rows &&
        (unexplained.array() < kLeastResidualShare * totals.array()).any()) {
      const Trained least_squares{
          predictor_of(std::make_shared<LinearPath>(basis.fits(coordinates)), *data.x), nullptr,
          nullptr};
      unexplained = squared_errors(data, least_squares, kNoFold, totals.size());
    }
    for (Index r = 0; r < totals.size(); ++r) {
      if (scaling.y_squares[r] > 0) continue;
      coordinates.col(r).head(basis.rank()).setZero();
      unexplained[r] = 0;
    }
  }

  Shrinkage shrinkage(Index r) const {
    return {basis.eigenvalues(), coordinates.col(r).head(basis.rank()), unexplained.segment(r, 1),
            free_rows};
  }

  const Eigenbasis& basis;
  Scaling scaling;
  Matrix coordinates;
  double free_rows;
  Vector unexplained;
};

class ResponseFitter {
 public:
  ResponseFitter(Reducer& reducer, Responses responses, ResponseRequest request)
      : reducer_(reducer),
        responses_(std::move(responses)),
        request_(std::move(request)),
        basis_(reducer, kNoFold),
        results_{{reducer.data(), basis_.scaling()}, request_.scoring.lambda} {}

  ResponseResults run(const std::vector<Draw>& draws, Storage& storage) {
    if (results_.lambda.size() == 0 && request_.chosen.size() == 0) {
      results_.lambda = request_.scoring.lambda = request_.share_grid(grid_ends());
    }
    allocate(draws, storage);
    if (request_.criterion == Criterion::kHeldOut) {
      validate_responses(reducer_, responses_, draws, request_.scoring, results_.means.values(),
                         results_.errors.values(), results_.predictions);
    }
    if (!results_.fits.empty()) {
      for_each_block([&](const ResponseBlock& block, const Projection& projection) {
        for (Index r = 0; r < block.unit.size(); ++r) choose(block, projection, r);
        for (ResponseFits& fits : results_.fits) write_fits(block, projection, fits);
      });
    }
    return std::move(results_);
  }

 private:
  void for_each_block(const std::function<void(const ResponseBlock&, const Projection&)>& use) {
    const Data& data = reducer_.data();
    const auto project = [&](const ResponseBlock& block) {
      const bool is_known = kept_.size() > 0;
      const Matrix known = is_known ? kept_.middleCols(block.first, block.unit.size()) : Matrix();
      use(block, Projection(basis_, block, request_.observations, known,
                            is_known ? Matrix() : sums(block)));
    };
    responses_.for_each_block(data, index_range(data.x->rows()), reducer_.steps().centre, project);
  }

  // Leaves each fold's part for the validation, if there is room for it.
  Matrix sums(const ResponseBlock& block) {
    if (responses_.fold_sums.empty()) return Eigenbasis::sums(block.data, basis_.sample().rows);
    Matrix total = Matrix::Zero(responses_.fold_sums[0].rows(), block.unit.size());
    for (Index fold = 0; fold < block.data.folds.count(); ++fold) {
      auto part = responses_.fold_sums[fold].middleCols(block.first, total.cols());
      part = Eigenbasis::sums(block.data, block.data.folds.rows(fold));
      total += part;
    }
    return total;
  }

  // Nothing extends a shared grid, so it starts lower than one response's own.
  Matrix grid_ends() {
    Matrix kept(basis_.size() + 1, responses_.count());
    const Index folds = reducer_.data().folds.count();
    if (volume(folds, basis_.sums_size(), responses_.count()) <= kMostKeptSums) {
      responses_.fold_sums.resize(folds);
      for (Matrix& part : responses_.fold_sums) part.resize(basis_.sums_size(), responses_.count());
    }
    Matrix ends(2, responses_.count());
    const Index rank = basis_.rank();
    const Vector values = rank > 0 ? basis_.eigenvalues() : Vector::Ones(1);
    for_each_block([&](const ResponseBlock& block, const Projection& projection) {
      for (Index r = 0; r < block.unit.size(); ++r) {
        const double explained = projection.coordinates.col(r).head(rank).squaredNorm();
        const double allowance = noise_allowance(explained, projection.unexplained[r], volume(rank),
                                                 projection.free_rows - volume(rank));
        // A constant response has no best penalty.
        const double per_lambda = projection.scaling.y_squares[r] > 0
                                      ? shift_per_lambda(block, projection, r)
                                      : std::nan("");
        ends(0, block.first + r) = kNullShift * values[0] / per_lambda;
        ends(1, block.first + r) = allowance * values.minCoeff() / kSharedGridMargin / per_lambda;
      }
      kept.block(0, block.first, basis_.size(), block.unit.size()) = projection.coordinates;
      kept.bottomRows(1).middleCols(block.first, block.unit.size()) =
          projection.unexplained.transpose();
    });
    kept_ = std::move(kept);
    return ends;
  }

  double shift_per_lambda(const ResponseBlock& block, const Projection& projection, Index r) const {
    const Scaling& scaling = projection.scaling;
    return block.ratio(request_.scoring.units, scaling, r) * scaling.gain * scaling.gain;
  }

  void allocate(const std::vector<Draw>& draws, Storage& storage) {
    const Index count = responses_.count();
    const Criterion criterion = request_.criterion;
    const Index penalties = criterion == Criterion::kNone ? 0 : results_.lambda.size();
    results_.means = storage.allocate(penalties, count);
    results_.errors = storage.allocate(penalties, count);
    results_.means.values().setZero();
    results_.errors.values().setZero();
    if (request_.predictions) {
      results_.predictions = storage.allocate(draws[0].tested_count(), penalties * count);
    }
    const Index models = criterion == Criterion::kNone      ? request_.chosen.rows()
                         : criterion == Criterion::kHeldOut ? 2
                                                            : 1;
    const Vector each = Vector::Zero(count);
    for (Index m = 0; m < models; ++m) {
      results_.fits.push_back({criterion == Criterion::kNone ? request_.chosen.row(m) : each,
                               storage.allocate(reducer_.data().x->cols(), count), each, each, each,
                               each});
    }
    results_.least = results_.ratios = results_.null_deviances = each;
    if (criterion == Criterion::kReml) results_.variances = results_.slope_variances = each;
  }

  void choose(const ResponseBlock& block, const Projection& projection, Index r) {
    const Index response = block.first + r;
    const Scaling& scaling = projection.scaling;
    results_.ratios[response] = block.ratio(request_.scoring.units, scaling, r);
    results_.null_deviances[response] = block.in_own_units(scaling.y_squares[r], r);
    if (request_.criterion == Criterion::kNone) return;
    if (request_.criterion == Criterion::kReml) return choose_by_reml(block, projection, r);
    auto means = results_.means.values().col(response);
    if (request_.criterion == Criterion::kGcv) {
      const Shrinkage shrinkage = projection.shrinkage(r);
      means = shifts(block, projection, r).unaryExpr([&](double shift) {
        const double left = shrinkage.residual_df(shift) / request_.observations;
        return left > 0 ? block.in_own_units(shrinkage.residual_squares(shift), r) / left / left /
                              scaling.weight
                        : std::numeric_limits<double>::infinity();
      });
    }
    Index best = std::min_element(means.data(), means.data() + means.size()) - means.data();
    results_.least[response] = means[best];
    results_.fits[0].lambda[response] = results_.lambda[best];
    const double bound = means[best] + results_.errors.values()(best, response);
    for (Index l = best; l >= 0; --l) {
      if (means[l] <= bound) best = l;
    }
    results_.fits.back().lambda[response] = results_.lambda[best];
  }

  void choose_by_reml(const ResponseBlock& block, const Projection& projection, Index r) {
    const Index response = block.first + r;
    const Shrinkage shrinkage = projection.shrinkage(r);
    const double for_unit =
        projection.scaling.y_squares[r] > 0 ? projection.free_rows * std::log(block.unit[r]) : 0;
    const auto criterion = [&](double shift) { return shrinkage.reml(shift) - for_unit; };
    results_.means.values().col(response) = shifts(block, projection, r).unaryExpr(criterion);
    const double best = shrinkage.reml_shift();
    results_.least[response] = criterion(best);
    results_.fits[0].lambda[response] = best / shift_per_lambda(block, projection, r);
    results_.variances[response] = block.in_own_units(shrinkage.variances(best)[0], r);
    results_.slope_variances[response] =
        block.in_own_units(shrinkage.slope_variances(best, projection.scaling.gain)[0], r);
  }

  Vector shifts(const ResponseBlock& block, const Projection& projection, Index r) const {
    return block.shifts(results_.lambda, request_.scoring.units, projection.scaling, r);
  }

  void write_fits(const ResponseBlock& block, const Projection& projection,
                  ResponseFits& fits) const {
    const Index count = block.unit.size();
    const Vector inverses = basis_.inverse_eigenvalues();
    Matrix shrunk = projection.coordinates;
    for (Index r = 0; r < count; ++r) {
      const Index response = block.first + r;
      const double shift = block.shifts(fits.lambda.segment(response, 1), request_.scoring.units,
                                        projection.scaling, r)[0];
      shrunk.col(r).array() /= (1 + shift * inverses.array()) * block.unit[r];
      if (std::isinf(fits.lambda[response])) shrunk.col(r).head(basis_.rank()).setZero();
      const Shrinkage shrinkage = projection.shrinkage(r);
      fits.deviances[response] = block.in_own_units(shrinkage.residual_squares(shift), r);
      fits.df[response] = request_.observations - shrinkage.residual_df(shift);
    }
    results_.scaling.in_own_units(
        block.data.x->frame(), basis_.fits(shrunk), block.data.y_origin.cwiseQuotient(block.unit),
        fits.slopes.values().middleCols(block.first, count),
        fits.at_origin.segment(block.first, count), fits.intercepts.segment(block.first, count));
  }

  Reducer& reducer_;
  Responses responses_;
  ResponseRequest request_;
  Eigenbasis basis_;
  ResponseResults results_;
  Matrix kept_;  // The projections that the grid needed, which are no larger than one fit's slopes.
};

}  // namespace

ResponseResults fit_responses(Reducer& reducer, const Responses& responses, ResponseRequest request,
                              const std::vector<Draw>& draws, Storage& storage) {
  return ResponseFitter(reducer, responses, std::move(request)).run(draws, storage);
}

}  // namespace pcridge
