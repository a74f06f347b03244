#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "reduce/problem.h"

namespace pcridge {

// The ways to reduce a training set, nearly in the order in which they are tried.
enum class Route {
  kImplicitKernel,  // Z Z', known only by its products: for few components, or wide sparse data.
  kImplicit,        // Z'Z, known only by its products.
  kDiagonal,        // The same, preconditioned by its diagonal.
  kCholesky,        // Or by a sparse factorisation.
  kLastResort,      // Or by nothing, for as long as it takes.
  kCrossProducts,   // Z'Z.
  kKernel,          // Z Z'.
  kOrthogonal,      // A factor F with F'F = Z'Z.
};

// Tries to solve a problem, and gives false if its route cannot answer accurately.
using Attempt = std::function<bool(const Problem&)>;

// The one place that chooses a route, and the keeper of what the folds share.
class Reducer {
 public:
  Reducer(const Data& data, Preprocessing steps) : data_(data), steps_(std::move(steps)) {}
  // For other folds, or some rows, of the data that `whole` has solved.
  // Rows of their own may also have their own `factor` for the columns.
  Reducer(const Data& data, const Reducer& whole, const Vector& factor = {});

  const Data& data() const { return data_; }
  const Preprocessing& steps() const { return steps_; }

  // Offers the training set of `fold` by each route, cheapest first, and returns the problem that
  // was solved. Folds may run at the same time, once kNoFold has: they start at its route.
  // `components` is how many the model wants, if it works from those.
  std::unique_ptr<Problem> solve(Index fold, const Attempt& attempt, Index components = 0);

  // The cross-products of all rows, if a route has formed them. Adopting them spares a later fit
  // without folds its pass over the rows.
  const Summary* cross_products() const;
  void adopt(Summary total);
  // Formed when first asked for.
  const FoldSummaries& summaries(SummaryForm form);

  // The name of the route by which all the rows were solved, for the tests.
  const char* route_name() const;

 private:
  std::vector<Route> routes(Index fold, Index components) const;
  bool is_tall(Index count) const { return count > data_.x->cols(); }
  std::unique_ptr<Problem> reduce(Route route, Index fold);
  std::unique_ptr<Problem> reduce_summary(SummaryForm form, Index fold);
  std::unique_ptr<Problem> reduce_to_kernel(Index fold);

  const Data& data_;
  const Preprocessing steps_;
  Route first_route_ = Route::kImplicitKernel;
  bool iterate_ = true;
  std::mutex mutex_;
  std::array<std::optional<FoldSummaries>, 2> summaries_;
  std::shared_ptr<const Matrix> shared_kernel_;
  Scaling shared_scaling_;
};

}  // namespace pcridge
