#include <new>
#include <stdexcept>
#include <string>
#include <thread>

#include "bindings/call.h"
#include "bindings/convert.h"
#include "fit/rows.h"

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
SEXP core_require_memory(double doubles, const std::string& purpose, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& /*call*/) {
    pcridge::require_memory(doubles, purpose);
    return Rcpp::RObject();
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_threads(const Rcpp::List& settings) {
  return Call::run(settings, [](Call& call) {
    return call.wrap(pcridge::volume(pcridge::Runtime::current().threads()));
  });
}

// For the tests: one task fails on a worker, while this thread waits in the other to be stopped.
// [[Rcpp::export(rng = false)]]
SEXP core_fail_in_worker(bool out_of_memory, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& /*call*/) {
    const std::thread::id caller = std::this_thread::get_id();
    pcridge::parallel_for(2, 2 * pcridge::kParallelFlops, [&](std::ptrdiff_t /*task*/) {
      while (std::this_thread::get_id() == caller) pcridge::checkpoint();
      if (out_of_memory) throw std::bad_alloc();
      throw std::runtime_error("A worker failed.");
    });
    return Rcpp::RObject();
  });
}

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

// `summary` is NULL, or the cross-products that an earlier call gave for the same data.
// [[Rcpp::export(rng = false)]]
SEXP core_linear_ridge(const Rcpp::List& data, const Rcpp::List& steps, const Rcpp::List& request,
                       const Rcpp::List& validation, SEXP summary, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Resampling resampling = call.resampling(validation);
    const pcridge::Data mapped = pcridge::as_data(data, resampling.first_labels(), steps["centre"]);
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    if (!Rf_isNull(summary)) {
      reducer.adopt(pcridge::as_summary(summary, pcridge::SummaryForm::kCrossProducts));
    }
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
                           const std::string& family, SEXP offset, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Resampling resampling = call.resampling(validation);
    pcridge::Data mapped = pcridge::as_data(data, resampling.first_labels(), false);
    mapped.offset = pcridge::as_matrix(offset);
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    return call.wrap(pcridge::fit_ridge(reducer, *pcridge::make_family(family, mapped.y.cols()),
                                        pcridge::as_ridge_request(request), resampling, call));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_gradient(const Rcpp::List& data, const Rcpp::List& steps, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    return call.wrap(pcridge::scaled_gradient(pcridge::as_data(data, pcridge::Indices(), false),
                                              pcridge::as_preprocessing(steps)));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_predict(SEXP x, SEXP origin, SEXP slopes, SEXP at_origin, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::VectorView at = pcridge::as_vector(origin);
    const auto rows = pcridge::view_predictors(x, {at, pcridge::Vector::Ones(at.size())});
    const pcridge::Stored out = call.allocate(rows->rows(), Rf_xlength(at_origin));
    pcridge::predict_rows(*rows, at, pcridge::as_matrix(slopes), pcridge::as_vector(at_origin),
                          out.values());
    return call.wrap(out);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_means(const std::string& family, SEXP links, int responses, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Stored out = call.copy(pcridge::as_matrix(links));
    pcridge::to_means(*pcridge::make_family(family, responses), responses, out.values());
    return call.wrap(out);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_deviances(const std::string& family, SEXP y, SEXP means, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const int responses = Rf_ncols(y);
    const pcridge::Stored out = call.allocate(Rf_nrows(y), Rf_ncols(means) / responses);
    pcridge::write_deviances(*pcridge::make_family(family, responses), pcridge::as_matrix(y),
                             pcridge::as_matrix(means), out.values());
    return call.wrap(out);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_average(SEXP losses, SEXP weights, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const auto [means, errors] =
        pcridge::average_rows(pcridge::as_matrix(losses), pcridge::as_vector(weights));
    return named_list({{"mean", call.wrap(means)}, {"se", call.wrap(errors)}});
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
