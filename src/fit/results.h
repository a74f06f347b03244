#pragma once

#include "reduce/linear_path.h"
#include "reduce/scaling.h"
#include "validation/hold_out.h"

namespace pcridge {

// Named matrices in the caller's storage, so that large results are written once and never copied.
// Only the calling thread may add one.
class Results {
 public:
  virtual ~Results() = default;
  virtual MatrixSpan allocate(const char* name, Index rows, Index cols) = 0;

  void put(const char* name, const MatrixView& value) {
    allocate(name, value.rows(), value.cols()) = value;
  }
  void put(const char* name, double value) { allocate(name, 1, 1)(0, 0) = value; }

  // Each of these gives its figures in the user's units.
  void put_scaling(const Data& data, const Scaling& scaling);
  void put_path(const Data& data, const LinearPath& path);

  struct Wanted {
    bool predictions;
    bool fold_errors;
    bool overall_errors;
  };
  HoldOut allocate_hold_out(const Data& data, Index width, Wanted wanted);
};

}  // namespace pcridge
