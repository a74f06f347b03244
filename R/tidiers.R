#' Fits as tibbles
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
#' @return A tibble.
#'   * `tidy()`: a row for each `term` with its `estimate`. For a validated ridge fit without `s`, a
#'     row for each `lambda` with the measure as `estimate`. For PCA, the chosen `matrix`.
#'   * `glance()`: one row. For one model it has `sigma`, `df`, `logLik`, `AIC`, `BIC`, `deviance`
#'     and `df.residual`, which are `NA` where [inference] would refuse them.
#'   * `augment()`: the rows with `.fitted` and, where the response is known, `.resid`. For PCA,
#'     with `.fittedPC1` and so on. Any names of the rows come first, as `.rownames`.
#' @examplesIf all(vapply(c("generics", "tibble"), requireNamespace, NA, quietly = TRUE))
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
  if (check_flag(conf.int, "conf.int")) {
    table <- with_errors(table, x, ncomp, conf.level, units)
  }
  as_tidy(table)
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
  as_tidy(cbind(row, nobs = x$nobs, model_statistics(pcr_posterior(x, ncomp))))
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
tidy.pcridge_pcr_glm <- function(x, ncomp = x$ncomp, ..., units = "original") {
  refuse_unknown(...)
  estimates <- coef(x, ncomp, TRUE, units)
  keys <- list(term = rownames(estimates), response = x$path$responses, ncomp = ncomp)
  names(keys)[2L] <- family_of(x$path)$column
  as_tidy(long_table(estimates, keys, "estimate"))
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.pcridge_pcr_glm <- function(x, ncomp = x$ncomp, ...) {
  refuse_unknown(...)
  check_count(ncomp, "ncomp", least = 0L)
  as_tidy(data.frame(ncomp, deviance = deviance(x, ncomp), nulldev = x$path$nulldev, nobs = x$nobs))
}

#' @rdname tidiers
#' @exportS3Method generics::augment
augment.pcridge_pcr_glm <- function(x, data = NULL, newdata = NULL, ncomp = x$ncomp, ...) {
  refuse_unknown(...)
  augment.pcridge_ridge(x$path, data, newdata, check_models(check_count(ncomp, "ncomp", 0L), x))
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
  table <- switch(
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
  as_tidy(table)
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.pcridge_pca <- function(x, ...) {
  refuse_unknown(...)
  as_tidy(data.frame(ncomp = ncol(x$rotation), cumulative = sum(explvar(x)) / 100, nobs = x$nobs))
}

#' @rdname tidiers
#' @exportS3Method generics::augment
augment.pcridge_pca <- function(x, data = NULL, newdata = NULL, ...) {
  refuse_unknown(...)
  scores <- predict(x, newdata)
  names <- paste0(".fitted", colnames(scores))
  as_augmented(add_columns(newdata %||% training_rows(x, data), scores, names, rownames(scores)))
}
