#include "bindings/call.h"
#include "bindings/convert.h"
#include "bindings/families.h"
#include "families/canonical.h"
#include "fit/rows.h"

// Whole fits, and the summaries that stand for rows.

namespace {

using pcridge::Call;
using pcridge::named_list;

// Lets the tests see which route ran.
Rcpp::RObject with_route(Rcpp::RObject results, const pcridge::Reducer& reducer) {
  results.attr("route") = reducer.route_name();
  return results;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP core_survey(SEXP x, bool centred, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Frame frame = pcridge::survey_predictors(x, centred);
    return named_list({{"origin", call.wrap(frame.origin)}, {"unit", call.wrap(frame.unit)}});
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_pca(const Rcpp::List& data, const Rcpp::List& steps, int count, bool with_scores,
              const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Data mapped = pcridge::as_data(data, pcridge::Indices(), false);
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    return with_route(call.wrap(pcridge::fit_pca(reducer, count, with_scores, call)), reducer);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_pcr(const Rcpp::List& data, const Rcpp::List& steps, int count,
              const Rcpp::List& validation, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Resampling resampling = call.resampling(validation);
    const pcridge::Data mapped = pcridge::as_data(data, resampling.first_labels(), steps["centre"]);
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    return with_route(call.wrap(pcridge::fit_pcr(reducer, count, resampling, call)), reducer);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_linear_ridge(const Rcpp::List& data, const Rcpp::List& steps, const Rcpp::List& request,
                       const Rcpp::List& validation, SEXP summary, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Resampling resampling = call.resampling(validation);
    const pcridge::Data mapped = pcridge::as_data(data, resampling.first_labels(), steps["centre"]);
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    pcridge::adopt_summary(summary, reducer);
    const Rcpp::RObject path =
        with_route(call.wrap(pcridge::fit_ridge(reducer, pcridge::as_ridge_request(request),
                                                resampling, call)),
                   reducer);
    const pcridge::Summary* const formed = Rf_isNull(summary) ? reducer.cross_products() : nullptr;
    return named_list({{"path", path}, {"summary", formed ? call.wrap(*formed) : Rcpp::RObject()}});
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_likelihood_ridge(const Rcpp::List& data, const Rcpp::List& steps,
                           const Rcpp::List& request, const Rcpp::List& validation,
                           const Rcpp::List& family, SEXP offset, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Resampling resampling = call.resampling(validation);
    const pcridge::Data mapped =
        pcridge::as_data_with_offset(data, steps, resampling.first_labels(), false, offset);
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    return call.wrap(pcridge::fit_ridge(reducer, *pcridge::as_family(family, mapped.y.cols()),
                                        pcridge::as_ridge_request(request), resampling, call));
  });
}

// `request` also has the slopes' `lower` and `upper` limits. `family` is NULL for least squares.
// [[Rcpp::export(rng = false)]]
SEXP core_bounded_ridge(const Rcpp::List& data, const Rcpp::List& steps, const Rcpp::List& request,
                        const Rcpp::List& validation, SEXP family, SEXP offset,
                        const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Resampling resampling = call.resampling(validation);
    const bool linear = Rf_isNull(family);
    const pcridge::Data mapped =
        pcridge::as_data_with_offset(data, steps, resampling.first_labels(), linear, offset);
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    const std::unique_ptr<pcridge::Family> loss =
        linear ? pcridge::gaussian_family(1) : pcridge::as_family(family, mapped.y.cols());
    const pcridge::Box limits{pcridge::as_vector(request["lower"]),
                              pcridge::as_vector(request["upper"])};
    return call.wrap(pcridge::fit_ridge(reducer, *loss, pcridge::as_ridge_request(request), limits,
                                        linear, resampling, call));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_likelihood_pcr(const Rcpp::List& data, const Rcpp::List& steps, int count,
                         const Rcpp::List& validation, const Rcpp::List& family, SEXP offset,
                         const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Resampling resampling = call.resampling(validation);
    const pcridge::Data mapped =
        pcridge::as_data_with_offset(data, steps, resampling.first_labels(), false, offset);
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    return call.wrap(pcridge::fit_pcr(reducer, *pcridge::as_family(family, mapped.y.cols()), count,
                                      resampling, call));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_summarise(const Rcpp::List& data, SEXP labels, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::FoldMoments moments =
        pcridge::summarise_folds(pcridge::as_data(data, pcridge::as_integers(labels), true));
    Rcpp::List folds(moments.folds.size());
    for (R_xlen_t k = 0; k < folds.size(); ++k) folds[k] = call.wrap(moments.folds[k]);
    return named_list({{"origin", call.wrap(moments.origin)}, {"folds", folds}});
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_merge(const Rcpp::List& first, const Rcpp::List& second, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    pcridge::Summary merged = pcridge::as_summary(first, pcridge::SummaryForm::kTriangle);
    merged.merge(pcridge::as_summary(second, pcridge::SummaryForm::kTriangle));
    return call.wrap(merged);
  });
}
