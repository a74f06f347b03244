# A penalty for each response. The responses may be too many to copy, so nothing here does.

# One grid that holds each response's own, whose `ends` are the columns, and is as fine as those.
shared_grid <- function(ends, count) {
  ends <- log(ends[, !is.na(ends[1L, ]), drop = FALSE])
  if (ncol(ends) == 0L) {
    ends <- log(cbind(c(1e3, 1e-2)))
  }
  stretch <- min(diff(range(ends)) / max(ends[1L, ] - ends[2L, ]), 100)
  exp(seq(max(ends), min(ends), length.out = 1L + round((count - 1L) * stretch)))
}

fit_per_response <- function(design, spec, grid, plan, trace) {
  if (plan$method == "none") {
    abort("`per_response` chooses penalties by validation, so `validation` cannot be \"none\".")
  }
  request <- list(lambda = grid$lambda, share_grid = function(ends) shared_grid(ends, grid$nlambda))
  if (length(grid$lambda) == 0L && length(design$patterns) > 1L) {
    ends <- NULL
    gather <- list(share_grid = function(own) (ends <<- cbind(ends, own))[, 1L])
    for (pattern in design$patterns) {
      solve_pattern(design, spec, pattern, no_plan, gather)
    }
    request$lambda <- request$share_grid(ends)
  }
  found <- solve_responses(design, spec, plan, request, trace)
  warn_of_constants(found$scaling, design$names)
  new_per_response(found, design, spec, plan)
}

new_per_response <- function(found, design, spec, plan) {
  responses <- design$y_names
  by_response <- function(values) if (!is.null(values)) stats::setNames(values, responses)
  labels <- penalty_labels(found, NULL)
  fits <- stats::setNames(rep_len(found$fits, 2L), c("lambda.min", "lambda.1se"))
  draw <- first_draw(plan$resampling)$draws[[1L]]
  kept <- !is.null(found$predictions)
  design["frame"] <- list(NULL)
  pattern <- integer(length(responses))
  columns <- lapply(design$patterns, `[[`, "columns")
  pattern[unlist(columns)] <- rep(seq_along(columns), lengths(columns))
  fit <- list(
    lambda = found$lambda,
    cvm = shaped(found$means, labels, responses),
    cvsd = shaped(found$errors, labels, responses),
    cvup = shaped(found$means + found$errors, labels, responses),
    cvlo = shaped(found$means - found$errors, labels, responses),
    name = plan$name,
    lambda.min = by_response(fits$lambda.min$lambda),
    lambda.1se = by_response(fits$lambda.1se$lambda),
    index = shaped(
      match(rbind(fits$lambda.min$lambda, fits$lambda.1se$lambda), found$lambda),
      c("min", "1se"),
      responses
    ),
    fit.preval = if (kept) {
      shaped(found$predictions, design$row_names[draw$rows %||% TRUE], responses, labels)
    },
    foldid = if (kept) draw$fold,
    rows = if (kept) draw$rows,
    fits = fits,
    least = found$least,
    nulldev = by_response(found$null_deviances),
    tested_variances = tested_variances(design, spec, draw) %||%
      (found$null_deviances / found$weights),
    observed = by_response(found$observed),
    weights = found$weights,
    penalty_ratio = found$ratios,
    reml = if (plan$method == "REML") found[c("variances", "explained")],
    scales = found$scales,
    pattern = pattern,
    validation = describe_plan(plan, design),
    dim = c(design$p, length(responses)),
    family = spec$family,
    responses = responses,
    terms = if (is.null(design$blueprint$runs)) design$blueprint$terms,
    spec = spec,
    training = list(design = design, na_action = design$selection$na_action)
  )
  structure(c(fit, common_fields(design, found$scaling)), class = "pcridge_responses")
}

# What each response's validated error is a share of, where the null deviance does not tell.
tested_variances <- function(design, spec, draw) {
  if (spec$steps$centre && is.null(draw$splits)) {
    return(NULL)
  }
  rows <- draw$rows %||% seq_len(design$n)
  weights <- design$weights[rows] %||% rep(1, length(rows))
  variance <- function(r) {
    y <- design$y[rows, r] - (design$offset[rows, min(r, ncol(design$offset))] %||% 0)
    known <- !is.na(y)
    total_squares(cbind(y[known]), weights[known]) / sum(weights[known])
  }
  vapply(seq_len(ncol(design$y)), variance, 0)
}
