# Solves many responses, together where they can share their work, and joins the results.

# What the core gives for one pattern. `request` has the `lambda` to validate or, with no such plan,
# those `chosen` for each response. If it has neither, `share_grid()` is given the ends of each
# response's own grid.
solve_pattern <- function(design, spec, pattern, plan, request, trace = FALSE) {
  design <- pattern_design(design, pattern)
  plan <- pattern_plan(plan, design, pattern)
  solve <- if (shares_work(design, spec, plan, length(pattern$columns))) {
    solve_together
  } else {
    solve_singly
  }
  found <- solve(design, spec, pattern$columns, plan, request, trace)
  count <- length(pattern$columns)
  found$weights <- rep(total_weight(design), count)
  found$observed <- rep(weighted_rows(design), count)
  if (plan$method == "REML") {
    reml <- new_reml(found, found$scaling, spec$steps, design)
    found[c("variances", "explained")] <- list(reml$variances, reml$spreads * reml$slope_variances)
  }
  found
}

# Sharing needs each training set's whole spectrum, and fits that are linear in y. Leaving single
# rows out, each response has a formula of its own, which only very many can beat.
shares_work <- function(design, spec, plan, count) {
  side <- min(design$n, design$p)
  by_row <- plan$method == "LOO" && is.null(plan$resampling$groups)
  side <= largest_spectrum &&
    is.null(spec$limits) &&
    (!by_row || (2 * count > side && design$n * (design$p / 8 + 100) < 80 * side^2))
}

solve_together <- function(design, spec, columns, plan, request, trace) {
  rule <- plan$rule
  draws <- lapply(plan$resampling$draws, core_draw, FALSE)
  found <- run_core(
    core_per_response,
    core_data(design, spec$steps$centre, numeric(design$n)),
    spec$steps,
    list(values = design$y, columns = columns, offset = design$offset %||% matrix(0, design$n, 0L)),
    list(
      lambda = as.double(request$lambda),
      chosen = rbind(request$chosen[columns]) %||% matrix(0, 0L, 0L),
      share_grid = request$share_grid,
      units = spec$units,
      criterion = if (length(draws) > 0L) "CV" else plan$method,
      absolute = isFALSE(rule$measure$squared),
      grouped = isTRUE(rule$grouped),
      predictions = "predictions" %in% rule$keep,
      observations = weighted_rows(design)
    ),
    draws,
    trace = trace
  )
  found$fits <- lapply(found$fits, from_y_origin, design$moments$y_origin[columns])
  if (!is.null(found$predictions) && !is.null(design$offset)) {
    offset <- take_rows(design$offset, plan$resampling$draws[[1L]]$rows %||% TRUE)
    found$predictions <- found$predictions + c(offset[, pmin(columns, ncol(offset))])
  }
  found
}

solve_singly <- function(design, spec, columns, plan, request, trace) {
  fit_one <- function(r, lambda, plan) {
    y <- as_double(design$y[, r, drop = FALSE])
    design$y <- replace(y, is.na(y), y[!is.na(y)][1L])
    design$offset <- design$offset[, min(r, ncol(design$offset)), drop = FALSE]
    design$moments$y_origin <- design$moments$y_origin[r]
    design$y_names <- design$y_names[r]
    grid <- list(lambda = as.double(lambda), nlambda = 2L)
    suppressWarnings(fit_ridge(design, spec, ridge_training(design, spec), grid, plan, trace))
  }
  lambda <- request$lambda
  if (length(c(lambda, request$chosen)) == 0L) {
    own <- vapply(columns, function(r) fit_one(r, NULL, no_plan)$lambda, c(0, 0))
    lambda <- request$share_grid(own * c(1, 0.1))
    if (plan$method == "none") {
      return(list())
    }
  }
  bind_responses(
    lapply(columns, function(r) {
      as_response_results(fit_one(r, request$chosen[r] %||% lambda, plan))
    }),
    as.list(seq_along(columns))
  )
}

# An ordinary fit of one response, in the form that the core gives for many.
as_response_results <- function(fit) {
  path <- path_of(fit)
  at <- function(l) {
    list(
      lambda = path$lambda[l],
      slopes = unname(path$beta[, l, drop = FALSE]),
      at_origin = path$at_origin[l],
      intercepts = path$a0[[l]],
      deviances = path$errors[l],
      df = path$effective_df[l] %||% NA_real_
    )
  }
  list(
    scaling = list(
      origin = path$origin,
      centre = path$centre,
      deviation = path$scale,
      spread = path$spread
    ),
    lambda = path$lambda,
    means = cbind(fit$cvm),
    errors = cbind(fit$cvsd),
    predictions = unname(fit$fit.preval),
    fits = lapply(fit$index %||% 1L, at),
    least = fit$cvm[fit$index[1L]],
    ratios = path$penalty_ratio,
    null_deviances = path$nulldev
  )
}

# Joins results for the given `columns` of the responses, at the origin of the first.
bind_responses <- function(parts, columns) {
  whole <- parts[[1L]]
  if (length(parts) == 1L) {
    return(whole)
  }
  order <- order(unlist(columns))
  bind <- function(pieces, name) {
    values <- lapply(pieces, `[[`, name)
    if (is.matrix(values[[1L]])) {
      do.call(cbind, values)[, order, drop = FALSE]
    } else {
      unlist(values)[order]
    }
  }
  for (name in setdiff(names(whole), c("scaling", "lambda", "predictions", "fits"))) {
    whole[name] <- list(bind(parts, name))
  }
  whole$fits <- lapply(seq_along(whole$fits), function(m) {
    own <- lapply(parts, function(part) {
      at_origin_of(part$fits[[m]], part$scaling$origin, whole$scaling$origin)
    })
    lapply(stats::setNames(nm = names(own[[1L]])), bind, pieces = own)
  })
  if (!is.null(whole$predictions)) {
    places <- Map(
      function(own) outer(own, (seq_along(whole$lambda) - 1L) * length(order), `+`),
      columns
    )
    whole$predictions <- do.call(cbind, lapply(parts, `[[`, "predictions"))[,
      order(unlist(places)),
      drop = FALSE
    ]
  }
  whole
}

at_origin_of <- function(fits, from, to) {
  fits$at_origin <- fits$at_origin + c(crossprod(to - from, fits$slopes))
  fits
}

solve_responses <- function(design, spec, plan, request, trace = FALSE) {
  parts <- lapply(design$patterns, function(pattern) {
    solve_pattern(design, spec, pattern, plan, request, trace)
  })
  found <- bind_responses(parts, lapply(design$patterns, `[[`, "columns"))
  found$scales <- do.call(cbind, lapply(parts, function(part) part$scaling$deviation))
  found
}
