#include <string>

#include "convert.h"
#include "fit/fits.h"
#include "fit/rows.h"

namespace {

using pcridge::Call;

pcridge::RidgeRequest as_ridge_request(const Rcpp::List& request) {
  using pcridge::PenaltyUnits;
  const std::string units = request["units"];
  return {pcridge::as_vector(request["lambda"]),
          Rcpp::as<int>(request["nlambda"]),
          Rcpp::as<double>(request["observations"]),
          units == "textbook"   ? PenaltyUnits::kTextbook
          : units == "gaussian" ? PenaltyUnits::kGaussian
                                : PenaltyUnits::kPerWeight,
          Rcpp::as<bool>(request["keep"]),
          Rcpp::as<bool>(request["spectrum"])};
}

}  // namespace

// Which columns are bare doubles: asking in R takes longer than fitting, on a very wide frame.
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector are_bare_doubles(const Rcpp::List& columns) {
  Rcpp::LogicalVector bare(columns.size());
  for (R_xlen_t j = 0; j < columns.size(); ++j) {
    SEXP column = columns[j];
    bare[j] =
        static_cast<int>(TYPEOF(column) == REALSXP && !Rf_isObject(column) && !Rf_isArray(column));
  }
  return bare;
}

// As paste0(prefix, first + 0:(count - 1)), which on very wide data takes as long as a fit.
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector numbered(const std::string& prefix, int count, int first = 1) {
  Rcpp::CharacterVector names(count);
  for (int j = 0; j < count; ++j) names[j] = prefix + std::to_string(first + j);
  return names;
}

// [[Rcpp::export(rng = false)]]
SEXP core_threads(const Rcpp::List& settings) {
  return Call::run(settings, [](Call& call) {
    call.put("threads", pcridge::Runtime::current().options().threads);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_survey(SEXP x, bool shift, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Frame frame = pcridge::survey_predictors(x, shift);
    call.put("origin", frame.origin);
    call.put("unit", frame.unit);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_pca(const Rcpp::List& data, const Rcpp::List& steps, int count, bool with_scores,
              const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Data mapped = pcridge::as_data(data, false);
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    pcridge::fit_pca(reducer, count, with_scores, call);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_pcr(const Rcpp::List& data, const Rcpp::List& steps, const Rcpp::List& request,
              const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Data mapped = pcridge::as_data(data, Rcpp::as<bool>(steps["centre"]));
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    pcridge::fit_pcr(reducer,
                     {Rcpp::as<int>(request["count"]), Rcpp::as<bool>(request["jackknife"])}, call);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_ridge(const Rcpp::List& data, const Rcpp::List& steps, const Rcpp::List& request,
                SEXP summary, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Data mapped = pcridge::as_data(data, Rcpp::as<bool>(steps["centre"]));
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    if (!Rf_isNull(summary)) {
      reducer.adopt(pcridge::as_summary(summary, pcridge::SummaryForm::kCrossProducts));
    }
    pcridge::fit_ridge(reducer, as_ridge_request(request), call);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_glm(const Rcpp::List& data, const Rcpp::List& steps, const Rcpp::List& request,
              SEXP offset, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    pcridge::fit_glm(pcridge::as_data(data, false), pcridge::as_preprocessing(steps),
                     Rcpp::as<std::string>(request["family"]), pcridge::as_matrix(offset),
                     as_ridge_request(request), call);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_gradient(const Rcpp::List& data, const Rcpp::List& steps, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    pcridge::report_gradient(pcridge::as_data(data, false), pcridge::as_preprocessing(steps), call);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_predict(SEXP x, SEXP origin, SEXP slopes, SEXP levels, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::VectorView at = pcridge::as_vector(origin);
    pcridge::predict_rows(*pcridge::view_predictors(x, {at, pcridge::Vector::Ones(at.size())}), at,
                          pcridge::as_matrix(slopes), pcridge::as_vector(levels), call);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_average(SEXP losses, SEXP weights, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    pcridge::average_rows(pcridge::as_matrix(losses), pcridge::as_vector(weights), call);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_summarise(const Rcpp::List& data, const Rcpp::List& settings) {
  return Call::run(
      settings, [&](Call& call) { pcridge::summarise_folds(pcridge::as_data(data, true), call); });
}

// [[Rcpp::export(rng = false)]]
SEXP core_merge(const Rcpp::List& first, const Rcpp::List& second, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    pcridge::Summary merged = pcridge::as_summary(first, pcridge::SummaryForm::kTriangle);
    merged.merge(pcridge::as_summary(second, pcridge::SummaryForm::kTriangle));
    call.put("mean", merged.mean);
    call.put("scatter", merged.scatter);
  });
}
