#pragma once

namespace pcridge {

// What chooses penalties. Leave-one-out is named apart only where a formula stands for its folds.
enum class Criterion { kNone, kHeldOut, kLeaveOneOut, kGcv, kReml };

}  // namespace pcridge
