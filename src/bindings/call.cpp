#include "bindings/call.h"

#include <algorithm>
#include <climits>
#include <new>
#include <stdexcept>

#include "bindings/convert.h"
#include "bindings/interrupt.h"
#include "runtime/machine.h"

namespace pcridge {
namespace {

// The settings outlive the call, and so protect the function.
RuntimeOptions as_options(const Rcpp::List& settings) {
  RuntimeOptions options;
  const double memory = settings["memory"];
  options.memory_bytes =
      memory > 0 ? memory
                 : std::min(physical_memory_bytes(), Rcpp::as<double>(settings["memory_share"]));
  options.vector_bits = settings["vector_bits"];
  options.threads = [count = SEXP{settings["threads"]}] {
    const Rcpp::Function ask(count);
    return allowed_threads(Rcpp::as<int>(ask()));
  };
  options.poll = [progress = SEXP{settings["progress"]}](double done) {
    check_interrupt();
    const Rcpp::Function report(progress);
    report(done);
  };
  if (SEXP timer = settings["time_loop"]; !Rf_isNull(timer)) {
    options.time_loop = [timer](const std::vector<double>& seconds) {
      const Rcpp::Function report(timer);
      report(seconds);
    };
  }
  return options;
}

Rcpp::List failure(const char* message) { return named_list({{"failure", Rf_mkString(message)}}); }

}  // namespace

Rcpp::List named_list(std::initializer_list<Field> fields) {
  Rcpp::List list(fields.size());
  Rcpp::CharacterVector names(fields.size());
  R_xlen_t i = 0;
  for (const auto& [name, value] : fields) {
    names[i] = name;
    list[i++] = value;
  }
  list.names() = names;
  return list;
}

Call::Call(const Rcpp::List& settings) : runtime_(as_options(settings)) {}

SEXP Call::run(const Rcpp::List& settings, const std::function<Rcpp::RObject(Call&)>& work) {
  Rcpp::RObject results;
  try {
    Call call(settings);
    results = work(call);
  } catch (const std::bad_alloc&) {
    return failure(
        "The system refused the memory for this fit. Use fewer components, penalties or threads, "
        "or summarise the rows with `moments()`.");
  } catch (const std::runtime_error& error) {
    return failure(error.what());
  }
  return results;
}

Stored Call::allocate(Index rows, Index cols) {
  double held = volume(rows, cols);
  for (const auto& entry : stored_) held += volume(Rf_xlength(entry.second));
  require_memory(held, "the result");
  if (rows > INT_MAX || cols > INT_MAX) {
    throw std::runtime_error("The result has more rows or columns than R allows.");
  }
  // If R cannot allocate, its error must unwind the C++ frames rather than jump over them.
  const Rcpp::RObject matrix = Rcpp::unwindProtect(
      [&] { return Rf_allocMatrix(REALSXP, static_cast<int>(rows), static_cast<int>(cols)); });
  if (rows * cols == 0) return {nullptr, rows, cols};
  stored_[REAL(matrix)] = matrix;
  return {REAL(matrix), rows, cols};
}

Resampling Call::resampling(const Rcpp::List& validation) {
  Resampling result;
  result.draws = as_draws(validation["draws"]);
  result.deliver = [this, score = SEXP{validation["score"]}](const Scores& scores) {
    const Rcpp::Function deliver(score);
    deliver(named_list({{"predictions", wrap(scores.predictions)},
                        {"errors", wrap(scores.errors)},
                        {"overall_errors", wrap(scores.overall_errors)},
                        {"slopes", wrap(scores.slopes)}}));
  };
  return result;
}

Rcpp::RObject Call::wrap(const Stored& stored) {
  if (stored.data != nullptr) return stored_.extract(stored.data).mapped();
  return Rf_allocMatrix(REALSXP, static_cast<int>(stored.rows), static_cast<int>(stored.cols));
}

Rcpp::RObject Call::wrap(const std::optional<Stored>& stored) {
  return stored ? wrap(*stored) : Rcpp::RObject();
}

Rcpp::RObject Call::wrap(const Vector& values) {
  Rcpp::RObject vector = wrap(copy(values));
  Rf_setAttrib(vector, R_DimSymbol, R_NilValue);
  return vector;
}

Rcpp::RObject Call::wrap(const Summary& summary) {
  Rcpp::List list = named_list({{"weight", wrap(summary.weight)},
                                {"mean", wrap(summary.mean)},
                                {"scatter", wrap(summary.scatter)}});
  if (summary.rest.size() > 0) list.push_back(wrap(summary.rest), "rest");
  return list;
}

Rcpp::RObject Call::wrap(const ScalingResults& results) {
  return named_list({{"origin", wrap(results.origin)},
                     {"centre", wrap(results.centre)},
                     {"deviation", wrap(results.deviation)},
                     {"spread", wrap(results.spread)},
                     {"constant", wrap(Vector(results.constant.cast<double>().array() + 1))},
                     {"y_centre", wrap(results.y_centre)}});
}

Rcpp::RObject Call::wrap(const PcaResults& results) {
  return named_list({{"scaling", wrap(results.scaling)},
                     {"loadings", wrap(results.loadings)},
                     {"singular_values", wrap(results.singular_values)},
                     {"complete", Rf_ScalarLogical(static_cast<int>(results.complete))},
                     {"x_norm", wrap(results.x_norm)},
                     {"scores", wrap(results.scores)}});
}

Rcpp::RObject Call::wrap(const PcrResults& results) {
  return named_list({{"components", wrap(results.components)},
                     {"y_loadings", wrap(results.y_loadings)},
                     {"coefficients", wrap(results.coefficients)},
                     {"fitted", wrap(results.fitted)},
                     {"residuals", wrap(results.residuals)},
                     {"errors", wrap(results.errors)}});
}

Rcpp::RObject Call::wrap(const RidgeResults& results) {
  Rcpp::RObject freedom;
  if (results.freedom) {
    freedom = named_list(
        {{"rank", wrap(results.freedom->rank)}, {"removed", wrap(results.freedom->removed)}});
  }
  Rcpp::RObject reml;
  if (results.reml) {
    reml = named_list({{"criterion", wrap(results.reml->criterion)},
                       {"lambda", wrap(results.reml->lambda)},
                       {"variances", wrap(results.reml->variances)},
                       {"slope_variances", wrap(results.reml->slope_variances)}});
  }
  return named_list({{"scaling", wrap(results.scaling)},
                     {"lambda", wrap(results.lambda)},
                     {"penalty_ratio", wrap(results.penalty_ratio)},
                     {"slopes", wrap(results.slopes)},
                     {"at_origin", wrap(results.at_origin)},
                     {"intercepts", wrap(results.intercepts)},
                     {"deviances", wrap(results.deviances)},
                     {"null_deviance", wrap(results.null_deviance)},
                     {"freedom", freedom},
                     {"reml", reml}});
}

Rcpp::RObject Call::wrap(const LikelihoodPcrResults& results) {
  return named_list({{"components", wrap(results.components)},
                     {"path", wrap(results.path)},
                     {"reached", wrap(volume(results.reached))},
                     {"validated", wrap(volume(results.validated))}});
}

Rcpp::RObject Call::wrap(const ResponseResults& results) {
  Rcpp::List fits(results.fits.size());
  for (R_xlen_t m = 0; m < fits.size(); ++m) {
    const ResponseFits& own = results.fits[m];
    fits[m] = named_list({{"lambda", wrap(own.lambda)},
                          {"slopes", wrap(own.slopes)},
                          {"at_origin", wrap(own.at_origin)},
                          {"intercepts", wrap(own.intercepts)},
                          {"deviances", wrap(own.deviances)},
                          {"df", wrap(own.df)}});
  }
  return named_list({{"scaling", wrap(results.scaling)},
                     {"lambda", wrap(results.lambda)},
                     {"means", wrap(results.means)},
                     {"errors", wrap(results.errors)},
                     {"predictions", wrap(results.predictions)},
                     {"fits", fits},
                     {"least", wrap(results.least)},
                     {"ratios", wrap(results.ratios)},
                     {"null_deviances", wrap(results.null_deviances)},
                     {"variances", wrap(results.variances)},
                     {"slope_variances", wrap(results.slope_variances)}});
}

}  // namespace pcridge
