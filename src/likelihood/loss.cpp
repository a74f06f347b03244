#include "likelihood/loss.h"

#include <utility>

#include "linalg/products.h"

namespace pcridge {

Loss::Loss(const Data& data, const Family& family, Sample sample)
    : family_(family),
      sample_(std::move(sample)),
      y_(select_rows(data.y, sample_.rows)),
      offset_(product(select_rows(data.offset, sample_.rows), family.contrasts().transpose())),
      saturated_(family.saturated_loss(y_, sample_.weights)) {}

RoundTrip Loss::gradient(const Predictors& x, const LinearPath& fits) const {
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
              family_.differentiate(y_.middleRows(first, size),
                                    sample_.weights.segment(first, size), eta.middleCols(b * d, d));
        }
      });
}

RoundTrip Loss::curvature(const Predictors& x, const LinearPath& fits) const {
  const Index d = dimension();
  return x.round_trip(sample_.rows, fits.slopes,
                      [&](Index first, MatrixSpan eta, const VectorSpan&) {
                        eta.rowwise() += fits.intercepts.transpose();
                        eta.leftCols(d) += offset_.middleRows(first, eta.rows());
                        family_.curve(sample_.weights.segment(first, eta.rows()), eta.leftCols(d),
                                      eta.rightCols(eta.cols() - d));
                      });
}

Matrix Loss::row_curvatures(const Predictors& x, const LinearPath& fit) const {
  Matrix curvatures(y_.rows(), y_.cols());
  fit.predict(x, sample_.rows, [&](Index first, MatrixSpan eta) {
    eta += offset_.middleRows(first, eta.rows());
    curvatures.middleRows(first, eta.rows()) =
        family_.curvatures(sample_.weights.segment(first, eta.rows()), eta);
  });
  return curvatures;
}

}  // namespace pcridge
