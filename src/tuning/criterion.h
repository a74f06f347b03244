#pragma once

namespace pcridge {

// What chooses penalties. Leave-one-out is named apart only where a formula stands for its folds.
// The determinant, a part of REML, chooses nothing, but its slopes are degrees of freedom.
enum class Criterion { kNone, kHeldOut, kLeaveOneOut, kGcv, kReml, kDeterminant };

}  // namespace pcridge
