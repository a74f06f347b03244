#include "bindings/convert.h"

#include <string>
#include <utility>

namespace pcridge {
namespace {

// Logicals are stored as integers.
void add_columns(SEXP term, DenseColumns& dense) {
  const Index count = Rf_ncols(term);
  if (TYPEOF(term) == REALSXP) {
    const double* const values = REAL_RO(term);
    for (Index j = 0; j < count; ++j) dense.columns.emplace_back(values + j * dense.rows);
  } else {
    const int* const values = TYPEOF(term) == LGLSXP ? LOGICAL_RO(term) : INTEGER_RO(term);
    for (Index j = 0; j < count; ++j) dense.columns.emplace_back(values + j * dense.rows);
  }
}

DenseColumns as_dense(SEXP x) {
  const bool listed = TYPEOF(x) == VECSXP;
  DenseColumns dense{Rf_nrows(listed ? VECTOR_ELT(x, 0) : x), {}};
  for (R_xlen_t j = 0; j < (listed ? Rf_xlength(x) : 1); ++j) {
    add_columns(listed ? VECTOR_ELT(x, j) : x, dense);
  }
  return dense;
}

SparseColumns as_sparse(SEXP x) {
  const auto slot = [&](const char* name) { return R_do_slot(x, Rf_install(name)); };
  return {INTEGER(slot("Dim"))[0], INTEGER(slot("Dim"))[1], INTEGER_RO(slot("p")),
          INTEGER_RO(slot("i")), REAL_RO(slot("x"))};
}

}  // namespace

Eigen::Map<const Matrix> as_matrix(SEXP values) {
  const Index rows = Rf_nrows(values);
  return {REAL_RO(values), rows, rows > 0 ? Rf_xlength(values) / rows : Rf_ncols(values)};
}

Eigen::Map<const Vector> as_vector(SEXP values) { return {REAL_RO(values), Rf_xlength(values)}; }

Frame survey_predictors(SEXP x, bool centred) {
  return Rf_isS4(x) ? survey(as_sparse(x), centred) : survey(as_dense(x), centred);
}

std::unique_ptr<Predictors> view_predictors(SEXP x, Frame frame) {
  return Rf_isS4(x) ? view(as_sparse(x), std::move(frame)) : view(as_dense(x), std::move(frame));
}

Indices as_integers(SEXP values) {
  if (Rf_isNull(values)) return {};
  return Indices::Map(INTEGER_RO(values), Rf_xlength(values));
}

std::unique_ptr<Predictors> view_from(SEXP x, const VectorView& origin) {
  return view_predictors(x, {origin, Vector::Ones(origin.size())});
}

Data as_data(const Rcpp::List& data, const IndexView& fold_labels, bool centred) {
  const Rcpp::List frame = data["frame"];
  Data mapped(view_predictors(data["x"], {as_vector(frame["origin"]), as_vector(frame["unit"])}),
              as_matrix(data["y"]), as_vector(data["weights"]), fold_labels, centred);
  if (data.containsElementNamed("times")) mapped.times = as_matrix(data["times"]);
  mapped.removed = as_vector(data["removed"]);
  return mapped;
}

Data as_data_with_offset(const Rcpp::List& data, const Rcpp::List& steps,
                         const IndexView& fold_labels, bool linear, SEXP offset) {
  Data mapped = as_data(data, fold_labels, linear && Rcpp::as<bool>(steps["centre"]));
  mapped.offset = as_matrix(offset);
  return mapped;
}

void adopt_summary(SEXP summary, Reducer& reducer) {
  if (!Rf_isNull(summary)) reducer.adopt(as_summary(summary, SummaryForm::kCrossProducts));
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
          as_matrix(summary["scatter"]),
          summary.containsElementNamed("rest") ? Vector(as_vector(summary["rest"])) : Vector()};
}

PenaltyUnits as_units(SEXP units) {
  const auto name = Rcpp::as<std::string>(units);
  return name == "textbook"     ? PenaltyUnits::kTextbook
         : name == "per_spread" ? PenaltyUnits::kPerSpread
                                : PenaltyUnits::kPerWeight;
}

Criterion as_criterion(SEXP criterion) {
  const auto name = Rcpp::as<std::string>(criterion);
  return name == "CV"     ? Criterion::kHeldOut
         : name == "LOO"  ? Criterion::kLeaveOneOut
         : name == "GCV"  ? Criterion::kGcv
         : name == "REML" ? Criterion::kReml
         : name == "df"   ? Criterion::kDeterminant
                          : Criterion::kNone;
}

RidgeRequest as_ridge_request(const Rcpp::List& request) {
  return {as_vector(request["lambda"]),
          Rcpp::as<int>(request["nlambda"]),
          Rcpp::as<double>(request["observations"]),
          as_units(request["units"]),
          Rcpp::as<bool>(request["freedom"]),
          Rcpp::as<bool>(request["reml"]),
          as_vector(request["df"])};
}

std::vector<Draw> as_draws(const Rcpp::List& draws) {
  std::vector<Draw> results;
  for (const Rcpp::List draw : draws) {
    const auto wants = [&](const char* name) { return Rcpp::as<bool>(draw[name]); };
    results.push_back({as_integers(draw["labels"]),
                       {},
                       wants("predictions"),
                       wants("errors"),
                       wants("overall_errors"),
                       wants("slopes")});
    const Rcpp::List splits = draw["splits"];
    for (const Rcpp::List split : splits) {
      results.back().splits.push_back(
          {as_integers(split["train"]).array() - 1, as_integers(split["test"]).array() - 1,
           split.containsElementNamed("factor") ? Vector(as_vector(split["factor"])) : Vector()});
    }
  }
  return results;
}

}  // namespace pcridge
