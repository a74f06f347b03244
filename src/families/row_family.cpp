#include "families/row_family.h"

#include <algorithm>
#include <utility>

#include "linalg/products.h"

namespace pcridge {
namespace {

class RowLoss final : public Loss {
 public:
  RowLoss(const Data& data, const RowFamily& family, Sample sample)
      : Loss(data, family, std::move(sample)),
        rows_(family),
        y_(select_rows(data.y, sample_.rows)) {
    saturated_ = family.saturated_loss(y_, sample_.weights);
    link_scale_ = family.link_scale(y_, sample_.weights);
  }

  RoundTrip gradient(const Predictors& x, const LinearPath& fits) const override {
    const Index d = dimension();
    return x.round_trip(
        sample_.rows, fits.slopes, [&](Index first, MatrixSpan eta, VectorSpan tally) {
          const Index size = eta.rows();
          for (Index c = 0; c < eta.cols(); ++c) {
            eta.col(c).array() +=
                fits.intercepts[c] + offset_.col(c % d).segment(first, size).array();
          }
          for (Index b = 0; b < eta.cols() / d; ++b) {
            tally[b] +=
                rows_.differentiate(y_.middleRows(first, size),
                                    sample_.weights.segment(first, size), eta.middleCols(b * d, d));
          }
        });
  }

  RoundTrip curvature(const Predictors& x, const LinearPath& fits) const override {
    const Index d = dimension();
    return x.round_trip(
        sample_.rows, fits.slopes, [&](Index first, MatrixSpan eta, const VectorSpan&) {
          const Index size = eta.rows();
          eta.rowwise() += fits.intercepts.transpose();
          eta.leftCols(d) += offset_.middleRows(first, size);
          rows_.curve(y_.middleRows(first, size), sample_.weights.segment(first, size),
                      eta.leftCols(d), eta.rightCols(eta.cols() - d));
        });
  }

  Matrix row_curvatures(const Predictors& x, const LinearPath& fit) const override {
    Matrix curvatures(y_.rows(), y_.cols());
    fit.predict(x, sample_.rows, [&](Index first, MatrixSpan eta) {
      const Index size = eta.rows();
      eta += offset_.middleRows(first, size);
      curvatures.middleRows(first, size) =
          rows_.curvatures(y_.middleRows(first, size), sample_.weights.segment(first, size), eta);
    });
    return curvatures;
  }

  bool has_boundary() const override { return rows_.has_boundary(); }

  // Rows that are each certain of their class could be separated, however few the columns.
  double least_deviance(double null_deviance, bool is_wide) const override {
    const bool is_certain = rows_.has_classes() && (y_.array() == 0 || y_.array() == 1).all();
    if (!is_certain && !is_wide) return kLeastDeviance * null_deviance;
    return std::min(kSaturatedShare * null_deviance, kSaturatedPerRow * volume(y_.rows()));
  }

  Vector starting_intercepts() const override {
    return rows_.starting_intercepts(y_, sample_.weights, offset_);
  }

 private:
  const RowFamily& rows_;
  Matrix y_;
};

}  // namespace

std::unique_ptr<Loss> RowFamily::loss(const Data& data, Sample sample) const {
  return std::make_unique<RowLoss>(data, *this, std::move(sample));
}

Matrix RowFamily::curvatures(const MatrixView& y, const VectorView& weights,
                             const MatrixView& eta) const {
  Matrix diagonal = Matrix::Ones(eta.rows(), eta.cols());
  curve(y, weights, eta, diagonal);
  return diagonal;
}

Vector RowFamily::starting_intercepts(const MatrixView& /*y*/, const VectorView& weights,
                                      const MatrixView& offset) const {
  return -crossproduct(offset, weights) / weights.sum();
}

}  // namespace pcridge
