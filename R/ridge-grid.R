# The penalties that the user asks for.

given_penalties <- function(lambda) {
  lambda <- if (is.null(lambda)) numeric() else check_non_negative(lambda, "lambda", FALSE)
  if (is.unsorted(-lambda)) sort(lambda, decreasing = TRUE) else lambda
}

# The user's penalties, glmnet's sequence, those with the given `df`, or none, which leaves the
# choice to the core.
find_grid <- function(design, spec, training, grid, ratio, df) {
  if (!is.null(df)) {
    return(penalties_for_df(design, spec, training, sort(check_non_negative(df, "df"))))
  }
  if (length(grid$lambda) > 0L || is.null(ratio)) {
    return(grid$lambda)
  }
  if (!is.numeric(ratio) || length(ratio) != 1L || !isTRUE(ratio > 0 && ratio < 1)) {
    abort("`lambda.min.ratio` must be between 0 and 1, but it is %s.", describe(ratio))
  }
  glmnet_top(spec, training) * ratio^seq(0, 1, length.out = grid$nlambda)
}

# 1000 times the penalty at which the lasso would first move a slope from zero. Far above the
# default grid, the slopes times their penalties are the null model's gradient.
glmnet_top <- function(spec, training) {
  spec <- without_limits(spec)
  lambda <- 1e12 * solve_ridge(spec, training, numeric(), 1L)$lambda
  fit <- solve_ridge(spec, training, lambda)
  weights <- training$data$weights
  gradient <- (lambda * fit$slopes) * (fit$scaling$deviation * is.finite(spec$steps$factor))
  if (isTRUE(spec$standardize_response)) {
    spreads <- sqrt(total_squares(training$data$y, weights) / sum(weights))
    gradient <- scale_columns(gradient, ifelse(spreads > 0, 1 / spreads, 0))
  }
  top <- 1000 * spec_family(spec)$gradient_size(gradient) * fit$penalty_ratio / sum(weights)
  if (spec$units == "textbook") {
    top * glmnet_ratio(spec, sum(weights), fit$null_deviance)
  } else {
    top
  }
}

# The k that one unit of glmnet's `lambda` stands for, under the same penalty factors.
glmnet_ratio <- function(spec, weight, null_deviance) {
  by_spread <- spec_family(spec)$units == "per_spread" && null_deviance > 0
  if (by_spread) weight / sqrt(null_deviance / weight) else weight
}

# The penalties at which a fit has the effective degrees of freedom `df`, which ascend.
penalties_for_df <- function(design, spec, training, df) {
  check_spectrum_size(design, "df")
  if (spec_family(spec)$linear) {
    return(solve_ridge(spec, training, numeric(), df = df)$lambda)
  }
  # For classes and counts they depend on the fit, so each penalty is a root of its own.
  path <- new_ridge(solve_ridge(spec, training, numeric(), 2L), design, spec, training)
  path$held <- new_handle(new.env())
  least <- ridge_posterior(path, Inf)$df
  most <- least + length(spectrum_of(path)$values) * max(length(path$responses) - 1L, 1L)
  if (df[1L] < least || max(df) > most) {
    abort(
      c(
        "`df` must lie between %s, for the intercept and any unpenalised predictors, and %s, the",
        "rank of an unpenalised fit."
      ),
      least,
      most
    )
  }
  root <- function(wanted) {
    if (wanted %in% c(least, most)) {
      return(if (wanted == least) Inf else 0)
    }
    excess <- function(place) ridge_posterior(path, exp(place))$df - wanted
    exp(stats::uniroot(excess, sort(log(path$lambda)), extendInt = "downX", tol = 1e-10)$root)
  }
  vapply(df, root, 0)
}
