#pragma once

#include <memory>

#include "tuning/blocks.h"

namespace pcridge {

// The squared error of one fold of large, wide data, whose kernel is known only by its products.
std::unique_ptr<BlockTerm> implicit_term(std::shared_ptr<const Data> data,
                                         const Preprocessing& steps, Index fold,
                                         const Blocks& blocks);

}  // namespace pcridge
