#include "linear/default_grid.h"

#include <algorithm>
#include <cmath>

namespace pcridge {
namespace {

// The best shift is about (smallest eigenvalue) / F or more, for the least-squares F statistic, so
// data with little noise need the grid to reach further down.
double noise_allowance(const Problem& problem, double free_rows) {
  const double rank = volume(problem.system().most_rank());
  const double residual_df = free_rows - rank;
  const std::optional<Vector> explained =
      residual_df > 0 ? problem.system().explained() : std::nullopt;
  double allowance = kUnpenalisedShift;
  for (Index r = 0; explained && r < explained->size(); ++r) {
    if ((*explained)[r] <= 0) continue;
    const double f_inverse = (problem.y_squares()[r] / (*explained)[r] - 1) * rank / residual_df;
    allowance = std::min(allowance, f_inverse / 10);
  }
  return std::max(allowance, kLeastNoiseAllowance);
}

}  // namespace

Vector geometric_sequence(double first, double last, Index count) {
  const double step = std::log(last / first) / volume(std::max<Index>(count - 1, 1));
  Vector sequence(count);
  for (Index i = 0; i < count; ++i) sequence[i] = first * std::exp(step * volume(i));
  return sequence;
}

std::optional<Vector> default_shifts(const Problem& problem, Index count, double observations) {
  const double free_rows = observations - volume(problem.unpenalised_rank());
  const double columns = volume(problem.scaling.penalised.size());
  const std::optional<SpectrumEnds> ends =
      problem.system().ends(20 * std::abs(free_rows - columns) <= columns);
  if (!ends) return std::nullopt;
  const double bottom =
      ends->smallest > 0 ? ends->smallest * noise_allowance(problem, free_rows) : ends->least_shift;
  return geometric_sequence(kNullShift * ends->largest, bottom, count);
}

}  // namespace pcridge
