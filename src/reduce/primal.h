#pragma once

#include <utility>

#include "linalg/products.h"
#include "reduce/problem.h"

namespace pcridge {

// What the routes share whose coordinates are the slopes on Z themselves.
class PrimalProblem : public Problem {
 public:
  using Problem::Problem;

  Matrix scaled_slopes(const MatrixView& solution) const override {
    if (solution.rows() == data.x->cols()) return solution;
    Matrix slopes = Matrix::Zero(data.x->cols(), solution.cols());
    assign_rows(solution, scaling.penalised, slopes);
    return slopes;
  }

  // |y - Z b|^2 = y'y - b'Z'y - shift b'b
  std::optional<Vector> residual_squares(const MatrixView& solution,
                                         const VectorView& shifts) const override {
    const Index q = data.y.cols();
    Vector squares(solution.cols());
    for (Index m = 0; m < solution.cols(); ++m) {
      const auto b = solution.col(m);
      squares[m] = y_squares_[m % q] - b.dot(system().rhs().col(m % q) + shifts[m / q] * b);
      const double terms = scaling.y_squares[m % q] + b.squaredNorm();
      if (squares[m] < kLeastResidualShare * terms) return std::nullopt;
    }
    return squares;
  }

 protected:
  Matrix unpenalised_slopes(const MatrixView& solution) const override {
    const Matrix left = y_overlap_.replicate(1, solution.cols() / y_overlap_.cols());
    return product(basis_slopes_, left - product(x_overlap_, solution));
  }

  // With Q = U basis_slopes an orthonormal basis of the unpenalised columns, takes Q'Z and Q'y.
  void set_unpenalised(Matrix basis_slopes, Matrix x_overlap, Matrix y_overlap) {
    basis_slopes_ = std::move(basis_slopes);
    x_overlap_ = std::move(x_overlap);
    y_overlap_ = std::move(y_overlap);
    span_rank_ = x_overlap_.rows();
    y_squares_ = scaling.y_squares - y_overlap_.colwise().squaredNorm().transpose();
  }

  // Z'y, without what the unpenalised columns explain.
  Matrix freed(Matrix rhs) const {
    add_product(Transpose::kLeft, -1, x_overlap_, y_overlap_, rhs);
    return rhs;
  }

  Matrix basis_slopes_;
  Matrix x_overlap_;
  Matrix y_overlap_;
};

}  // namespace pcridge
