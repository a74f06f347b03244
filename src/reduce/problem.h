#pragma once

#include <functional>
#include <utility>

#include "linalg/lanczos.h"
#include "linalg/types.h"
#include "reduce/data.h"
#include "reduce/linear_path.h"
#include "reduce/scaling.h"

namespace pcridge {

// Cross-products square the condition number: beyond this ratio of the largest eigenvalue to the
// smallest that matters, they no longer give eight digits.
constexpr double kMostCondition = 1e7;

// One Krylov step over dense data takes about as long as this many operations for each number.
constexpr Index kDenseStepFlops = 10;

// The ways to reduce a training set, in the order in which they are tried.
enum class Route {
  kImplicitKernel,  // Z Z', known only by its products: for a few components of dense data.
  kImplicit,        // Z'Z, known only by its products.
  kCrossProducts,   // Z'Z.
  kKernel,          // Z Z'.
  kOrthogonal,      // A factor F with F'F = Z'Z.
};

// One training set, centred, scaled, freed of its unpenalised columns and reduced to its small
// side. A model solves it for columns of coordinates, laid out as in LinearPath, and the problem
// turns those back into slopes and predictions.
class Problem {
 public:
  Problem(const Data& source, Route taken, Scaling applied)
      : data(source), route(taken), scaling(std::move(applied)) {}
  virtual ~Problem() = default;

  bool is_dual() const { return route == Route::kKernel || route == Route::kImplicitKernel; }
  Index size() const { return route == Route::kOrthogonal ? matrix.cols() : response.rows(); }
  Index most_rank() const {
    return std::max<Index>(0, std::min(scaling.penalised.size(), free_rows()));
  }
  Index free_rows() const { return scaling.free_rows() - unpenalised_rank; }
  // Adds to the largest eigenvalue in judging the condition. An eigenvalue at the level of the
  // data's own rounding error may be a lost rank, which only the orthogonal route can tell.
  double error_scale() const { return cancelled + kMostCondition * scaling.noise.squaredNorm(); }

  // The slopes on the penalised columns of Z, with zero rows for all other predictors.
  virtual Matrix scaled_slopes(const MatrixView& solution) const = 0;
  // The slopes on the unpenalised columns of Z.
  virtual Matrix unpenalised_slopes(const MatrixView& solution) const = 0;
  // Z scaled_slopes, without the weights, for every row of the data.
  virtual void write_scores(const MatrixView& solution, MatrixSpan scores) const;
  // The same from scaled slopes that are already at hand.
  void write_projection(Matrix slopes, MatrixSpan scores) const;
  virtual Predict predictor(const MatrixView& solution) const;
  LinearPath linear_path(const MatrixView& solution) const;

  const Data& data;
  const Route route;
  const Scaling scaling;
  Matrix matrix;  // The lower triangle of Z'Z or Z Z', or F.
  Operator implicit;
  Matrix response;   // Z'y; for the kernel and for F, y in the matching rows.
  Vector y_squares;  // What the intercept and the unpenalised columns leave.
  Index unpenalised_rank = 0;
  // What was subtracted in forming `matrix`, whose rounding errors remain in it.
  double cancelled = 0;
};

}  // namespace pcridge
