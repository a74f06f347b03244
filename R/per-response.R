# A penalty for each response. The responses may be too many to copy, so nothing here does.

# As `with_response()`, but the responses may have gaps. `patterns` lists those with the same gaps:
# their `columns`, and the rows that are `missing`.
with_each_response <- function(design, family) {
  if (!family$linear) {
    abort("`per_response` is for numeric responses, but `family` is \"%s\".", family$label)
  }
  refuse_survival(check_has_response(design), design$y_name)
  if (!is.matrix(design$y) || !is.numeric(design$y) || is.object(design$y)) {
    design$y <- as_double_matrix(design$y, design$y_name, design$n)
  }
  check_enough_rows(design)
  design <- with_response_names(design)
  unit <- run_core(core_survey, design$y, FALSE)$unit
  missing <- rep(list(integer()), ncol(design$y))
  for (r in which(is.na(unit) | abs(log10(unit)) > 140)) {
    missing[[r]] <- which(is.na(design$y[, r]))
    rows <- setdiff(seq_len(design$n), missing[[r]])
    if (length(weighted(design, rows)) < 2L) {
      abort("The response `%s` has fewer than 2 values to learn from.", design$y_names[r])
    }
    code_numbers(design$y[rows, r], design$y_names[r], design$selection$kept[rows] %||% rows)
  }
  keys <- vapply(missing, paste, "", collapse = " ")
  columns <- unname(split(seq_along(keys), match(keys, keys[order(lengths(missing))])))
  design$patterns <- lapply(columns, function(own) {
    list(columns = own, missing = missing[[own[1L]]])
  })
  design
}

# An `na.action` that keeps a row for as long as any of its responses is known.
sparing_gaps <- function(na_action) {
  function(frame) {
    y <- frame[[1L]]
    places <- frame[["(row)"]]
    frame[[1L]] <- ifelse(rowSums(!is.na(as.matrix(y))) > 0L, 0, NA)
    frame <- match.fun(na_action %||% stats::na.pass)(frame)
    frame[[1L]] <- take_rows(y, match(frame[["(row)"]], places))
    frame
  }
}

# The design of one pattern, whose missing rows have no weight.
pattern_design <- function(design, pattern) {
  if (length(pattern$missing) > 0L) {
    design$weights <- replace(design$weights %||% rep(1, design$n), pattern$missing, 0)
  }
  design
}

# The plan as it would be if the pattern's missing rows had never been given.
pattern_plan <- function(plan, design, pattern) {
  if (length(pattern$missing) == 0L || length(plan$resampling$draws) == 0L) {
    return(plan)
  }
  plan$resampling$draws <- lapply(plan$resampling$draws, function(draw) {
    draw$weights <- c(rowsum(design$weights[draw$rows %||% TRUE], draw$fold))
    trained <- vapply(draw$splits, function(split) sum(design$weights[split$train]), 0)
    if (sum(draw$weights > 0) < 1L + is.null(draw$splits) || any(trained == 0)) {
      refuse_folds(
        "The known values of `%s` leave no rows to fit, or none to test. Use other folds.",
        design$y_names[pattern$columns[1L]]
      )
    }
    draw
  })
  draw <- plan$resampling$draws[[1L]]
  known <- draw$fold[!(draw$rows %||% seq_len(design$n)) %in% pattern$missing]
  grouped <- groups_rows(design, list(fold = known, weights = unique(known)), plan$asked_grouped)
  plan$rule <- new_rule(plan$rule$family, plan$rule$measure, grouped, plan$rule$keep)
  plan
}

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

# Sharing needs each training set's whole spectrum, and fits that are linear in y.
# Leaving single rows out, each response has a
# formula of its own, which only very many can beat.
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
