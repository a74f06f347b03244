#pragma once

#include <memory>

#include "families/row_family.h"

// Families of any link and variance function.

namespace pcridge {

struct Link {
  enum class Kind { kPower, kLogit, kProbit, kCloglog, kCauchit };
  Kind kind;
  double power;  // Zero stands for the logarithm.
};

struct Variance {
  enum class Kind { kPower, kBinomial, kNegativeBinomial };
  Kind kind;
  double parameter;  // The power, or theta.
};

std::unique_ptr<RowFamily> glm_family(Link link, Variance variance);

}  // namespace pcridge
