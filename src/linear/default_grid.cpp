#include "linear/default_grid.h"

#include <algorithm>
#include <cmath>

namespace pcridge {
namespace {

double least_allowance(const Problem& problem, double free_rows) {
  const double rank = volume(problem.system().most_rank());
  const std::optional<Vector> explained =
      free_rows > rank ? problem.system().explained() : std::nullopt;
  double least = kUnpenalisedShift;
  for (Index r = 0; explained && r < explained->size(); ++r) {
    const double squares = (*explained)[r];
    least = std::min(
        least, noise_allowance(squares, problem.y_squares()[r] - squares, rank, free_rows - rank));
  }
  return least;
}

}  // namespace

// The best shift is about (smallest eigenvalue) / F or more, for the least-squares F statistic, so
// data with little noise need the grid to reach further down.
double noise_allowance(double explained, double unexplained, double rank, double residual_df) {
  if (explained <= 0 || residual_df <= 0) return kUnpenalisedShift;
  const double f_inverse = unexplained / explained * rank / residual_df;
  return std::clamp(f_inverse / 10, kLeastNoiseAllowance, kUnpenalisedShift);
}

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
      ends->smallest > 0 ? ends->smallest * least_allowance(problem, free_rows) : ends->least_shift;
  return geometric_sequence(kNullShift * ends->largest, bottom, count);
}

}  // namespace pcridge
