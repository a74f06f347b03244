# What PCA and PCR learn of new rows by holding their own out. Fitted rows lie closer to the
# components than new ones will, the more so the wider the data.

# The `t2`, `q` and standardised `residuals` of held-out rows, with columns for 1 to `count`
# components.
held_out_distances <- function(fit, count, caller) {
  rows <- rows_of(fit, caller)
  n <- fit$nobs
  # Weights that average one make the folds' variances comparable, whatever the weights stand for.
  mean_weight <- sum(rows$data$weights) / n
  weights <- rows$data$weights <- rows$data$weights / mean_weight
  folds <- calibration_folds(fit)
  found <- run_core(
    core_held_out_distances,
    rows$data,
    rows$steps,
    count,
    folds$labels,
    folds$tested
  )
  tested <- order(folds$labels)[seq_len(nrow(found$q))]
  trained <- (n - rowsum(weights, folds$labels))[folds$labels[tested]]
  variances <- (1 / weights[tested] + found$leverages + rows$steps$centre / trained) / mean_weight
  rescaled <- sample_divisor(n * mean_weight, n) / (mean_weight * (n - 1))
  found <- list(
    t2 = found$leverages * sample_divisor(trained, n),
    q = found$q * if (rows$steps$divisor == "none") 1 else rescaled,
    residuals = found$residuals / sqrt(variances[, rep(seq_len(count), each = ncol(rows$data$y))])
  )
  lapply(found, take_rows, weights[tested] > 0)
}

# What the core needs to fit a PCA or PCR again.
rows_of <- function(fit, caller) {
  refuse_without_rows(fit, "the limits of held-out rows")
  if (inherits(fit, "pcridge_pcr")) {
    design <- tryCatch(design_of(fit, caller), error = function(error) {
      refuse_rows(
        "This needs the rows of a fit made with `model = FALSE`, which cannot be found again: %s",
        conditionMessage(error)
      )
    })
    return(list(data = core_data(design, fit$center, minus_offset(design)), steps = fit$steps))
  }
  held_by(fit)$rows %||%
    refuse_rows(
      c(
        "This PCA was saved without its rows, from which the limits are found. Save",
        "`drop_data(fit)`, which keeps the limits, or fit it again."
      )
    )
}

# The fewer rows a fold takes, the nearer its components are to the fit's. Of many rows, a part
# will do. The labels are fixed, and keep the fit's groups together.
calibration_folds <- function(fit) {
  n <- length(fit[["weights"]] %||% seq_len(fit$nobs))
  most_tested <- 5000
  most_flops <- 1e10
  p <- length(fit$origin)
  groups <- if (is.null(fit$validation$groups)) {
    seq_len(n)
  } else {
    as.integer(factor(fit$validation$groups))
  }
  each <- min(n, p)^2 * (1000 + if (p > n) p else 0)
  count <- min(max(groups), max(10, n %/% most_tested, min(most_flops %/% each, 1e4 %/% n)))
  # By the golden ratio, so that no period in the rows' order lines up with the folds.
  places <- rank((seq_len(max(groups)) * (1 + sqrt(5)) / 2) %% 1, ties.method = "first")
  labels <- as.integer(1L + (places %% count))[groups]
  tested <- as.integer(min(count, ceiling(most_tested * count / n)))
  list(labels = pmin(labels, tested + 1L), tested = tested)
}

# The components that every fold has.
most_calibrated <- function(fit) {
  count <- ncol(fit$projection %||% fit$rotation)
  if (isTRUE(fit$stripped) || isTRUE(fit$blueprint$from_moments)) {
    return(ncol(fit$calibration$limits[[1L]]) %||% count)
  }
  folds <- calibration_folds(fit)
  sizes <- tabulate(folds$labels[(fit[["weights"]] %||% 1) > 0], folds$tested)
  max(1L, min(count, fit$nobs - max(sizes) - 1L))
}

understates_error <- function(fit, ncomp) {
  p <- length(fit$origin)
  2L * p > fit$nobs && ncomp > 0L && ncomp < p && !isTRUE(fit$blueprint$from_moments)
}

# The `variance` that makes prediction intervals fit held-out rows, for each response.
held_out_noise <- function(fit, ncomp, caller) {
  noise <- fit$calibration$noise %||% noise_of(held_out_distances(fit, ncomp, caller))
  list(variance = noise$variance[model_columns(ncomp, length(fit$Ymeans))], df = noise$df)
}

# Held-out errors share their training rows, and so tell about half as much as independent ones.
noise_of <- function(distances) {
  list(variance = colMeans(distances$residuals^2), df = nrow(distances$residuals) / 2)
}

# The limits of `t2` and `q`, which share the chance of a false alarm unless no `q` is left.
distance_limits <- function(distances, ncomp, level) {
  t2 <- distances$t2[, ncomp]
  q <- distances$q[, ncomp]
  share <- if (max(q) > 0) sqrt(level) else level
  c(t2 = upper_quantile(t2, share), q = upper_quantile(q, share))
}

# Below which a new value falls with this chance. With too few values beyond it, a power of them is
# taken to be normal (Box and Cox), which follows chi-squared and heavier tails alike.
upper_quantile <- function(values, chance) {
  n <- length(values)
  if (n * (1 - chance) >= 10 || min(values) <= 0 || min(values) == max(values)) {
    return(unname(stats::quantile(values, chance, type = 6L)))
  }
  logs <- log(values) - mean(log(values))
  powers <- seq(-0.95, 1, by = 0.1)
  transformed <- scale_columns(expm1(outer(logs, powers)), 1 / powers)
  spreads <- apply(transformed, 2L, stats::sd)
  best <- which.min(spreads)
  limit <- mean(transformed[, best]) + stats::qt(chance, n - 1) * sqrt(1 + 1 / n) * spreads[best]
  # A negative power can put the limit at infinity. No tail is taken to be heavier than Pareto's.
  min(
    exp(mean(log(values))) * max(1 + powers[best] * limit, 0)^(1 / powers[best]),
    max(values) * max(1, 1 / (n * (1 - chance)))
  )
}

# What `drop_data()` keeps, for every number of components. It is NULL if the rows are already gone.
calibration_of <- function(fit, caller) {
  count <- ncol(fit$projection %||% fit$rotation)
  distances <- if (fit$nobs >= least_calibrated) {
    tryCatch(held_out_distances(fit, count, caller), pcridge_error = function(error) {
      if (!is.null(fit$scores)) {
        warn("The fit keeps no limits for new rows. %s", conditionMessage(error))
      }
      NULL
    })
  }
  limits <- function(level) {
    vapply(
      seq_len(most_calibrated(fit)),
      distance_limits,
      c(0, 0),
      distances = distances,
      level = level
    )
  }
  list(
    limits = if (!is.null(distances)) lapply(kept_levels, limits),
    noise = if (!is.null(distances)) noise_of(distances),
    conformal = if (!is.null(fit$validation$pred)) {
      conformal_quantiles(held_out_rows(fit, seq_len(count), "held-out residuals"), kept_levels)
    }
  )
}

least_calibrated <- 5L
