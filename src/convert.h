#pragma once

#include <Rcpp/Lightest>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "fit/results.h"
#include "linalg/runtime.h"
#include "reduce/data.h"
#include "reduce/summary.h"

// Between R's objects and the core's. R's memory is mapped, never copied or written.

namespace pcridge {

// A vector counts as one column.
Eigen::Map<const Matrix> as_matrix(SEXP values);
Eigen::Map<const Vector> as_vector(SEXP values);

// `x` is a double matrix, a list of double columns, or a dgCMatrix.
Frame survey_predictors(SEXP x, bool shift);
std::unique_ptr<Predictors> view_predictors(SEXP x, Frame frame);
Frame as_frame(const Rcpp::List& frame);

// `data` has x, frame, y, weights and folds; `steps` has centre, divisor and factor.
Data as_data(const Rcpp::List& data, bool shift_responses);
Preprocessing as_preprocessing(const Rcpp::List& steps);
Summary as_summary(const Rcpp::List& summary, SummaryForm form);

// One call into the core: its runtime, and its results as a named list of R matrices.
class Call final : public Results {
 public:
  // Gives what `work` puts in the call, and turns the core's failures into messages for the user.
  static SEXP run(const Rcpp::List& settings, const std::function<void(Call&)>& work);
  MatrixSpan allocate(const char* name, Index rows, Index cols) override;

 private:
  explicit Call(const Rcpp::List& settings);

  Runtime runtime_;
  Rcpp::List values_;
  std::vector<std::string> names_;
  double doubles_ = 0;
};

}  // namespace pcridge
