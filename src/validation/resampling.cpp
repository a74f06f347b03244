#include "validation/resampling.h"

#include "runtime/runtime.h"

namespace pcridge {
namespace {

Index split_count(const Draw& draw) {
  return draw.splits.empty() ? draw.labels.maxCoeff() : static_cast<Index>(draw.splits.size());
}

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
  out.for_each_fold([&](Index fold) {
    if (!scored[fold]) fit(reducer, fold, out);
  });
}

// Each split is the first fold of its own rows, and so costs what they do, not what all rows would.
void validate_splits(const Reducer& whole, const std::vector<Split>& splits, Index width,
                     const FoldFit& fit, const Scores& scores) {
  std::vector<Index> starts{0};
  for (const Split& split : splits) starts.push_back(starts.back() + split.test.size());
  const auto count = static_cast<Index>(splits.size());
  parallel_for(count, validation_flops(whole.data(), count), [&](Index k) {
    const Data data = whole.data().of_split(splits[k]);
    Reducer reducer(data, whole);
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

void Resampling::validate(Reducer& whole, Index width, const FoldFit& fit, Storage& storage,
                          const JointFit& jointly) const {
  Index fits = 1;
  for (const Draw& draw : draws) fits += split_count(draw);
  Runtime::current().expect_fits(fits);
  Runtime::current().finish_fits(1);

  for (const Draw& draw : draws) {
    const Index count = split_count(draw);
    Index tested = draw.labels.size();
    for (const Split& split : draw.splits) tested += split.test.size();
    Scores scores;
    if (draw.predictions) scores.predictions = storage.allocate(tested, width);
    if (draw.errors) scores.errors = storage.allocate(count, width);
    if (draw.overall_errors) scores.overall_errors = storage.allocate(count, width);
    if (draw.slopes) scores.slopes = storage.allocate(whole.data().x->cols(), width * count);

    if (!draw.splits.empty()) {
      validate_splits(whole, draw.splits, width, fit, scores);
    } else if (&draw == draws.data()) {
      validate_partition(whole, width, fit, jointly, scores);
    } else {
      Data data = whole.data();
      data.folds = Folds(draw.labels, data.x->rows());
      Reducer reducer(data, whole);
      validate_partition(reducer, width, fit, jointly, scores);
    }
    deliver(scores);
  }
}

}  // namespace pcridge
