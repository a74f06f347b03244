#include "fit/results.h"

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

}  // namespace pcridge
