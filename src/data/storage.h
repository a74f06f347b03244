#pragma once

#include "linalg/types.h"

namespace pcridge {

// A matrix in the caller's storage, so that a large result is written once and never copied.
struct Stored {
  Eigen::Map<Matrix> values() const { return {data, rows, cols}; }

  double* data = nullptr;
  Index rows = 0;
  Index cols = 0;
};

// Only the calling thread may use it.
class Storage {
 public:
  virtual ~Storage() = default;
  virtual Stored allocate(Index rows, Index cols) = 0;

  Stored copy(const MatrixView& values) {
    const Stored stored = allocate(values.rows(), values.cols());
    stored.values() = values;
    return stored;
  }
};

}  // namespace pcridge
