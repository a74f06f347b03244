#include "families/risk_sets.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace pcridge {

RiskSets::RiskSets(const MatrixView& times, const VectorView& status) {
  std::vector<std::pair<double, double>> deaths;
  for (Index i = 0; i < status.size(); ++i) {
    if (status[i] > 0) deaths.emplace_back(times(i, 2), times(i, 1));
  }
  std::sort(deaths.begin(), deaths.end());
  deaths.erase(std::unique(deaths.begin(), deaths.end()), deaths.end());
  for (const auto& death : deaths) strata_.push_back(death.first);
  const auto count = static_cast<int>(deaths.size());
  const auto after = [&](double stratum, double time) {
    const std::pair place{stratum, time};
    return static_cast<int>(std::upper_bound(deaths.begin(), deaths.end(), place) - deaths.begin());
  };
  for (int time = count - 1; time >= 0; --time) {
    slots_.push_back({time, time + 1 < count && strata_[time + 1] == strata_[time]});
  }

  // For each power of two in use, each time's slot in a chain that ends at the nearest odd
  // multiple.
  std::vector<std::vector<int>> levels(std::numeric_limits<int>::digits);
  const auto slot_of = [&](int level, int time) {
    std::vector<int>& own = levels[level];
    const int length = 1 << level;
    for (int start = static_cast<int>(own.size()); start < count; start += length) {
      const int end = start + std::min(length, count - start);
      own.resize(end);
      for (int k = 0; k < end - start; ++k) {
        const int at = (start & length) == 0 ? start + k : end - 1 - k;
        own[at] = static_cast<int>(slots_.size());
        slots_.push_back({at, k > 0});
      }
    }
    return own[time];
  };
  for (int i = 0; i < status.size(); ++i) {
    const auto [first, last] = runs_.emplace_back(
        Run{after(times(i, 2), times(i, 0)), after(times(i, 2), times(i, 1)) - 1});
    if (last < first) continue;
    if (first == 0 || strata_[first - 1] != strata_[first]) {
      entries_.push_back({i, count - 1 - last});
    } else if (first == last) {
      entries_.push_back({i, slot_of(0, first)});
    } else {
      const int level = std::ilogb(first ^ last);
      entries_.push_back({i, slot_of(level, first)});
      entries_.push_back({i, slot_of(level, last)});
    }
  }
}

Vector RiskSets::sums(const VectorView& values) const {
  std::vector<double> entering(slots_.size());
  for (const auto& [row, slot] : entries_) entering[slot] += values[row];
  Vector found = Vector::Zero(count());
  double sum = 0;
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    sum = (slots_[slot].continues ? sum : 0) + entering[slot];
    found[slots_[slot].time] += sum;
  }
  return found;
}

Vector RiskSets::totals(const VectorView& values) const {
  std::vector<double> onward(slots_.size());
  double sum = 0;
  for (std::size_t slot = slots_.size(); slot-- > 0;) {
    onward[slot] = sum + values[slots_[slot].time];
    sum = slots_[slot].continues ? onward[slot] : 0;
  }
  Vector found = Vector::Zero(static_cast<Index>(runs_.size()));
  for (const auto& [row, slot] : entries_) found[row] += onward[slot];
  return found;
}

}  // namespace pcridge
