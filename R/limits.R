# Limits on the slopes.

# NULL if there are none.
slope_limits <- function(lower, upper, design) {
  if (identical(c(lower, upper), c(-Inf, Inf))) {
    return(NULL)
  }
  side <- function(values, name, none) {
    values <- plain_values(values)
    if (!is.numeric(values) || anyNA(values) || any(values == -none)) {
      abort("`%s` must hold numbers or %s, but it is %s.", name, none, describe(values))
    }
    if (length(values) == 1L && is.null(names(values))) {
      values <- rep(values, design$p)
    }
    as.double(by_predictor(values, design, name, none))
  }
  limits <- list(
    lower = side(lower, "lower.limits", -Inf),
    upper = side(upper, "upper.limits", Inf)
  )
  crossed <- which(limits$lower > limits$upper)
  if (length(crossed) > 0L) {
    abort(
      "The limits of %s cross: `lower.limits` is %s, above the %s of `upper.limits`.",
      ticked(design$names[crossed[1L]]),
      limits$lower[crossed[1L]],
      limits$upper[crossed[1L]]
    )
  }
  if (any(is.finite(unlist(limits)))) limits
}

without_limits <- function(spec) `$<-`(spec, "limits", NULL)

# The default grid is that of the fit without limits.
solve_bounded <- function(spec, training, request, scorer, trace) {
  family <- spec_family(spec)
  if (length(request$lambda) == 0L && !family$linear) {
    request$lambda <- solve_ridge(without_limits(spec), training, numeric(), request$nlambda)$lambda
  }
  # Limits on single slopes keep several classes' from summing to zero.
  likelihood <- family$likelihood
  likelihood$apart <- if (!family$linear) TRUE
  results <- run_core(
    core_bounded_ridge,
    training$data,
    spec$steps,
    c(replace(request, "freedom", FALSE), spec$limits),
    scorer,
    likelihood,
    link_offset(training, family),
    trace = trace
  )
  if (family$column == "class" && spec$steps$centre) {
    common <- rep(
      colMeans(matrix(results$intercepts, ncol(training$data$y))),
      each = ncol(training$data$y)
    )
    results[c("intercepts", "at_origin")] <- list(
      results$intercepts - common,
      results$at_origin - common
    )
  }
  if (request$freedom) {
    results$freedom <- bounded_freedom(spec, training, results)
  }
  from_y_origin(results, training$y_origin)
}

# A slope at its limit does not follow the data, and so has no degree of freedom.
bounded_freedom <- function(spec, training, results) {
  if (ncol(training$data$y) > 1L) {
    abort("GCV with limits needs one response, since each has its own slopes at them.")
  }
  held <- results$slopes <= spec$limits$lower | results$slopes >= spec$limits$upper
  freedom <- list(rank = numeric(ncol(held)), removed = numeric(ncol(held)))
  for (alike in split(seq_len(ncol(held)), apply(held, 2L, function(at) toString(which(at))))) {
    free <- without_limits(spec)
    free$steps$factor[held[, alike[1L]]] <- 0
    found <- solve_ridge(free, training, results$lambda[alike], freedom = TRUE)$freedom
    freedom$rank[alike] <- found$rank
    freedom$removed[alike] <- found$removed
  }
  freedom
}
