#include "bindings/call.h"
#include "bindings/convert.h"
#include "bindings/families.h"
#include "tuning/blocks.h"
#include "tuning/eigenbasis.h"

// A penalty for each response or block.

namespace {

using pcridge::Call;
using pcridge::named_list;
using BlockHandle = Rcpp::XPtr<pcridge::BlockCriterion>;

}  // namespace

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
        {pcridge::view_from(values, pcridge::Vector::Zero(Rf_ncols(values))),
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
    const pcridge::Data mapped =
        pcridge::as_data_with_offset(data, steps, resampling.first_labels(), linear, offset);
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
