# All that the core needs to fit again at another penalty.
ridge_training <- function(design, steps, model) {
  gaussian <- is_gaussian(model$family)
  if (!gaussian) {
    check_outcomes(design, model$family)
  }
  list(
    data = core_data(design, steps$centre, if (gaussian) minus_offset(design) else design$y),
    steps = steps,
    family = model$family,
    units = model$units,
    textbook = model$textbook,
    offset = design$offset,
    observations = weighted_rows(design),
    row_names = design$row_names,
    x_shift = design$x_shift,
    y_shift = design$y_shift
  )
}

solve_ridge <- function(
  training,
  lambda,
  nlambda = 0L,
  foldid = integer(),
  keep = FALSE,
  spectrum = FALSE,
  trace = FALSE
) {
  data <- training$data
  data$folds <- foldid
  request <- list(
    lambda = lambda,
    nlambda = nlambda,
    observations = training$observations,
    units = training$units,
    keep = keep,
    spectrum = spectrum,
    family = training$family
  )
  if (!is_gaussian(training$family)) {
    offset <- matrix(training$offset %||% 0, nrow(data$y), ncol(data$y))
    return(run_core(core_glm, data, training$steps, request, offset, trace = trace))
  }
  results <- run_core(core_ridge, data, training$steps, request, training$summary, trace = trace)
  if (!is.null(training$y_shift)) {
    results$levels <- results$levels + training$y_shift
    results$intercepts <- results$intercepts +
      training$y_shift -
      colSums(results$slopes * training$x_shift)
  }
  results
}

fit_ridge <- function(design, training, grid, plan, trace) {
  run <- function(lambda, draw) {
    solve_ridge(
      training,
      lambda,
      grid$nlambda,
      draw$foldid %||% integer(),
      plan$by_row,
      plan$method == "GCV",
      trace
    )
  }
  results <- run(grid$lambda, if (length(plan$draws) > 0L) plan$draws[[1L]])
  warn_of_constants(results, design$names)
  path <- new_ridge(results, design, training)
  if (plan$method == "none") {
    return(path)
  }
  if (plan$method == "GCV") {
    return(new_cv(path, plan, list(score_gcv(path, results))))
  }
  scores <- lapply(seq_along(plan$draws), function(i) {
    draw <- plan$draws[[i]]
    score_folds(if (i == 1L) results else run(path$lambda, draw), draw, plan, path, design)
  })
  new_cv(path, plan, scores)
}

new_ridge <- function(results, design, training) {
  lambda <- c(results$lambda)
  labels <- penalty_labels(results, NULL)
  responses <- design$y_names
  several <- training$family %in% c("mgaussian", "multinomial")
  slopes <- function(r) results$slopes[, seq(r, by = length(responses), along.with = lambda)]
  deviances <- matrix(results$deviances, ncol = length(lambda))
  if (!is.null(results$summary_scatter)) {
    training$summary <- list(
      weight = sum(training$data$weights),
      mean = results$summary_mean,
      scatter = results$summary_scatter
    )
  }
  fit <- list(
    a0 = if (several) {
      shaped(results$intercepts, responses, labels)
    } else {
      stats::setNames(c(results$intercepts), labels)
    },
    beta = if (several) {
      lapply(stats::setNames(seq_along(responses), responses), function(r) {
        shaped(slopes(r), design$names, labels)
      })
    } else {
      shaped(results$slopes, design$names, labels)
    },
    df = rep(sum(training$steps$factor > 0) - length(results$constant), length(lambda)),
    dim = c(design$p, length(lambda)),
    lambda = lambda,
    dev.ratio = explained_share(colSums(deviances), c(results$null_deviance)),
    nulldev = c(results$null_deviance),
    offset = !is.null(design$offset),
    classnames = design$classes,
    family = training$family,
    responses = responses,
    levels = matrix(results$levels, ncol = length(lambda)),
    errors = deviances,
    scale = c(results$deviation),
    penalty_ratio = c(results$penalty_ratio),
    terms = if (is.null(design$blueprint$runs)) design$blueprint$terms,
    training = training
  )
  structure(c(fit, common_fields(design, results)), class = "pcridge_ridge")
}
