#pragma once

#include <optional>
#include <utility>

#include "linalg/types.h"

namespace pcridge {

// Leading terms of Z = U D V'.
struct Components {
  Index count() const { return values.size(); }

  Vector values;         // D
  Matrix directions;     // The coordinates whose scaled slopes are V.
  Matrix responses;      // U'y
  double condition = 1;  // By which squaring Z has magnified rounding errors.
};

// The largest eigenvalue and the smallest above zero. If that is out of sight it is zero, and
// `least_shift` is as low as the system can go.
struct SpectrumEnds {
  double largest = 1;
  double smallest = 1;
  double least_shift = 0;
};

// The degrees of freedom at each shift are rank - removed. Apart, neither they nor the residual
// ones can cancel.
struct Freedom {
  double rank = 0;
  Vector removed;  // The sum of shift / (eigenvalue + shift).
};

// (A + shift I) x = c, for a positive semidefinite A = Z'Z and c = Z'y. A system keeps its
// decomposition between calls, and gives nothing where it cannot answer accurately.
class System {
 public:
  struct Facts {
    Matrix rhs;  // c, with a column for each response.
    Index most_rank = 0;
    // Adds to the largest eigenvalue in judging the condition: what was subtracted in forming A,
    // and the data's own rounding error, at whose level an eigenvalue may be a lost rank.
    double error_scale = 0;
  };

  explicit System(Facts facts) : facts_(std::move(facts)) {}
  virtual ~System() = default;

  const Matrix& rhs() const { return facts_.rhs; }
  Index size() const { return rhs().rows(); }
  Index most_rank() const { return facts_.most_rank; }

  // `count` components, at most most_rank(), and fewer if the rank is short.
  virtual std::optional<Components> components(Index /*count*/) { return std::nullopt; }
  // All of them, perhaps without their directions.
  virtual std::optional<Components> spectrum() { return components(most_rank()); }
  // With q responses, column l * q + r solves response r at shifts[l].
  virtual std::optional<Matrix> solve(const VectorView& shifts) = 0;
  // Nearly square data have a few tiny eigenvalues by chance, which need not be seen.
  virtual std::optional<SpectrumEnds> ends(bool nearly_square) = 0;
  // Only if the spectrum is at hand, unless the caller will `insist`.
  virtual std::optional<Freedom> freedom(const VectorView& /*shifts*/, bool /*insist*/) {
    return std::nullopt;
  }
  // All of D, on the same terms.
  virtual std::optional<Vector> singular_values(bool /*insist*/) { return std::nullopt; }
  // c' A^-1 c, the squares that least squares explains, for each response.
  virtual std::optional<Vector> explained();
  // How many Lanczos steps solve one response at `shift`, if that is known to be at most `most`.
  virtual std::optional<Index> steps(double /*shift*/, Index /*most*/) { return std::nullopt; }
  // Did iteration give the last solution?
  virtual bool iterated() const { return false; }

 protected:
  const Facts& facts() const { return facts_; }
  // The least eigenvalue of A + shift I at which products with A still give eight digits.
  double least_reliable(double largest) const {
    return (largest + facts_.error_scale) / kMostCondition;
  }
  // Safely above that, in the folds too.
  double least_grid_shift(double largest) const { return 3 * least_reliable(largest); }
  // From eigenpairs of A, unless squaring Z has cost them their digits.
  std::optional<Components> from_eigenpairs(Eigenpairs pairs) const;
  Components as_components(Eigenpairs pairs) const;

 private:
  Facts facts_;
};

// A = 0: nothing is penalised, or no row is left to fit.
class EmptySystem final : public System {
 public:
  using System::System;

  std::optional<Components> components(Index /*count*/) override {
    return Components{Vector(), Matrix(size(), 0), Matrix(0, rhs().cols())};
  }
  std::optional<Matrix> solve(const VectorView& shifts) override {
    return Matrix::Zero(size(), shifts.size() * rhs().cols());
  }
  std::optional<Vector> singular_values(bool /*insist*/) override { return Vector(); }
  std::optional<SpectrumEnds> ends(bool /*nearly_square*/) override { return SpectrumEnds{}; }
  std::optional<Freedom> freedom(const VectorView& shifts, bool /*insist*/) override {
    return Freedom{0, Vector::Zero(shifts.size())};
  }
};

}  // namespace pcridge
