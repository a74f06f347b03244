# `exclude` as a function, which sees only the rows of each training set.

# A function from rows to the predictors that they exclude. `y` is NULL after a formula.
new_filter <- function(exclude, design, y) {
  refuse_without_rows(design, "the arguments of an `exclude` function")
  if (!inherits(y, "Surv")) {
    y <- if (is_survival(design$y)) as_surv(design$y) else design$y
  }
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
