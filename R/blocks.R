# A penalty for each block of predictors. The search finds the blocks' relative penalties, which
# become the `penalty.factor` of an ordinary fit.

# Each predictor's block, as a factor.
block_labels <- function(blocks, design) {
  if (is.list(blocks)) {
    blocks <- labels_of_members(blocks, design)
  } else if (!is.atomic(blocks)) {
    abort("`blocks` must label the predictors, or list them, but it is %s.", describe(blocks))
  } else if (is.null(names(blocks)) && length(blocks) != design$p) {
    later <- unlist(lapply(design$blueprint$term_columns, `[`, -1L))
    terms <- cumsum(!seq_len(design$p) %in% later)
    blocks <- if (length(blocks) == max(terms)) blocks[terms] else blocks
  }
  labels <- by_predictor(blocks, design, "blocks")
  if (anyNA(labels)) {
    abort(
      "`blocks` has no block for %s. Give it one; `penalty.factor` can leave it unpenalised.",
      ticked(design$names[is.na(labels)])
    )
  }
  if (is.factor(labels)) droplevels(labels) else factor(labels, unique(c(labels)))
}

labels_of_members <- function(members, design) {
  columns <- lapply(members, chosen_columns, design, "blocks")
  listed <- unlist(lapply(columns, unique), use.names = FALSE)
  if (anyDuplicated(listed) > 0L) {
    abort("`blocks` has %s in two blocks.", ticked(design$names[listed[anyDuplicated(listed)]]))
  }
  labels <- class_names(matrix(0, 0L, length(members), dimnames = list(NULL, names(members))))
  owners <- rep(NA_integer_, design$p)
  owners[unlist(columns)] <- rep(seq_along(columns), lengths(columns))
  factor(labels[owners], labels)
}

# `spec_with()` gives the spec for any penalty factors. The user's `penalties` hold within a block.
fit_blocks <- function(design, spec_with, penalties, labels, grid, plan, trace) {
  if (plan$method == "none") {
    abort("`blocks` are tuned by validation, so `validation` cannot be \"none\".")
  }
  spec <- spec_with(penalties)
  training <- ridge_training(design, spec, plan)
  shared <- fit_ridge(design, spec, training, grid, plan, trace)
  found <- search_blocks(design, spec, training, labels, plan, shared$lambda.min)
  fit <- shared
  relative <- rep(1, nlevels(labels))
  kept <- found$variances > 0
  if (any(kept)) {
    relative <- 1 / found$variances
    relative <- relative / mean(relative[labels][kept[labels]])
    penalties <- ifelse(penalties > 0, penalties * relative[labels], 0)
    tuned <- spec_with(penalties)
    j <- which(kept[labels] & is.finite(spec$steps$factor) & spec$steps$factor > 0)[1L]
    best <- (tuned$steps$factor[j] / spec$steps$factor[j])^2 / found$variances[labels[j]]
    grid$lambda <- grid_through(best, sum(found$variances * found$traces), grid$nlambda)
    fit <- suppressWarnings(fit_ridge(design, tuned, training, grid, plan, trace, TRUE))
    relative <- 1 / (best * found$variances)
  }
  path <- fit$glmnet.fit
  is_free <- c(rowsum(penalties, labels)) == 0
  fit$penalty.factor <- stats::setNames(penalties, design$names)
  fit$blocks <- data.frame(
    block = levels(labels),
    predictors = tabulate(labels),
    lambda = replace(ifelse(is.finite(relative), fit$lambda.min * relative, Inf), is_free, 0),
    df = NA_real_
  )
  fit$block_labels <- labels
  if (has_cheap_df(design)) {
    fit$blocks <- with_block_df(fit)
  }
  if (!is.null(fit$reml)) {
    fit$reml$spreads <- c(rowsum(scaled_variances(path, path$spec$steps), labels))
  }
  fit
}

# From a nearly null fit, for data whose trace is `reach` times the shift, to a tenth of `best`.
grid_through <- function(best, reach, count) {
  above <- log(1e3 * max(reach, 1))
  step <- (above + log(10)) / max(count - 1L, 1L)
  best * exp(step * (min(round(above / step), count - 1L) - seq_len(count) + 1L))
}

# The `handle` of a criterion in the core, which the caller must release, and the blocks' `traces`.
block_criterion <- function(spec, training, labels, criterion, draws = list()) {
  family <- spec_family(spec)
  request <- list(
    labels = as.integer(labels),
    units = spec$units,
    criterion = criterion,
    observations = training$observations
  )
  found <- run_core(
    core_blocks,
    training$data,
    spec$steps,
    request,
    lapply(draws, core_draw, FALSE),
    family$likelihood,
    link_offset(training, family)
  )
  oldClass(found$handle) <- oldClass(family$likelihood)
  found
}

# The reciprocals of the best penalties, as `variances`, and the blocks' `traces`.
search_blocks <- function(design, spec, training, labels, plan, shared) {
  family <- spec_family(spec)
  by_formula <- plan$method != "CV" && is.null(plan$resampling$groups) && family$linear
  draws <- if (!by_formula) plan$resampling$draws
  found <- block_criterion(spec, training, labels, if (by_formula) plan$method else "CV", draws)
  on.exit(release_blocks(found$handle))
  # A place is linear in a small variance, so that zero is reached, and logarithmic in a large one.
  knees <- sqrt(pmin(tabulate(labels), training$observations))
  units <- ifelse(found$traces > 0, knees / found$traces, 0)
  rows <- if (family$linear) training$observations else total_weight(design)
  most <- log1p((if (family$linear) most_reach else 1e5 * rows) / knees)
  criterion <- function(places) {
    at <- run_core(core_block_criterion, found$handle, units * expm1(places))
    at$gradient <- at$gradient * units * exp(places)
    if (plan$method == "REML") at else as_likelihood(at, training$observations)
  }
  # REML's optimum is itself a result. Any other need only predict as well, to about five digits.
  tolerance <- if (plan$method == "REML") 1e-9 else min(max(training$observations / 2e5, 1e-3), 0.1)
  search <- function(start) minimise(criterion, pmin(start, most), most, tolerance)
  # Each block starts by explaining an equal share of the variance. That may end in a worse
  # minimum than one shared penalty gives.
  best <- search(log1p(rows / length(knees) / knees))
  as_one <- pmin(log1p(ifelse(units > 0, 1 / (shared * units), 0)), most)
  if (criterion(as_one)$value < best$value) {
    best <- search(as_one)
  }
  list(variances = units * expm1(best$places), traces = found$traces)
}

# A loss on the scale of a log-likelihood, where a difference of one matters.
as_likelihood <- function(at, rows) {
  loss <- max(at$value, .Machine$double.xmin)
  list(value = rows / 2 * log(loss), gradient = rows / 2 * at$gradient / loss)
}

minimise <- function(criterion, start, most, tolerance) {
  last <- c(criterion(start), list(places = start))
  at <- function(places) {
    if (!identical(places, last$places)) {
      last <<- c(criterion(places), list(places = places))
    }
    last
  }
  if (!is.finite(last$value)) {
    return(last)
  }
  # Far from zero, the value's relative tolerance is an absolute one.
  level <- last$value + 1e4
  found <- stats::nlminb(
    start,
    function(places) at(places)$value - level,
    function(places) at(places)$gradient,
    lower = 0,
    upper = most,
    control = list(
      rel.tol = tolerance / 1e4,
      sing.tol = 0,
      iter.max = 500L,
      eval.max = 1e3
    )
  )
  list(places = found$par, value = found$objective + level)
}

# Of a block's trace over its shift. Beyond it, the penalty is lost to rounding.
most_reach <- 1e12

# A search costs about this many passes over x, and below this much work nobody waits.
search_passes <- 1e3
unnoticed_work <- 3e7

# Otherwise the degrees of freedom could take longer than the search, and are left to `summary()`.
has_cheap_df <- function(design) {
  stored <- if (isS4(design$x)) length(design$x@x) else as.double(design$n) * design$p
  min(design$n, design$p)^3 <= max(search_passes * stored, unnoticed_work)
}

# A fit's table of blocks, if it has one, with their degrees of freedom where those can be had.
with_block_df <- function(fit) {
  if (anyNA(fit$blocks$df) && has_spectrum(fit$glmnet.fit)) {
    fit$blocks$df <- block_df(fit$glmnet.fit, fit$block_labels, fit$lambda.min)
  }
  fit$blocks
}

block_df <- function(path, labels, lambda) {
  path$training <- training_of(path)
  free <- tabulate(labels[is.infinite(path$spec$steps$factor)], nlevels(labels))
  if (family_of(path)$linear) {
    found <- block_criterion(path$spec, path$training, labels, "df")
    on.exit(release_blocks(found$handle))
    variances <- rep(min(1 / lambda, most_reach / max(found$traces, 1e-290)), nlevels(labels))
    return(free + variances * run_core(core_block_criterion, found$handle, variances)$gradient)
  }
  path$held <- new_handle(new.env())
  multiplier <- spectrum_of(path)$multiplier
  variances <- coefficient_variances(ridge_posterior(path, lambda))[-1L, , drop = FALSE]
  dimension <- max(ncol(variances) - 1L, 1L)
  shrunk <- lambda * path$penalty_ratio * rowSums(variances) / multiplier^2
  free * dimension + c(rowsum(ifelse(multiplier > 0, pmax(dimension - shrunk, 0), 0), labels))
}
