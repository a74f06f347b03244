#pragma once

#include <memory>

#include "tuning/blocks.h"

namespace pcridge {

// The squared error of some folds of data too large to factorise. They iterate in step, so that one
// pass over x serves them all.
std::unique_ptr<BlockTerm> implicit_term(std::shared_ptr<const Data> data,
                                         const Preprocessing& steps, const IndexView& folds,
                                         const Blocks& blocks);

}  // namespace pcridge
