# The data that the core needs to fit again at another penalty.
ridge_training <- function(design, spec, plan = no_plan) {
  y <- if (spec_family(spec)$linear) minus_offset(design) else design$y
  list(
    data = core_data(design, spec$steps$centre, y),
    offset = design$offset,
    totals = design$totals,
    observations = weighted_rows(design),
    row_names = design$row_names,
    na_action = design$selection$na_action,
    x_origin = design$x_origin,
    y_origin = design$moments$y_origin,
    resampling = if (has_rows(design)) first_draw(plan$resampling)
  )
}

# What is needed to hold the same rows out again.
first_draw <- function(resampling) {
  if (length(resampling$draws) > 0L) list(draws = resampling$draws[1L], groups = resampling$groups)
}

solve_ridge <- function(
  spec,
  training,
  lambda,
  nlambda = 0L,
  scorer = no_scorer,
  freedom = FALSE,
  trace = FALSE,
  reml = FALSE,
  df = numeric()
) {
  request <- list(
    lambda = lambda,
    nlambda = nlambda,
    observations = training$observations,
    units = spec$units,
    freedom = freedom,
    reml = reml,
    df = df
  )
  family <- spec_family(spec)
  if (!is.null(spec$limits)) {
    solve_bounded(spec, training, request, scorer, trace)
  } else if (family$linear) {
    solve_linear(training, spec$steps, request, scorer, trace)
  } else {
    solve_likelihood(family, training, spec$steps, request, scorer, trace)
  }
}

# A default grid is `searched` for a better penalty, unless REML has found the best.
fit_ridge <- function(
  design,
  spec,
  training,
  grid,
  plan,
  trace,
  searched = length(grid$lambda) == 0L
) {
  by_gcv <- plan$method == "GCV"
  by_reml <- plan$method == "REML"
  fit_at <- function(lambda) {
    scorer <- new_scorer(design, plan$resampling, plan$rule)
    results <- solve_ridge(spec, training, lambda, grid$nlambda, scorer, by_gcv, trace, by_reml)
    if (identical(lambda, grid$lambda)) {
      warn_of_constants(results$scaling, design$names)
    }
    path <- new_ridge(results, design, spec, training)
    if (plan$method == "none") {
      return(path)
    }
    scores <- if (by_gcv) {
      score_gcv(path, results$freedom)
    } else if (by_reml) {
      score_reml(path, results, design)
    } else {
      scorer$scores()
    }
    new_cv(path, design, plan, scores)
  }
  fit <- if (searched && length(plan$resampling$draws) > 0L && spec_family(spec)$has_edge) {
    fit_reachable(fit_at, grid$lambda, function() {
      solve_ridge(spec, training, grid$lambda, grid$nlambda)$lambda
    })
  } else {
    fit_at(grid$lambda)
  }
  if (searched && !plan$method %in% c("none", "REML")) {
    search_grid(fit, fit_at, plan$rule$measure)
  } else {
    fit
  }
}

new_ridge <- function(results, design, spec, training) {
  lambda <- results$lambda
  labels <- penalty_labels(results, NULL)
  responses <- design$y_names
  family <- spec_family(spec)
  several <- family$several
  slopes <- function(r) results$slopes[, seq(r, by = length(responses), along.with = lambda)]
  deviances <- matrix(results$deviances, ncol = length(lambda))
  training$summary <- results$summary
  total <- total_squares(training$data$y, design$weights)
  fit <- list(
    a0 = if (several) {
      shaped(results$intercepts, responses, labels)
    } else {
      stats::setNames(results$intercepts, labels)
    },
    beta = if (several) {
      lapply(stats::setNames(seq_along(responses), responses), function(r) {
        shaped(slopes(r), design$names, labels)
      })
    } else {
      shaped(results$slopes, design$names, labels)
    },
    df = rep(sum(spec$steps$factor > 0) - length(results$scaling$constant), length(lambda)),
    dim = c(design$p, length(lambda)),
    lambda = lambda,
    dev.ratio = if (isTRUE(spec$standardize_response)) {
      colMeans(explained_share(deviances, total))
    } else {
      explained_share(colSums(deviances), results$null_deviance)
    },
    nulldev = results$null_deviance,
    offset = !is.null(design$offset),
    classnames = design$classes,
    family = family$label,
    responses = responses,
    at_origin = matrix(results$at_origin, ncol = length(lambda)),
    errors = deviances,
    scale = results$scaling$deviation,
    penalty_ratio = results$penalty_ratio,
    terms = if (is.null(design$blueprint$runs)) design$blueprint$terms,
    effective_df = if (!is.null(results$freedom)) results$freedom$rank - results$freedom$removed,
    weight = total_weight(design),
    total = total,
    spec = spec,
    training = training
  )
  structure(c(fit, common_fields(design, results$scaling)), class = "pcridge_ridge")
}

solve_linear <- function(training, steps, request, scorer, trace) {
  found <- run_core(
    core_linear_ridge,
    training$data,
    steps,
    request,
    scorer,
    training$summary,
    trace = trace
  )
  results <- found$path
  results$summary <- found$summary
  from_y_origin(results, training$y_origin)
}

# The responses of moments are measured from an origin of their own.
from_y_origin <- function(fits, origin) {
  for (name in if (!is.null(origin)) c("at_origin", "intercepts")) {
    fits[[name]] <- fits[[name]] + origin
  }
  fits
}

solve_likelihood <- function(family, training, steps, request, scorer, trace) {
  run_core(
    core_likelihood_ridge,
    training$data,
    steps,
    request,
    scorer,
    family$likelihood,
    link_offset(training, family),
    trace = trace
  )
}

# Least squares has taken its offset from `y`.
link_offset <- function(training, family) {
  y <- training$data$y
  matrix((if (!family$linear) training$offset) %||% 0, nrow(y), ncol(y))
}
