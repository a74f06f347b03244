#' Models for tidymodels
#'
#' pcridge adds the engine `"pcridge"` to parsnip's `linear_reg()`, `logistic_reg()`,
#' `multinom_reg()` and `poisson_reg()`, with `penalty` as [ridge()]'s `lambda`. `pcr_reg()` is a
#' model of its own, for [pcr()] on numbers or classes. Further arguments of `set_engine()`, such as
#' `scale = TRUE`, go to those functions. Case weights and sparse data are taken, but parsnip
#' does not pass `offset()` on, so such a fit refuses to predict.
#'
#' One fit answers for a whole tuning grid, through `multi_predict()`. `predict()` takes another
#' `penalty` or `num_comp`, and `type = "raw"`. It also gives `"conf_int"`, and for numbers
#' `"pred_int"`: see [intervals]. A PCR of classes has neither, and ends with a warning before any
#' component that separates a class, as the first does in `iris`: see [pcr_glm].
#'
#' A ridge fit is saved without its rows, and then answers only at its own `penalty`. To keep them,
#' give `keep_data = TRUE` to `set_engine()`. `butcher::butcher()` applies [drop_data()] to any fit.
#'
#' `vip::vi()` gives the size of each slope for one standard deviation of its predictor, or the
#' length of those for several responses. It takes `lambda`, by default `"lambda.1se"` or a path's
#' least; or `ncomp`, by default all.
#'
#' @param mode String: `"regression"`, `"classification"` or, until it is set, `"unknown"`.
#' @param engine String: `"pcridge"`.
#' @param num_comp Integer: the number of components, by default all.
#' @param object A specification from `pcr_reg()`.
#' @param parameters A list or one-row data frame with `num_comp`.
#' @param fresh Logical: drop the arguments that are not given again?
#' @param ... Arguments of the engine.
#' @return A parsnip model specification.
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' model <- parsnip::set_engine(pcr_reg("regression", num_comp = 6), "pcridge", scale = TRUE)
#' fit <- parsnip::fit(model, R ~ ., data = crime)
#' predict(fit, crime[1:3, ], type = "pred_int", num_comp = 4)
#'
#' model <- parsnip::set_engine(parsnip::multinom_reg(penalty = 0.1), "pcridge")
#' predict(parsnip::fit(model, Species ~ ., data = iris), iris[1:3, ], type = "prob")
#' @aliases tidymodels
#' @export
pcr_reg <- function(mode = "unknown", engine = "pcridge", num_comp = NULL) {
  require_package("parsnip", "`pcr_reg()`")
  parsnip::new_model_spec(
    "pcr_reg",
    args = list(num_comp = rlang::enquo(num_comp)),
    eng_args = NULL,
    mode = mode,
    user_specified_mode = !missing(mode),
    method = NULL,
    engine = engine,
    user_specified_engine = !missing(engine)
  )
}

#' @rdname pcr_reg
#' @export
update.pcr_reg <- function(object, parameters = NULL, num_comp = NULL, fresh = FALSE, ...) {
  arguments <- list(num_comp = rlang::enquo(num_comp))
  parsnip::update_spec(object, parameters, arguments, fresh, "pcr_reg", ...)
}

#' @export
print.pcr_reg <- function(x, ...) {
  refuse_unknown(..., .accepted = printing_arguments)
  parsnip::print_model_spec(x, desc = "Principal Components Regression")
  invisible(x)
}

# One value of a grid that the data do not allow must not fail the fit that serves them all.
#' @rawNamespace S3method(parsnip::translate, pcr_reg)
translate.pcr_reg <- function(x, engine = x$engine, ...) {
  x <- parsnip::translate.default(x, engine, ...)
  asked <- x$method$fit$args$ncomp
  x$method$fit$args$ncomp <- if (!is.null(asked)) {
    bquote(min(parsnip::min_cols(.(asked), x), nrow(x) - 1L))
  }
  x
}

#' @exportS3Method tune::min_grid
min_grid.pcr_reg <- function(x, grid, ...) tune::fit_max_value(x, grid, ...)

# Runs when parsnip is loaded, before or after this package.
register_engines <- function() {
  if ("pcr_reg" %in% parsnip::get_from_env("models")) {
    return(invisible())
  }
  register_engine("linear_reg", "regression", list())
  register_engine("poisson_reg", "regression", list(family = "poisson"))
  register_engine("logistic_reg", "classification", list(family = "binomial"))
  register_engine("multinom_reg", "classification", list(family = "multinomial"))
  for (model in c("linear_reg", "poisson_reg", "logistic_reg", "multinom_reg")) {
    register_argument(model, "penalty", "lambda", TRUE)
    register_argument(model, "mixture", "alpha", FALSE)
  }

  parsnip::set_new_model("pcr_reg")
  parsnip::set_model_mode("pcr_reg", "regression")
  parsnip::set_model_mode("pcr_reg", "classification")
  register_engine("pcr_reg", "regression", list())
  # parsnip evaluates this where only exported functions are seen.
  by_levels <- quote(if (nlevels(droplevels(y)) > 2L) "multinomial" else "binomial")
  register_engine("pcr_reg", "classification", list(family = by_levels))
  register_argument("pcr_reg", "num_comp", "ncomp", TRUE, range = c(1L, 4L))
}

register_argument <- function(model, name, own_name, has_submodels, ...) {
  tuning <- list(pkg = "dials", fun = name, ...)
  parsnip::set_model_arg(model, "pcridge", name, own_name, tuning, has_submodels)
}

register_engine <- function(model, mode, defaults) {
  parsnip::set_model_engine(model, mode, "pcridge")
  parsnip::set_dependency(model, "pcridge", "pcridge", mode = mode)
  fitting <- list(
    interface = "matrix",
    protect = c("x", "y", "weights"),
    func = c(pkg = "pcridge", fun = if (model == "pcr_reg") "pcr" else "ridge"),
    defaults = defaults
  )
  parsnip::set_fit(model, mode, "pcridge", fitting)
  coding <- list(
    predictor_indicators = "traditional",
    compute_intercept = TRUE,
    remove_intercept = TRUE,
    allow_sparse_x = TRUE
  )
  parsnip::set_encoding(model, mode, "pcridge", coding)
  modules <- prediction_modules(model, mode)
  for (type in names(modules)) {
    parsnip::set_pred(model, mode, "pcridge", type, modules[[type]])
  }
}

#' @rawNamespace S3method(generics::tidy, "_pcridge_ridge")
tidy._pcridge_ridge <- function(x, ...) {
  table <- generics::tidy(x$fit, ...)
  table$penalty <- table$lambda
  table
}

#' @rawNamespace S3method(generics::tidy, "_pcridge_pcr")
#' @rawNamespace S3method(generics::tidy, "_pcridge_pcr_glm", tidy._pcridge_pcr)
tidy._pcridge_pcr <- function(x, num_comp = ncomp, ..., ncomp = x$fit$ncomp) {
  generics::tidy(x$fit, fitted_components(x, num_comp), ...)
}
