#include "data/data.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

namespace pcridge {

Folds::Folds(const IndexView& labels, Index rows)
    : order_(index_range(rows)), starts_(labels.size() > 0 ? labels.maxCoeff() + 1 : 1, 0) {
  for (Index i = 0; i < labels.size(); ++i) ++starts_[labels[i]];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<Index> next = starts_;
  for (int i = 0; i < labels.size(); ++i) order_[next[labels[i] - 1]++] = i;
}

Data::Data(std::shared_ptr<const Predictors> predictors, const MatrixView& responses,
           const VectorView& row_weights, const IndexView& fold_labels, bool centred)
    : x(std::move(predictors)),
      weights(row_weights),
      weighted_rows((row_weights.array() > 0).count()),
      folds(fold_labels, x->rows()) {
  set_responses(responses, centred);
}

void Data::set_responses(Matrix responses, bool centred) {
  y = std::move(responses);
  y_origin = Vector::Zero(y.cols());
  for (Index r = 0; centred && r < y.cols(); ++r) {
    y_origin[r] = typical_value(y.rows(), [&](Index i) { return y(i, r); });
    y.col(r).array() -= y_origin[r];
  }
}

Sample Split::listed() const {
  std::vector<int> rows(test.data(), test.data() + test.size());
  std::vector<double> counts(test.size(), 1);
  for (Index i = 0; i < training.size(); ++i) {
    if (i == 0 || training[i] != training[i - 1]) {
      rows.push_back(training[i]);
      counts.push_back(0);
    }
    ++counts.back();
  }
  return {as_indices(rows), Vector::Map(counts.data(), static_cast<Index>(counts.size()))};
}

Data Data::of_split(const Split& split) const {
  const auto [rows, counts] = split.listed();
  Indices labels = Indices::Constant(rows.size(), 2);
  labels.head(split.test.size()).setOnes();
  Data part(view(x, rows), select_rows(y, rows), select_rows(weights, rows).cwiseProduct(counts),
            labels, false);
  part.y_origin = y_origin;
  part.offset = select_rows(offset, rows);
  part.times = select_rows(times, rows);
  part.removed = removed;
  return part;
}

Index Data::training_count(Index fold) const {
  if (weighted_rows == weights.size()) return weighted_rows - folds.rows(fold).size();
  return weighted_rows - (select_rows(weights, folds.rows(fold)).array() > 0).count();
}

Sample Data::test_sample(Index fold) const {
  const IndexView held_out = folds.rows(fold);
  std::vector<int> weighted;
  std::copy_if(held_out.data(), held_out.data() + held_out.size(), std::back_inserter(weighted),
               [&](int i) { return weights[i] > 0; });
  const Indices rows = as_indices(weighted);
  return {rows, select_rows(weights, rows)};
}

Sample Data::training_sample(Index fold) const {
  const IndexView held_out = folds.rows(fold);
  const Index count = training_count(fold);
  Sample sample{Indices(count), Vector(count)};
  for (int i = 0, skipped = 0, taken = 0; i < weights.size(); ++i) {
    if (skipped < held_out.size() && held_out[skipped] == i) {
      ++skipped;
    } else if (weights[i] > 0) {
      sample.rows[taken] = i;
      sample.weights[taken++] = weights[i];
    }
  }
  return sample;
}

}  // namespace pcridge
