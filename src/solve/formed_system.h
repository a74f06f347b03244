#pragma once

#include "linalg/tridiagonalization.h"
#include "solve/krylov_system.h"

namespace pcridge {

// A is at hand. Krylov runs answer what they can sooner, and a tridiagonalisation the rest.
class FormedSystem final : public System {
 public:
  // `lower` is A's lower triangle. A run is wasted if some shift is tiny, so `iterate` passes on
  // what an earlier training set found.
  FormedSystem(const Facts& facts, Matrix lower, bool iterate);

  std::optional<Components> components(Index count) override;
  std::optional<Components> spectrum() override;
  std::optional<Matrix> solve(const VectorView& shifts) override;
  std::optional<SpectrumEnds> ends(bool nearly_square) override;
  std::optional<Freedom> freedom(const VectorView& shifts, bool insist) override;
  std::optional<Vector> singular_values(bool insist) override;
  std::optional<Vector> explained() override;
  std::optional<Index> steps(double shift, Index most) override;
  bool iterated() const override { return !reduced_; }

 private:
  const Tridiagonalization& reduced();

  Matrix lower_;
  KrylovSystem krylov_;
  bool iterate_;
  std::optional<Tridiagonalization> reduced_;
};

}  // namespace pcridge
