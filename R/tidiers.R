#' Fits as data frames
#'
#' Methods for `tidy()`, `glance()` and `augment()` of the generics and broom packages, with broom's
#' column names.
#'
#' @param x A fit from [pcr()], [ridge()], [cv.ridge()] or [pca()].
#' @param ncomp Integer: the number of components, by default all. `tidy()` takes several.
#' @param s Number or string: the penalty, as in [coef()][coef.pcridge_ridge()]. `augment()` needs
#'   one.
#' @param penalty The same as `s`, under tidymodels' name.
#' @param units String: `"original"` or `"scaled"`, as in `coef()`.
#' @param return_zeros Logical: keep the rows of slopes that are zero?
#' @param matrix String: `"scores"`, `"loadings"` or `"eigenvalues"`, or one of broom's synonyms.
#' @param data Data frame: the rows that were fitted, if their columns are wanted.
#' @param newdata Data frame: other rows to predict.
#' @param conf.int Logical: add each coefficient's `std.error`, `conf.low` and `conf.high`? See
#'   [inference].
#' @param conf.level Number: the level of intervals.
#' @param interval String: as in `predict()`, to add `.lower` and `.upper`. See [intervals].
#' @param se_fit Logical: add `.se.fit`?
#' @param ... Not used.
#' @return A data frame.
#'   * `tidy()`: a row for each `term` with its `estimate`. For a validated ridge fit without `s`, a
#'     row for each `lambda` with the measure as `estimate`. For PCA, the chosen `matrix`.
#'   * `glance()`: one row. For one model it has `sigma`, `df`, `logLik`, `AIC`, `BIC`, `deviance`
#'     and `df.residual`, which are `NA` where [inference] would refuse them.
#'   * `augment()`: the rows with `.fitted` and, where the response is known, `.resid`. For PCA,
#'     with `.fittedPC1` and so on.
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- pcr(R ~ ., data = crime, scale = TRUE, validation = "CV")
#' generics::tidy(fit, ncomp = 4)
#' generics::glance(fit, ncomp = 4)
#' head(generics::augment(cv.ridge(R ~ ., data = crime), data = crime, s = "lambda.min"))
#' @name tidiers
NULL

#' @rdname tidiers
#' @exportS3Method generics::tidy
tidy.pcridge_pcr <- function(
  x,
  ncomp = x$ncomp,
  ...,
  units = "original",
  conf.int = FALSE,
  conf.level = 0.95
) {
  refuse_unknown(...)
  estimates <- coef(x, ncomp = ncomp, intercept = TRUE, units = units)
  table <- long_table(
    estimates,
    list(term = rownames(estimates), response = respnames(x), ncomp = ncomp),
    "estimate"
  )
  if (check_flag(conf.int, "conf.int")) with_errors(table, x, ncomp, conf.level, units) else table
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.pcridge_pcr <- function(x, ncomp = x$ncomp, ...) {
  refuse_unknown(...)
  check_components(check_count(ncomp, "ncomp"), x, "ncomp")
  errors <- sum(x$training$errors[, ncomp])
  row <- data.frame(
    ncomp = ncomp,
    r.squared = explained_share(errors, sum(x$training$total)),
    rmse = sqrt(errors / x$training$weight)
  )
  if (!is.null(x$validation)) {
    row$cv.rmse <- sqrt(sum(x$validation$PRESS[, ncomp]) / x$training$weight)
  }
  cbind(row, nobs = x$nobs, model_statistics(pcr_posterior(x, ncomp)))
}

#' @rdname tidiers
#' @exportS3Method generics::augment
augment.pcridge_pcr <- function(
  x,
  data = NULL,
  newdata = NULL,
  ncomp = x$ncomp,
  ...,
  interval = "none",
  conf.level = 0.95,
  se_fit = FALSE
) {
  refuse_unknown(...)
  ncomp <- check_count(ncomp, "ncomp", least = 0L)
  fitted <- predict(
    x,
    newdata,
    ncomp = ncomp,
    interval = interval,
    level = conf.level,
    se.fit = se_fit
  )
  y <- if (is.null(newdata)) restore_rows(observed(x), x$na.action) else known_response(x, newdata)
  add_fitted(
    newdata %||% training_rows(x, data %||% if (has_formula(x)) x$model),
    fitted,
    y,
    respnames(x)
  )
}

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
  x <- path_of(x)
  fits <- fits_at(x, lambda)
  keys <- list(
    term = c("(Intercept)", x$blueprint$names)[coefficient_rows(x)],
    response = x$responses,
    step = seq_along(lambda)
  )
  names(keys)[2L] <- family_of(x)$column
  table <- long_table(
    coefficients_in(fits, x$scale, units)[coefficient_rows(x), ],
    keys,
    "estimate"
  )
  if (check_flag(conf.int, "conf.int")) {
    table <- with_errors(table, x, lambda, conf.level, units)
  }
  table$lambda <- unname(lambda)[table$step]
  table$dev.ratio <- explained_share(
    colSums(matrix(fits$errors, ncol = length(lambda))),
    x$nulldev
  )[table$step]
  if (check_flag(return_zeros, "return_zeros")) table else table[table$estimate != 0, ]
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.pcridge_ridge <- function(x, s = NULL, ...) {
  refuse_unknown(...)
  row <- data.frame(nulldev = x$nulldev, nobs = x$nobs)
  if (is.null(s) && length(x$lambda) > 1L) row else cbind(row, ridge_statistics(x, s))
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
  data.frame(
    lambda = x$lambda,
    estimate = x$cvm,
    std.error = x$cvsd,
    conf.low = x$cvlo,
    conf.high = x$cvup,
    nzero = unname(x$nzero)
  )
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.pcridge_cv <- function(x, s = "lambda.1se", ...) {
  refuse_unknown(...)
  data.frame(
    lambda.min = x$lambda.min,
    lambda.1se = x$lambda.1se,
    nobs = nobs(x),
    ridge_statistics(x, s)
  )
}

#' @rdname tidiers
#' @exportS3Method generics::augment
augment.pcridge_cv <- function(x, data = NULL, newdata = NULL, s = "lambda.1se", ...) {
  augment.pcridge_ridge(x$glmnet.fit, data, newdata, find_penalties(x, s), ...)
}

#' @rdname tidiers
#' @exportS3Method generics::tidy
tidy.pcridge_pca <- function(x, matrix = "scores", ...) {
  refuse_unknown(...)
  synonyms <- c(
    u = "scores",
    samples = "scores",
    scores = "scores",
    x = "scores",
    v = "loadings",
    rotation = "loadings",
    variables = "loadings",
    loadings = "loadings",
    d = "eigenvalues",
    pcs = "eigenvalues",
    eigenvalues = "eigenvalues"
  )
  components <- seq_len(ncol(x$rotation))
  shares <- x$sdev^2 / x$total_variance
  switch(
    synonyms[[check_choice(matrix, names(synonyms), "matrix")]],
    scores = long_table(
      predict(x),
      list(row = rownames(x$x) %||% seq_len(nrow(x$x)), PC = components),
      "value"
    ),
    loadings = long_table(x$rotation, list(column = x$blueprint$names, PC = components), "value"),
    eigenvalues = data.frame(
      PC = seq_along(shares),
      std.dev = x$sdev,
      percent = shares,
      cumulative = cumsum(shares)
    )
  )
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.pcridge_pca <- function(x, ...) {
  refuse_unknown(...)
  data.frame(ncomp = ncol(x$rotation), cumulative = sum(explvar(x)) / 100, nobs = x$nobs)
}

#' @rdname tidiers
#' @exportS3Method generics::augment
augment.pcridge_pca <- function(x, data = NULL, newdata = NULL, ...) {
  refuse_unknown(...)
  scores <- predict(x, newdata)
  add_columns(newdata %||% training_rows(x, data), scores, paste0(".fitted", colnames(scores)))
}
