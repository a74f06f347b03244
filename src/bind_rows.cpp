#include "bindings/call.h"
#include "bindings/convert.h"
#include "bindings/families.h"
#include "families/concordance.h"
#include "families/cox.h"
#include "fit/distances.h"
#include "fit/rows.h"

// Predictions, distances and scores of rows.

namespace {

using pcridge::Call;
using pcridge::named_list;

}  // namespace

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

// [[Rcpp::export(rng = false)]]
SEXP core_predict(SEXP x, SEXP origin, SEXP slopes, SEXP at_origin, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::VectorView at = pcridge::as_vector(origin);
    const auto rows = pcridge::view_from(x, at);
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
    return call.wrap(pcridge::row_squares(
        *pcridge::view_from(x, at), at, pcridge::as_matrix(slopes), pcridge::as_vector(at_origin)));
  });
}

// `space` has the `origin`, and the other arguments of RowParts.
// [[Rcpp::export(rng = false)]]
SEXP core_row_parts(SEXP x, const Rcpp::List& space, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& call) {
    const pcridge::VectorView origin = pcridge::as_vector(space["origin"]);
    const auto rows = pcridge::view_from(x, origin);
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
    pcridge::adopt_summary(summary, reducer);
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
