#pragma once

#include <Rcpp/Lightest>
#include <memory>

#include "data/data.h"
#include "data/summary.h"
#include "fit/fits.h"
#include "tuning/criterion.h"

// From R's objects to the core's. R's memory is never written. Dense x is read in place; sparse x
// is copied by rows, and y, the weights and the offset are copied too.

namespace pcridge {

// A vector counts as one column.
Eigen::Map<const Matrix> as_matrix(SEXP values);
Eigen::Map<const Vector> as_vector(SEXP values);

// `x` is a dgCMatrix, or a double, integer or logical matrix, or a list of such columns.
Frame survey_predictors(SEXP x, bool centred);
std::unique_ptr<Predictors> view_predictors(SEXP x, Frame frame);
std::unique_ptr<Predictors> view_from(SEXP x, const VectorView& origin);  // In its own units.

// R/core.R makes these lists.
Data as_data(const Rcpp::List& data, const IndexView& fold_labels, bool centred);
// Only `linear` fits may move the responses' origin.
Data as_data_with_offset(const Rcpp::List& data, const Rcpp::List& steps,
                         const IndexView& fold_labels, bool linear, SEXP offset);
// `summary` is NULL, or the cross-products that an earlier call gave for the same data.
void adopt_summary(SEXP summary, Reducer& reducer);
Preprocessing as_preprocessing(const Rcpp::List& steps);
Summary as_summary(const Rcpp::List& summary, SummaryForm form);
RidgeRequest as_ridge_request(const Rcpp::List& request);
PenaltyUnits as_units(SEXP units);
Criterion as_criterion(SEXP criterion);
std::vector<Draw> as_draws(const Rcpp::List& draws);
Indices as_integers(SEXP values);

}  // namespace pcridge
