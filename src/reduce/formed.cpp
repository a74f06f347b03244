#include "reduce/formed.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/weighted_rows.h"
#include "linalg/tridiagonalization.h"
#include "reduce/primal.h"
#include "solve/factored_system.h"
#include "solve/formed_system.h"

namespace pcridge {
namespace {

// The multipliers of [X y] for the given predictors and then for the responses.
struct Selection {
  Selection(const Data& data, const Scaling& scaling, const IndexView& predictors)
      : columns(predictors.size() + data.y.cols()), multipliers(columns.size()) {
    const Index q = data.y.cols();
    columns.head(predictors.size()) = predictors;
    columns.tail(q) = index_range(q).array() + static_cast<int>(data.x->cols());
    multipliers.head(predictors.size()) = select_rows(scaling.multiplier, predictors);
    multipliers.tail(q) = (scaling.y_squares.array() > 0).cast<double>();
  }

  Indices columns;
  Vector multipliers;
};

Matrix scaled_cross_products(const Matrix& lower, const Selection& left, Index left_count,
                             const Selection& right) {
  Matrix block(left_count, right.columns.size());
  for (Index j = 0; j < block.cols(); ++j) {
    for (Index i = 0; i < left_count; ++i) {
      const auto [column, row] = std::minmax(left.columns[i], right.columns[j]);
      block(i, j) = left.multipliers[i] * lower(row, column) * right.multipliers[j];
    }
  }
  return block;
}

class CrossProductProblem final : public PrimalProblem {
 public:
  // `own` are the eigenpairs of the unpenalised columns' cross-products.
  CrossProductProblem(const Data& source, Scaling applied, const Matrix& scatter,
                      const Eigenpairs& own, double condition, bool iterate)
      : PrimalProblem(source, std::move(applied)) {
    const Selection penalised(data, scaling, scaling.penalised);
    const Selection unpenalised(data, scaling, scaling.unpenalised);
    const Index p = scaling.penalised.size();
    const Index q = data.y.cols();
    const Matrix whiten = own.vectors.array().rowwise() / own.values.array().sqrt().transpose();
    const Matrix overlap = crossproduct(
        whiten, scaled_cross_products(scatter, unpenalised, own.values.size(), penalised));
    set_unpenalised(whiten, overlap.leftCols(p), overlap.rightCols(q));

    Matrix lower(p, p);
    Matrix rhs(p, q);
    const int* const column = penalised.columns.data();
    const double* const multiplier = penalised.multipliers.data();
    for (Index j = 0; j < p; ++j) {
      const double* const from = scatter.col(column[j]).data();
      double* const to = lower.col(j).data();
      for (Index i = j; i < p; ++i) to[i] = multiplier[i] * from[column[i]] * multiplier[j];
      for (Index r = 0; r < q; ++r) {
        rhs(j, r) = multiplier[p + r] * from[column[p + r]] * multiplier[j];
      }
    }
    add_gram(Transpose::kLeft, -1, x_overlap_, lower);
    pose<FormedSystem>(freed(std::move(rhs)), x_overlap_.squaredNorm() * std::sqrt(condition),
                       std::move(lower), iterate);
  }
};

// From Z, the unpenalised columns and y, or any rows with the same cross-products.
class OrthogonalProblem final : public PrimalProblem {
 public:
  OrthogonalProblem(const Data& source, Scaling applied, Matrix z, const MatrixView& unpenalised,
                    Matrix y)
      : PrimalProblem(source, std::move(applied)) {
    const UnpenalisedSpan span(unpenalised, scaling);
    set_unpenalised(span.slopes, crossproduct(span.basis, z), crossproduct(span.basis, y));
    add_product(Transpose::kNeither, -1, span.basis, x_overlap_, z);
    add_product(Transpose::kNeither, -1, span.basis, y_overlap_, y);
    pose<FactoredSystem>(crossproduct(z, y), x_overlap_.squaredNorm(), z, y,
                         select_rows(scaling.noise, scaling.penalised).col(0));
  }

  // The short cut would square the condition number.
  std::optional<Vector> residual_squares(const MatrixView& /*solution*/,
                                         const VectorView& /*shifts*/) const override {
    return std::nullopt;
  }
};

}  // namespace

std::unique_ptr<Problem> cross_product_problem(const Data& data, Scaling scaling, Summary summary,
                                               bool iterate) {
  if (!scaling.centred) summary.absorb(std::sqrt(summary.weight) * summary.mean.transpose());
  const Selection unpenalised(data, scaling, scaling.unpenalised);
  const Index u = scaling.unpenalised.size();
  const Matrix own = scaled_cross_products(summary.scatter, unpenalised, u, unpenalised);
  const Eigenpairs pairs = Tridiagonalization(own.leftCols(u)).leading_eigenpairs(u);
  const double condition = u > 0 ? pairs.values[0] / std::abs(pairs.values[u - 1]) : 1;
  if (condition > kMostUnpenalisedCondition) return nullptr;
  return std::make_unique<CrossProductProblem>(data, std::move(scaling), summary.scatter, pairs,
                                               condition, iterate);
}

std::unique_ptr<Problem> orthogonal_problem(const Data& data, Scaling scaling,
                                            const Summary& triangle) {
  // The last row puts back the mean where the data are not to be centred.
  Matrix factor(triangle.scatter.rows() + 1, triangle.scatter.cols());
  factor.topRows(triangle.scatter.rows()) = triangle.scatter;
  factor.bottomRows(1) =
      (scaling.centred ? 0 : std::sqrt(triangle.weight)) * triangle.mean.transpose();
  const auto scaled = [&](const IndexView& predictors) -> Matrix {
    const Selection selection(data, scaling, predictors);
    return select_columns(factor, selection.columns).array().rowwise() *
           selection.multipliers.array().transpose();
  };
  const Matrix penalised = scaled(scaling.penalised);
  const Matrix unpenalised = scaled(scaling.unpenalised).leftCols(scaling.unpenalised.size());
  const Index p = scaling.penalised.size();
  return std::make_unique<OrthogonalProblem>(data, std::move(scaling), penalised.leftCols(p),
                                             unpenalised, penalised.rightCols(data.y.cols()));
}

std::unique_ptr<Problem> orthogonal_problem(const Data& data, Scaling scaling,
                                            const Sample& sample) {
  Matrix z = weighted_columns(data, sample, scaling, scaling.penalised);
  const Matrix unpenalised = weighted_columns(data, sample, scaling, scaling.unpenalised);
  Matrix y = weighted_responses(data, sample, scaling);
  return std::make_unique<OrthogonalProblem>(data, std::move(scaling), std::move(z), unpenalised,
                                             std::move(y));
}

}  // namespace pcridge
