# The tables that the tidiers are built from.

as_tidy <- function(table) {
  require_package("tibble", "Tidying")
  tibble::as_tibble(table, .name_repair = "minimal")
}

# As in broom, names of rows that are more than their numbers become a column.
as_augmented <- function(data) {
  names <- row.names(data)
  data <- as_tidy(data)
  if (identical(names, as.character(seq_along(names))) || ".rownames" %in% names(data)) {
    return(data)
  }
  tibble::add_column(data, .rownames = names, .before = 1L, .name_repair = "minimal")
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
    NROW(
      object$scores %||%
        training_of(object)$data$y %||%
        training_of(object)$design$y %||%
        seq_len(object$nobs)
    )
  if (!inherits(dropped, "exclude")) {
    return(if (complete) data else data[-dropped, , drop = FALSE])
  }
  if (!complete) {
    return(data)
  }
  rows <- stats::naresid(dropped, stats::setNames(seq_len(nrow(data)), row.names(data)))
  `row.names<-`(as.data.frame(data)[rows, , drop = FALSE], make.unique(names(rows)))
}

add_fitted <- function(data, fitted, y, responses) {
  suffix <- if (length(responses) > 1L) paste0("_", responses)
  errors <- if (is.list(fitted)) fitted$se.fit
  fitted <- if (is.list(fitted)) fitted$fit else fitted
  columns <- if (identical(colnames(fitted), c("fit", "lwr", "upr"))) {
    layers <- array(fitted, c(nrow(fitted), 3L, length(responses)))
    list(.fitted = layers[, 1L, ], .lower = layers[, 2L, ], .upper = layers[, 3L, ])
  } else {
    list(.fitted = fitted)
  }
  columns$.se.fit <- errors
  columns$.resid <- if (!is.null(y)) c(as.matrix(y)) - c(columns$.fitted)
  for (name in names(columns)) {
    data <- add_columns(
      data,
      columns[[name]],
      paste0(name, suffix),
      rownames(fitted) %||% names(fitted)
    )
  }
  as_augmented(data)
}

add_columns <- function(data, values, names, row_names) {
  refuse_reordered(data, row_names)
  values <- matrix(values, ncol = length(names))
  row_names <- make.unique(as.character(row_names %||% seq_len(nrow(values))))
  data <- if (is.null(data)) data.frame(row.names = row_names) else as_data(data)
  if (nrow(data) != nrow(values)) {
    abort("`data` has %s rows, but the fit has %s.", nrow(data), nrow(values))
  }
  attr(data, "terms") <- NULL
  for (j in seq_along(names)) {
    data[[names[j]]] <- values[, j]
  }
  data
}

# Matching by name would be a guess: the fit's names may be mere numbers of reordered rows.
refuse_reordered <- function(data, row_names) {
  names <- if (!is.data.frame(data) || .row_names_info(data) > 0L) rownames(data)
  if (length(names) == length(row_names) && setequal(names, row_names) && any(names != row_names)) {
    abort("`data` names the fit's rows in another order. Give it as `newdata` instead.")
  }
}

with_errors <- function(table, fit, models, level, units) {
  check_level(level, "conf.level")
  errors <- lapply(unname(models), function(model) {
    coefficient_table(posterior_of(fit, model), level, units)
  })
  cbind(table, do.call(rbind, errors))
}

# `posterior` is NULL where it cannot be had.
model_statistics <- function(posterior) {
  row <- data.frame(
    sigma = NA_real_,
    df = NA_real_,
    logLik = NA_real_,
    AIC = NA_real_,
    BIC = NA_real_,
    deviance = NA_real_,
    df.residual = NA_real_
  )
  if (is.null(posterior)) {
    return(row)
  }
  row[c("df", "deviance", "df.residual")] <- list(
    posterior$df,
    sum(posterior$deviance),
    posterior$residual_df
  )
  if (length(posterior$deviance) == 1L) {
    likelihood <- log_likelihood(posterior)
    row[c("sigma", "logLik", "AIC", "BIC")] <- list(
      residual_scale(posterior)[[1L]],
      c(likelihood),
      AIC(likelihood),
      BIC(likelihood)
    )
  }
  row
}

ridge_statistics <- function(object, s) {
  model_statistics(if (has_spectrum(path_of(object))) ridge_posterior(object, s))
}

path_table <- function(path, lambda, units) {
  fits <- fits_at(path, lambda)
  keys <- list(
    term = c("(Intercept)", path$blueprint$names)[coefficient_rows(path)],
    response = path$responses,
    step = seq_along(lambda)
  )
  names(keys)[2L] <- family_of(path)$column
  table <- long_table(
    coefficients_in(fits, path$scale, units)[coefficient_rows(path), ],
    keys,
    "estimate"
  )
  table$lambda <- unname(lambda)[table$step]
  table$dev.ratio <- explained_share(
    colSums(matrix(fits$errors, ncol = length(lambda))),
    path$nulldev
  )[table$step]
  table
}

validation_table <- function(cv) {
  data.frame(
    lambda = cv$lambda,
    estimate = cv$cvm,
    std.error = cv$cvsd,
    conf.low = cv$cvlo,
    conf.high = cv$cvup,
    nzero = unname(cv$nzero)
  )
}
