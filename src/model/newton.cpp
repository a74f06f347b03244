#include "model/newton.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <stdexcept>
#include <utility>

#include "linalg/runtime.h"

namespace pcridge {
namespace {

constexpr Index kFirstRank = 40;
constexpr Index kMostIterations = 3000;
constexpr std::size_t kMostSecants = 12;

struct Secant {
  Vector step;
  Vector change;  // In the gradient.
  double curvature;
  double coefficient = 0;
};

Index penalised_size(const Likelihood& likelihood) {
  return likelihood.size() - likelihood.free_size();
}

// Half the parameters or more might as well be all of them, which is exact.
Index affordable_rank(const Likelihood& likelihood, Index wanted) {
  constexpr double kMostDoubles = 8e6;
  const Index size = penalised_size(likelihood);
  if (2 * wanted >= size && volume(size, size) <= kMostDoubles) return size;
  return std::min(
      {wanted, size / 2, std::max(kFirstRank, static_cast<Index>(kMostDoubles / volume(size)))});
}

}  // namespace

struct Newton::Search {
  // Moves to the trial point if it is an improvement, and otherwise shortens the step.
  void try_point(Vector trial, double trial_loss, Vector trial_gradient, Index penalised) {
    const double trial_value = trial_loss + shift * trial.tail(penalised).squaredNorm() / 2;
    trial_gradient.tail(penalised) += shift * trial.tail(penalised);
    if (gradient.size() > 0) {
      const double slope = gradient.dot(step);
      const double trial_slope = trial_gradient.dot(step);
      // Near the optimum the decrease is below rounding, but slopes still show it.
      const bool level = trial_value <= value + 1e-11 * (std::abs(value) + rounding_scale);
      moved = std::isfinite(trial_slope) &&
              (trial_value < value + 1e-4 * slope || (level && trial_slope <= -0.8 * slope));
      if (!moved) {
        const double secant_zero = slope / (slope - trial_slope);
        step *= std::isfinite(secant_zero) ? std::clamp(secant_zero, 0.05, 0.5) : 0.05;
        return;
      }
      if (trial_slope > slope) {
        secants.push_back({step, trial_gradient - gradient, trial_slope - slope});
      }
      if (secants.size() > kMostSecants) secants.pop_front();
    }
    point = {std::move(trial), trial_loss};
    value = trial_value;
    gradient = std::move(trial_gradient);
  }

  double shift = 0;
  double rounding_scale = 0;
  Optimum point;
  double value = 0;
  Vector gradient;
  Vector step;
  bool moved = true;
  std::deque<Secant> secants;
};

Newton::Newton(const Likelihood& likelihood, const VectorView& start)
    : likelihood_(likelihood),
      preconditioner_(likelihood, start, affordable_rank(likelihood, kFirstRank)),
      first_free_curvature_(preconditioner_.least_free_curvature()) {}

std::vector<Optimum> Newton::minimize(const MatrixView& starts, const VectorView& shifts) {
  constexpr Index kLeastStepsPerHessian = 5;
  std::vector<Search> searches(shifts.size());
  std::vector<Search*> open;
  for (Index b = 0; b < shifts.size(); ++b) {
    searches[b].shift = shifts[b];
    searches[b].rounding_scale = likelihood_.scaling().weight;
    searches[b].point.parameters = starts.col(b);
    searches[b].step = Vector::Zero(starts.rows());
    open.push_back(&searches[b]);
  }
  for (Index iteration = 1, fresh = 0; !open.empty(); ++iteration) {
    if (iteration > kMostIterations) {
      throw std::runtime_error(
          "The fit did not converge at the smallest `lambda`. Use larger ones.");
    }
    evaluate(open);
    if (iteration - fresh >= kLeastStepsPerHessian && refresh_if_due(*open[open.size() / 2])) {
      fresh = iteration;
      for (Search* search : open) search->secants.clear();
    }
    choose_steps(open);
    const auto finished = [&](const Search* search) { return has_converged(*search); };
    open.erase(std::remove_if(open.begin(), open.end(), finished), open.end());
  }
  // A separating direction looks converged once its gradient is below rounding.
  if (likelihood_.can_separate()) refresh(searches.back().point.parameters, preconditioner_.rank());

  std::vector<Optimum> optima;
  optima.reserve(searches.size());
  for (const Search& search : searches) {
    optima.push_back({search.point.parameters + search.step, search.point.loss});
  }
  return optima;
}

void Newton::evaluate(const std::vector<Search*>& searches) {
  checkpoint();
  const auto count = static_cast<Index>(searches.size());
  Matrix trials(likelihood_.size(), count);
  for (Index b = 0; b < count; ++b) {
    trials.col(b) = searches[b]->point.parameters + searches[b]->step;
  }
  const Likelihood::Evaluation found = likelihood_.evaluate(trials);
  for (Index b = 0; b < count; ++b) {
    searches[b]->try_point(trials.col(b), found.losses[b], found.gradients.col(b),
                           penalised_size(likelihood_));
  }
  // Reading the data costs about as much as multiplying by this many columns.
  constexpr double kReading = 3;
  passes_since_refresh_ += volume(count) + kReading;
}

// The two loops of L-BFGS, around one product with the preconditioner for all searches.
void Newton::choose_steps(const std::vector<Search*>& searches) const {
  const auto count = static_cast<Index>(searches.size());
  Matrix gradients(likelihood_.size(), count);
  Vector shifts(count);
  for (Index b = 0; b < count; ++b) {
    std::deque<Secant>& secants = searches[b]->secants;
    shifts[b] = searches[b]->shift;
    gradients.col(b) = searches[b]->gradient;
    for (auto secant = secants.rbegin(); secant != secants.rend(); ++secant) {
      secant->coefficient = secant->step.dot(gradients.col(b)) / secant->curvature;
      gradients.col(b) -= secant->coefficient * secant->change;
    }
  }
  Matrix steps = preconditioner_.solve(gradients, shifts);
  for (Index b = 0; b < count; ++b) {
    if (!searches[b]->moved) continue;
    for (const Secant& secant : searches[b]->secants) {
      steps.col(b) +=
          (secant.coefficient - secant.change.dot(steps.col(b)) / secant.curvature) * secant.step;
    }
    searches[b]->step = -steps.col(b);
  }
}

// The next step estimates the error. It is too small by at most the ratio of the curvature that
// the preconditioner assumes for omitted directions to the least that they can have.
bool Newton::has_converged(const Search& search) const {
  constexpr double kTolerance = 5e-10;
  constexpr double kMostAllowance = 1e3;
  if (!search.moved) return false;
  const Index f = likelihood_.free_size();
  const Index m = penalised_size(likelihood_);
  // Parameters of this size move the linear predictors by about one.
  const double unit = std::sqrt(likelihood_.scaling().weight);
  const Vector& parameters = search.point.parameters;
  if (search.step.head(f).norm() > kTolerance * (unit + parameters.head(f).norm()) / 10) {
    return false;
  }
  if (m == 0) return true;
  const double allowance =
      std::min(kMostAllowance, 1 + preconditioner_.omitted_curvature() / search.shift);
  const double rounding =
      64 * kEpsilon * unit / (1 + search.shift / preconditioner_.curvatures()[0]);
  return safe_norm(search.step.tail(m)) <=
         kTolerance * safe_norm(parameters.tail(m)) / allowance + rounding;
}

// In passes over the data for one parameter vector.
double Newton::refresh_cost(Index rank) const {
  const Index f = likelihood_.free_size();
  const double decomposing =
      volume(8, rank, rank, likelihood_.size() + 6 * rank + 2000) + volume(24, f, f, f + 1000);
  return volume(rank + f) / 2 + decomposing / likelihood_.flops_per_gradient();
}

bool Newton::refresh_if_due(const Search& at) {
  Index rank = preconditioner_.rank();
  if (preconditioner_.omitted_curvature() > at.shift) rank = affordable_rank(likelihood_, 2 * rank);
  if (passes_since_refresh_ < refresh_cost(rank)) return false;
  refresh(at.point.parameters, rank);
  return true;
}

void Newton::refresh(const VectorView& parameters, Index rank) {
  constexpr double kVanishedCurvature = 1e-11;
  preconditioner_ = Preconditioner(likelihood_, parameters, rank);
  passes_since_refresh_ = 0;
  if (likelihood_.can_separate() &&
      preconditioner_.least_free_curvature() < kVanishedCurvature * first_free_curvature_) {
    throw std::runtime_error(
        "No finite fit exists: unpenalised predictors separate `y`. Use a positive `lambda`, and a "
        "positive `penalty.factor` for them.");
  }
}

}  // namespace pcridge
