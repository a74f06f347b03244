#include "convert.h"

#include <climits>
#include <new>
#include <stdexcept>
#include <utility>

#include "machine.h"

namespace pcridge {
namespace {

constexpr int kMostResults = 32;

DenseColumns as_dense(SEXP x) {
  if (TYPEOF(x) != VECSXP) return DenseColumns::of(as_matrix(x));
  DenseColumns dense{Rf_nrows(VECTOR_ELT(x, 0)), {}};
  for (R_xlen_t j = 0; j < Rf_xlength(x); ++j) {
    const Eigen::Map<const Matrix> term = as_matrix(VECTOR_ELT(x, j));
    for (Index k = 0; k < term.cols(); ++k) dense.columns.push_back(term.col(k).data());
  }
  return dense;
}

SparseColumns as_sparse(SEXP x) {
  const auto slot = [&](const char* name) { return R_do_slot(x, Rf_install(name)); };
  return {INTEGER(slot("Dim"))[0], INTEGER(slot("Dim"))[1], INTEGER_RO(slot("p")),
          INTEGER_RO(slot("i")), REAL_RO(slot("x"))};
}

// The settings outlive the call, and so protect the function.
RuntimeOptions as_options(const Rcpp::List& settings) {
  const double memory = settings["memory"];
  return {allowed_threads(settings["threads"]), memory > 0 ? memory : physical_memory_bytes(),
          settings["vector_bits"], [progress = SEXP{settings["progress"]}](double done) {
            Rcpp::checkUserInterrupt();
            const Rcpp::Function report(progress);
            report(done);
          }};
}

}  // namespace

Eigen::Map<const Matrix> as_matrix(SEXP values) {
  const Index rows = Rf_nrows(values);
  return {REAL_RO(values), rows, rows > 0 ? Rf_xlength(values) / rows : Rf_ncols(values)};
}

Eigen::Map<const Vector> as_vector(SEXP values) { return {REAL_RO(values), Rf_xlength(values)}; }

Frame survey_predictors(SEXP x, bool shift) {
  return Rf_isS4(x) ? survey(as_sparse(x), shift) : survey(as_dense(x), shift);
}

std::unique_ptr<Predictors> view_predictors(SEXP x, Frame frame) {
  return Rf_isS4(x) ? view(as_sparse(x), std::move(frame)) : view(as_dense(x), std::move(frame));
}

Frame as_frame(const Rcpp::List& frame) {
  return {as_vector(frame["origin"]), as_vector(frame["unit"])};
}

Data as_data(const Rcpp::List& data, bool shift_responses) {
  SEXP folds = data["folds"];
  Data mapped(view_predictors(data["x"], as_frame(data["frame"])), as_matrix(data["y"]),
              as_vector(data["weights"]),
              Eigen::Map<const Indices>(INTEGER_RO(folds), Rf_xlength(folds)), shift_responses);
  mapped.removed = as_vector(data["removed"]);
  return mapped;
}

Preprocessing as_preprocessing(const Rcpp::List& steps) {
  const std::string divisor = steps["divisor"];
  return {Rcpp::as<bool>(steps["centre"]),
          divisor == "none"         ? Divisor::kNone
          : divisor == "sample"     ? Divisor::kSample
          : divisor == "population" ? Divisor::kPopulation
                                    : Divisor::kRootMeanSquare,
          as_vector(steps["factor"])};
}

Summary as_summary(const Rcpp::List& summary, SummaryForm form) {
  return {form, Rcpp::as<double>(summary["weight"]), as_vector(summary["mean"]),
          as_matrix(summary["scatter"])};
}

Call::Call(const Rcpp::List& settings) : runtime_(as_options(settings)), values_(kMostResults) {}

MatrixSpan Call::allocate(const char* name, Index rows, Index cols) {
  doubles_ += volume(rows, cols);
  require_memory(doubles_, "the result");
  if (cols > INT_MAX) throw std::runtime_error("The result has more columns than R allows.");
  // If R cannot allocate, its error must unwind the C++ frames rather than jump over them.
  SEXP matrix = Rcpp::unwindProtect([&] {
    return SET_VECTOR_ELT(values_, static_cast<R_xlen_t>(names_.size()),
                          Rf_allocMatrix(REALSXP, static_cast<int>(rows), static_cast<int>(cols)));
  });
  names_.emplace_back(name);
  return Eigen::Map<Matrix>(REAL(matrix), rows, cols);
}

SEXP Call::run(const Rcpp::List& settings, const std::function<void(Call&)>& work) {
  Call call(settings);
  try {
    work(call);
  } catch (const std::bad_alloc&) {
    throw Rcpp::exception(
        "The system refused the memory for this fit. Use fewer components, penalties or threads, "
        "or summarise the rows with `moments()`.",
        false);
  } catch (const std::runtime_error& error) {
    throw Rcpp::exception(error.what(), false);
  }
  Rcpp::List results = Rf_xlengthgets(call.values_, static_cast<R_xlen_t>(call.names_.size()));
  results.names() = call.names_;
  return results;
}

}  // namespace pcridge
