#include "linalg/lanczos.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// The leading Ritz pairs of one run, or as many as its invariant subspace holds.
std::optional<Eigenpairs> converge(Lanczos lanczos, Index count, Index most_steps, double scale,
                                   bool impatient) {
  const Tridiagonal& t = lanczos.tridiagonal();
  for (Index check = std::min(5 * count / 4 + 4, most_steps);;
       check = std::min(check + std::max<Index>(3, check / 12), most_steps)) {
    while (t.size() < check && !lanczos.exhausted()) lanczos.step();
    const Eigenpairs ritz = t.leading_eigenpairs(std::min(count, t.size()));
    const Index last = t.size() - 1;
    const double residual = t.off_diagonal[last] * ritz.vectors.row(last).cwiseAbs().maxCoeff();
    if (lanczos.exhausted() || residual <= 4 * kEpsilon * std::max(scale, ritz.values[0])) {
      return Eigenpairs{ritz.values, lanczos.expand(ritz.vectors)};
    }
    if (check == most_steps) return std::nullopt;
    // At the pace of the leading pair so far.
    const double reached = std::abs(t.off_diagonal[last] * ritz.vectors(last, 0)) / ritz.values[0];
    if (impatient && 4 * check < most_steps &&
        kStepsPerLeadingStep * volume(check) * std::log(kEpsilon) <
            volume(most_steps) * std::log(reached)) {
      return std::nullopt;
    }
  }
}

// The Lanczos polynomial p_j satisfies |p_j(lambda)| |v'start| <= 1 at every eigenpair. Once it is
// huge at `bound`, beyond all its roots, an eigenvalue above `bound` would need a random start to
// be orthogonal to its vector to one part in a million of the usual overlap.
bool spectrum_lies_below(Lanczos lanczos, Index size, double bound, Index most_steps) {
  const Tridiagonal& t = lanczos.tridiagonal();
  const double certain = 1e6 * std::sqrt(volume(size));
  double previous = 0;
  double value = 1;
  for (Index j = 0; j < most_steps; ++j) {
    lanczos.step();
    const double next =
        (bound - t.diagonal[j]) * value - (j > 0 ? t.off_diagonal[j - 1] * previous : 0);
    if (next <= 0) return false;
    if (lanczos.exhausted() || next > certain * t.off_diagonal[j]) return true;
    previous = std::exchange(value, next / t.off_diagonal[j]);
  }
  return false;
}

Eigenpairs merge_leading(const Eigenpairs& a, const Eigenpairs& b, Index count) {
  count = std::min(count, a.values.size() + b.values.size());
  Eigenpairs merged{Vector(count), Matrix(b.vectors.rows(), count)};
  for (Index i = 0, j = 0; i + j < count;) {
    const bool from_a = j == b.values.size() || (i < a.values.size() && a.values[i] >= b.values[j]);
    merged.values[i + j] = from_a ? a.values[i] : b.values[j];
    merged.vectors.col(i + j) = from_a ? a.vectors.col(i) : b.vectors.col(j);
    ++(from_a ? i : j);
  }
  return merged;
}

}  // namespace

// One pass of Gram-Schmidt is enough unless it removes most of the vector.
void orthogonalize(const MatrixView& basis, Vector& v) {
  if (basis.cols() == 0) return;
  for (int pass = 0; pass < 2; ++pass) {
    const double before = v.norm();
    add_product(Transpose::kNeither, -1, basis, crossproduct(basis, v), v);
    if (v.norm() > before / 2) return;
  }
}

Lanczos::Lanczos(Operator times, const VectorView& start, Index capacity, const MatrixView& locked)
    : times_(std::move(times)),
      locked_(locked.cols()),
      previous_(Vector::Zero(start.size())),
      current_(start) {
  require_memory(volume(start.size(), locked_ + capacity), "the Lanczos vectors");
  basis_.resize(start.size(), locked_ + capacity);
  if (locked_ > 0) basis_.leftCols(locked_) = locked;
  orthogonalize(basis_.leftCols(locked_), current_);
  current_ /= safe_norm(current_);
}

void Lanczos::step(Vector image) {
  checkpoint();
  const Index j = tridiagonal_.size();
  const Index column = locked_ + j;
  const bool stored = column < basis_.cols();
  if (stored) basis_.col(column) = current_;
  if (column == basis_.cols()) first_unstored_ = current_;

  Vector next = std::move(image);
  if (j > 0) next -= tridiagonal_.off_diagonal[j - 1] * previous_;
  const double alpha = next.dot(current_);
  next -= alpha * current_;
  orthogonalize(basis_.leftCols(stored ? column + 1 : locked_), next);
  const double beta = next.norm();

  tridiagonal_.diagonal.conservativeResize(j + 1);
  tridiagonal_.off_diagonal.conservativeResize(j + 1);
  tridiagonal_.diagonal[j] = alpha;
  tridiagonal_.off_diagonal[j] = beta;
  exhausted_ = beta <= 4 * kEpsilon * tridiagonal_.norm() || (stored && column + 1 == next.size());
  if (!exhausted_) previous_ = std::exchange(current_, next / beta);
}

Matrix Lanczos::expand(const MatrixView& coordinates) const {
  const Index steps = coordinates.rows();
  const Index stored = std::min(steps, basis_.cols() - locked_);
  Matrix expanded = product(basis_.middleCols(locked_, stored), coordinates.topRows(stored));
  if (stored == steps) return expanded;

  // The same operations as in step() give the same vectors, bit for bit.
  Vector previous = basis_.rightCols(1);
  Vector current = first_unstored_;
  Matrix block(basis_.rows(), stored);
  for (Index first = stored; first < steps; first += stored) {
    const Index size = std::min(stored, steps - first);
    for (Index j = first; j < first + size; ++j) {
      checkpoint();
      block.col(j - first) = current;
      Vector next = times_(current);
      next -= tridiagonal_.off_diagonal[j - 1] * previous;
      next -= tridiagonal_.diagonal[j] * current;
      previous = std::exchange(current, next / tridiagonal_.off_diagonal[j]);
    }
    add_product(Transpose::kNeither, 1, block.leftCols(size), coordinates.middleRows(first, size),
                expanded);
  }
  return expanded;
}

// The error is at most residual / shift, and no residual is meaningful below rounding level.
bool Lanczos::solves(double shift) const {
  if (exhausted_) return true;
  const Index last = tridiagonal_.size() - 1;
  if (last < 0) return false;
  const Vector x = tridiagonal_.solve(Vector::Constant(1, shift), Vector::Unit(last + 1, 0));
  const double residual = std::abs(tridiagonal_.off_diagonal[last] * x[last]);
  return residual <= std::max(kKrylovError * shift, kEpsilon * tridiagonal_.norm()) * x.norm();
}

// One run finds a repeated eigenvalue only once, so runs follow on what the found vectors leave,
// until that provably holds nothing larger.
std::optional<Eigenpairs> lanczos_eigenpairs(const Operator& times, Index size, Index count,
                                             Index most_steps, bool impatient) {
  Eigenpairs found{Vector(), Matrix(size, 0)};
  for (Index run = 0; run <= count + 1; ++run) {
    const Vector start = probe_matrix(size, 1, run);
    const double scale = run > 0 ? found.values[0] : 0;
    const bool complete = found.values.size() == count;
    const double least = complete ? found.values[count - 1] + kTiedEigenvalues * scale : 0;
    if (complete) {
      // A missed copy matters only if it would displace the last value.
      const Index above = (found.values.array() > least).count();
      if (above == 0 && run > 1) return found;
      const double bound =
          above > 0 ? found.values[above - 1] - kTiedEigenvalues * scale / 2 : least;
      if (spectrum_lies_below({times, start, 1, found.vectors}, size, bound, most_steps)) {
        return found;
      }
    }
    const std::optional<Eigenpairs> more = converge(
        {times, start, most_steps, found.vectors}, count, most_steps, scale, impatient && run == 0);
    if (!more) return std::nullopt;
    if (complete && more->values[0] <= least) return found;
    found = merge_leading(found, *more, count);
  }
  return std::nullopt;
}

Matrix probe_matrix(Index rows, Index cols, Index seed) {
  std::mt19937 generator(static_cast<unsigned>(seed));
  Matrix probe(rows, cols);
  for (Index i = 0; i < probe.size(); ++i) {
    probe(i) = std::ldexp(static_cast<double>(generator()) + 0.5, -31) - 1;
  }
  return probe;
}

}  // namespace pcridge
