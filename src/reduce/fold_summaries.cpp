#include "reduce/fold_summaries.h"

#include <algorithm>
#include <utility>

#include "linalg/products.h"
#include "linalg/runtime.h"

namespace pcridge {
namespace {

Index choose_group_count(const Data& data, SummaryForm form, Index columns) {
  constexpr Index kMostGroups = 20;
  constexpr double kFreeDoubles = 4e6;
  const Index folds = data.folds.count();
  const double room = std::max(kFreeDoubles, data.x->stored() / 8) / volume(columns, columns);
  if (folds <= kMostGroups && volume(folds) <= room) return std::max<Index>(folds, 1);
  // Cross-products can do without groups, by subtracting a fold from the total.
  if (form == SummaryForm::kCrossProducts) return 1;
  return std::clamp<Index>(static_cast<Index>(room), 1, std::min(folds + 1, kMostGroups));
}

}  // namespace

FoldSummaries::FoldSummaries(const Data& data, SummaryForm form) : data_(data), total_() {
  const Index columns = data.x->cols() + data.y.cols();
  group_count_ = choose_group_count(data, form, columns);
  const double flops = volume(data.x->rows(), columns, columns + 16);
  const Index lanes =
      std::max<Index>(lane_count(flops, volume(columns, columns)) / group_count_, 1);

  std::vector<Summary> pieces(group_count_ * lanes);
  parallel_for(group_count_ * lanes, flops, [&](Index piece) {
    // Neighbouring tasks read the same stretch of rows for different folds, and share its cache.
    const Index group = piece % group_count_;
    const Index lane = piece / group_count_;
    const IndexView rows = group_count_ == 1
                               ? data.folds.all_rows()
                               : data.folds.rows(first_fold(group), first_fold(group + 1));
    const Index first = rows.size() * lane / lanes;
    pieces[piece] = Summary::empty(form, columns);
    pieces[piece].add_rows(data, rows.segment(first, rows.size() * (lane + 1) / lanes - first));
  });
  for (Index piece = group_count_; piece < group_count_ * lanes; ++piece) {
    pieces[piece % group_count_].merge(pieces[piece]);
  }
  if (group_count_ == 1) {
    total_ = std::move(pieces[0]);
    return;
  }
  pieces.resize(group_count_);
  groups_ = std::move(pieces);
  total_ = groups_[0];
  for (Index group = 1; group < group_count_; ++group) total_.merge(groups_[group]);
}

FoldSummaries::FoldSummaries(const Data& data, Summary total)
    : data_(data), total_(std::move(total)) {}

Index FoldSummaries::first_fold(Index group) const {
  return data_.folds.count() * group / group_count_;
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
  Summary rest = Summary::empty(total_.form, total_.mean.size());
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
