# One draw for each repeat: its `segments`, their `foldid`, and each fold's `weights` and `sizes`.
draw_segments <- function(design, plan) {
  random <- plan$method == "CV" &&
    !is.list(plan$segments) &&
    is.null(design$foldid) &&
    identical(pmatch(plan$type[1L], "random"), 1L)
  repeats <- check_repeats(plan$repeats, random)
  if (plan$method == "none") {
    return(list())
  }
  if (!is.null(design$foldid)) {
    check_stored_folds(design, plan$method, plan$segments %||% plan$length)
    segments <- structure(vector("list", length(design$fold_sizes)), type = "stored")
    return(list(list(
      segments = segments,
      foldid = design$foldid,
      sizes = design$fold_sizes,
      weights = weigh_folds(design, design$foldid, "moments()")
    )))
  }
  lapply(seq_len(repeats), function(i) {
    segments <- find_segments(design, plan$method, plan$segments, plan$type, plan$length)
    foldid <- segments_to_foldid(segments)
    list(
      segments = segments,
      foldid = foldid,
      weights = weigh_folds(design, foldid, "segments"),
      sizes = tabulate(if (is.null(design$weights)) foldid else foldid[design$weights > 0])
    )
  })
}

# pls's `validation` list. `runs` holds the core's results for each draw.
new_validation <- function(fit, draws, runs) {
  labels <- dimnames(fit$coefficients)
  first <- runs[[1L]]
  fold_weights <- unlist(lapply(draws, `[[`, "weights"))
  stacked <- function(name) do.call(rbind, lapply(runs, `[[`, name))
  errors <- stacked("fold_errors")
  weight <- fit$training$weight
  # Weights that sum to less than the number of rows are shares, not counts.
  count <- max(weight, fit$nobs)
  mean_errors <- sum_responses(errors, length(labels[[2L]])) / fold_weights
  list(
    method = "CV", # For leave-one-out too, as pls's functions expect.
    pred = if (!is.null(fit$fitted.values)) {
      plus_offset(
        shaped(first$predictions, rownames(fit$scores), labels[[2L]], labels[[3L]]),
        fit$offset
      )
    },
    coefficients = if (length(first$jackknife) > 0L) {
      shaped(
        first$jackknife,
        labels[[1L]],
        labels[[2L]],
        labels[[3L]],
        paste("Seg", seq_along(draws[[1L]]$segments))
      )
    },
    gammas = NULL,
    PRESS0 = stats::setNames(fit$training$total * (count / (count - 1))^2, labels[[2L]]),
    PRESS = shaped(colSums(errors) / length(runs), labels[[2L]], labels[[3L]]),
    adj = shaped(
      colSums(fold_weights * stacked("overall_errors")) / weight^2 / length(runs),
      labels[[2L]],
      labels[[3L]]
    ),
    segments = draws[[1L]]$segments,
    ncomp = fit$ncomp,
    repeats = length(runs),
    fold_errors = shaped(mean_errors[fold_weights > 0, ], NULL, labels[[3L]])
  )
}
