#include <new>
#include <stdexcept>
#include <string>
#include <thread>

#include "bindings/call.h"
#include "bindings/convert.h"
#include "bindings/families.h"
#include "families/canonical.h"
#include "families/cox.h"
#include "families/risk_sets.h"
#include "fit/distances.h"
#include "fit/rows.h"
#include "tuning/blocks.h"
#include "tuning/eigenbasis.h"

namespace {

using pcridge::Call;
using pcridge::named_list;
using BlockHandle = Rcpp::XPtr<pcridge::BlockCriterion>;

// Lets the tests see which route ran.
Rcpp::RObject with_route(Rcpp::RObject results, const pcridge::Reducer& reducer) {
  results.attr("route") = reducer.route_name();
  return results;
}

std::unique_ptr<pcridge::Predictors> view_from(SEXP x, const pcridge::VectorView& origin) {
  return pcridge::view_predictors(x, {origin, pcridge::Vector::Ones(origin.size())});
}

// `summary` is NULL, or the cross-products that an earlier call gave for the same data.
void adopt_summary(SEXP summary, pcridge::Reducer& reducer) {
  if (Rf_isNull(summary)) return;
  reducer.adopt(pcridge::as_summary(summary, pcridge::SummaryForm::kCrossProducts));
}

// Only `linear` fits may move the responses' origin.
pcridge::Data with_offset(const Rcpp::List& data, const Rcpp::List& steps,
                          const pcridge::Resampling& resampling, bool linear, SEXP offset) {
  pcridge::Data mapped =
      pcridge::as_data(data, resampling.first_labels(), linear && Rcpp::as<bool>(steps["centre"]));
  mapped.offset = pcridge::as_matrix(offset);
  return mapped;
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

// [[Rcpp::export(rng = false)]]
SEXP core_linear_ridge(const Rcpp::List& data, const Rcpp::List& steps, const Rcpp::List& request,
                       const Rcpp::List& validation, SEXP summary, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Resampling resampling = call.resampling(validation);
    const pcridge::Data mapped = pcridge::as_data(data, resampling.first_labels(), steps["centre"]);
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    adopt_summary(summary, reducer);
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
    const pcridge::Data mapped = with_offset(data, steps, resampling, false, offset);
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
    const pcridge::Data mapped = with_offset(data, steps, resampling, linear, offset);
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
    const pcridge::Data mapped = with_offset(data, steps, resampling, false, offset);
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    return call.wrap(pcridge::fit_pcr(reducer, *pcridge::as_family(family, mapped.y.cols()), count,
                                      resampling, call));
  });
}

// `outcomes` has each row's status, start, stop and stratum.
// [[Rcpp::export(rng = false)]]
SEXP core_cox_deviances(SEXP outcomes, SEXP weights, SEXP links, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::MatrixView rows = pcridge::as_matrix(outcomes);
    return call.wrap(pcridge::cox_deviances(
        rows.rightCols(3), rows.col(0), pcridge::as_vector(weights), pcridge::as_matrix(links)));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_concordances(SEXP outcomes, SEXP weights, SEXP links, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::MatrixView rows = pcridge::as_matrix(outcomes);
    return call.wrap(pcridge::concordances(rows.rightCols(3), rows.col(0),
                                           pcridge::as_vector(weights), pcridge::as_matrix(links)));
  });
}

// `responses` has their `values`, the `columns` that are wanted and their `offset`.
// [[Rcpp::export(rng = false)]]
SEXP core_per_response(const Rcpp::List& data, const Rcpp::List& steps, const Rcpp::List& responses,
                       const Rcpp::List& request, const Rcpp::List& draws,
                       const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Resampling resampling{pcridge::as_draws(draws), nullptr};
    const pcridge::Data mapped =
        pcridge::without_responses(pcridge::as_data(data, resampling.first_labels(), false));
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    SEXP values = responses["values"];
    const auto share_grid = [&](const pcridge::Matrix& ends) -> pcridge::Vector {
      const Rcpp::Function share(SEXP{request["share_grid"]});
      return pcridge::as_vector(Rcpp::RObject(share(call.wrap(ends))));
    };
    return call.wrap(pcridge::fit_responses(
        reducer,
        {view_from(values, pcridge::Vector::Zero(Rf_ncols(values))),
         pcridge::as_integers(responses["columns"]).array() - 1,
         pcridge::as_matrix(responses["offset"])},
        {{pcridge::as_vector(request["lambda"]), pcridge::as_units(request["units"]),
          Rcpp::as<bool>(request["absolute"]), Rcpp::as<bool>(request["grouped"])},
         share_grid,
         pcridge::as_criterion(request["criterion"]),
         pcridge::as_matrix(request["chosen"]),
         Rcpp::as<double>(request["observations"]),
         Rcpp::as<bool>(request["predictions"])},
        resampling.draws, call));
  });
}

// Gives the blocks' `traces`, and a `handle` for core_block_criterion(), which holds the folds'
// kernels until it is released. `family` is NULL for least squares.
// [[Rcpp::export(rng = false)]]
SEXP core_blocks(const Rcpp::List& data, const Rcpp::List& steps, const Rcpp::List& request,
                 const Rcpp::List& draws, SEXP family, SEXP offset, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Resampling resampling{pcridge::as_draws(draws), nullptr};
    const bool linear = Rf_isNull(family);
    const pcridge::Data mapped = with_offset(data, steps, resampling, linear, offset);
    const pcridge::Indices labels = pcridge::as_integers(request["labels"]).array() - 1;
    auto criterion = std::make_unique<pcridge::BlockCriterion>(
        mapped, pcridge::as_preprocessing(steps),
        pcridge::Blocks{labels, labels.maxCoeff() + 1, pcridge::as_units(request["units"])},
        linear ? nullptr : pcridge::as_family(family, mapped.y.cols()),
        pcridge::as_criterion(request["criterion"]), resampling.draws,
        Rcpp::as<double>(request["observations"]));
    const Rcpp::RObject traces = call.wrap(criterion->traces());
    const BlockHandle handle(criterion.release(), true, R_NilValue, data);
    return named_list({{"traces", traces}, {"handle", SEXP{handle}}});
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_block_criterion(SEXP handle, SEXP variances, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const auto [value, gradient] = BlockHandle(handle)->evaluate(pcridge::as_vector(variances));
    return named_list({{"value", call.wrap(value)}, {"gradient", call.wrap(gradient)}});
  });
}

// [[Rcpp::export(rng = false)]]
void release_blocks(SEXP handle) { BlockHandle(handle).release(); }

// [[Rcpp::export(rng = false)]]
SEXP core_predict(SEXP x, SEXP origin, SEXP slopes, SEXP at_origin, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::VectorView at = pcridge::as_vector(origin);
    const auto rows = view_from(x, at);
    const pcridge::Stored out = call.allocate(rows->rows(), Rf_xlength(at_origin));
    pcridge::predict_rows(*rows, at, pcridge::as_matrix(slopes), pcridge::as_vector(at_origin),
                          out.values());
    return call.wrap(out);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_row_squares(SEXP x, SEXP origin, SEXP slopes, SEXP at_origin,
                      const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::VectorView at = pcridge::as_vector(origin);
    return call.wrap(pcridge::row_squares(*view_from(x, at), at, pcridge::as_matrix(slopes),
                                          pcridge::as_vector(at_origin)));
  });
}

// `space` has the `origin`, and the other arguments of RowParts.
// [[Rcpp::export(rng = false)]]
SEXP core_row_parts(SEXP x, const Rcpp::List& space, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::VectorView origin = pcridge::as_vector(space["origin"]);
    const auto rows = view_from(x, origin);
    const pcridge::RowParts parts(
        *rows, pcridge::index_range(rows->rows()),
        (origin - rows->frame().origin) + pcridge::as_vector(space["centre"]),
        pcridge::as_vector(space["multiplier"]), pcridge::as_matrix(space["slopes"]),
        pcridge::as_matrix(space["loadings"]));
    return named_list(
        {{"scores", call.wrap(parts.scores)}, {"q", call.wrap(parts.residual_squares)}});
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_spectrum(const Rcpp::List& data, const Rcpp::List& steps, SEXP summary,
                   const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Data mapped = pcridge::as_data(data, pcridge::Indices(), steps["centre"]);
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    adopt_summary(summary, reducer);
    const pcridge::Spectrum spectrum(reducer);
    return named_list({{"multiplier", call.wrap(spectrum.multiplier)},
                       {"values", call.wrap(spectrum.values)},
                       {"loadings", call.wrap(spectrum.loadings)},
                       {"free", call.wrap(spectrum.free)},
                       {"overlap", call.wrap(spectrum.overlap)}});
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_held_out_distances(const Rcpp::List& data, const Rcpp::List& steps, int count,
                             SEXP labels, int folds, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Data mapped =
        pcridge::as_data(data, pcridge::as_integers(labels), steps["centre"]);
    pcridge::Reducer reducer(mapped, pcridge::as_preprocessing(steps));
    const pcridge::HeldOutDistances found(reducer, count, folds);
    return named_list({{"leverages", call.wrap(found.leverages)},
                       {"q", call.wrap(found.residual_squares)},
                       {"residuals", call.wrap(found.residuals)}});
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_means(const Rcpp::List& family, SEXP links, int responses, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::Stored out = call.copy(pcridge::as_matrix(links));
    pcridge::to_means(*pcridge::as_family(family, responses), responses, out.values());
    return call.wrap(out);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_deviances(const Rcpp::List& family, SEXP y, SEXP means, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const int responses = Rf_ncols(y);
    const pcridge::Stored out = call.allocate(Rf_nrows(y), Rf_ncols(means) / responses);
    pcridge::write_deviances(*pcridge::as_row_family(family, responses), pcridge::as_matrix(y),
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
