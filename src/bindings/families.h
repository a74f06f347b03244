#pragma once

#include <Rcpp/Lightest>
#include <memory>

#include "families/row_family.h"

namespace pcridge {

// From the `likelihood` of a family in R, for a y of so many columns. A foreign one calls R, so it
// needs a call with one thread.
std::unique_ptr<Family> as_family(const Rcpp::List& likelihood, Index columns);
std::unique_ptr<RowFamily> as_row_family(const Rcpp::List& likelihood, Index columns);

}  // namespace pcridge
