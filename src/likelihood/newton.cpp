#include "likelihood/newton.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/runtime.h"
#include "solve/conjugate_gradients.h"

namespace pcridge {
namespace {

Index penalised_size(const Likelihood& likelihood) {
  return likelihood.size() - likelihood.free_size();
}

}  // namespace

Newton::Newton(const Likelihood& likelihood, Hessians hessians, Index heirs)
    : likelihood_(likelihood),
      store_(likelihood, std::move(hessians), heirs),
      weight_(likelihood.loss().sample().weights.sum()),
      least_penalty_(penalised_size(likelihood) > 0 ? likelihood.penalties().minCoeff() : 1) {}

std::vector<Optimum> Newton::minimize(const MatrixView& starts, const VectorView& shifts,
                                      bool rough) {
  std::vector<Search> searches(shifts.size(), Search(starts.rows()));
  std::vector<Search*> open;
  for (Index b = 0; b < shifts.size(); ++b) {
    searches[b].shift = std::min(weight_ * shifts[b], kLargestShift);
    searches[b].rounding_scale = likelihood_.weight();
    searches[b].point.parameters = starts.col(b);
    store_.assign(searches[b]);
    open.push_back(&searches[b]);
  }
  const auto finished = [&](const Search* search) {
    const double deviance = likelihood_.loss().deviance(search->point.loss);
    return (rough && search->moved && search->steps_on_hessian > 2 &&
            -search->gradient.dot(search->step) <= kScoutError * deviance) ||
           has_converged(*search);
  };
  for (Index iteration = 1; !open.empty(); ++iteration) {
    if (iteration > kMostNewtonSteps) {
      throw NoFit("The fit did not converge at the smallest `lambda`. Use larger ones.");
    }
    evaluate(open);
    store_.refresh_if_due(open);
    choose_steps(open);
    parallel_for(static_cast<Index>(open.size()),
                 volume(8, kFlopsPerRead, starts.rows(), open.size()), [&](Index b) {
                   if (finished(open[b])) open[b] = nullptr;
                 });
    open.erase(std::remove(open.begin(), open.end(), nullptr), open.end());
  }
  // A separating direction looks converged once its gradient is below rounding.
  if (likelihood_.basis().can_separate()) {
    store_.refresh(searches.back(), searches.back().hessian->shape());
  }

  std::vector<Optimum> optima;
  optima.reserve(searches.size());
  for (Search& search : searches) {
    search.point.parameters += search.step;
    optima.push_back(std::move(search.point));
  }
  return optima;
}

Vector Newton::solve_hessian(const VectorView& optimum, double shift,
                             const VectorView& vector) const {
  const Index m = penalised_size(likelihood_);
  const auto times = [&](const VectorView& direction) {
    Vector image = likelihood_.hessian_times(optimum, direction);
    image.tail(m) += shift * direction.tail(m);
    return image;
  };
  const auto inverse = [&](Vector solved) {
    hessians().begin()->second->solve(solved, Vector::Constant(1, shift));
    return solved;
  };
  return conjugate_gradients(times, inverse, vector, kAdjointError, kMostAdjointSteps);
}

void Newton::evaluate(const std::vector<Search*>& searches) {
  checkpoint();
  const auto count = static_cast<Index>(searches.size());
  Matrix trials(likelihood_.size(), count);
  const double flops = volume(8, kFlopsPerRead, trials.size());
  parallel_for(count, flops,
               [&](Index b) { trials.col(b) = searches[b]->point.parameters + searches[b]->step; });
  Likelihood::Evaluation found = likelihood_.evaluate(trials);
  parallel_for(count, flops, [&](Index b) {
    searches[b]->try_point(trials.col(b), found.losses[b], found.gradients.col(b),
                           likelihood_.penalties());
  });
}

// One product with a Hessian serves all its searches: (H / f + k)^-1 = f (H + f k)^-1.
void Newton::choose_steps(const std::vector<Search*>& searches) const {
  for (auto first = searches.begin(); first != searches.end();) {
    const Preconditioner& hessian = *(*first)->hessian;
    const auto end = std::find_if(first, searches.end(), [&](const Search* search) {
      return search->hessian.get() != &hessian;
    });
    const Index count = end - first;
    Matrix steps(likelihood_.size(), count);
    Vector shifts(count);
    const double flops = volume(8, kFlopsPerRead, steps.size());
    parallel_for(count, flops, [&](Index b) {
      shifts[b] = first[b]->flatness * first[b]->shift;
      steps.col(b) = first[b]->gradient;
      first[b]->secants.before_solving(steps.col(b));
    });
    hessian.solve(steps, shifts);
    parallel_for(count, flops, [&](Index b) {
      if (!first[b]->moved) return;
      steps.col(b) *= first[b]->flatness;
      first[b]->secants.after_solving(steps.col(b));
      first[b]->step = -steps.col(b);
    });
    first = end;
  }
}

// The next step estimates the error, but falls short where the preconditioner overstates the
// curvature. So the error must also be within |gradient| / shift, or the step far within tolerance,
// unless the Hessian was taken right here and only the directions that it omits are in doubt.
bool Newton::has_converged(const Search& search) const {
  if (!search.moved) return false;
  const Preconditioner& hessian = *search.hessian;
  const Index f = likelihood_.free_size();
  const Index m = penalised_size(likelihood_);
  // Parameters of this size change the means much.
  const double unit = likelihood_.loss().link_scale() * std::sqrt(likelihood_.weight());
  const Vector& parameters = search.point.parameters;
  if (search.step.head(f).norm() > kStepTolerance * (unit + parameters.head(f).norm()) / 10) {
    return false;
  }
  if (m == 0) return true;
  const double size = safe_norm(parameters.tail(m));
  const double step = safe_norm(search.step.tail(m));
  const double rounding = 64 * kEpsilon * unit / (1 + search.shift / hessian.top_curvature());
  if (step > kStepTolerance * size + rounding) return false;
  if (safe_norm(search.gradient.tail(m)) <=
      kGradientTolerance * size * search.shift * least_penalty_)
    return true;
  const double allowance =
      hessian.weight() == weight_ && !hessian.is_by_class() &&
              likelihood_.are_near(parameters, hessian.point())
          ? std::min(kMostAllowance, 1 + hessian.omitted_curvature() / search.shift)
          : kMostAllowance;
  return step <= kStepTolerance * size / allowance + rounding;
}

}  // namespace pcridge
