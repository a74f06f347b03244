#pragma once

#include <functional>
#include <memory>

#include "families/row_family.h"

namespace pcridge {

// What only the caller can compute. Its functions are called from whichever thread the fit uses.
struct ForeignGlm {
  // For each row of weight one, half its deviance and that one's slope in eta, as two columns.
  std::function<Matrix(const VectorView& y, const VectorView& eta)> differentiate;
  std::function<Vector(const VectorView& y, const VectorView& eta)> curvatures;
  std::function<Vector(const VectorView& eta)> means;
  std::function<Vector(const VectorView& y, const VectorView& means)> deviances;
  // The link of one mean, and how far it moves as that mean changes much.
  std::function<Vector(double mean)> link;
  bool has_classes;
};
std::unique_ptr<RowFamily> foreign_family(ForeignGlm functions);

}  // namespace pcridge
