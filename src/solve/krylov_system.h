#pragma once

#include "linalg/lanczos.h"
#include "solve/system.h"

namespace pcridge {

// A is known only by its products. One Lanczos run serves every shift.
class KrylovSystem final : public System {
 public:
  // The steps after which a run has cost as much as the alternative.
  struct Budget {
    Index solving = 0;
    Index stored = 0;  // Of those.
    Index grid = 0;    // For finding how low the default grid goes.
    Index components = 0;
    bool last_resort = false;  // There is no affordable alternative.
    bool impatient = false;    // The alternative for components has a sure cost.
  };

  // If `times` forms Z'(Z x), `noise` is the norm of the rounding error in each column of Z.
  KrylovSystem(Facts facts, Operator times, Budget budget, Vector noise = {})
      : System(std::move(facts)),
        times_(std::move(times)),
        budget_(budget),
        noise_(std::move(noise)) {}

  std::optional<Components> components(Index count) override;
  std::optional<Matrix> solve(const VectorView& shifts) override;
  std::optional<SpectrumEnds> ends(bool nearly_square) override;
  std::optional<Vector> explained() override;
  std::optional<Index> steps(double shift, Index most) override;

  // Nothing if they take more steps than the budget allows.
  std::optional<Eigenpairs> leading_eigenpairs(Index count) const {
    return eigenpairs_of(times_, count);
  }

 private:
  std::optional<Eigenpairs> eigenpairs_of(const Operator& times, Index count) const;
  std::optional<Components> components_by_tiers(Index count) const;
  // The run for response r, advanced until it solves `shift` or has taken `most_steps`.
  const Lanczos& run(Index r, double shift, Index most_steps);
  bool is_well_conditioned(const Tridiagonal& t, double shift) const;

  Operator times_;
  Budget budget_;
  Vector noise_;
  std::optional<Lanczos> run_;
  Index run_response_ = -1;
};

}  // namespace pcridge
