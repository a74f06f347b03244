#include "fit/results.h"

namespace pcridge {

ScalingResults::ScalingResults(const Data& data, const Scaling& scaling)
    : origin(data.x->frame().origin),
      centre(scaling.centre.cwiseQuotient(data.x->frame().unit)),
      deviation(scaling.deviation),
      constant(scaling.constant),
      y_centre(scaling.y_centre + data.y_origin) {}

}  // namespace pcridge
