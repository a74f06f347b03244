#include "fit/rows.h"

#include <cmath>

#include "data/fold_summaries.h"
#include "data/linear_path.h"
#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

void for_each_block(const Predictors& x, const VectorView& origin, const MatrixView& slopes,
                    const VectorView& at_origin, const BlockConsumer& consume) {
  // Sparse columns stay at a zero origin.
  LinearPath path{slopes, at_origin};
  path.intercepts += crossproduct(path.slopes, x.frame().origin - origin);
  path.predict(x, index_range(x.rows()), consume);
}

}  // namespace

void predict_rows(const Predictors& x, const VectorView& origin, const MatrixView& slopes,
                  const VectorView& at_origin, MatrixSpan out) {
  for_each_block(x, origin, slopes, at_origin, [&](Index first, const MatrixSpan& block) {
    out.middleRows(first, block.rows()) = block;
  });
}

Vector row_squares(const Predictors& x, const VectorView& origin, const MatrixView& slopes,
                   const VectorView& at_origin) {
  Vector squares = Vector::Zero(x.rows());
  for_each_block(x, origin, slopes, at_origin, [&](Index first, const MatrixSpan& block) {
    for (Index m = 0; m < block.cols(); ++m) {
      squares.segment(first, block.rows()) += block.col(m).cwiseAbs2();
    }
  });
  return squares;
}

void to_means(const Family& family, Index q, MatrixSpan fits) {
  parallel_for(fits.cols() / q, volume(kFlopsPerLoss, fits.size()), [&](Index l) {
    parallel_blocks(fits.rows(), kBlockRows, 0, [&](Index first, Index size) {
      family.to_means(fits.block(first, l * q, size, q));
    });
  });
}

void write_deviances(const RowFamily& family, const MatrixView& y, const MatrixView& means,
                     MatrixSpan out) {
  const Index q = y.cols();
  parallel_for(out.cols(), volume(kFlopsPerLoss, means.size()), [&](Index l) {
    parallel_blocks(y.rows(), kBlockRows, 0, [&](Index first, Index size) {
      out.col(l).segment(first, size) =
          family.deviances(y.middleRows(first, size), means.block(first, l * q, size, q));
    });
  });
}

Averages average_rows(const MatrixView& values, const VectorView& weights) {
  const Eigen::ArrayXd shares = weights / weights.sum();
  const Index others = (shares > 0).count() - 1;
  const Eigen::ArrayXd roots = (shares / volume(std::max<Index>(others, 1))).sqrt();
  Averages found{Vector(values.cols()), Vector(values.cols())};
  parallel_for(values.cols(), volume(100, values.size()), [&](Index m) {
    const Eigen::ArrayXd column = (shares > 0).select(values.col(m), 0);
    const double mean = (shares * column).sum();
    found.means[m] = mean;
    found.errors[m] =
        std::isfinite(mean) ? safe_norm((roots * (column - mean)).matrix()) : std::nan("");
  });
  return found;
}

FoldMoments summarise_folds(const Data& data) {
  const Index p = data.x->cols();
  const Index columns = p + data.y.cols();
  FoldMoments moments{Vector(columns),
                      summarise_groups(data, SummaryForm::kTriangle, data.folds.count(), columns)};
  moments.origin.head(p) = data.x->frame().origin;
  moments.origin.tail(data.y.cols()) = data.y_origin;
  Vector unit = Vector::Ones(columns);
  unit.head(p) = data.x->frame().unit;
  for (Summary& fold : moments.folds) {
    fold.mean.array() /= unit.array();
    fold.scatter.array().rowwise() /= unit.array().transpose();
    fold.scatter.conservativeResizeLike(Matrix::Zero(columns, columns));
  }
  // The frame's origin is a value of the data, which moments must not give away.
  const double weight = data.weights.sum();
  Vector mean = Vector::Zero(columns);
  for (const Summary& fold : moments.folds) {
    if (fold.weight > 0) mean += fold.weight / weight * fold.mean;
  }
  mean += moments.origin;
  for (Summary& fold : moments.folds) fold.mean -= mean - moments.origin;
  moments.origin = mean;
  return moments;
}

}  // namespace pcridge
