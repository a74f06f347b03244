#include "validation/rescaled_ridge.h"

#include <algorithm>
#include <cmath>

#include "linalg/products.h"

namespace pcridge {

RescaledRidge::RescaledRidge(const Rescaling& rescaling, const Components& all,
                             const VectorView& shifts)
    : loadings_(rescaling.loadings()),
      all_(all),
      flat_(std::pow(all.values[0], 2) / kEpsilon),
      least_(std::min(shifts.minCoeff(), flat_) * kMostRescaling),
      largest_(std::min(shifts.maxCoeff() / kMostRescaling, flat_)),
      interpolation_(least_, largest_, std::pow(all.values[all.count() - 1], 2),
                     std::pow(all.values[0], 2)),
      resolvents_(all.count(), interpolation_.nodes().size()),
      budget_(Rescaling::affordable_products(loadings_.rows(), all.count()) /
              volume(1 + all.responses.cols())) {
  for (Index m = 0; m < resolvents_.cols(); ++m) {
    resolvents_.col(m) = (all.values.array().square() + interpolation_.nodes()[m]).inverse();
  }
  const Index count = std::min(resolvents_.cols(), static_cast<Index>(budget_));
  const Index width = 1 + all.responses.cols();
  slopes_ = Matrix::Zero(loadings_.rows(), count * width);
  forms_ = Vector::Zero(count * width);
  for (Index c = 1; c < width; ++c) {
    const Matrix slopes = slopes_for(all.responses.col(c - 1), count);
    const Vector forms = forms_for(all.responses.col(c - 1), count);
    for (Index m = 0; m < count; ++m) {
      slopes_.col(m * width + c) = slopes.col(m);
      forms_[m * width + c] = forms[m];
    }
  }
}

Matrix RescaledRidge::slopes_for(const VectorView& v, Index count) const {
  return product(loadings_, v.cwiseProduct(all_.values).asDiagonal() * resolvents_.leftCols(count));
}

Vector RescaledRidge::forms_for(const VectorView& v, Index count) const {
  return crossproduct(resolvents_.leftCols(count), v.cwiseAbs2()).cwiseMax(kLeastInvertible);
}

// The odd terms are forms in diag(excess) among the predictors, and the even ones forms in H among
// the components. The vectors of each bound all that follow, beside the form that they correct.
std::optional<Matrix> RescaledRidge::correction(const Rescaling::Change& change,
                                                const VectorView& u,
                                                const VectorView& shifts) const {
  const Vector places = shifts.cwiseMin(flat_);
  const double largest = change.excess.cwiseAbs().maxCoeff();
  const Index width = 1 + all_.responses.cols();
  const double tolerance = kSeriesError * std::min(1.0, kDiffuseRescaling / largest);
  const Index nodes = interpolation_.nodes_for(tolerance / (kHarderPole * largest));
  if (nodes * width > slopes_.cols() || places.minCoeff() < least_ ||
      places.maxCoeff() > largest_) {
    return std::nullopt;
  }
  const Matrix own_slopes = slopes_for(u, nodes);
  const Vector own_forms = forms_for(u, nodes);
  Matrix vectors = slopes_.leftCols(nodes * width);
  Vector forms = forms_.head(nodes * width);
  for (Index m = 0; m < nodes; ++m) {
    vectors.col(m * width) = own_slopes.col(m);
    forms[m * width] = own_forms[m];
  }

  Matrix coefficients = Matrix::Zero(nodes, width);
  double spent = volume(nodes) / volume(width);
  for (Index order = 1, count = nodes; count > 0; ++order) {
    const bool odd = order % 2 == 1;
    Matrix term(count, width);
    double size = 0;
    for (Index m = 0; m < count; ++m) {
      const Vector first = vectors.col(m * width);
      const Vector factors =
          odd ? change.excess : all_.values.cwiseAbs2().cwiseProduct(resolvents_.col(m));
      for (Index c = 0; c < width; ++c) {
        auto vector = vectors.col(m * width + c);
        vector.array() *= factors.array();
        term(m, c) = first.dot(vector);
        size = std::max(size, vector.squaredNorm() / forms[m * width + c]);
      }
    }
    coefficients.topRows(count) += (odd ? -1 : 1) * interpolation_.coefficients(term);
    // The next term's poles are of a higher order, and so harder to interpolate.
    const double allowed = tolerance / (odd ? size : largest * size);
    count =
        allowed >= 1
            ? 0
            : std::min(count, interpolation_.nodes_for(allowed / volume(kHarderPole, order + 1)));
    spent += volume(count);
    if (spent > budget_) return std::nullopt;
    const auto kept = vectors.leftCols(count * width);
    vectors = odd ? crossproduct(loadings_, kept) : product(loadings_, kept);
  }
  return places.asDiagonal() * product(interpolation_.basis(places, nodes), coefficients);
}

}  // namespace pcridge
