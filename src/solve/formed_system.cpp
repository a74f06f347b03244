#include "solve/formed_system.h"

#include "linalg/products.h"

namespace pcridge {
namespace {

// A third of the steps that would exhaust the space costs as much as tridiagonalising.
KrylovSystem::Budget budget_for(const Matrix& rhs) {
  const Index steps = rhs.rows() / 3;
  const Index each = rhs.cols() > 0 ? steps / rhs.cols() : 0;
  return {each, each, kShortRunSteps, steps, false};
}

}  // namespace

FormedSystem::FormedSystem(const Facts& facts, Matrix lower, bool iterate)
    : System(facts),
      lower_(std::move(lower)),
      krylov_(
          facts, [this](const VectorView& x) { return symmetric_product(lower_, x); },
          budget_for(rhs())),
      iterate_(iterate && budget_for(rhs()).solving >= kFewestUsefulSteps) {}

const Tridiagonalization& FormedSystem::reduced() {
  if (!reduced_) reduced_.emplace(lower_);
  return *reduced_;
}

std::optional<Components> FormedSystem::components(Index count) {
  std::optional<Eigenpairs> pairs = krylov_.leading_eigenpairs(count);
  if (pairs) return from_eigenpairs(std::move(*pairs));
  // Most of the work is still to come, and a hopeless condition number already shows.
  const Tridiagonal& t = reduced().tridiagonal();
  if (count == size() && !t.exceeds(t.diagonal.maxCoeff() / kMostCondition)) return std::nullopt;
  return from_eigenpairs(reduced().leading_eigenpairs(count));
}

// Rotating the right-hand side costs far less than rotating T's eigenvectors back.
std::optional<Components> FormedSystem::spectrum() {
  const Eigenpairs pairs = reduced().tridiagonal().leading_eigenpairs(most_rank());
  if (!(pairs.values[most_rank() - 1] > least_reliable(pairs.values[0]))) return std::nullopt;
  Matrix rotated = rhs();
  reduced().rotate(Direction::kInverse, rotated);
  Components found{pairs.values.cwiseSqrt(), Matrix(), crossproduct(pairs.vectors, rotated)};
  found.responses.array().colwise() /= found.values.array();
  return found;
}

std::optional<Matrix> FormedSystem::solve(const VectorView& shifts) {
  if (iterate_ && !reduced_) {
    std::optional<Matrix> solution = krylov_.solve(shifts);
    if (solution) return solution;
  }
  const double least = shifts.minCoeff();
  // With more coordinates than rank, zero is an eigenvalue, which is known without decomposing.
  if (size() > most_rank() && least * kMostCondition < lower_.diagonal().maxCoeff()) {
    return std::nullopt;
  }
  const Tridiagonal& t = reduced().tridiagonal();
  const double reliable = least_reliable(t.norm());
  if (least < reliable && !t.exceeds(reliable - least)) return std::nullopt;
  Matrix rotated = rhs();
  reduced().rotate(Direction::kInverse, rotated);
  Matrix solution = t.solve(shifts, rotated);
  reduced().rotate(Direction::kForward, solution);
  return solution;
}

std::optional<SpectrumEnds> FormedSystem::ends(bool nearly_square) {
  if (most_rank() > kLargestSpectrum) {
    const std::optional<SpectrumEnds> found = krylov_.ends(nearly_square);
    if (found) return found;
  }
  const Tridiagonal& t = reduced().tridiagonal();
  const double largest = t.eigenvalue(0);
  const double smallest = t.eigenvalue(most_rank() - 1);
  const double reliable = least_grid_shift(largest);
  if (smallest >= reliable) return SpectrumEnds{largest, smallest, 0};
  if (!nearly_square || t.eigenvalue(most_rank() * 9 / 10) < reliable) return std::nullopt;
  return SpectrumEnds{largest, 0, reliable};
}

std::optional<Vector> FormedSystem::explained() {
  return reduced_ ? System::explained() : krylov_.explained();
}

// T has the spectrum of A, and costs nothing to multiply by.
std::optional<Index> FormedSystem::steps(double shift, Index most) {
  if (!reduced_) return krylov_.steps(shift, most);
  const Tridiagonal& t = reduced_->tridiagonal();
  const auto times = [&t, last = size() - 1](const VectorView& x) {
    Vector image = t.diagonal.cwiseProduct(x);
    image.head(last) += t.off_diagonal.head(last).cwiseProduct(x.tail(last));
    image.tail(last) += t.off_diagonal.head(last).cwiseProduct(x.head(last));
    return image;
  };
  return KrylovSystem({probe_matrix(size(), 1, 0), most_rank(), facts().error_scale}, times, {})
      .steps(shift, most);
}

std::optional<Freedom> FormedSystem::freedom(const VectorView& shifts, bool insist) {
  if (!reduced_ && !insist) return std::nullopt;
  return Freedom{volume(size()),
                 shifts.cwiseProduct(reduced().tridiagonal().inverse_traces(shifts))};
}

std::optional<Vector> FormedSystem::singular_values(bool insist) {
  if (!reduced_ && !insist) return std::nullopt;
  const Vector values = reduced().tridiagonal().eigenvalues().head(most_rank());
  if (!(values[most_rank() - 1] > least_reliable(values[0]))) return std::nullopt;
  return values.cwiseSqrt();
}

}  // namespace pcridge
