#include "linear/refinement.h"

#include <cmath>
#include <utility>
#include <vector>

#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// A sum of products that keeps each rounding error: Ogita, Rump and Oishi's Dot2.
struct ExactSum {
  void add(double term) {
    const double sum = high + term;
    const double taken = sum - high;
    low += (high - (sum - taken)) + (term - taken);
    high = sum;
  }
  void add(double a, double b) {
    const double rounded = a * b;
    add(rounded);
    low += std::fma(a, b, -rounded);
  }
  void add(const ExactSum& other) {
    add(other.high);
    low += other.low;
  }
  double value() const { return high + low; }

  double high = 0;
  double low = 0;
};

// [X 1]' w (y - X slopes - at_origin), in the frame.
Vector exact_gradient(const Data& data, Index r, const Vector& slopes, const ExactSum& at_origin) {
  const Index n = data.x->rows();
  const Index p = slopes.size();
  const Indices rows = index_range(n);
  std::vector<std::vector<ExactSum>> sums((n + kFittedRowsPerTask - 1) / kFittedRowsPerTask);
  parallel_blocks(n, kFittedRowsPerTask, volume(kFlopsPerLoss, n, p), [&](Index first, Index size) {
    const Matrix x = data.x->gather_columns(rows.segment(first, size), index_range(p));
    std::vector<ExactSum> own(p + 1);
    for (Index i = 0; i < size; ++i) {
      ExactSum excess = at_origin;
      excess.add(-data.y(first + i, r));
      for (Index j = 0; j < p; ++j) excess.add(x(i, j), slopes[j]);
      const double residual = -data.weights[first + i] * excess.value();
      for (Index j = 0; j < p; ++j) own[j].add(x(i, j), residual);
      own[p].add(residual);
    }
    sums[first / kFittedRowsPerTask] = std::move(own);
  });
  Vector gradient(p + 1);
  for (Index j = 0; j <= p; ++j) {
    ExactSum total;
    for (const std::vector<ExactSum>& part : sums) total.add(part[j]);
    gradient[j] = total.value();
  }
  return gradient;
}

}  // namespace

bool Refinement::applies(const Problem& problem) {
  const Data& data = problem.data;
  return data.x->cols() * data.y.cols() <= kMostRefinedSlopes && data.removed.size() == 0 &&
         problem.scaling.unpenalised.size() == 0 && problem.scaling.penalised.size() > 0;
}

Refinement::Refinement(const Problem& problem, Components all)
    : problem_(problem),
      values_(std::move(all.values)),
      loadings_(problem.scaled_slopes(all.directions).array().colwise() *
                problem.scaling.multiplier.array()) {}

void Refinement::correct(Index r, VectorSpan slopes, double& intercept) const {
  const Data& data = problem_.data;
  const Scaling& scaling = problem_.scaling;
  const Frame& frame = data.x->frame();
  const Index p = slopes.size();
  // A step must fall well short of the one before, or conditioning has overtaken the method.
  double allowed = kMostRefinedStep * safe_norm(slopes.cwiseProduct(scaling.spread));
  for (int round = 0; round < 2; ++round) {
    ExactSum at_origin{intercept};
    at_origin.add(-data.y_origin[r]);
    for (Index j = 0; j < p; ++j) at_origin.add(frame.origin[j], slopes[j]);
    const Vector gradient = exact_gradient(data, r, slopes.cwiseQuotient(frame.unit), at_origin);
    const double mean = scaling.centred ? gradient[p] / scaling.weight : 0;
    const Vector along = crossproduct(loadings_, gradient.head(p) - gradient[p] * scaling.centre);
    const Vector in_frame =
        product(loadings_, (along.array() / values_.array() / values_.array()).matrix());
    const Vector step = in_frame.cwiseProduct(frame.unit);
    const double size = safe_norm(step.cwiseProduct(scaling.spread));
    if (!(size < allowed)) return;
    allowed = size / 2;
    slopes += step;
    intercept += mean - scaling.centre.dot(in_frame) - frame.origin.dot(step);
  }
}

}  // namespace pcridge
