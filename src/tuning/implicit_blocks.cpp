#include "tuning/implicit_blocks.h"

#include <utility>
#include <vector>

#include "linalg/products.h"
#include "solve/conjugate_gradients.h"
#include "tuning/eigenbasis.h"

namespace pcridge {
namespace {

// The folds' weighted rows, less what their free directions fit to the training ones. Below, X
// means a fold's training rows of these. Every matrix has a column for each fold.
class FreedRows {
 public:
  FreedRows(std::shared_ptr<const Data> source, const Preprocessing& steps, const IndexView& folds,
            const Blocks& blocks)
      : data(std::move(source)),
        trains(Matrix::Zero(data->x->rows(), folds.size())),
        squares(data->x->cols(), folds.size()),
        traces(data->x->cols(), folds.size()),
        rows_(index_range(data->x->rows())),
        roots_(data->weights.cwiseSqrt()),
        free_(folds.size()) {
    Vector unevenness(folds.size());
    parallel_for(folds.size(), validation_flops(*data, folds.size()), [&](Index k) {
      const Sample sample = data->training_sample(folds[k]);
      const Scaling scaling = Scaling::of(*data, steps, sample);
      assign_rows(Vector::Ones(sample.rows.size()), sample.rows, trains.col(k));
      squares.col(k) = blocks.variance_unit(scaling) * scaling.penalised_multiplier().cwiseAbs2();
      traces.col(k) = blocks.variance_unit(scaling) * scaling.norms.cwiseAbs2();
      free_[k] =
          roots_.asDiagonal() * values_at(*data->x, free_directions(*data, sample, scaling), rows_);
      unevenness[k] = scaling.x_unevenness;
    });
    are_even = unevenness.maxCoeff() <= kUnevenColumns;
  }

  // Weights and frees values on all the rows.
  Matrix freed(Matrix values) const {
    for_each_fold([&](Index k) {
      values.col(k).array() *= roots_.array();
      values.col(k) -=
          product(free_[k], crossproduct(free_[k], trains.col(k).cwiseProduct(values.col(k))));
    });
    return values;
  }

  // The transpose of that.
  Matrix row_weights(Matrix values) const {
    for_each_fold([&](Index k) {
      values.col(k) -=
          trains.col(k).cwiseProduct(product(free_[k], crossproduct(free_[k], values.col(k))));
      values.col(k).array() *= roots_.array();
    });
    return values;
  }

  Matrix times(Matrix slopes) const {
    return freed(values_at(*data->x, {std::move(slopes), Vector::Zero(trains.cols())}, rows_));
  }

  Matrix transpose_times(const MatrixView& values) const {
    Matrix products(data->x->cols(), values.cols());
    data->x->transpose_times(rows_, row_weights(values), products);
    return products;
  }

  std::shared_ptr<const Data> data;
  Matrix trains;   // One for each training row.
  Matrix squares;  // Each slope's variance, where its block's is one.
  Matrix traces;   // Those times the squares of their columns.
  bool are_even;

 private:
  void for_each_fold(const std::function<void(Index)>& task) const {
    parallel_for(trains.cols(), volume(8, kFlopsPerRead, trains.size()), task);
  }

  Indices rows_;
  Vector roots_;
  std::vector<Matrix> free_;
};

// With D the slopes' variances, the slopes are D c, where c = X'(residuals) = (I + X'X D)^-1 X'y.
// So the error's slope in D_j is 2 c_j a_j, for the adjoint a = (I + X'X D)^-1 (test gradient).
class ImplicitTerm : public BlockTerm {
 public:
  ImplicitTerm(FreedRows rows, Indices labels)
      : rows_(std::move(rows)), labels_(std::move(labels)), starts_(2 * rows_.data->y.cols()) {}

  Sloped evaluate(const VectorView& variances) final {
    set_variances(select_rows(variances, labels_));
    Sloped found{0, Vector::Zero(variances.size())};
    for (Index r = 0; r < rows_.data->y.cols(); ++r) {
      const Matrix y = rows_.freed(rows_.data->y.col(r).replicate(1, rows_.trains.cols()));
      const auto [slopes, products] = fit(rows_.trains.cwiseProduct(y), starts_[2 * r]);
      const Matrix misses = (rows_.times(slopes) - y).array() * (1 - rows_.trains.array());
      const Matrix adjoints = adjoint(rows_.transpose_times(misses), starts_[2 * r + 1]);
      const Vector parts =
          2 * rows_.squares.cwiseProduct(products).cwiseProduct(adjoints).rowwise().sum();
      found.value += misses.squaredNorm();
      for (Index j = 0; j < parts.size(); ++j) found.gradient[labels_[j]] += parts[j];
    }
    return found;
  }

 protected:
  struct Fit {
    Matrix slopes;
    Matrix products;  // c
  };

  virtual void set_variances(const VectorView& of_predictors) = 0;
  // Each keeps in `start` what the next variances should start from. It is empty at first.
  virtual Fit fit(const MatrixView& y, Matrix& start) const = 0;
  virtual Matrix adjoint(const MatrixView& pull, Matrix& start) const = 0;

  // Starts from the best multiple of `guess`.
  static Matrix solve(const BlockOperator& times, const BlockOperator& inverse,
                      const MatrixView& rhs, Matrix guess, double error) {
    Matrix left = rhs;
    const Matrix images = times(guess);
    for (Index k = 0; k < rhs.cols(); ++k) {
      const double curvature = guess.col(k).dot(images.col(k));
      const double multiple = curvature > 0 ? guess.col(k).dot(rhs.col(k)) / curvature : 0;
      guess.col(k) *= multiple;
      left.col(k) -= multiple * images.col(k);
    }
    const auto sizes = [&](const MatrixView& v) -> Eigen::ArrayXd {
      return inverse(v).cwiseProduct(v).colwise().sum().cwiseSqrt();
    };
    return guess + conjugate_gradients(times, inverse, left,
                                       (error * sizes(rhs) / sizes(left)).matrix(),
                                       kMostDiagonalSteps);
  }

  FreedRows rows_;

 private:
  Indices labels_;
  std::vector<Matrix> starts_;
};

// Among the rows, whose residuals are (I + X D X')^-1 y. Nothing preconditions that.
class RowsTerm final : public ImplicitTerm {
 public:
  using ImplicitTerm::ImplicitTerm;

 private:
  void set_variances(const VectorView& of_predictors) override {
    variances_ = of_predictors.asDiagonal() * rows_.squares;
    kernel_ = rows_.data->x->kernel(variances_.cwiseSqrt());
  }

  Fit fit(const MatrixView& y, Matrix& start) const override {
    Matrix products = products_for(y, start, kAdjointError);
    return {variances_.cwiseProduct(products), std::move(products)};
  }

  Matrix adjoint(const MatrixView& pull, Matrix& start) const override {
    const Matrix y = rows_.trains.cwiseProduct(rows_.times(variances_.cwiseProduct(pull)));
    return pull - products_for(y, start, 10 * kAdjointError);
  }

  Matrix products_for(const MatrixView& y, Matrix& residuals, double error) const {
    const auto times = [&](const MatrixView& v) -> Matrix {
      return v + rows_.trains.cwiseProduct(rows_.freed(kernel_(rows_.row_weights(v))));
    };
    if (residuals.size() == 0) residuals = y;
    residuals = solve(
        times, [](const MatrixView& v) -> Matrix { return v; }, y, residuals, error);
    return rows_.transpose_times(residuals);
  }

  Matrix variances_;
  BlockOperator kernel_;
};

// Among the columns: with S^2 = D, the slopes are S (I + S X'X S)^-1 S X'y. The diagonal
// preconditions that, which evens out columns and blocks of any sizes.
class ColumnsTerm final : public ImplicitTerm {
 public:
  using ImplicitTerm::ImplicitTerm;

 private:
  void set_variances(const VectorView& of_predictors) override {
    roots_ = (of_predictors.asDiagonal() * rows_.squares).cwiseSqrt();
    diagonal_ = 1 + (of_predictors.asDiagonal() * rows_.traces).array();
  }

  Fit fit(const MatrixView& y, Matrix& start) const override {
    return fit_to(rows_.transpose_times(y), start, kAdjointError);
  }

  Matrix adjoint(const MatrixView& pull, Matrix& start) const override {
    return fit_to(pull, start, 10 * kAdjointError).products;
  }

  Matrix gram_times(Matrix slopes) const {
    return rows_.transpose_times(rows_.trains.cwiseProduct(rows_.times(std::move(slopes))));
  }

  // `start` has each column's product with what the others leave, which no variance changes much.
  Fit fit_to(const MatrixView& rhs, Matrix& start, double error) const {
    const auto times = [&](const MatrixView& v) -> Matrix {
      return v + roots_.cwiseProduct(gram_times(roots_.cwiseProduct(v)));
    };
    const auto inverse = [&](const MatrixView& v) -> Matrix { return v.cwiseQuotient(diagonal_); };
    if (start.size() == 0) start = rhs;
    const Matrix scaled =
        solve(times, inverse, roots_.cwiseProduct(rhs), inverse(roots_.cwiseProduct(start)), error);
    Fit found{roots_.cwiseProduct(scaled), Matrix()};
    // Under a light penalty the difference would cancel.
    found.products = (diagonal_.array() > 2)
                         .select(scaled.cwiseQuotient(roots_), rhs - gram_times(found.slopes));
    start = found.products.cwiseProduct(diagonal_);
    return found;
  }

  Matrix roots_;  // S
  Matrix diagonal_;
};

}  // namespace

std::unique_ptr<BlockTerm> implicit_term(std::shared_ptr<const Data> data,
                                         const Preprocessing& steps, const IndexView& folds,
                                         const Blocks& blocks) {
  const Predictors& x = *data->x;
  FreedRows rows(std::move(data), steps, folds, blocks);
  if (rows.are_even && volume(x.rows()) < kClearlyTall * volume(x.cols())) {
    return std::make_unique<RowsTerm>(std::move(rows), blocks.labels);
  }
  return std::make_unique<ColumnsTerm>(std::move(rows), blocks.labels);
}

}  // namespace pcridge
