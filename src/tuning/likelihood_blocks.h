#pragma once

#include <memory>

#include "tuning/blocks.h"

namespace pcridge {

// The deviance of one fold, for any family. Each fit starts from the one before.
std::unique_ptr<BlockTerm> likelihood_term(std::shared_ptr<const Data> data,
                                           const Preprocessing& steps, Index fold,
                                           const Blocks& blocks, const Family& family);

}  // namespace pcridge
