#include <algorithm>

#include "runtime/runtime.h"
#include "solve/eigen_factorisations.h"
#include "solve/shifted_inverse.h"

namespace pcridge {
namespace {

using Sparse = Eigen::SparseMatrix<double>;
using Permutation = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, int>;

// Counts each column of the factor by walking the elimination tree, and stops once there are too
// many entries. Eigen's own analysis would count and allocate them all.
bool is_affordable(const Sparse& upper) {
  Indices parent = Indices::Constant(upper.cols(), -1);
  Indices seen(upper.cols());
  Vector counts = Vector::Zero(upper.cols());
  double entries = 0;
  for (int k = 0; k < upper.cols() && entries <= kMostFactorEntries; ++k) {
    seen[k] = k;
    for (Sparse::InnerIterator entry(upper, k); entry; ++entry) {
      for (int i = entry.index(); seen[i] != k; i = parent[i]) {
        if (parent[i] < 0) parent[i] = k;
        seen[i] = k;
        ++counts[i];
        ++entries;
      }
    }
  }
  return entries <= kMostFactorEntries && counts.squaredNorm() <= kMostFactorFlops;
}

// [-shift I, Z'; Z, I] (x, s) = (-r, 0) is (Z'Z + shift I) x = r. It has an LDL' factorisation in
// any order, so the ordering can put full rows and full columns last, whether Z is tall or wide.
class CholeskyInverse final : public ShiftedInverse {
 public:
  CholeskyInverse(Sparse upper, const IndexView& places, Vector diagonal)
      : places_(places), diagonal_(std::move(diagonal)) {
    upper_.swap(upper);
    factor_.analyzePattern(upper_);
  }

  Index width() const override { return 1; }
  Index most_steps() const override { return kMostCholeskySteps; }

  Matrix solve(const MatrixView& residuals, const VectorView& shifts) override {
    if (shifts[0] != shift_) factorize(shifts[0]);
    Vector whole = Vector::Zero(upper_.rows());
    assign_rows(-residuals, places_, whole);
    return select_rows(factor_.solve(whole).eval(), places_);
  }

 private:
  void factorize(double shift) {
    shift_ = shift;
    for (Index j = 0; j < places_.size(); ++j) {
      upper_.coeffRef(places_[j], places_[j]) = -std::max(shift, kLeastPivot * diagonal_[j]);
    }
    factor_.factorize(upper_);
  }

  Sparse upper_;
  Indices places_;  // Of x among the unknowns.
  Vector diagonal_;
  double shift_ = -1;
  Eigen::SimplicialLDLT<Sparse, Eigen::Upper, Eigen::NaturalOrdering<int>> factor_;
};

}  // namespace

std::unique_ptr<ShiftedInverse> cholesky_inverse(Index rows, Index columns,
                                                 const std::vector<Entry>& entries) {
  const Index size = rows + columns;
  if (volume(size + entries.size()) > kMostFactorEntries) return nullptr;
  require_memory(volume(12, size + entries.size()), "a sparse factorisation");
  std::vector<Eigen::Triplet<double>> triplets;
  triplets.reserve(size + entries.size());
  Vector diagonal = Vector::Zero(columns);
  for (const auto& [row, column, value] : entries) {
    triplets.emplace_back(column, columns + row, value);
    diagonal[column] += value * value;
  }
  for (int i = 0; i < size; ++i) triplets.emplace_back(i, i, 1);
  Sparse given(size, size);
  given.setFromTriplets(triplets.begin(), triplets.end());

  Permutation inverse;
  Eigen::AMDOrdering<int>()(given.selfadjointView<Eigen::Upper>(), inverse);
  const Permutation order = inverse.inverse();
  for (auto& triplet : triplets) {
    const auto [row, column] =
        std::minmax(order.indices()[triplet.row()], order.indices()[triplet.col()]);
    triplet = {row, column, triplet.value()};
  }
  given.setFromTriplets(triplets.begin(), triplets.end());
  if (!is_affordable(given)) return nullptr;
  return std::make_unique<CholeskyInverse>(std::move(given), order.indices().head(columns),
                                           std::move(diagonal));
}

}  // namespace pcridge
