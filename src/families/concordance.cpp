#include "families/concordance.h"

#include <vector>

#include "families/risk_sets.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// Weights by rank, with their sums below any rank: Fenwick's tree.
class RankSums {
 public:
  explicit RankSums(Index size) : tree_(Vector::Zero(size + 1)) {}

  void add(Index rank, double weight) {
    for (Index i = rank + 1; i < tree_.size(); i += i & -i) tree_[i] += weight;
  }
  double below(Index rank) const {
    double sum = 0;
    for (Index i = rank; i > 0; i -= i & -i) sum += tree_[i];
    return sum;
  }

 private:
  Vector tree_;
};

// From zero, with equal values sharing one.
Indices dense_ranks(const VectorView& values) {
  const Indices order = descending_order(-values);
  Indices ranks = Indices::Zero(values.size());
  for (Index k = 1; k < order.size(); ++k) {
    ranks[order[k]] =
        ranks[order[k - 1]] + static_cast<int>(values[order[k]] > values[order[k - 1]]);
  }
  return ranks;
}

}  // namespace

// A death is compared with those who are at risk then and do not die with it.
Vector concordances(const MatrixView& times, const VectorView& status, const VectorView& weights,
                    const MatrixView& risks) {
  const RiskSets sets(times, status);
  std::vector<std::vector<int>> joining(sets.count() + 1);
  std::vector<std::vector<int>> leaving(sets.count() + 1);
  std::vector<std::vector<int>> dying(sets.count());
  for (int i = 0; i < status.size(); ++i) {
    const auto [first, last] = sets.run(i);
    if (last < first) continue;
    joining[first].push_back(i);
    leaving[status[i] > 0 ? last : last + 1].push_back(i);
    if (status[i] > 0) dying[last].push_back(i);
  }
  Vector found(risks.cols());
  parallel_for(risks.cols(), volume(10, kFlopsPerLoss, risks.size()), [&](Index m) {
    const Indices ranks = dense_ranks(risks.col(m));
    RankSums present(ranks.size());
    Index rows = 0;
    double agreeing = 0;
    double pairs = 0;
    for (Index time = 0; time < sets.count(); ++time) {
      for (const int i : joining[time]) present.add(ranks[i], weights[i]);
      for (const int i : leaving[time]) present.add(ranks[i], -weights[i]);
      rows += static_cast<Index>(joining[time].size()) - static_cast<Index>(leaving[time].size());
      if (rows == 0) continue;
      for (const int i : dying[time]) {
        agreeing += weights[i] * (present.below(ranks[i]) + present.below(ranks[i] + 1)) / 2;
        pairs += weights[i] * present.below(ranks.size());
      }
    }
    found[m] = pairs > 0 ? agreeing / pairs : 0.5;
  });
  return found;
}

}  // namespace pcridge
