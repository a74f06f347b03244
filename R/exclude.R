# `exclude` as a function, which sees only the rows of each training set.

# A function from rows to the predictors that they exclude. `y` is as the user gave it.
new_filter <- function(exclude, design, y) {
  refuse_without_rows(design, "the arguments of an `exclude` function")
  arguments <- list(x = named_matrix(design), y = y, weights = design$weights %||% rep(1, design$n))
  takes <- names(formals(exclude))
  if (!any(c("x", "...") %in% takes)) {
    abort("An `exclude` function must take `x`, and may take `y` and `weights`.")
  }
  arguments <- arguments["..." %in% takes | names(arguments) %in% takes]
  function(rows) {
    given <- lapply(arguments, take_rows, rows)
    chosen <- eval(as.call(c(exclude, sapply(names(given), as.name))), given)
    if (length(chosen) > 0L) chosen_columns(chosen, design, "exclude")
  }
}

# Gives each split of each draw the `factors` for the columns that its training rows keep.
with_filtered_draws <- function(plan, factors_of) {
  plan$resampling$draws <- lapply(plan$resampling$draws, function(draw) {
    draw$factors <- lapply(seq_along(draw$weights), function(k) factors_of(split_of(draw, k)$train))
    draw
  })
  plan
}

# The splits that the core is given. Folds with their own factors share nothing, and become splits.
core_splits <- function(draw) {
  if (is.null(draw$factors)) {
    return(as.list(draw$splits))
  }
  Map(
    function(k, factor) c(split_of(draw, k), list(factor = factor)),
    seq_along(draw$factors),
    draw$factors
  )
}

# Their predictions then come one fold after another.
in_draw_order <- function(predictions, draw) {
  if (is.null(draw$factors) || is.null(predictions)) {
    return(predictions)
  }
  take_rows(predictions, order(order(draw$fold)))
}
