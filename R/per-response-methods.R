#' A penalty for each response
#'
#' `cv.ridge(x, y, per_response = TRUE)` gives each column of `y` the fit that
#' `cv.ridge(x, y[, r])` would, on shared folds and penalties, for little more than the price of
#' `crossprod(x, y)` in each fold. A response with missing values uses the rows where it is known,
#' and those with the same gaps share their work.
#'
#' The default grid holds each response's own, and so is longer than `nlambda` if their scales
#' differ. REML's penalties are exact, and lie off the grid.
#'
#' The fit keeps slopes only at `lambda.min` and `lambda.1se`; any others need its rows. For
#' intervals and [inference], fit a response alone. With over 5,000 rows and predictors, and when
#' few responses leave out single rows, each is fitted in turn.
#'
#' @param object,x A fit with `per_response = TRUE`; for `print()`, also its summary.
#' @param s String or numeric vector: `"lambda.1se"`, `"lambda.min"`, one penalty for all the
#'   responses, or one for each.
#' @param type String: `"link"` or `"response"`, which are the same, or `"coefficients"`.
#' @param digits Integer: the significant digits to print.
#' @param ... For `plot()`, graphical parameters. Any other is an error.
#' @inheritParams coef.pcridge_ridge
#' @return The fit is a list of class `"pcridge_responses"`. Its `lambda.min` and `lambda.1se` are
#'   vectors, and `cvm`, `cvsd`, `cvup` and `cvlo` are matrices of penalties by responses.
#'
#'   `coef()`, `predict()`, `fitted()` and `residuals()` give a matrix with a column for each
#'   response. `summary()` gives a list whose `table` has a row for each: its penalties, and at
#'   `lambda.min` the effective degrees of freedom, the measure, and the validated `r2` or REML's
#'   variances and `heritability`. `plot()` draws the last of those against the penalty.
#' @examples
#' cv <- cv.ridge(cbind(R, U1, X) ~ ., data = crime, per_response = TRUE)
#' summary(cv)
#' coef(cv, s = "lambda.min")
#' predict(cv, crime[1:3, ])
#' @name per_response
NULL

# As `fits_at()`, with one fit of each response.
response_fits <- function(object, s) {
  check_format(object)
  if (is.character(s)) {
    return(object$fits[[check_choice(s, c("lambda.1se", "lambda.min"), "s")]])
  }
  responses <- object$responses
  if (length(s) == 1L && length(responses) > 1L && isTRUE(names(s) %in% responses)) {
    abort("`s` names only %s. Name every response, or `unname()` it for all.", ticked(names(s)))
  }
  lambda <- check_non_negative(by_response_name(rbind(s), responses, "s"), "s", FALSE)
  if (length(lambda) > 1L) {
    check_length(length(lambda), length(responses), "s", "response")
  }
  lambda <- rep_len(lambda, length(responses))
  stored <- Filter(function(fits) identical(fits$lambda, lambda), object$fits)
  if (length(stored) > 0L) {
    return(stored[[1L]])
  }
  training <- training_of(object) %||%
    refuse_reloaded(object, "penalties other than `lambda.min` and `lambda.1se`", FALSE)
  solve_responses(training$design, object$spec, no_plan, list(chosen = lambda))$fits[[1L]]
}

#' @rdname per_response
#' @export
coef.pcridge_responses <- function(object, s = "lambda.1se", units = c("original", "scaled"), ...) {
  refuse_unknown(...)
  shaped(
    coefficients_in(response_fits(object, s), object$scales[, object$pattern], units),
    c("(Intercept)", object$blueprint$names),
    object$responses
  )
}

#' @rdname per_response
#' @export
predict.pcridge_responses <- function(
  object,
  newx = NULL,
  s = "lambda.1se",
  type = c("link", "response", "coefficients"),
  newoffset = NULL,
  newdata = NULL,
  ...
) {
  if (any(c("interval", "se.fit") %in% ...names())) {
    refuse_per_response(object)
  }
  refuse_unknown(...)
  if (check_choice(type, c("link", "response", "coefficients"), "type") == "coefficients") {
    return(coef(object, s))
  }
  given <- rows_to_predict(object, newx, newdata, newoffset)
  training <- if (is.null(given)) require_training(object, "fitted values and residuals")
  rows <- given$new %||% training$design
  fits <- response_fits(object, s)
  values <- predict_linear(rows, object$origin, fits$slopes, fits$at_origin)
  values <- plus_offset(values, given$offset %||% training$design$offset)
  restore_rows(shaped(values, rows$row_names, object$responses), training$na_action)
}

#' @rdname per_response
#' @export
fitted.pcridge_responses <- function(object, s = "lambda.1se", ...) {
  refuse_unknown(...)
  predict(object, s = s)
}

#' @rdname per_response
#' @export
residuals.pcridge_responses <- function(object, s = "lambda.1se", ...) {
  c(observed_responses(object)) - fitted(object, s, ...)
}

observed_responses <- function(object) {
  training <- require_training(object, "fitted values and residuals")
  restore_rows(training$design$y, training$na_action)
}

#' @rdname per_response
#' @export
deviance.pcridge_responses <- function(object, s = "lambda.1se", ...) {
  refuse_unknown(...)
  stats::setNames(response_fits(object, s)$deviances, object$responses)
}

response_table <- function(object) {
  best <- object$fits$lambda.min
  table <- data.frame(response = object$responses, lambda.min = best$lambda)
  if (!is.null(object$reml)) {
    table[c("df", "predictors", "residual")] <- c(
      best["df"],
      object$reml[c("explained", "variances")]
    )
    table$heritability <- heritability(table$predictors, table$residual)
    return(table)
  }
  table[c("lambda.1se", "df", "measure")] <- list(unname(object$lambda.1se), best$df, object$least)
  table$se <- object$cvsd[cbind(object$index[1L, ], seq_len(nrow(table)))]
  if (names(object$name) != "mae") {
    table$r2 <- explained_share(object$least, object$tested_variances)
  }
  table
}

#' @rdname per_response
#' @export
summary.pcridge_responses <- function(object, digits = 4, ...) {
  refuse_unknown(...)
  check_format(object)
  gaps <- sum(object$observed < object$nobs)
  structure(
    list(
      heading = c(
        describe_path(object),
        describe_dropped(object$dropped),
        sprintf("A penalty for each of %s.\n", counted(length(object$responses), "response")),
        if (gaps > 0L) sprintf("Values are missing in %s.\n", counted(gaps, "response")),
        describe_validation(object)
      ),
      table = response_table(object),
      ending = describe_response_ends(object),
      digits = digits
    ),
    class = "pcridge_responses_summary"
  )
}

describe_response_ends <- function(object) {
  best <- object$lambda.min
  counts <- if (!is.null(object$reml)) {
    c(
      "is at infinity, where the predictors explain nothing" = sum(best == Inf),
      "is at zero" = sum(best == 0)
    )
  } else if (length(object$lambda) > 1L) {
    c(
      "is at the upper end of the grid" = sum(best == object$lambda[1L]),
      "is at the lower end of the grid" = sum(best == min(object$lambda) & best > 0)
    )
  }
  counts <- counts[counts > 0L]
  sprintf("For %s the best penalty %s.\n", vapply(counts, counted, "", "response"), names(counts))
}

#' @rdname per_response
#' @export
print.pcridge_responses_summary <- function(x, digits = x$digits, ...) {
  refuse_unknown(..., .accepted = printing_arguments)
  most_rows <- 12L
  table <- x$table[-1L]
  cat(x$heading, "\n", sep = "")
  if (nrow(table) > most_rows) {
    table <- as.data.frame(lapply(table, stats::quantile, type = 1L, na.rm = TRUE))
    row.names(table) <- c("least", "lower quartile", "median", "upper quartile", "most")
  } else {
    row.names(table) <- make.unique(x$table$response)
  }
  print_figures(table, digits)
  cat(x$ending, sep = "")
  invisible(x)
}

#' @rdname per_response
#' @export
print.pcridge_responses <- function(x, digits = 4, ...) {
  print(summary(x, digits), ...)
  invisible(x)
}

#' @export
nobs.pcridge_responses <- nobs.pcridge_ridge

#' @export
formula.pcridge_responses <- formula.pcridge_pcr

#' @export
getCall.pcridge_responses <- getCall.pcridge_ridge

#' @export
family.pcridge_responses <- family.pcridge_ridge
