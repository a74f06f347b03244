# How a ridge fit holds its rows, and takes them again.

# Moves what belongs to the rows of a new ridge fit behind a handle, which is not saved.
with_rows_held <- function(fit, keep_data) {
  path <- path_of(fit)
  held <- new.env(parent = emptyenv())
  path$held <- new_handle(held)
  if (!keep_data) {
    held$training <- path$training
    path["training"] <- list(NULL)
    names(path$na.action) <- NULL
    if (!is.null(path$blueprint$terms)) {
      withhold_rows(path$blueprint$terms, c(path$nobs, path$blueprint$n_given))
    }
  }
  if (!inherits(fit, "pcridge_cv")) {
    return(path)
  }
  if (!keep_data && has_small_folds(fit)) {
    held$fold_errors <- fit$fold_errors
    fit["fold_errors"] <- list(NULL)
  }
  fit$glmnet.fit <- path
  fit
}

held_by <- function(path) open_handle(path$held)

# The data of a path, or NULL if it has none.
training_of <- function(path) path$training %||% held_by(path)$training

require_training <- function(path, what) {
  training <- training_of(path)
  if (is.null(training) || isTRUE(path$blueprint$from_moments)) {
    refuse_without_rows(path, what)
    refuse_reloaded(path, what, FALSE)
  }
  training
}

refuse_reloaded <- function(path, what, takes_rows) {
  given <- if (isTRUE(path$blueprint$from_moments)) {
    "its moments as `x`"
  } else if (has_formula(path)) {
    "its data as `x`"
  } else {
    "its `x` and `y`"
  }
  refuse_rows(
    c(
      "This fit was saved, stripped or sent between processes without its rows, which are needed",
      "for %s. %sit with `keep_data = TRUE`, which `set_engine()` and `train()` pass on."
    ),
    what,
    if (takes_rows) {
      paste0("Give `coef()`, `predict()` or `confint()` ", given, ", or refit ")
    } else {
      "Refit "
    }
  )
}

# A path that has no rows, with those that the user gives again.
with_given_rows <- function(
  path,
  ...,
  exact = NULL,
  x = NULL,
  y = NULL,
  weights = NULL,
  offset = NULL,
  penalty.factor = NULL
) {
  refuse_unknown(...)
  if (is.null(x)) {
    given <- names(Filter(Negate(is.null), list(y = y, weights = weights, offset = offset)))
    refuse_unused(
      if (length(given) > 0L) given,
      given[1L],
      "without `x`. New rows take `newoffset`"
    )
    return(path)
  }
  held <- training_of(path)
  if (!is.null(held) && (has_formula(path) || NROW(x) == nrow(held$data$y))) {
    return(path)
  }
  design <- if (has_formula(path) && is.list(x) && !inherits(x, "pcridge_moments")) {
    extras <- list(weights = weights, offset = offset)
    formula_design(formula(path), own_copy(x), stats::na.omit, extras[lengths(extras) > 0L])
  } else {
    any_design(x, y, weights, offset, path$spec$steps$centre)
  }
  design <- with_response(design, family_of(path))
  same <- design$p == path$dim[1L] &&
    weighted_rows(design) == path$nobs &&
    ncol(design$y) == length(path$responses)
  if (same) {
    path$training <- ridge_training(design, path$spec)
    middle <- ceiling(length(path$lambda) / 2)
    same <- isTRUE(all.equal(
      lapply(solved_fits(path, path$training, path$lambda[middle]), c),
      lapply(stored_fits(path, middle), c),
      tolerance = 1e-7,
      check.attributes = FALSE
    ))
  }
  if (!same) {
    refuse_rows(
      c(
        "`x`, `y`, `weights` and `offset` do not give this fit. They must be just those that it",
        "was fitted to, after any `subset`."
      )
    )
  }
  path$stripped <- NULL
  path
}
