#include "fit/results.h"

#include <stdexcept>

#include "runtime/runtime.h"

namespace pcridge {

ScalingResults::ScalingResults(const Data& data, const Scaling& scaling)
    : origin(data.x->frame().origin),
      centre(scaling.centre.cwiseQuotient(data.x->frame().unit)),
      deviation(scaling.deviation),
      spread(scaling.spread),
      constant(scaling.constant),
      y_centre(scaling.y_centre + data.y_origin) {
  if (data.removed.size() > 0) origin += data.removed;
  const Vector mean = origin + centre;
  moved = mean - origin;
  centre -= moved;
  origin = mean;
}

void ScalingResults::in_own_units(const Frame& frame, const LinearPath& path,
                                  const VectorView& y_origin, MatrixSpan slopes,
                                  VectorSpan at_origin, VectorSpan intercepts) const {
  parallel_for(slopes.cols(), volume(32, slopes.size()), [&](Index m) {
    slopes.col(m) = path.slopes.col(m).cwiseProduct(frame.unit);
    at_origin[m] = path.intercepts[m] + y_origin[m % y_origin.size()] + moved.dot(slopes.col(m));
    intercepts[m] = at_origin[m] - origin.dot(slopes.col(m));
  });
  // Any slope that is not finite makes its intercept so.
  if (!intercepts.allFinite()) {
    throw std::runtime_error(
        "The coefficients are too large to represent. Rescale `x` or `y` to more moderate units.");
  }
}

void RidgeResults::set_path(const Data& data, const LinearPath& path, Storage& storage) {
  const Index width = path.slopes.cols();
  slopes = storage.allocate(path.slopes.rows(), width);
  at_origin.resize(width);
  intercepts.resize(width);
  scaling.in_own_units(data.x->frame(), path, data.y_origin, slopes.values(), at_origin,
                       intercepts);
}

}  // namespace pcridge
