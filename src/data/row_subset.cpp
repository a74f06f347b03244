#include <utility>

#include "data/predictors.h"

namespace pcridge {
namespace {

class RowSubset final : public Predictors {
 public:
  RowSubset(std::shared_ptr<const Predictors> whole, const IndexView& rows)
      : Predictors(rows.size(), whole->frame()), whole_(std::move(whole)), kept_(rows) {}

  bool is_sparse() const override { return whole_->is_sparse(); }
  double stored() const override {
    return whole_->stored() * volume(rows()) / volume(whole_->rows());
  }

  void gather(const IndexView& rows, Index first_column, MatrixSpan out) const override {
    whole_->gather(in_whole(rows), first_column, out);
  }
  ColumnSpread spread(const IndexView& rows, const VectorView& weights) const override {
    return whole_->spread(in_whole(rows), weights);
  }
  void times(const IndexView& rows, const MatrixView& slopes,
             const BlockConsumer& consume) const override {
    whole_->times(in_whole(rows), slopes, consume);
  }
  void transpose_times(const IndexView& rows, const MatrixView& values,
                       MatrixSpan out) const override {
    whole_->transpose_times(in_whole(rows), values, out);
  }
  RoundTrip round_trip(const IndexView& rows, const MatrixView& slopes,
                       const BlockTransform& transform) const override {
    return whole_->round_trip(in_whole(rows), slopes, transform);
  }

  void for_each_stored(const IndexView& rows,
                       const std::function<void(Index, Index, double)>& visit) const override {
    whole_->for_each_stored(in_whole(rows), visit);
  }

 private:
  Indices in_whole(const IndexView& rows) const {
    return rows.unaryExpr([this](int i) { return kept_[i]; });
  }

  std::shared_ptr<const Predictors> whole_;
  Indices kept_;
};

}  // namespace

std::unique_ptr<Predictors> view(std::shared_ptr<const Predictors> x, const IndexView& rows) {
  return std::make_unique<RowSubset>(std::move(x), rows);
}

}  // namespace pcridge
