#pragma once

#include <functional>
#include <memory>
#include <variant>
#include <vector>

#include "linalg/types.h"

namespace pcridge {

// Column j is read as (x - origin[j]) * unit[j]. The origin is a typical value, which keeps the
// digits of a column far from zero; the unit is a power of two, which keeps its squares in range.
struct Frame {
  // Is there room to square the columns in their own units?
  bool is_squarable() const {
    return unit.maxCoeff() < kLargestSquarable && unit.minCoeff() > 1 / kLargestSquarable;
  }

  Vector origin;
  Vector unit;
};

// Receives the products of one block, which starts at position `first` of the rows asked for.
using BlockConsumer = std::function<void(Index first, MatrixSpan products)>;
// Replaces the products of one block, and may add to `tally`, a running sum for each column.
using BlockTransform = std::function<void(Index first, MatrixSpan products, VectorSpan tally)>;

// With f the transformed products: X'f, the column sums of f, and the tally.
struct RoundTrip {
  Matrix product;
  Vector sums;
  Vector tally;
};

struct ColumnSpread {
  Vector mean;
  Vector squares;  // Weighted, about the mean.
};

// A read-only view of the predictors X in their frame. `rows` selects rows, and every other
// argument with one entry a row follows its order.
class Predictors {
 public:
  Predictors(Index rows, Frame frame) : rows_(rows), frame_(std::move(frame)) {}
  virtual ~Predictors() = default;

  Index rows() const { return rows_; }
  Index cols() const { return frame_.origin.size(); }
  const Frame& frame() const { return frame_; }
  virtual bool is_sparse() const = 0;
  virtual double stored() const = 0;

  // Copies out.cols() columns, from `first_column` on.
  virtual void gather(const IndexView& rows, Index first_column, MatrixSpan out) const = 0;
  virtual ColumnSpread spread(const IndexView& rows, const VectorView& weights) const = 0;
  // X slopes, block by block, possibly on several threads at once.
  virtual void times(const IndexView& rows, const MatrixView& slopes,
                     const BlockConsumer& consume) const = 0;
  virtual void transpose_times(const IndexView& rows, const MatrixView& values,
                               MatrixSpan out) const = 0;
  // X' transform(X slopes), reading each block once.
  virtual RoundTrip round_trip(const IndexView& rows, const MatrixView& slopes,
                               const BlockTransform& transform) const = 0;

  // v -> X diag(m)^2 X' v over all rows, where m is the only column of `multipliers`, or else the
  // one that goes with v.
  virtual BlockOperator kernel(const MatrixView& multipliers) const;

  // Visits (position in `rows`, column, value). Only sparse data offer it.
  virtual void for_each_stored(const IndexView& /*rows*/,
                               const std::function<void(Index, Index, double)>& /*visit*/) const {}

  Matrix gather_columns(const IndexView& rows, const IndexView& columns) const;

 protected:
  struct PartialTrip {
    MatrixSpan product;
    Vector sums;
    Vector tally;
  };

  // Cuts rows into blocks that are even in number and in size, and so share out well.
  static Index block_height(Index rows);
  // Do `rows` ascend, and leave out so few that it is cheaper to read those too?
  bool are_nearly_all(const IndexView& rows) const;
  // Runs `pass(first, size, partial)` on every such block, and adds up partial results that start
  // with a zero product of the given shape.
  static RoundTrip sum_over_blocks(Index rows, double flops, Index product_rows, Index product_cols,
                                   Index width,
                                   const std::function<void(Index, Index, PartialTrip&)>& pass);

 private:
  Index rows_;
  Frame frame_;
};

using DenseColumn = std::variant<const double*, const int*>;

// Columns may lie anywhere, so that a data frame is mapped just as a matrix is.
struct DenseColumns {
  Index rows = 0;
  std::vector<DenseColumn> columns;

  static DenseColumns of(const MatrixView& matrix);
};

struct SparseColumns {
  Index rows = 0;
  Index cols = 0;
  const int* starts = nullptr;
  const int* row_numbers = nullptr;
  const double* values = nullptr;
};

// A frame that suits the data, with zero origins unless `centred`. A column that holds a missing or
// infinite value gets a unit that is not a number.
Frame survey(const DenseColumns& x, bool centred);
Frame survey(const SparseColumns& x, bool centred);

std::unique_ptr<Predictors> view(DenseColumns x, Frame frame);
// With zero origins and units of one.
inline std::unique_ptr<Predictors> view_in_place(const MatrixView& x) {
  return view(DenseColumns::of(x), {Vector::Zero(x.cols()), Vector::Ones(x.cols())});
}
// Columns that are mostly zeros keep a zero origin, whatever `frame` says.
std::unique_ptr<Predictors> view(const SparseColumns& x, Frame frame);

// Some rows of `x`, in any order and any number of times.
std::unique_ptr<Predictors> view(std::shared_ptr<const Predictors> x, const IndexView& rows);

// Shared by the surveys.
double typical_value(Index rows, const std::function<double(Index)>& value_at);
double unit_for(const VectorView& values);

}  // namespace pcridge
