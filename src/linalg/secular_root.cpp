#include "linalg/secular_root.h"

#include <algorithm>
#include <cmath>

#include "simd/loops.h"

namespace pcridge {
namespace {

// The root between 0 and `span` of constant - near / t + far / (span - t), in its stable form.
double two_pole_root(double constant, double near, double far, double span) {
  const double linear = constant * span + near + far;
  const double radical = std::sqrt(std::abs(linear * linear - 4 * constant * near * span));
  return linear > 0 ? 2 * near * span / (linear + radical) : (linear - radical) / (2 * constant);
}

}  // namespace

// The root is measured from the nearer pole, which keeps the digits of the gaps. Each step lumps
// the poles on either side into the nearest one, with the same value and slope (Li's middle way).
std::optional<double> secular_root(const VectorView& poles, const VectorView& squares, Index k,
                                   VectorSpan gaps) {
  const bool last = k + 1 == poles.size();
  const double span = last ? squares.sum() : poles[k + 1] - poles[k];
  const auto sum_poles = loops().sum_poles;
  Index origin = k;
  double side = 1;  // Of the origin, on which the root lies.
  double distance = last ? span : span / 2;
  double least = 0;
  double most = distance;
  for (Index step = 0; step < kMostSecularSteps; ++step) {
    gaps = (poles.array() - poles[origin]) - side * distance;
    const PoleSums below = sum_poles(squares.data(), gaps.data(), k + 1);
    const PoleSums above =
        sum_poles(squares.data() + k + 1, gaps.data() + k + 1, poles.size() - k - 1);
    const double value = 1 + below.value + above.value;
    const double rounding =
        kEpsilon * (2 + 4 * (above.value - below.value) + distance * (below.slope + above.slope));
    if (std::abs(value) <= rounding || most - least <= 2 * kEpsilon * most) {
      return poles[origin] + side * distance;
    }
    if (step == 0 && value < 0 && !last) {
      origin = k + 1;
      side = -1;
    }
    (side * value > 0 ? most : least) = distance;

    const double near_slope = side > 0 ? below.slope : above.slope;
    const double far_slope = side > 0 ? above.slope : below.slope;
    const double rest = span - distance;
    const double near = distance * distance * near_slope;
    const double constant = side * value + distance * near_slope - rest * far_slope;
    distance =
        last ? near / constant : two_pole_root(constant, near, rest * rest * far_slope, span);
    if (!(distance > least && distance < most)) distance = (least + most) / 2;
  }
  return std::nullopt;
}

}  // namespace pcridge
