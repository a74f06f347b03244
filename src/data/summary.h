#pragma once

#include <optional>

#include "data/data.h"
#include "linalg/types.h"

namespace pcridge {

enum class SummaryForm {
  kCrossProducts,  // The lower triangle of C'C: fast, but it squares the condition number.
  kTriangle,       // R of C = QR: as accurate as the rows themselves.
};

Index rows_per_block(SummaryForm form, Index columns);

// Some rows of [X y], reduced to their weight, their mean, and the scatter of the weighted,
// centred rows C.
struct Summary {
  static Summary empty(SummaryForm form, Index columns);

  void add_rows(const Data& data, const IndexView& rows);
  void merge(const Summary& other);
  // Cross-products only. Gives false, and leaves nothing of use, if the rows held so much of some
  // column's scatter that subtracting them cancelled the digits of the rest.
  bool remove_rows(const Data& data, const IndexView& rows);

  Vector squares() const;  // The diagonal of C'C.
  // The weighted sum of squares of [X y] contrasts.col(m) - intercepts[m], for each m. Gives
  // nothing where cross-products would lose it to cancellation.
  std::optional<Vector> squared_norms(const MatrixView& contrasts,
                                      const VectorView& intercepts) const;
  void absorb(const MatrixView& rows);  // C'C += rows' rows

  SummaryForm form;
  double weight;
  Vector mean;
  Matrix scatter;
};

}  // namespace pcridge
