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
#' @param ... Not used.
#' @return A data frame.
#'   * `tidy()`: a row for each `term` with its `estimate`. For a validated ridge fit without `s`, a
#'     row for each `lambda` with the measure as `estimate`. For PCA, the chosen `matrix`.
#'   * `glance()`: one row.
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
tidy.pcridge_pcr <- function(x, ncomp = x$ncomp, ..., units = "original") {
  refuse_unknown(...)
  estimates <- coef(x, ncomp = ncomp, intercept = TRUE, units = units)
  long_table(
    estimates,
    list(term = rownames(estimates), response = respnames(x), ncomp = ncomp),
    "estimate"
  )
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
  cbind(row, nobs = x$nobs)
}

#' @rdname tidiers
#' @exportS3Method generics::augment
augment.pcridge_pcr <- function(x, data = NULL, newdata = NULL, ncomp = x$ncomp, ...) {
  refuse_unknown(...)
  fitted <- predict(x, newdata, ncomp = check_count(ncomp, "ncomp", least = 0L))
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
  return_zeros = TRUE
) {
  refuse_unknown(...)
  refuse_unused(if (!identical(s, penalty)) penalty, "penalty", "when `s` is given too")
  lambda <- find_penalties(x, s)
  x <- path_of(x)
  fits <- fits_at(x, lambda)
  keys <- list(
    term = c("(Intercept)", x$blueprint$names),
    response = x$responses,
    step = seq_along(lambda)
  )
  names(keys)[2L] <- family_of(x)$column
  table <- long_table(coefficients_in(fits, x, units), keys, "estimate")
  table$lambda <- unname(lambda)[table$step]
  table$dev.ratio <- explained_share(
    colSums(matrix(fits$errors, ncol = length(lambda))),
    x$nulldev
  )[table$step]
  if (check_flag(return_zeros, "return_zeros")) table else table[table$estimate != 0, ]
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.pcridge_ridge <- function(x, ...) {
  refuse_unknown(...)
  data.frame(nulldev = x$nulldev, nobs = x$nobs)
}

#' @rdname tidiers
#' @exportS3Method generics::augment
augment.pcridge_ridge <- function(x, data = NULL, newdata = NULL, s = NULL, ...) {
  refuse_unknown(...)
  x <- path_of(x)
  lambda <- find_penalties(x, s)
  if (length(lambda) != 1L) {
    abort("`augment()` needs one penalty. Choose it with `s`.")
  }
  fitted <- predict(x, newdata, s = lambda, type = "response")
  y <- if (is.null(newdata)) {
    restore_rows(ridge_observed(x), x$na.action)
  } else if (is.null(x$classnames)) {
    known_response(x, newdata)
  }
  add_fitted(newdata %||% training_rows(x, data), fitted, y, x$responses)
}

#' @rdname tidiers
#' @exportS3Method generics::tidy
tidy.pcridge_cv <- function(x, s = penalty, ..., penalty = NULL) {
  if (!is.null(s)) {
    return(tidy.pcridge_ridge(x, s, ..., penalty = penalty))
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
glance.pcridge_cv <- function(x, ...) {
  refuse_unknown(...)
  data.frame(lambda.min = x$lambda.min, lambda.1se = x$lambda.1se, nobs = nobs(x))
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

# One row for each entry of `values`, whose dimensions `keys` label. A lone response has no column.
long_table <- function(values, keys, name) {
  check_memory(length(values) * (length(keys) + 3), "the table")
  table <- expand.grid(keys, KEEP.OUT.ATTRS = FALSE, stringsAsFactors = FALSE)
  table[[name]] <- c(values)
  if (length(keys$response) == 1L) {
    table$response <- NULL
  }
  table
}

known_response <- function(object, newdata) {
  terms <- object$blueprint$terms
  if (identical(attr(terms, "response"), 1L) && all(all.vars(terms[[2L]]) %in% colnames(newdata))) {
    new_response(object, newdata, NULL)
  }
}

# The rows of `data` that line up with the fitted values.
training_rows <- function(object, data) {
  dropped <- object$na.action
  if (is.null(data) || length(dropped) == 0L) {
    return(data)
  }
  complete <- NROW(data) ==
    NROW(object$scores %||% training_of(object)$data$y %||% seq_len(object$nobs))
  if (!inherits(dropped, "exclude")) {
    return(if (complete) data else data[-dropped, , drop = FALSE])
  }
  if (complete) data[stats::naresid(dropped, seq_len(nrow(data))), , drop = FALSE] else data
}

add_fitted <- function(data, fitted, y, responses) {
  suffix <- if (length(responses) > 1L) paste0("_", responses)
  data <- add_columns(data, fitted, paste0(".fitted", suffix))
  if (is.null(y)) data else add_columns(data, c(as.matrix(y)) - fitted, paste0(".resid", suffix))
}

add_columns <- function(data, values, names) {
  values <- matrix(values, ncol = length(names))
  data <- if (is.null(data)) data.frame(row.names = seq_len(nrow(values))) else as_data(data)
  if (nrow(data) != nrow(values)) {
    abort("`data` has %s rows, but the fit has %s.", nrow(data), nrow(values))
  }
  attr(data, "terms") <- NULL
  for (j in seq_along(names)) {
    data[[names[j]]] <- values[, j]
  }
  data
}
