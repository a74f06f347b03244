#pragma once

#include <vector>

#include "data/data.h"
#include "data/summary.h"

namespace pcridge {

// A summary of each of `groups` runs of neighbouring folds, or of all rows for one group.
std::vector<Summary> summarise_groups(const Data& data, SummaryForm form, Index groups,
                                      Index leading);

// The one pass over tall data that all folds share. It keeps a summary for each fold, or for each
// group of neighbouring folds when they are many or the predictors are.
class FoldSummaries {
 public:
  FoldSummaries(const Data& data, SummaryForm form);
  // For data without folds, whose summary is already known.
  FoldSummaries(const Data& data, Summary total);

  const Summary& total() const { return total_; }
  Summary training(Index fold) const;
  // Null unless each fold has a summary of its own.
  const Summary* held_out(Index fold) const;

 private:
  Index first_fold(Index group) const;

  const Data& data_;
  Index group_count_ = 1;
  std::vector<Summary> groups_;  // Of no use when the total is the only group.
  Summary total_;
};

}  // namespace pcridge
