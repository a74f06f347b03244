#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "linalg/types.h"

namespace pcridge {

// Approximates (A + shift I)^-1.
class ShiftedInverse {
 public:
  virtual ~ShiftedInverse() = default;

  // The most shifts that it serves at once, and the steps after which it has failed.
  virtual Index width() const = 0;
  virtual Index most_steps() const = 0;
  // Column l is solved with shifts[l].
  virtual Matrix solve(const MatrixView& residuals, const VectorView& shifts) = 0;
};

// The columns' squares, with all but the largest `rank` raised to the least of those. Evening out
// more would spread the zero eigenvalues of wide data, which otherwise act as one.
inline Vector with_floor(const Vector& squares, Index rank) {
  if (rank >= squares.size()) return squares;
  Vector sorted = squares;
  double* const least = sorted.data() + sorted.size() - std::max<Index>(rank, 1);
  std::nth_element(sorted.data(), least, sorted.data() + sorted.size());
  return squares.cwiseMax(*least);
}

// Evens out the columns' sizes. A few nearly collinear columns then cost only a few more steps.
class DiagonalInverse final : public ShiftedInverse {
 public:
  explicit DiagonalInverse(Vector diagonal) : diagonal_(std::move(diagonal)) {}

  Index width() const override { return kShiftsPerPass; }
  Index most_steps() const override { return kMostDiagonalSteps; }
  Matrix solve(const MatrixView& residuals, const VectorView& shifts) override {
    Matrix solved(residuals.rows(), residuals.cols());
    for (Index l = 0; l < shifts.size(); ++l) {
      solved.col(l) = residuals.col(l).array() / (diagonal_.array() + shifts[l]);
    }
    return solved;
  }

 private:
  Vector diagonal_;
};

struct Entry {
  int row;
  int column;
  double value;
};

// A sparse factorisation for A = Z'Z, from the entries of Z. Null if its fill is unaffordable.
std::unique_ptr<ShiftedInverse> cholesky_inverse(Index rows, Index columns,
                                                 const std::vector<Entry>& entries);

}  // namespace pcridge
