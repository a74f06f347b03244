#include "tuning/responses.h"

#include <algorithm>
#include <utility>

#include "runtime/runtime.h"
#include "simd/loops.h"

namespace pcridge {

void Responses::for_each_block(const Data& data, const IndexView& rows, bool centred,
                               const std::function<void(const ResponseBlock&)>& use) const {
  const Index n = rows.size();
  const Index p = data.x->cols();
  const Index room = static_cast<Index>(kMostResponseDoubles) / std::max(n, p);
  const Index wanted = std::clamp(count() / kResponseTasks, kFewestResponses, kMostResponses);
  const Index width = std::max<Index>(std::min(wanted, room) / kTileWidth, 1) * kTileWidth;
  Index weighted = 0;
  data.weights.maxCoeff(&weighted);
  const double flops = volume(count()) * (2 * data.x->stored() + volume(kFlopsPerLoss, n + p));
  parallel_blocks(count(), width, flops, [&](Index first, Index size) {
    Matrix y(n, size);
    Vector unit(size);
    for (Index r = 0; r < size; ++r) {
      const Index column = columns[first + r];
      values->gather(rows, column, y.col(r));
      if (offset.cols() > 0) y.col(r) -= select_rows(offset.col(column % offset.cols()), rows);
      if (data.weighted_rows < n) {
        y.col(r) = (data.weights.array() > 0).select(y.col(r), double{y(weighted, r)});
      }
      unit[r] = unit_for(y.col(r));
      y.col(r) *= unit[r];
    }
    ResponseBlock block{first, std::move(unit), data};
    block.data.set_responses(std::move(y), centred);
    use(block);
  });
}

}  // namespace pcridge
