#pragma once

#include <optional>

#include "data/data.h"
#include "data/linear_path.h"
#include "linalg/types.h"

namespace pcridge {

enum class SummaryForm {
  kCrossProducts,  // The lower triangle of C'C: fast, but it squares the condition number.
  kTriangle,       // R of C = QR: as accurate as the rows themselves.
};

Index rows_per_block(SummaryForm form, Index leading);

// Some rows of [X y], reduced to their weight, their mean, and the scatter of the weighted,
// centred rows C. Only the `leading` columns have their products with every other, so that the
// responses cost in proportion to their number.
struct Summary {
  static Summary empty(SummaryForm form, Index columns, Index leading);
  Index leading() const { return mean.size() - rest.size(); }

  void add_rows(const Data& data, const IndexView& rows);
  void merge(const Summary& other);
  // Cross-products only. Gives false, and leaves nothing of use, if the rows held so much of some
  // column's scatter that subtracting them cancelled the digits of the rest.
  bool remove_rows(const Data& data, const IndexView& rows);

  Vector squares() const;  // The diagonal of C'C.
  // The weighted sum of squared errors of each fit. Gives nothing where cross-products would lose
  // it to cancellation.
  std::optional<Vector> squared_errors(const LinearPath& path) const;
  void absorb(const MatrixView& rows, double sign = 1);  // C'C += sign rows' rows

  SummaryForm form;
  double weight;
  Vector mean;
  Matrix scatter;  // The leading columns of C'C, or the leading rows of R.
  Vector rest;     // What those leave out of each other column's squares.
};

}  // namespace pcridge
