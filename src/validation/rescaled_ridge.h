#pragma once

#include <optional>

#include "linalg/shift_interpolation.h"
#include "validation/rescaling.h"

namespace pcridge {

// What rescaling adds to ridge's leave-one-out formula. That needs u'C^-1 u and u'C^-1 U'y, for the
// row's u in Z = U D V' and C = D (I + N) D + shift. With R = D / (D^2 + shift) and H = D R,
//   C^-1 = (D^2 + shift)^-1 - R (N - N H N + N H N H N - ...) R.
// Each term is found at only as many shifts as its size calls for, and interpolated to the rest.
class RescaledRidge {
 public:
  // Each row's own shifts will lie near these.
  RescaledRidge(const Rescaling& rescaling, const Components& all, const VectorView& shifts);

  // The series times the shift, for u and then for each response, with a row for each shift.
  // Nothing if refitting would cost less.
  std::optional<Matrix> correction(const Rescaling::Change& change, const VectorView& u,
                                   const VectorView& shifts) const;

 private:
  // V R v, and v'(D^2 + shift)^-1 v, at each of the first nodes.
  Matrix slopes_for(const VectorView& v, Index count) const;
  Vector forms_for(const VectorView& v, Index count) const;

  const Matrix& loadings_;
  const Components& all_;
  double flat_;  // Beyond this shift nothing changes.
  double least_;
  double largest_;
  ShiftInterpolation interpolation_;
  Matrix resolvents_;  // 1 / (D^2 + shift), for each node.
  double budget_;      // In products with V, for u and for each response.
  // Node by node, with a gap for u before the responses.
  Matrix slopes_;
  Vector forms_;
};

}  // namespace pcridge
