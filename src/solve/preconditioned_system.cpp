#include "solve/preconditioned_system.h"

#include <algorithm>
#include <cmath>

#include "linalg/lanczos.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// Shifts far enough apart that their solutions differ, with the ends of the positive ones.
std::vector<int> first_anchors(const VectorView& shifts) {
  std::vector<int> anchors{0};
  for (int l = 1; l < shifts.size(); ++l) {
    const bool last = l + 1 == shifts.size() || shifts[l + 1] == 0;
    if (last || shifts[l] * kFirstAnchorRatio < shifts[anchors.back()]) anchors.push_back(l);
  }
  return anchors;
}

// The shift between two others that is furthest from both.
int middle(const VectorView& shifts, int before, int after) {
  const Eigen::ArrayXd between = shifts.segment(before + 1, after - before - 1);
  Index place = 0;
  (shifts[before] / between).min(between / shifts[after]).maxCoeff(&place);
  return before + 1 + static_cast<int>(place);
}

}  // namespace

double PreconditionedSystem::size_of(const VectorView& x, double shift) const {
  return std::sqrt((x.array().square() * (rows_.diagonal.array() + shift)).sum());
}

double PreconditionedSystem::residual_size(const VectorView& residual, double shift) const {
  return std::sqrt((residual.array().square() / (rows_.diagonal.array() + shift)).sum());
}

double PreconditionedSystem::change(const VectorView& step, const VectorView& x,
                                    double shift) const {
  return std::max(step.norm() / x.norm(), size_of(step, shift) / size_of(x, shift));
}

Matrix PreconditionedSystem::true_residuals(Index r, const MatrixView& x,
                                            const VectorView& shifts) const {
  return rows_.residuals(x, r).array() - x.array().rowwise() * shifts.array().transpose();
}

// Unlike conjugate_gradients(), this stops on the size of x, and drops each shift from the passes
// once it is done.
bool PreconditionedSystem::iterate(Matrix residuals, const VectorView& shifts, double reduction,
                                   double depth, MatrixSpan x) {
  const Index count = shifts.size();
  Vector targets(count);
  for (Index l = 0; l < count; ++l) {
    targets[l] = reduction * residual_size(residuals.col(l), shifts[l]);
  }
  // The error is at most |residual| / shift, which proves nothing for a small shift.
  const auto is_done = [&](int l) {
    const double left = residual_size(residuals.col(l), shifts[l]);
    const double size = size_of(x.col(l), shifts[l]);
    return (left <= targets[l] && left <= depth * size) ||
           (left <= kCertainError * size &&
            residuals.col(l).norm() <= kCertainError * shifts[l] * x.col(l).norm());
  };
  const Indices all = index_range(count);
  std::vector<int> open(all.data(), all.data() + count);
  Matrix directions = Matrix::Zero(size(), count);
  Vector products = Vector::Ones(count);
  for (Index step = 0;; ++step) {
    checkpoint();
    open.erase(std::remove_if(open.begin(), open.end(), is_done), open.end());
    if (open.empty()) return true;
    // Once a probe has shown that the preconditioner serves, a solve may take longer.
    if (step == inverse_->most_steps() * (shifts[0] > 0 ? kStepsPerProbeStep : 1)) return false;
    const Indices columns = as_indices(open);
    Matrix next = inverse_->solve(select_columns(residuals, columns), select_rows(shifts, columns));
    for (Index c = 0; c < columns.size(); ++c) {
      const int l = columns[c];
      const double product = residuals.col(l).dot(next.col(c));
      next.col(c) += product / std::exchange(products[l], product) * directions.col(l);
      directions.col(l) = next.col(c);
    }
    Matrix images = rows_.times(next);
    for (Index c = 0; c < columns.size(); ++c) {
      const int l = columns[c];
      images.col(c) += shifts[l] * next.col(c);
      const double length = products[l] / next.col(c).dot(images.col(c));
      if (!std::isfinite(length)) return false;
      x.col(l) += length * next.col(c);
      residuals.col(l) -= length * images.col(c);
    }
  }
}

std::optional<Vector> PreconditionedSystem::finish(Index r, const VectorView& shifts,
                                                   const IndexView& which, Matrix& path) {
  Vector moved = Vector::Zero(which.size());
  for (Index first = 0; first < which.size(); first += inverse_->width()) {
    const Indices batch = which.segment(first, std::min(inverse_->width(), which.size() - first));
    const Vector own = select_rows(shifts, batch);
    Matrix x = select_columns(path, batch);
    for (Index round = 1;; ++round) {
      const Matrix before = x;
      if (!iterate(true_residuals(r, x, own), own, kRoundReduction, kEpsilon, x))
        return std::nullopt;
      double largest = 0;
      for (Index l = 0; l < batch.size(); ++l) {
        const double step = change(x.col(l) - before.col(l), x.col(l), own[l]);
        moved[first + l] += step;
        largest = std::max(largest, step);
      }
      if (largest <= kRefinedChange) break;
      // What still moves is the rows' rounding error, which the conditioning has magnified.
      if (round < kMostRefinements) continue;
      if (largest <= kMostRoundingChange) break;
      return std::nullopt;
    }
    for (Index l = 0; l < batch.size(); ++l) path.col(batch[l]) = x.col(l);
  }
  return moved;
}

std::vector<int> PreconditionedSystem::project(Index r, const VectorView& shifts,
                                               const IndexView& which, const Subspace& span,
                                               Matrix& path) const {
  std::vector<int> open(which.data(), which.data() + which.size());
  for (Index round = 0; round < kMostRefinements && !open.empty(); ++round) {
    const Indices columns = as_indices(std::exchange(open, {}));
    const Vector own = select_rows(shifts, columns);
    const Matrix residuals = true_residuals(r, select_columns(path, columns), own);
    const Matrix steps = span.solve(residuals, own);
    for (Index l = 0; l < columns.size(); ++l) {
      auto x = path.col(columns[l]);
      x += steps.col(l);
      if (!(change(steps.col(l), x, own[l]) <= kRefinedChange &&
            residual_size(residuals.col(l), own[l]) <= kCertainError * size_of(x, own[l]))) {
        open.push_back(columns[l]);
      }
    }
  }
  return open;
}

// Halving the gaps between anchors squares the error of projection. So a gap is closed once its
// middle, which joins the anchors too, was already near its projection.
std::optional<Matrix> PreconditionedSystem::solve_response(Index r, const VectorView& shifts) {
  Matrix path = Matrix::Zero(size(), shifts.size());
  if (rhs().col(r).isZero(0)) return path;
  Subspace span(rows_.times, (rows_.diagonal.array() + shifts.minCoeff()).sqrt());
  const auto start = [&](const Indices& which) {
    const Matrix projected =
        span.solve(rhs().col(r).replicate(1, which.size()), select_rows(shifts, which));
    for (Index l = 0; l < which.size(); ++l) path.col(which[l]) = projected.col(l);
  };
  std::vector<bool> solved(shifts.size(), false);
  for (Indices anchors = as_indices(first_anchors(shifts)); anchors.size() > 0;) {
    start(anchors);
    const std::optional<Vector> moved = finish(r, shifts, anchors, path);
    if (!moved) return std::nullopt;
    span.add(select_columns(path, anchors));
    std::vector<bool> far(shifts.size(), false);
    for (Index a = 0; a < anchors.size(); ++a) {
      solved[anchors[a]] = true;
      far[anchors[a]] = (*moved)[a] > kClosedGap;
    }
    std::vector<int> next;
    for (int before = 0, l = 1; l < shifts.size(); ++l) {
      if (!solved[l]) continue;
      if (l > before + 1 && (far[before] || far[l])) next.push_back(middle(shifts, before, l));
      before = l;
    }
    anchors = as_indices(next);
  }

  std::vector<int> rest;
  for (int l = 0; l < shifts.size(); ++l) {
    if (!solved[l]) rest.push_back(l);
  }
  start(as_indices(rest));
  if (!finish(r, shifts, as_indices(project(r, shifts, as_indices(rest), span, path)), path)) {
    return std::nullopt;
  }
  return path;
}

std::optional<Matrix> PreconditionedSystem::solve(const VectorView& shifts) {
  // If A is singular a preconditioner leads away from the minimum norm, and no residual shows it.
  // Only if it is not can a random right-hand side be solved.
  if (shifts.minCoeff() == 0) {
    Matrix x = Matrix::Zero(size(), 1);
    const Vector probe = probe_matrix(size(), 1, 0).cwiseProduct(rows_.diagonal.cwiseSqrt());
    if (most_rank() < size() || !iterate(probe, Vector::Zero(1), kProbeReduction, 1, x) ||
        kLeastPivot * size_of(x, 0) > residual_size(probe, 0)) {
      return std::nullopt;
    }
  }
  const Index q = rhs().cols();
  Matrix solution(size(), shifts.size() * q);
  for (Index r = 0; r < q; ++r) {
    std::optional<Matrix> path = solve_response(r, shifts);
    if (!path || q == 1) return path;
    for (Index l = 0; l < shifts.size(); ++l) solution.col(l * q + r) = path->col(l);
  }
  return solution;
}

// The small eigenvalues that matter show in the size of any least-squares solution x: a shift adds
// at most shift |x|^2 / 4 to its residual squares.
std::optional<SpectrumEnds> PreconditionedSystem::ends(bool /*nearly_square*/) {
  Lanczos run(rows_.times, probe_matrix(size(), 1, 0), kFirstGridSteps);
  while (run.tridiagonal().size() < kFirstGridSteps && !run.exhausted()) run.step();
  Vector sorted = rows_.diagonal;
  std::nth_element(sorted.data(), sorted.data() + size() / 2, sorted.data() + size());
  double bottom = kUnpenalisedShift * sorted[size() / 2];
  for (Index r = 0; r < rhs().cols(); ++r) {
    Matrix x = Matrix::Zero(size(), 1);
    if (!iterate(rhs().col(r), Vector::Zero(1), kProbeReduction, 1, x)) return std::nullopt;
    const double explained = rhs().col(r).dot(x.col(0));
    if (explained <= 0) continue;
    const double left = std::max(rows_.y_squares[r] - explained, kLeastNoiseAllowance * explained);
    const double allowed = most_rank() < size()
                               ? kUnpenalisedShift * explained
                               : std::min(kUnpenalisedShift * explained, kSettledDeviance * left);
    bottom = std::min(bottom, allowed / x.squaredNorm());
  }
  return SpectrumEnds{run.tridiagonal().eigenvalue(0), 0, bottom};
}

}  // namespace pcridge
