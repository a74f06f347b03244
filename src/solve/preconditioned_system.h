#pragma once

#include <memory>
#include <vector>

#include "solve/shifted_inverse.h"
#include "solve/subspace.h"
#include "solve/system.h"

namespace pcridge {

// For an A too ill-conditioned for Lanczos and too large to form. Some shifts are solved by
// preconditioned conjugate gradients, and the rest are projected on what those span. Each is then
// refined with residuals from the rows, Z'(y - Z x), which square nothing.
class PreconditionedSystem final : public System {
 public:
  struct Rows {
    BlockOperator times;
    std::function<Matrix(const MatrixView& x, Index response)> residuals;  // c - A x
    Vector diagonal;
    Vector y_squares;
  };

  PreconditionedSystem(Facts facts, Rows rows, std::unique_ptr<ShiftedInverse> inverse)
      : System(std::move(facts)), rows_(std::move(rows)), inverse_(std::move(inverse)) {}

  std::optional<Matrix> solve(const VectorView& shifts) override;
  std::optional<SpectrumEnds> ends(bool nearly_square) override;

 private:
  std::optional<Matrix> solve_response(Index r, const VectorView& shifts);
  // Makes the columns `which` of `path` exact, and gives how far each had to move.
  std::optional<Vector> finish(Index r, const VectorView& shifts, const IndexView& which,
                               Matrix& path);
  // Refines them within `span`, and gives those that this does not make exact.
  std::vector<int> project(Index r, const VectorView& shifts, const IndexView& which,
                           const Subspace& span, Matrix& path) const;
  // Adds to x the solution for `residuals`, until they are certain or have fallen to `reduction` of
  // their size and to `depth` beside x. Gives false if that takes too long.
  bool iterate(Matrix residuals, const VectorView& shifts, double reduction, double depth,
               MatrixSpan x);

  Matrix true_residuals(Index r, const MatrixView& x, const VectorView& shifts) const;
  // Norms with the columns evened out, of a solution and of a residual.
  double size_of(const VectorView& x, double shift) const;
  double residual_size(const VectorView& residual, double shift) const;
  // The larger of the plain and the evened-out relative size.
  double change(const VectorView& step, const VectorView& x, double shift) const;

  Rows rows_;
  std::unique_ptr<ShiftedInverse> inverse_;
};

}  // namespace pcridge
