#include "data/fold_summaries.h"

#include <algorithm>
#include <utility>

#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

Index choose_group_count(const Data& data, SummaryForm form) {
  const Index folds = data.folds.count();
  const Index p = data.x->cols();
  const double room =
      std::max(kFreeSummaryDoubles, (data.x->stored() + volume(data.y.size())) / 8) /
      volume(p + data.y.cols(), p);
  if (folds <= kMostSummaries && volume(folds) <= room) return std::max<Index>(folds, 1);
  // Cross-products can do without groups, by subtracting a fold from the total.
  if (form == SummaryForm::kCrossProducts) return 1;
  return std::clamp<Index>(static_cast<Index>(room), 1, std::min(folds + 1, kMostSummaries));
}

Index first_fold_of(Index group, Index groups, const Data& data) {
  return data.folds.count() * group / groups;
}

}  // namespace

std::vector<Summary> summarise_groups(const Data& data, SummaryForm form, Index groups,
                                      Index leading) {
  const Index n = data.x->rows();
  const Index columns = data.x->cols() + data.y.cols();
  const double flops = volume(n, 2 * columns - leading, leading + 16);
  // Threads take runs of rows if there are enough of those, and otherwise groups.
  const Index affordable = lane_count(flops, volume(groups, columns, leading));
  const Index lanes = 2 * affordable > groups ? affordable : 1;
  const Index rounds =
      groups > 1 ? std::max<Index>(n / (lanes * groups * rows_per_block(form, leading)), 1) : 1;

  require_memory(volume(groups * lanes + 3, columns, leading), "the predictors' cross-products");
  std::vector<Summary> pieces(groups * lanes);
  parallel_for(lanes, flops, [&](Index lane) {
    for (Index round = 0; round < rounds; ++round) {
      parallel_for(groups, flops, [&](Index group) {
        const IndexView rows = groups == 1
                                   ? data.folds.all_rows()
                                   : data.folds.rows(first_fold_of(group, groups, data),
                                                     first_fold_of(group + 1, groups, data));
        Summary& piece = pieces[lane * groups + group];
        if (round == 0) piece = Summary::empty(form, columns, leading);
        piece.add_rows(data, Folds::stretch(rows, lane * rounds + round, lanes * rounds));
      });
    }
  });
  parallel_for(groups, lanes > 1 ? flops : 0, [&](Index group) {
    for (Index lane = 1; lane < lanes; ++lane) pieces[group].merge(pieces[lane * groups + group]);
  });
  pieces.resize(groups);
  return pieces;
}

FoldSummaries::FoldSummaries(const Data& data, SummaryForm form)
    : data_(data),
      group_count_(choose_group_count(data, form)),
      groups_(summarise_groups(data, form, group_count_, data.x->cols())),
      total_(group_count_ == 1 ? std::exchange(groups_[0], {}) : groups_[0]) {
  for (Index group = 1; group < group_count_; ++group) total_.merge(groups_[group]);
}

FoldSummaries::FoldSummaries(const Data& data, Summary total)
    : data_(data), total_(std::move(total)) {}

Index FoldSummaries::first_fold(Index group) const {
  return first_fold_of(group, group_count_, data_);
}

const Summary* FoldSummaries::held_out(Index fold) const {
  return group_count_ == data_.folds.count() ? &groups_[fold] : nullptr;
}

Summary FoldSummaries::training(Index fold) const {
  if (fold == kNoFold) return total_;
  if (total_.form == SummaryForm::kCrossProducts && held_out(fold) == nullptr) {
    Summary rest = total_;
    if (rest.remove_rows(data_, data_.folds.rows(fold))) return rest;
  }
  // Merging, not total minus fold: a held-out outlier would cancel the training rows' digits.
  Summary rest = Summary::empty(total_.form, total_.mean.size(), total_.leading());
  for (Index group = 0; group < group_count_; ++group) {
    if (fold < first_fold(group) || fold >= first_fold(group + 1)) {
      rest.merge(groups_[group]);
    } else {
      rest.add_rows(data_, data_.folds.rows(first_fold(group), fold));
      rest.add_rows(data_, data_.folds.rows(fold + 1, first_fold(group + 1)));
    }
  }
  return rest;
}

}  // namespace pcridge
