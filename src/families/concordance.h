#pragma once

#include "linalg/types.h"

namespace pcridge {

// For each column of `risks`, the weighted share of comparable pairs in which the row that died
// first has the higher one. Ties in risk count half.
Vector concordances(const MatrixView& times, const VectorView& status, const VectorView& weights,
                    const MatrixView& risks);

}  // namespace pcridge
