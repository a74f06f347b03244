#include "validation/resampling.h"

#include "runtime/runtime.h"

namespace pcridge {
namespace {

std::optional<MatrixSpan> rows_of(const std::optional<Stored>& stored, Index first, Index count) {
  if (!stored) return std::nullopt;
  return MatrixSpan(stored->values().middleRows(first, count));
}

void validate_partition(Reducer& reducer, Index width, const FoldFit& fit, const JointFit& jointly,
                        const Scores& scores) {
  const Data& data = reducer.data();
  HoldOut out{data,
              width,
              rows_of(scores.predictions, 0, data.x->rows()),
              rows_of(scores.errors, 0, data.folds.count()),
              rows_of(scores.overall_errors, 0, data.folds.count()),
              rows_of(scores.slopes, 0, data.x->cols())};
  const std::vector<bool> scored =
      jointly ? jointly(reducer, out) : std::vector<bool>(data.folds.count());
  const bool only_errors = !scores.predictions && !scores.overall_errors && !scores.slopes;
  out.for_each_fold([&](Index fold) {
    if (only_errors && data.training_count(fold) == data.weighted_rows) {
      out.errors->row(fold).setZero();
    } else if (!scored[fold]) {
      fit(reducer, fold, out);
    }
  });
}

void validate_splits(const Reducer& whole, const std::vector<Split>& splits, Index width,
                     const FoldFit& fit, const Scores& scores) {
  std::vector<Index> starts{0};
  for (const Split& split : splits) starts.push_back(starts.back() + split.test.size());
  const auto count = static_cast<Index>(splits.size());
  parallel_for(count, validation_flops(whole.data(), count), [&](Index k) {
    const Data data = whole.data().of_split(splits[k]);
    Reducer reducer(data, whole, splits[k].factor);
    HoldOut out{data,
                width,
                rows_of(scores.predictions, starts[k], splits[k].test.size()),
                rows_of(scores.errors, k, 1),
                std::nullopt,
                std::nullopt};
    fit(reducer, 0, out);
    Runtime::current().finish_fits(1);
  });
}

}  // namespace

Index Draw::split_count() const {
  return splits.empty() ? labels.maxCoeff() : static_cast<Index>(splits.size());
}

Index Draw::tested_count() const {
  Index tested = labels.size();
  for (const Split& split : splits) tested += split.test.size();
  return tested;
}

void for_each_partition(Reducer& whole, const Draw& draw,
                        const std::function<void(const Partition&)>& use) {
  Index first_tested = 0;
  for (const Split& split : draw.splits) {
    const Data data = whole.data().of_split(split);
    Reducer reducer(data, whole, split.factor);
    use({reducer, 1, split.listed().rows, first_tested});
    first_tested += split.test.size();
  }
  if (!draw.splits.empty()) return;
  const Index n = whole.data().x->rows();
  const Folds folds(draw.labels, n);
  if (folds == whole.data().folds) return use({whole, folds.count(), index_range(n), 0});
  Data data = whole.data();
  data.folds = folds;
  Reducer reducer(data, whole);
  use({reducer, folds.count(), index_range(n), 0});
}

void expect_fits(const std::vector<Draw>& draws) {
  Index fits = 1;
  for (const Draw& draw : draws) fits += draw.split_count();
  Runtime::current().expect_fits(fits);
  Runtime::current().finish_fits(1);
}

void Resampling::validate(Reducer& whole, Index width, const FoldFit& fit, Storage& storage,
                          const JointFit& jointly) const {
  expect_fits(draws);
  for (const Draw& draw : draws) {
    const Index count = draw.split_count();
    Scores scores;
    if (draw.predictions) scores.predictions = storage.allocate(draw.tested_count(), width);
    if (draw.errors) scores.errors = storage.allocate(count, width);
    if (draw.overall_errors) scores.overall_errors = storage.allocate(count, width);
    if (draw.slopes) scores.slopes = storage.allocate(whole.data().x->cols(), width * count);

    if (!draw.splits.empty()) {
      validate_splits(whole, draw.splits, width, fit, scores);
    } else {
      for_each_partition(whole, draw, [&](const Partition& partition) {
        validate_partition(partition.reducer, width, fit, jointly, scores);
      });
    }
    deliver(scores);
  }
}

}  // namespace pcridge
