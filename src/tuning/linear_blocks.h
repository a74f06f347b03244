#pragma once

#include <memory>

#include "tuning/block_kernels.h"

// The criteria of least squares. Their arguments are as for BlockKernels.

namespace pcridge {

// The squared error of one fold.
std::unique_ptr<BlockTerm> held_out_term(Reducer& reducer, const Data& data, Index fold,
                                         const Blocks& blocks);
// Any other criterion. Leave-one-out keeps the scaling of all the rows.
std::unique_ptr<BlockTerm> whole_data_term(Reducer& reducer, const Data& data, const Blocks& blocks,
                                           Criterion criterion, double observations);

}  // namespace pcridge
