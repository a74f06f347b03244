#include "reduce/primal.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/products.h"
#include "linalg/runtime.h"
#include "linalg/tridiagonalization.h"
#include "reduce/rows.h"

namespace pcridge {
namespace {

class PrimalProblem final : public Problem {
 public:
  using Problem::Problem;

  Matrix scaled_slopes(const MatrixView& solution) const override {
    if (solution.rows() == data.x->cols()) return solution;
    Matrix slopes = Matrix::Zero(data.x->cols(), solution.cols());
    assign_rows(solution, scaling.penalised, slopes);
    return slopes;
  }

  Matrix unpenalised_slopes(const MatrixView& solution) const override {
    const Matrix left = y_overlap_.replicate(1, solution.cols() / y_overlap_.cols());
    return product(basis_slopes_, left - product(x_overlap_, solution));
  }

  // With Q = U basis_slopes an orthonormal basis of the unpenalised columns, takes Q'Z and Q'y.
  void set_unpenalised(Matrix basis_slopes, Matrix x_overlap, Matrix y_overlap) {
    basis_slopes_ = std::move(basis_slopes);
    x_overlap_ = std::move(x_overlap);
    y_overlap_ = std::move(y_overlap);
    unpenalised_rank = x_overlap_.rows();
    cancelled = x_overlap_.squaredNorm();
    y_squares = scaling.y_squares - y_overlap_.colwise().squaredNorm().transpose();
    if (route == Route::kOrthogonal) return;
    add_product(Transpose::kLeft, -1, x_overlap_, y_overlap_, response);
    if (route == Route::kCrossProducts) add_gram(Transpose::kLeft, -1, x_overlap_, matrix);
  }

  const Matrix& x_overlap() const { return x_overlap_; }

 private:
  Matrix basis_slopes_;
  Matrix x_overlap_;
  Matrix y_overlap_;
};

// Z'v for the penalised columns, from X' sqrt(w) v and its column sums.
Matrix scale_products(const Scaling& scaling, Matrix products, const VectorView& sums) {
  for (Index m = 0; m < products.cols(); ++m) {
    products.col(m) = (products.col(m) - sums[m] * scaling.centre).cwiseProduct(scaling.multiplier);
  }
  return select_rows(products, scaling.penalised);
}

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

std::unique_ptr<Problem> from_factor(const Data& data, Scaling scaling, Matrix z,
                                     const MatrixView& unpenalised, Matrix y) {
  const UnpenalisedSpan span(unpenalised, scaling);
  const Matrix x_overlap = crossproduct(span.basis, z);
  const Matrix y_overlap = crossproduct(span.basis, y);
  add_product(Transpose::kNeither, -1, span.basis, x_overlap, z);
  add_product(Transpose::kNeither, -1, span.basis, y_overlap, y);
  auto problem = std::make_unique<PrimalProblem>(data, Route::kOrthogonal, std::move(scaling));
  problem->matrix = std::move(z);
  problem->response = std::move(y);
  problem->set_unpenalised(span.slopes, x_overlap, y_overlap);
  return problem;
}

}  // namespace

std::unique_ptr<Problem> implicit_problem(const Data& data, Scaling scaling, Sample sample) {
  auto problem = std::make_unique<PrimalProblem>(data, Route::kImplicit, std::move(scaling));
  const Scaling& kept = problem->scaling;
  const auto transpose_times = [&](Matrix values) {
    values.array().colwise() *= sample.weights.array().sqrt();
    Matrix products(data.x->cols(), values.cols());
    if (values.cols() > 0) data.x->transpose_times(sample.rows, values, products);
    return scale_products(kept, std::move(products), values.colwise().sum().transpose());
  };
  const Matrix y = weighted_responses(data, sample, kept);
  const UnpenalisedSpan span(weighted_columns(data, sample, kept, kept.unpenalised), kept);
  problem->response = transpose_times(y);
  problem->set_unpenalised(span.slopes, transpose_times(span.basis).transpose(),
                           crossproduct(span.basis, y));

  problem->implicit = [&self = *problem, sample = std::move(sample)](const VectorView& v) {
    const Vector slopes = self.scaled_slopes(v).cwiseProduct(self.scaling.multiplier);
    const double level = slopes.dot(self.scaling.centre);
    RoundTrip trip = self.data.x->round_trip(
        sample.rows, slopes, [&](Index first, MatrixSpan products, const VectorSpan&) {
          products.array() -= level;
          products.col(0).array() *= sample.weights.segment(first, products.rows()).array();
        });
    Vector result = scale_products(self.scaling, std::move(trip.product), trip.sums);
    add_product(Transpose::kLeft, -1, self.x_overlap(), product(self.x_overlap(), v), result);
    return result;
  };
  return problem;
}

std::unique_ptr<Problem> cross_product_problem(const Data& data, Scaling scaling, Summary summary) {
  // Whitening the unpenalised columns multiplies rounding errors by their condition number.
  constexpr double kMostUnpenalisedCondition = 1e3;
  if (!scaling.centred) summary.absorb(std::sqrt(summary.weight) * summary.mean.transpose());
  const Selection penalised(data, scaling, scaling.penalised);
  const Selection unpenalised(data, scaling, scaling.unpenalised);
  const Index p = scaling.penalised.size();
  const Index u = scaling.unpenalised.size();
  const Index q = data.y.cols();

  const Matrix own = scaled_cross_products(summary.scatter, unpenalised, u, unpenalised);
  const Eigenpairs pairs = Tridiagonalization(own.leftCols(u)).leading_eigenpairs(u);
  const double condition = u > 0 ? pairs.values[0] / std::abs(pairs.values[u - 1]) : 1;
  if (condition > kMostUnpenalisedCondition) return nullptr;
  const Matrix whiten = pairs.vectors.array().rowwise() / pairs.values.array().sqrt().transpose();
  const Matrix overlap =
      crossproduct(whiten, scaled_cross_products(summary.scatter, unpenalised, u, penalised));

  auto problem = std::make_unique<PrimalProblem>(data, Route::kCrossProducts, std::move(scaling));
  problem->matrix.resize(p, p);
  problem->response.resize(p, q);
  const int* const column = penalised.columns.data();
  const double* const multiplier = penalised.multipliers.data();
  for (Index j = 0; j < p; ++j) {
    const double* const source = summary.scatter.col(column[j]).data();
    double* const target = problem->matrix.col(j).data();
    for (Index i = j; i < p; ++i) target[i] = multiplier[i] * source[column[i]] * multiplier[j];
    for (Index r = 0; r < q; ++r) {
      problem->response(j, r) = multiplier[p + r] * source[column[p + r]] * multiplier[j];
    }
  }
  problem->set_unpenalised(whiten, overlap.leftCols(p), overlap.rightCols(q));
  problem->cancelled *= std::sqrt(condition);
  return problem;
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
  return from_factor(data, std::move(scaling), penalised.leftCols(p), unpenalised,
                     penalised.rightCols(data.y.cols()));
}

std::unique_ptr<Problem> orthogonal_problem(const Data& data, Scaling scaling,
                                            const Sample& sample) {
  Matrix z = weighted_columns(data, sample, scaling, scaling.penalised);
  const Matrix unpenalised = weighted_columns(data, sample, scaling, scaling.unpenalised);
  Matrix y = weighted_responses(data, sample, scaling);
  return from_factor(data, std::move(scaling), std::move(z), unpenalised, std::move(y));
}

}  // namespace pcridge
