#include "data/data.h"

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
      y(responses),
      y_origin(Vector::Zero(responses.cols())),
      weights(row_weights),
      weighted_rows((row_weights.array() > 0).count()),
      folds(fold_labels, x->rows()) {
  for (Index r = 0; centred && r < y.cols(); ++r) {
    y_origin[r] = typical_value(y.rows(), [&](Index i) { return y(i, r); });
    y.col(r).array() -= y_origin[r];
  }
}

Data Data::of_split(const Split& split) const {
  const Index tested = split.test.size();
  std::vector<int> listed(split.test.data(), split.test.data() + tested);
  std::vector<double> counts(tested, 1);
  for (Index i = 0; i < split.training.size(); ++i) {
    if (i == 0 || split.training[i] != split.training[i - 1]) {
      listed.push_back(split.training[i]);
      counts.push_back(0);
    }
    ++counts.back();
  }
  const Eigen::Map<const Indices> rows(listed.data(), static_cast<Index>(listed.size()));
  Indices labels = Indices::Constant(rows.size(), 2);
  labels.head(tested).setOnes();
  Data part(view(x, rows), select_rows(y, rows),
            select_rows(weights, rows).cwiseProduct(Vector::Map(counts.data(), rows.size())),
            labels, false);
  part.y_origin = y_origin;
  part.offset = select_rows(offset, rows);
  part.removed = removed;
  return part;
}

Index Data::training_count(Index fold) const {
  if (weighted_rows == weights.size()) return weighted_rows - folds.rows(fold).size();
  return weighted_rows - (select_rows(weights, folds.rows(fold)).array() > 0).count();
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
