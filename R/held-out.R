# The held-out predictions of a validated fit, from its first draw: the `y`, `weights` and `groups`
# of the tested rows, and their `links` for the `models`, which are penalties or components.
held_out_rows <- function(fit, models, what) {
  if (inherits(fit, "pcridge_pcr_glm")) {
    return(held_out_components(fit, models, what))
  }
  if (inherits(fit, "mvr")) {
    validation <- validation_of(fit)
    refuse_without_rows(fit, what)
    check_components(models, fit, "ncomp")
    links <- matrix(validation$pred[,, models], nrow(validation$pred))
    return(tested_rows(observed(fit), fit$weights, validation$groups, validation$rows, links))
  }
  training <- require_training(fit, what)
  draw <- training$resampling$draws[[1L]]
  if (is.null(draw)) {
    abort(
      c(
        "The fit has no folds to give %s: it was not validated, or only by GCV or REML, or was",
        "saved by pcridge 0.1. Fit it with `validation = \"CV\"` or \"LOO\"."
      ),
      what
    )
  }
  grid <- sort(unique(models), decreasing = TRUE)
  links <- NULL
  scorer <- list(
    draws = list(core_draw(draw, predictions = TRUE)),
    score = function(found) links <<- in_draw_order(found$predictions, draw)
  )
  solve_ridge(fit$spec, training, grid, scorer = scorer)
  links <- links[, model_columns(match(models, grid), length(fit$responses)), drop = FALSE]
  offset <- if (!is.null(training$offset)) take_rows(training$offset, draw$rows %||% TRUE)
  tested_rows(
    if (family_of(fit)$has_times) {
      cbind(training$data$y, training$data$times)
    } else {
      ridge_observed(fit)
    },
    training$data$weights,
    training$resampling$groups,
    draw$rows,
    plus_offset(links, offset)
  )
}

tested_rows <- function(y, weights, groups, rows, links) {
  rows <- rows %||% seq_len(nrow(y))
  list(
    y = take_rows(y, rows),
    weights = weights[rows] %||% rep(1, length(rows)),
    groups = groups[rows],
    links = links
  )
}

# The levels at which a fit keeps its limits once it has no rows.
kept_levels <- c(0.8, 0.9, 0.95, 0.99)

kept_level <- function(level) {
  place <- match(round(level, 10L), kept_levels)
  if (is.na(place)) {
    refuse_rows(
      "`level` is %s, but after `drop_data()` it must be %s.",
      level,
      enumerate(kept_levels, "or")
    )
  }
  place
}

# The half-width of a conformal interval, for each response.
conformal_reach <- function(posterior, level) {
  fit <- posterior$fit
  kept <- fit$calibration$conformal
  reach <- if (is.null(kept)) {
    conformal_quantiles(
      held_out_rows(fit, posterior$ncomp %||% posterior$lambda, "held-out residuals"),
      level
    )
  } else {
    check_components(posterior$ncomp, fit, "ncomp")
    kept[kept_level(level), model_columns(posterior$ncomp, length(posterior$responses))]
  }
  if (anyNA(reach)) {
    abort(
      c(
        "A conformal interval at the level %s needs at least %s held-out rows, or groups of them.",
        "Lower `level`."
      ),
      level,
      ceiling(level / (1 - level) - 1e-9)
    )
  }
  c(reach)
}

# Quantiles of the residuals' sizes, with a row for each level. Each group has one share of the
# weight, and the new row another, as if its residual were the largest. NA if it would be reached.
conformal_quantiles <- function(held_out, levels) {
  used <- held_out$weights > 0
  groups <- if (is.null(held_out$groups)) {
    seq_len(sum(used))
  } else {
    as.integer(factor(held_out$groups[used]))
  }
  shares <- 1 / (tabulate(groups)[groups] * (max(groups) + 1))
  sizes <- abs(held_out$links - c(held_out$y))[used, , drop = FALSE]
  quantiles <- apply(sizes, 2L, function(size) {
    order <- order(size)
    size[order][findInterval(levels - 1e-12, cumsum(shares[order])) + 1L]
  })
  # Rounded, so that a fit which keeps them keeps no row's own value.
  signif(matrix(quantiles, length(levels)), 11L)
}
