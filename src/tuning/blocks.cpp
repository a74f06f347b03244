#include "tuning/blocks.h"

#include <algorithm>
#include <utility>

#include "families/canonical.h"
#include "runtime/runtime.h"
#include "tuning/eigenbasis.h"
#include "tuning/implicit_blocks.h"
#include "tuning/likelihood_blocks.h"
#include "tuning/linear_blocks.h"

namespace pcridge {
namespace {

// Those of the first `count` that hold out some weight.
Indices weighted_folds(const Data& data, Index count) {
  std::vector<int> folds;
  for (int fold = 0; fold < count; ++fold) {
    if (data.training_count(fold) < data.weighted_rows) folds.push_back(fold);
  }
  return as_indices(folds);
}

}  // namespace

Indices Blocks::columns(Index block, const Scaling& scaling) const {
  std::vector<int> own;
  for (Index k = 0; k < scaling.penalised.size(); ++k) {
    if (labels[scaling.penalised[k]] == block) own.push_back(scaling.penalised[k]);
  }
  return as_indices(own);
}

BlockCriterion::BlockCriterion(const Data& data, const Preprocessing& steps, Blocks blocks,
                               std::unique_ptr<Family> family, Criterion criterion,
                               const std::vector<Draw>& draws, double observations)
    : blocks_(std::move(blocks)), family_(std::move(family)), traces_(blocks_.count) {
  const Scaling scaling = Scaling::of(data, steps, data.training_sample(kNoFold));
  for (Index b = 0; b < blocks_.count; ++b) {
    traces_[b] = select_rows(scaling.norms, blocks_.columns(b, scaling)).squaredNorm() *
                 blocks_.variance_unit(scaling);
  }
  const Data bare = without_responses(data);
  Reducer whole(bare, steps);
  if (criterion != Criterion::kHeldOut) {
    terms_.push_back(whole_data_term(whole, data, blocks_, criterion, observations));
    return;
  }
  const Index side = std::min(data.x->rows(), data.x->cols());
  const bool is_small =
      side <= kLargestBlockSide &&
      (!data.x->is_sparse() ||
       volume(side, side, side) / 3 <= kBlockSteps * kJointSparseFlops * data.x->stored());
  const bool factorises = !family_ && is_small;
  const bool iterates = !family_ && !is_small && data.x->frame().is_squarable();
  if (!family_ && !factorises) family_ = gaussian_family(data.y.cols());
  // Now, on all threads, rather than in whichever fold asks first.
  if (factorises && uses_eigenbasis(data, kNoFold)) {
    whole.solve(
        kNoFold, [](const Problem& /*problem*/) { return true; }, side);
  }
  const double kernels = side < data.x->cols() ? volume(blocks_.count) : 3;
  const double each = (side <= kLargestBlockSide && !iterates ? volume(kernels, side, side) : 0) +
                      (factorises ? 0 : volume(12, data.x->rows() + data.x->cols(), data.y.cols()));
  double folds_held = 0;
  for (const Draw& draw : draws) {
    for_each_partition(whole, draw, [&](const Partition& partition) {
      const auto own = std::make_shared<Data>(partition.reducer.data());
      own->y = select_rows(data.y, partition.rows);
      own->y_origin = data.y_origin;
      const Indices folds = weighted_folds(*own, partition.tested);
      folds_held += volume(folds.size());
      require_memory(folds_held * each, "each block's part in each fold");
      if (iterates) {
        for (Index k = 0; k < folds.size(); k += kFoldsPerPass) {
          const IndexView together = folds.segment(k, std::min(kFoldsPerPass, folds.size() - k));
          terms_.push_back(implicit_term(own, steps, together, blocks_));
        }
        return;
      }
      const auto first = static_cast<Index>(terms_.size());
      terms_.resize(first + folds.size());
      parallel_for(folds.size(), validation_flops(data, folds.size()), [&](Index k) {
        terms_[first + k] = factorises ? held_out_term(partition.reducer, *own, folds[k], blocks_)
                                       : likelihood_term(own, steps, folds[k], blocks_, *family_);
      });
    });
  }
  flops_ = validation_flops(data, static_cast<Index>(terms_.size()));
}

Sloped BlockCriterion::evaluate(const VectorView& variances) {
  std::vector<Sloped> parts(terms_.size());
  parallel_for(static_cast<Index>(parts.size()), flops_,
               [&](Index k) { parts[k] = terms_[k]->evaluate(variances); });
  Sloped sum{0, Vector::Zero(blocks_.count)};
  for (const Sloped& part : parts) {
    sum.value += part.value;
    sum.gradient += part.gradient;
  }
  return sum;
}

}  // namespace pcridge
