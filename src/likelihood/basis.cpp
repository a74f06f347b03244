#include "likelihood/basis.h"

#include <cmath>
#include <utility>

#include "data/weighted_rows.h"
#include "linalg/products.h"
#include "linear/components.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

Matrix unpenalised_whitening(const Data& data, const Sample& sample, const Scaling& scaling) {
  return UnpenalisedSpan(weighted_columns(data, sample, scaling, scaling.unpenalised), scaling)
      .slopes;
}

class ScoreBasis final : public Basis {
 public:
  ScoreBasis(const MatrixView& scores, const VectorView& norms, bool centred, double weight) {
    scaling_.centred = centred;
    scaling_.weight = weight;
    columns_ = view_in_place(scores);
    centre_ = Vector::Zero(norms.size());
    multiplier_ = Vector::Ones(norms.size());
    set_free(index_range(norms.size()), Matrix(norms.cwiseInverse().asDiagonal()));
  }
};

class ColumnBasis final : public Basis {
 public:
  ColumnBasis(const Data& data, const Sample& sample, Scaling scaling) {
    scaling_ = std::move(scaling);
    columns_ = data.x;
    centre_ = scaling_.centre;
    multiplier_ = scaling_.multiplier;
    penalised_ = scaling_.penalised;
    penalised_norms_ = select_rows(scaling_.norms, penalised_);
    set_free(scaling_.unpenalised, unpenalised_whitening(data, sample, scaling_));
  }

  // Only if the columns' spreads are alike. An unpenalised column might lose its rank unseen.
  std::optional<Vector> penalties_for(const Scaling& other) const override {
    if (scaling_.unpenalised.size() + other.unpenalised.size() > 0 ||
        other.penalised.size() != penalised_.size() || other.penalised != penalised_) {
      return std::nullopt;
    }
    const auto ratios = [&](const Vector& theirs, const Vector& ours) -> Eigen::ArrayXd {
      return select_rows(theirs, penalised_).cwiseQuotient(select_rows(ours, penalised_));
    };
    const Eigen::ArrayXd spreads = ratios(other.spread, scaling_.spread);
    if (!((spreads < kAlikeSpreads).all() && (spreads * kAlikeSpreads > 1).all()))
      return std::nullopt;
    return ratios(other.deviation, scaling_.deviation).square();
  }
};

// At the optimum k b = Z'(residuals), so b lies in the span of the components. The working columns
// are their scores, followed by the unpenalised columns.
class ComponentBasis final : public Basis {
 public:
  ComponentBasis(Reducer& reducer, Index fold, const Sample& sample, bool all_free)
      : decomposition_(reducer, fold, reducer.data().x->cols()) {
    const Data& data = reducer.data();
    const Components& components = decomposition_.components;
    scaling_ = decomposition_.problem->scaling;
    const Index n = data.x->rows();
    const Index rank = components.count();
    const Index u = scaling_.unpenalised.size();
    require_memory(volume(n, rank + u), "the principal components");
    scores_.resize(n, rank + u);
    decomposition_.problem->write_scores(components.directions, {}, scores_.leftCols(rank));
    scores_.rightCols(u) = scaled_columns(data, index_range(n), scaling_, scaling_.unpenalised);
    centre_ = Vector::Zero(rank + u);
    multiplier_ = Vector::Ones(rank + u);
    columns_ = view_in_place(scores_);

    const Matrix whitening = unpenalised_whitening(data, sample, scaling_);
    const Index freed = all_free ? rank : 0;
    Matrix slopes = Matrix::Zero(freed + u, freed + whitening.cols());
    for (Index a = 0; a < freed; ++a) slopes(a, a) = 1 / components.values[a];
    slopes.bottomRightCorner(u, whitening.cols()) = whitening;
    penalised_ = index_range(rank - freed);
    penalised_norms_ = components.values.head(rank - freed);
    set_free(index_range(rank + u).tail(freed + u), slopes);
  }

  LinearPath on_predictors(LinearPath fits) const override {
    const Matrix& directions = decomposition_.components.directions;
    Matrix slopes = decomposition_.problem->scaled_slopes(
        product(directions, fits.slopes.topRows(directions.cols())));
    assign_rows(fits.slopes.bottomRows(scaling_.unpenalised.size()), scaling_.unpenalised, slopes);
    LinearPath path = decomposition_.problem->centred_path(std::move(slopes));
    path.intercepts += fits.intercepts;
    return path;
  }

 private:
  Decomposition decomposition_;
  Matrix scores_;
};

}  // namespace

// The intercept comes first, and like every working column has unit norm.
void Basis::set_free(const IndexView& columns, const MatrixView& slopes) {
  const Index p = columns_->cols();
  free_slopes_ = Matrix::Zero(p + 1, slopes.cols() + (scaling_.centred ? 1 : 0));
  auto others = free_slopes_.topRightCorner(p, slopes.cols());
  assign_rows(slopes, columns, others);
  others.array().colwise() *= multiplier_.array();
  free_slopes_.bottomRightCorner(1, slopes.cols()) = -crossproduct(centre_, others);
  if (scaling_.centred) free_slopes_(p, 0) = 1 / std::sqrt(scaling_.weight);
}

LinearPath Basis::to_fits(const MatrixView& parameters, Index dimension) const {
  const Index p = columns_->cols();
  const Index f = free_count();
  const Index m = penalised_count();
  const Index width = parameters.cols() * dimension;
  Matrix free(f, width);
  LinearPath fits{Matrix(p, width), Vector(width)};
  parallel_for(width, volume(kFlopsPerSparseEntry, m, width), [&](Index c) {
    const auto source = parameters.col(c / dimension);
    free.col(c) = source.segment(c % dimension * f, f);
    const double* const penalised = source.data() + dimension * f + c % dimension * m;
    if (m < p) fits.slopes.col(c).setZero();
    for (Index k = 0; k < m; ++k) {
      fits.slopes(penalised_[k], c) = penalised[k] * multiplier_[penalised_[k]];
    }
    fits.intercepts[c] = free_slopes_.row(p).dot(free.col(c)) - fits.slopes.col(c).dot(centre_);
  });
  if (can_separate()) {
    add_product(Transpose::kNeither, 1, free_slopes_.topRows(p), free, fits.slopes);
  }
  return fits;
}

Matrix Basis::to_parameters(const RoundTrip& trip, Index dimension) const {
  const Index p = columns_->cols();
  const Index f = free_count();
  const Index m = penalised_count();
  Matrix free = product(free_slopes_.row(p).transpose(), trip.sums.transpose());
  if (can_separate()) add_product(Transpose::kLeft, 1, free_slopes_.topRows(p), trip.product, free);
  Matrix parameters((f + m) * dimension, trip.sums.size() / dimension);
  parallel_for(trip.sums.size(), volume(kFlopsPerSparseEntry, parameters.size()), [&](Index c) {
    auto target = parameters.col(c / dimension);
    target.segment(c % dimension * f, f) = free.col(c);
    double* const penalised = target.data() + dimension * f + c % dimension * m;
    for (Index k = 0; k < m; ++k) {
      const Index j = penalised_[k];
      penalised[k] = (trip.product(j, c) - trip.sums[c] * centre_[j]) * multiplier_[j];
    }
  });
  return parameters;
}

Matrix Basis::gram(const IndexView& rows, const VectorView& weights) const {
  const Index p = columns_->cols();
  const Index f = free_count();
  const Index size = f + penalised_count();
  if (columns_->is_sparse()) return gram_times(rows, weights, Matrix::Identity(size, size));
  const double flops = volume(rows.size(), size, size + kFlopsPerRead);
  const Index lanes = lane_count(flops, volume(size, size));
  Matrix lower = sum_over_lanes(size, size, lanes, flops, [&](Index lane, const MatrixSpan& sum) {
    const IndexView own = Folds::stretch(rows, lane, lanes);
    const Index start = own.data() - rows.data();
    parallel_blocks(own.size(), kBlockRows, 0, [&](Index first, Index count) {
      checkpoint();
      Matrix x(count, p);
      columns_->gather(own.segment(first, count), 0, x);
      Matrix block(count, size);
      block.leftCols(f) = product(x, free_slopes_.topRows(p)).rowwise() + free_slopes_.row(p);
      for (Index k = 0; k < penalised_.size(); ++k) {
        const int j = penalised_[k];
        block.col(f + k) = (x.col(j).array() - centre_[j]) * multiplier_[j];
      }
      block.array().colwise() *= weights.segment(start + first, count).array().sqrt().eval();
      add_gram(Transpose::kLeft, 1, block, sum);
    });
  });
  mirror_lower_triangle(lower);
  return lower;
}

Matrix Basis::gram_times(const IndexView& rows, const VectorView& weights,
                         const MatrixView& directions) const {
  const LinearPath fits = to_fits(directions, 1);
  const auto weigh = [&](Index first, MatrixSpan eta, const VectorSpan& /*tally*/) {
    eta.rowwise() += fits.intercepts.transpose();
    eta.array().colwise() *= weights.segment(first, eta.rows()).array();
  };
  return to_parameters(columns_->round_trip(rows, fits.slopes, weigh), 1);
}

Vector Basis::gram_diagonal(const IndexView& rows, const VectorView& weights) const {
  ColumnSpread spread = columns_->spread(rows, weights);
  if (!scaling_.centred) spread.squares += weights.sum() * spread.mean.cwiseAbs2();
  return select_rows(spread.squares.cwiseProduct(multiplier_).cwiseProduct(multiplier_),
                     penalised_);
}

std::unique_ptr<Basis> null_basis(const Data& data, bool centred, const Sample& sample) {
  return std::make_unique<ScoreBasis>(Matrix(data.x->rows(), 0), Vector(), centred,
                                      sample.weights.sum());
}

std::unique_ptr<Basis> score_basis(const MatrixView& scores, const VectorView& norms,
                                   const Scaling& scaling) {
  return std::make_unique<ScoreBasis>(scores, norms, scaling.centred, scaling.weight);
}

std::unique_ptr<Basis> column_basis(const Data& data, const Sample& sample, Scaling scaling) {
  return std::make_unique<ColumnBasis>(data, sample, std::move(scaling));
}

std::unique_ptr<Basis> component_basis(Reducer& reducer, Index fold, const Sample& sample,
                                       bool all_free) {
  return std::make_unique<ComponentBasis>(reducer, fold, sample, all_free);
}

}  // namespace pcridge
