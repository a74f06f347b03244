#' Coefficients and predictions of a ridge regression
#'
#' A penalty that is not on the fit's grid is solved exactly. A reloaded fit has no rows: it
#' interpolates between its penalties where that is good to 1e-8, and otherwise needs `x` and `y`.
#'
#' @param object A fit from [ridge()] or [cv.ridge()].
#' @param s Numeric vector: the penalties, in the units of the fit's `lambda`, by default all of
#'   them. For a validated fit also `"lambda.min"` or the default, `"lambda.1se"`.
#' @param units String: `"original"`, or `"scaled"` for the slopes on the predictors divided by
#'   `object$scale`, but not centred. As in PCR, the intercept is the same in both.
#' @param newx,newdata Matrix, data frame, sparse matrix or named vector: the rows to predict,
#'   under either name. Columns are matched by name if both sides have names. By default, the rows
#'   that were fitted.
#' @param type String: `"link"` (the linear predictor), `"response"` (the mean, probability or
#'   risk), `"class"`, `"coefficients"` or `"nonzero"` (the numbers of the fitted predictors).
#' @param newoffset Numeric vector or matrix: the offset of the new rows, if the fit had an
#'   `offset`.
#' @param ... For a validated fit, the arguments of the path's method. For a fit without rows, the
#'   `x`, `y`, `weights` and `offset` that it was fitted to, as for glmnet's `exact = TRUE`; `x` is
#'   the `data` of a formula fit. `exact` itself and `penalty.factor` are accepted, and not needed.
#' @inheritParams coef.pcridge_pcr
#' @return `coef()` gives a matrix with the intercept first and a column for each penalty, or a list
#'   of them for several responses or classes. `predict()`, `fitted()` and `residuals()` give a
#'   matrix of rows by penalties, or an array of rows by responses by penalties; residuals are
#'   observed minus fitted means. `deviance()` gives one number for each penalty.
#' @examples
#' cv <- cv.ridge(R ~ ., data = crime)
#' coef(cv, s = "lambda.min")
#' predict(cv, crime[1:3, ], s = c(1, 10))
#' @export
coef.pcridge_ridge <- function(object, s = NULL, units = c("original", "scaled"), ...) {
  object <- with_given_rows(path_of(object), ...)
  coefficients <- coefficients_in(fits_at(object, find_penalties(object, s)), object$scale, units)
  shown <- coefficient_rows(object)
  label <- function(values) {
    terms <- c("(Intercept)", object$blueprint$names)[shown]
    shaped(if (isTRUE(shown)) values else values[shown, ], terms, penalty_labels(object, s))
  }
  if (!is.list(object$beta)) {
    return(label(coefficients))
  }
  stats::setNames(
    lapply(by_response(coefficients, length(object$responses)), label),
    object$responses
  )
}

# Of the intercept and the slopes, those that the model has.
coefficient_rows <- function(path) if (family_of(path)$has_times) -1L else TRUE

# The mean of a survival model is its risk.
as_response_type <- function(type, path) {
  if (identical(type, "risk") && family_of(path)$has_times) "response" else type
}

coefficients_in <- function(fits, scale, units) {
  scaled <- check_choice(units, c("original", "scaled"), "units") == "scaled"
  rbind(fits$intercepts, if (scaled) fits$slopes * scale else fits$slopes)
}

# The path of a ridge fit, in the current format. Every method takes it from here.
path_of <- function(object) {
  in_current_format(if (inherits(object, "pcridge_cv")) object$glmnet.fit else object)
}

find_penalties <- function(object, s) {
  if (is.null(s)) {
    return(object$lambda)
  }
  if (!is.character(s)) {
    return(check_non_negative(s, "s", FALSE))
  }
  if (!inherits(object, "pcridge_cv")) {
    abort("`s` is %s, but the fit is not validated. Give a number, or use `cv.ridge()`.", quoted(s))
  }
  unlist(object[check_choice(s, c("lambda.1se", "lambda.min"), "s", several = TRUE)])
}

penalty_labels <- function(object, s) {
  if (is.null(s)) {
    numbered("s", length(object$lambda), 0L)
  } else {
    names(s) %||% numbered("s", length(s))
  }
}

#' @rdname coef.pcridge_ridge
#' @export
predict.pcridge_ridge <- function(
  object,
  newx = NULL,
  s = NULL,
  type = c("link", "response", "coefficients", "nonzero", "class"),
  newoffset = NULL,
  newdata = NULL,
  ...,
  interval = "none",
  level = 0.95,
  se.fit = FALSE
) {
  if (
    is.null(newx %||% newdata) &&
      "x" %in% ...names() &&
      !isTRUE(pmatch(type[1L], c("coefficients", "nonzero")) > 0L)
  ) {
    abort("`x` is not used. Give the rows to predict as `newx`.")
  }
  object <- with_given_rows(path_of(object), ...)
  type <- check_choice(
    as_response_type(type, object),
    c("link", "response", "coefficients", "nonzero", "class"),
    "type"
  )
  request <- interval_request(interval, level, se.fit)
  if (!type %in% c("link", "response")) {
    refuse_unused(request, "interval", paste0("with `type = \"", type, "\"`, nor is `se.fit`"))
  }
  if (type %in% c("coefficients", "nonzero")) {
    return(if (type == "nonzero") nonzero_slopes(object, s) else coef(object, s))
  }
  given <- rows_to_predict(object, newx, newdata, newoffset)
  if (is.null(request)) {
    predict_points(object, given$new, given$offset, s, type)
  } else {
    predict_intervals(
      if (is_conformal_only(request)) ridge_estimates(object, s) else ridge_posterior(object, s),
      given$new,
      given$offset,
      request,
      type == "response"
    )
  }
}

# The coded `new` rows and their `offset`, or NULL for the rows that were fitted.
rows_to_predict <- function(object, newx, newdata, newoffset) {
  if (is.null(newx %||% newdata)) {
    return(refuse_unused(newoffset, "newoffset", "without `newx`"))
  }
  refuse_unused(if (!is.null(newx)) newdata, "newdata", "when `newx` is given too")
  new <- new_predictors(object, newx %||% newdata, if (is.null(newx)) "newdata" else "newx")
  list(new = new, offset = new_offset(object$blueprint, new, newoffset, object$responses))
}

nonzero_slopes <- function(path, s) {
  labels <- penalty_labels(path, s)
  sizes <- sum_responses(abs(fits_at(path, find_penalties(path, s))$slopes), length(path$responses))
  stats::setNames(lapply(seq_along(labels), function(l) unname(which(sizes[, l] > 0))), labels)
}

# `new` is NULL for the fitted rows.
predict_points <- function(path, new, offset, s, type) {
  lambda <- find_penalties(path, s)
  labels <- penalty_labels(path, s)
  if (!is.null(new)) {
    return(from_links(links_of(path, new, lambda, offset), path, type, new$row_names, labels))
  }
  training <- require_training(path, "fitted values and residuals")
  fitted <- from_links(training_links(path, lambda), path, type, training$row_names, labels)
  restore_rows(fitted, training$na_action)
}

links_of <- function(path, new, lambda, offset) {
  fits <- fits_at(path, lambda)
  plus_offset(predict_linear(new, path$origin, fits$slopes, fits$at_origin), offset)
}

training_links <- function(path, lambda) {
  training <- require_training(path, "fitted values and residuals")
  links_of(path, training$data, lambda, training$offset)
}

to_means <- function(links, path) family_of(path)$means(links, length(path$responses))

from_links <- function(links, path, type, row_names, labels) {
  if (type == "link") {
    return(shape_predictions(links, path, row_names, labels))
  }
  means <- to_means(links, path)
  if (type == "response") {
    return(shape_predictions(means, path, row_names, labels))
  }
  if (is.null(path$classnames)) {
    abort("`type` is \"class\", but a %s fit has no classes.", path$family)
  }
  shaped(path$classnames[likeliest_class(means, length(path$responses))], row_names, labels)
}

shape_predictions <- function(values, path, row_names, labels) {
  if (is.list(path$beta)) {
    shaped(values, row_names, path$responses, labels)
  } else {
    shaped(values, row_names, labels)
  }
}

#' @rdname coef.pcridge_ridge
#' @export
fitted.pcridge_ridge <- function(object, s = NULL, ...) {
  refuse_unknown(...)
  predict(object, s = s, type = "response")
}

#' @rdname coef.pcridge_ridge
#' @export
residuals.pcridge_ridge <- function(object, s = NULL, ...) {
  object <- path_of(object)
  c(restore_rows(ridge_observed(object), object$na.action)) - fitted(object, s, ...)
}

ridge_observed <- function(path) {
  refuse_for_times(family_of(path), "observed means or residuals")
  training <- require_training(path, "fitted values and residuals")
  plus_offset(training$data$y, if (family_of(path)$linear) training$offset)
}

#' @rdname coef.pcridge_ridge
#' @export
deviance.pcridge_ridge <- function(object, s = NULL, ...) {
  path <- with_given_rows(path_of(object), ...)
  lambda <- find_penalties(object, s)
  colSums(matrix(fits_at(path, lambda)$errors, ncol = length(lambda)))
}

#' @export
deviance.pcridge_cv <- deviance.pcridge_ridge

chosen_penalties <- function(object, s) if (is.character(s)) find_penalties(object, s) else s

#' @rdname coef.pcridge_ridge
#' @export
coef.pcridge_cv <- function(object, s = "lambda.1se", ...) {
  coef(object$glmnet.fit, chosen_penalties(object, s), ...)
}

#' @rdname coef.pcridge_ridge
#' @export
predict.pcridge_cv <- function(object, newx = NULL, s = "lambda.1se", ...) {
  predict(object$glmnet.fit, newx, chosen_penalties(object, s), ...)
}

#' @rdname coef.pcridge_ridge
#' @export
fitted.pcridge_cv <- function(object, s = "lambda.1se", ...) {
  fitted(object$glmnet.fit, chosen_penalties(object, s), ...)
}

#' @rdname coef.pcridge_ridge
#' @export
residuals.pcridge_cv <- function(object, s = "lambda.1se", ...) {
  residuals(object$glmnet.fit, chosen_penalties(object, s), ...)
}
