#include "fit/results.h"

#include <stdexcept>

#include "linalg/runtime.h"

namespace pcridge {

void Results::put_scaling(const Data& data, const Scaling& scaling) {
  const Frame& frame = data.x->frame();
  put("origin", frame.origin);
  put("centre", scaling.centre.cwiseQuotient(frame.unit));
  put("deviation", scaling.deviation);
  put("constant", (scaling.constant.array() + 1).cast<double>().matrix());
  put("y_centre", scaling.y_centre + data.y_origin);
  put("y_squares", scaling.y_squares);
}

void Results::put_path(const Data& data, const LinearPath& path) {
  const Frame& frame = data.x->frame();
  const Index width = path.slopes.cols();
  MatrixSpan slopes = allocate("slopes", path.slopes.rows(), width);
  const Vector levels = path.levels + data.y_origin.replicate(width / data.y.cols(), 1);
  Vector intercepts(width);
  parallel_for(width, volume(32, slopes.size()), [&](Index m) {
    slopes.col(m) = path.slopes.col(m).cwiseProduct(frame.unit);
    intercepts[m] = levels[m] - frame.origin.dot(slopes.col(m));
  });
  // Any slope that is not finite makes its intercept so.
  if (!intercepts.allFinite()) {
    throw std::runtime_error(
        "The coefficients are too large to represent. Rescale `x` or `y` to more moderate units.");
  }
  put("levels", levels);
  put("intercepts", intercepts);
}

HoldOut Results::allocate_hold_out(const Data& data, Index width, Wanted wanted) {
  const Index folds = data.folds.count();
  Runtime::current().expect_fits(folds + 1);
  Runtime::current().finish_fits(1);
  return {allocate("predictions", folds > 0 && wanted.predictions ? data.x->rows() : 0, width),
          allocate("fold_errors", wanted.fold_errors ? folds : 0, width),
          allocate("overall_errors", wanted.overall_errors ? folds : 0, width)};
}

}  // namespace pcridge
