#pragma once

#include "solve/system.h"

namespace pcridge {

// A = F'F and c = F'y, solved through the SVD of F, which squares nothing and so always answers.
class FactoredSystem final : public System {
 public:
  // `noise[j]` is the norm of the rounding error in column j of F.
  FactoredSystem(Facts facts, const MatrixView& factor, const MatrixView& y,
                 const VectorView& noise);

  std::optional<Components> components(Index count) override;
  std::optional<Matrix> solve(const VectorView& shifts) override;
  std::optional<SpectrumEnds> ends(bool nearly_square) override;
  std::optional<Freedom> freedom(const VectorView& shifts, bool insist) override;
  std::optional<Vector> singular_values(bool /*insist*/) override { return all_.values; }
  std::optional<Vector> explained() override;

 private:
  Components all_;
};

}  // namespace pcridge
