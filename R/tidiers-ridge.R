#' @rdname tidiers
#' @exportS3Method generics::tidy
tidy.pcridge_ridge <- function(
  x,
  s = penalty,
  ...,
  penalty = NULL,
  units = "original",
  return_zeros = TRUE,
  conf.int = FALSE,
  conf.level = 0.95
) {
  refuse_unknown(...)
  refuse_unused(if (!identical(s, penalty)) penalty, "penalty", "when `s` is given too")
  lambda <- find_penalties(x, s)
  table <- path_table(path_of(x), lambda, units)
  if (check_flag(conf.int, "conf.int")) {
    last <- names(table) %in% c("lambda", "dev.ratio")
    table <- cbind(with_errors(table[!last], path_of(x), lambda, conf.level, units), table[last])
  }
  as_tidy(if (check_flag(return_zeros, "return_zeros")) table else table[table$estimate != 0, ])
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.pcridge_ridge <- function(x, s = NULL, ...) {
  refuse_unknown(...)
  row <- data.frame(nulldev = x$nulldev, nobs = x$nobs)
  as_tidy(if (is.null(s) && length(x$lambda) > 1L) row else cbind(row, ridge_statistics(x, s)))
}

#' @rdname tidiers
#' @exportS3Method generics::augment
augment.pcridge_ridge <- function(
  x,
  data = NULL,
  newdata = NULL,
  s = NULL,
  ...,
  interval = "none",
  conf.level = 0.95,
  se_fit = FALSE
) {
  refuse_unknown(...)
  x <- path_of(x)
  fitted <- predict(
    x,
    newdata,
    s = one_penalty(x, s),
    type = "response",
    interval = interval,
    level = conf.level,
    se.fit = se_fit
  )
  y <- if (family_of(x)$has_times) {
    NULL
  } else if (is.null(newdata)) {
    restore_rows(ridge_observed(x), x$na.action)
  } else if (is.null(x$classnames)) {
    known_response(x, newdata)
  }
  add_fitted(newdata %||% training_rows(x, data), fitted, y, x$responses)
}

#' @rdname tidiers
#' @exportS3Method generics::tidy
tidy.pcridge_cv <- function(x, s = penalty, ..., penalty = NULL) {
  if (!is.null(s) || isTRUE(list(...)$conf.int)) {
    return(tidy.pcridge_ridge(x, s %||% "lambda.1se", ..., penalty = penalty))
  }
  refuse_unknown(...)
  as_tidy(validation_table(x))
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.pcridge_cv <- function(x, s = "lambda.1se", ...) {
  refuse_unknown(...)
  as_tidy(data.frame(
    lambda.min = x$lambda.min,
    lambda.1se = x$lambda.1se,
    nobs = nobs(x),
    ridge_statistics(x, s)
  ))
}

#' @rdname tidiers
#' @exportS3Method generics::augment
augment.pcridge_cv <- function(x, data = NULL, newdata = NULL, s = "lambda.1se", ...) {
  augment.pcridge_ridge(x$glmnet.fit, data, newdata, find_penalties(x, s), ...)
}

#' @rdname tidiers
#' @exportS3Method generics::tidy
tidy.pcridge_responses <- function(x, s = NULL, ..., units = "original") {
  refuse_unknown(...)
  if (is.null(s)) {
    return(as_tidy(response_table(x)))
  }
  estimates <- coef(x, s, units)
  as_tidy(long_table(
    estimates,
    list(term = rownames(estimates), response = x$responses),
    "estimate"
  ))
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.pcridge_responses <- function(x, ...) {
  refuse_unknown(...)
  as_tidy(data.frame(responses = length(x$responses), nobs = x$nobs))
}

#' @rdname tidiers
#' @exportS3Method generics::augment
augment.pcridge_responses <- function(x, data = NULL, newdata = NULL, s = "lambda.1se", ...) {
  refuse_unknown(...)
  y <- if (is.null(newdata)) observed_responses(x) else known_response(x, newdata)
  add_fitted(newdata %||% training_rows(x, data), predict(x, newdata, s), y, x$responses)
}
