#pragma once

#include <vector>

#include "linalg/types.h"

namespace pcridge {

// Who is at risk at each time of death. Times are numbered through one stratum after another, so a
// row is at risk at a run of them. No sum here subtracts the rows that have left, whose risks may
// be many orders larger than those that remain.
class RiskSets {
 public:
  // `times` has each row's start, stop and stratum.
  RiskSets(const MatrixView& times, const VectorView& status);

  Index count() const { return static_cast<Index>(strata_.size()); }
  // A row is at risk from time `first` to time `last`, and so at none if that is earlier.
  struct Run {
    int first;
    int last;
  };
  const Run& run(Index row) const { return runs_[row]; }

  // For each time, the sum of its rows' `values`; and for each row, the sum of its times'.
  Vector sums(const VectorView& values) const;
  Vector totals(const VectorView& values) const;

 private:
  // Sums pass along chains of slots, each of which belongs to a time. A run that starts with its
  // stratum is one chain's end. Any other is two that meet at a multiple of a power of two.
  struct Slot {
    int time;
    bool continues;  // Does it take over the sum of the slot before?
  };
  struct Entry {
    int row;
    int slot;
  };

  std::vector<double> strata_;  // Of each time.
  std::vector<Run> runs_;
  std::vector<Slot> slots_;
  std::vector<Entry> entries_;
};

}  // namespace pcridge
