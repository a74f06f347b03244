#include "reduce/reducer.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "reduce/formed.h"
#include "reduce/implicit.h"
#include "reduce/kernel.h"

namespace pcridge {

Reducer::Reducer(const Data& data, const Reducer& whole, const Vector& factor)
    : data_(data),
      steps_{whole.steps_.centre, whole.steps_.divisor,
             factor.size() > 0 ? factor : whole.steps_.factor},
      first_route_(whole.first_route_),
      iterate_(whole.iterate_) {
  if (data.x != whole.data_.x) return;
  shared_kernel_ = whole.shared_kernel_;
  shared_scaling_ = whole.shared_scaling_;
  // Now, on all threads, rather than in whichever fold asks first.
  const SummaryForm form =
      first_route_ == Route::kOrthogonal ? SummaryForm::kTriangle : SummaryForm::kCrossProducts;
  if (whole.summaries_[static_cast<int>(form)]) summaries(form);
}

std::vector<Route> Reducer::routes(Index fold, Index components) const {
  const Index count = data_.training_count(fold);
  const Predictors& x = *data_.x;
  const Index p = x.cols();
  const Index small_side = std::min(count, p);
  const Index fits = data_.folds.count() + 1;
  const bool rescales = fits > 1 && steps_.divisor != Divisor::kNone;
  const bool tall = is_tall(count);
  const double dense_flops = volume(count, p, small_side, !tall && rescales ? fits : 1) +
                             volume(fits, small_side, small_side, 1000);

  // Nearly square data have some tiny singular values by chance, which cross-products would lose.
  if (!x.is_sparse() && components > 0 && components >= small_side - 1 &&
      kNearlySquare * std::abs(count - p) <= p) {
    return {Route::kOrthogonal};
  }

  std::vector<Route> plan;
  const bool iterates =
      dense_flops > std::max(kNegligibleFlops, kKrylovFlops * volume(x.stored(), fits));
  const bool too_large = x.is_sparse() && small_side > kLargestSparseSide;
  const bool kernel_pays =
      x.is_sparse()
          ? (iterates || too_large) && volume(p) >= kClearlyWide * volume(count)
          : fits == 1 && components > 0 && kDenseStepFlops * (3 * components + 20) < small_side;
  if (kernel_pays && fold == kNoFold && x.frame().is_squarable()) {
    plan.push_back(Route::kImplicitKernel);
  }
  if (iterates || too_large) plan.push_back(Route::kImplicit);
  const auto persist = [&] {
    if (components > 0) {
      if (!iterates && !too_large) plan.push_back(Route::kImplicit);
      return;
    }
    plan.push_back(Route::kDiagonal);
    if (x.is_sparse()) plan.push_back(Route::kCholesky);
    if (small_side > kLargestDenseFallback || volume(count, p) > kLargestSparseCopy) {
      plan.push_back(Route::kLastResort);
    }
  };
  const bool persists_first = too_large || (iterates && small_side > kLargestDenseFallback);
  if (persists_first) persist();
  if (too_large) return plan;
  // Rescaled folds each need their own kernel, but can share cross-products.
  if (tall || (rescales && 2 * p <= 3 * count)) plan.push_back(Route::kCrossProducts);
  const double copied = x.is_sparse() && !tall ? volume(count, p) : 0;
  if (!tall && (x.rows() <= kKernelRowsPerTrainingRow * count || copied > kLargestSparseCopy)) {
    plan.push_back(Route::kKernel);
  }
  if (!persists_first && copied > kSmallSparseCopy) persist();
  if (copied <= kLargestSparseCopy) plan.push_back(Route::kOrthogonal);
  return plan;
}

std::unique_ptr<Problem> Reducer::solve(Index fold, const Attempt& attempt, Index components) {
  const std::vector<Route> plan = routes(fold, components);
  auto first = std::find(plan.begin(), plan.end(), first_route_);
  if (first == plan.end()) {
    first = std::find_if(plan.begin(), plan.end() - 1,
                         [&](Route route) { return route > first_route_; });
  }
  for (auto next = first; next != plan.end(); ++next) {
    const Route route = *next;
    std::unique_ptr<Problem> problem = reduce(route, fold);
    if (problem == nullptr || !attempt(*problem)) continue;
    if (fold == kNoFold) {
      first_route_ = route;
      if (components == 0) iterate_ = problem->system().iterated();
    }
    return problem;
  }
  throw std::runtime_error(
      "`x` is too nearly singular to iterate on, and too large to factorise. Use larger "
      "penalties or fewer components.");
}

std::unique_ptr<Problem> Reducer::reduce(Route route, Index fold) {
  if (route == Route::kKernel) return reduce_to_kernel(fold);
  if (route == Route::kCrossProducts) return reduce_summary(SummaryForm::kCrossProducts, fold);
  if (route == Route::kOrthogonal && is_tall(data_.training_count(fold))) {
    return reduce_summary(SummaryForm::kTriangle, fold);
  }
  Sample sample = data_.training_sample(fold);
  Scaling scaling = Scaling::of(data_, steps_, sample);
  if (route == Route::kOrthogonal) return orthogonal_problem(data_, std::move(scaling), sample);
  if (route == Route::kImplicitKernel) {
    if (data_.x->is_sparse() && scaling.penalised.size() < scaling.count) return nullptr;
    return implicit_kernel_problem(data_, std::move(scaling), std::move(sample));
  }
  if (route == Route::kDiagonal)
    return diagonal_problem(data_, std::move(scaling), std::move(sample));
  if (route == Route::kCholesky)
    return cholesky_problem(data_, std::move(scaling), std::move(sample));
  return lanczos_problem(data_, std::move(scaling), std::move(sample), route == Route::kLastResort);
}

std::unique_ptr<Problem> Reducer::reduce_summary(SummaryForm form, Index fold) {
  const FoldSummaries& shared = summaries(form);
  Summary summary = shared.training(fold);
  Scaling scaling = Scaling::of(data_, steps_, summary, data_.training_count(fold));
  std::unique_ptr<Problem> problem =
      form == SummaryForm::kTriangle
          ? orthogonal_problem(data_, std::move(scaling), summary)
          : cross_product_problem(data_, std::move(scaling), std::move(summary), iterate_);
  if (problem) problem->summaries = &shared;
  return problem;
}

std::unique_ptr<Problem> Reducer::reduce_to_kernel(Index fold) {
  Sample sample = data_.training_sample(fold);
  if (fold != kNoFold && shared_kernel_ != nullptr) {
    Scaling scaling = shared_scaling_.with_responses_of(data_, sample);
    return kernel_problem(data_, std::move(scaling), std::move(sample), shared_kernel_, iterate_);
  }
  Scaling scaling = Scaling::of(data_, steps_, sample);
  const auto kernel = std::make_shared<const Matrix>(row_kernel(data_, scaling, scaling.penalised));
  if (fold == kNoFold && steps_.divisor == Divisor::kNone && scaling.unpenalised.size() == 0) {
    shared_kernel_ = kernel;
    shared_scaling_ = scaling;
  }
  return kernel_problem(data_, std::move(scaling), std::move(sample), kernel, iterate_);
}

const FoldSummaries& Reducer::summaries(SummaryForm form) {
  const std::lock_guard<std::mutex> lock(mutex_);
  std::optional<FoldSummaries>& kept = summaries_[static_cast<int>(form)];
  if (!kept) kept.emplace(data_, form);
  return *kept;
}

void Reducer::adopt(Summary total) {
  const int form = static_cast<int>(total.form);
  summaries_[form].emplace(data_, std::move(total));
}

const Summary* Reducer::cross_products() const {
  const auto& kept = summaries_[static_cast<int>(SummaryForm::kCrossProducts)];
  return kept ? &kept->total() : nullptr;
}

const char* Reducer::route_name() const {
  constexpr std::array kNames{"implicit kernel", "implicit",       "diagonal", "Cholesky",
                              "last resort",     "cross-products", "kernel",   "orthogonal"};
  return kNames.at(static_cast<int>(first_route_));
}

}  // namespace pcridge
