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
new_validation <- function(fit, method, draws, runs) {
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
    method = method,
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

#' Cross-validate a fit, preprocessing included
#'
#' Repeats the call that made `object` on each training set. Unlike `validation = "CV"`, this also
#' refits terms that learn from the data, such as `pls::msc()`, `poly()` and `scale()`.
#'
#' @param object A fit from [pcr()] or from pls. The data that its call names must still exist.
#' @inheritParams pcr
#' @param ... Not used.
#' @return `object` with a new `validation` element.
#' @examples
#' fit <- pcr(R ~ poly(Ex0, 3) + Ed + X, data = crime, scale = TRUE)
#' RMSEP(crossval(fit, segments = 5))
#' @export
crossval <- function(
  object,
  segments = NULL,
  segment.type = "random",
  length.seg = NULL,
  jackknife = FALSE,
  trace = FALSE,
  ...
) {
  refuse_unknown(...)
  check_mvr(object)
  caller <- parent.frame()
  plan <- list(
    method = "CV",
    segments = segments,
    type = segment.type,
    length = length.seg,
    repeats = 1L
  )
  call <- object$call
  call[c("validation", "segments", "segment.type", "length.seg", "jackknife", "repeats")] <- NULL
  variables <- as.list(attr(object$blueprint$terms, "variables"))[-1L]
  if (inherits(object, "pcridge_pcr") && all(vapply(variables, is.name, NA))) {
    return(repeat_with_validation(object, call, plan, jackknife, trace, caller))
  }
  rows <- fitted_rows(object, call, caller)
  draws <- draw_segments(rows$design, plan)
  refit <- function(held_out, ncomp) {
    call[c("data", "ncomp")] <- list(rows$data[-held_out, , drop = FALSE], ncomp)
    call$subset <- NULL
    call$weights <- object$weights[-held_out]
    if (!is.null(call$offset)) {
      call$offset <- take_rows(rows$offset, -held_out)
    }
    suppressWarnings(eval(call, caller))
  }
  if (min(object$ncomp, rows$design$n - max(draws[[1L]]$sizes) - 1L) < object$ncomp) {
    call$ncomp <- check_ncomp(object$ncomp, rows$design, draws)
    object <- eval(call, caller)
  }
  described <- c(
    unclass(object)[c("coefficients", "fitted.values", "scores", "ncomp")],
    list(training = training_sums(object), nobs = weighted_rows(rows$design))
  )
  run <- score_refits(object, rows, draws[[1L]]$segments, refit, check_flag(jackknife, "jackknife"))
  object$validation <- new_validation(described, "CV", draws, list(run))
  object
}

repeat_with_validation <- function(object, call, plan, jackknife, trace, caller) {
  extra <- list(
    validation = "CV",
    segments = plan$segments,
    segment.type = plan$type,
    length.seg = plan$length,
    jackknife = jackknife,
    trace = isTRUE(trace)
  )
  call[names(extra)] <- extra
  call[[1L]] <- pcr
  refitted <- eval(call, caller)
  refitted$call <- object$call
  refitted
}

# The rows that `object` was fitted to, with every variable that its formula needs.
fitted_rows <- function(object, call, caller) {
  formula <- eval(call$formula, caller)
  data <- as_data(eval(call$data, caller))
  argument <- function(name) eval(call[[name]], data, environment(formula))
  extras <- list(
    subset = argument("subset"),
    weights = argument("weights"),
    offset = argument("offset")
  )
  design <- formula_design(formula, data, stats::na.omit, extras[lengths(extras) > 0L])
  names <- union(design$blueprint$by_row, if ("." %in% all.vars(formula)) names(data))
  columns <- lapply(stats::setNames(nm = names), function(name) {
    data[[name]] %||% get(name, environment(formula))
  })
  frame <- structure(columns, class = "data.frame", row.names = .set_row_names(design$n_given))
  kept <- design$rows %||% seq_len(design$n)
  list(design = design, data = frame[kept, , drop = FALSE], offset = take_rows(extras$offset, kept))
}

# What the core reports of its folds, from fits made one by one.
score_refits <- function(object, rows, segments, refit, jackknife) {
  y <- c(observed(object))
  weights <- object$weights %||% 1
  n <- rows$design$n
  run <- list(predictions = matrix(0, n, length(object$fitted.values) / n))
  for (held_out in segments) {
    fit <- refit(held_out, object$ncomp)
    models <- pmin(seq_len(object$ncomp), fit$ncomp)
    predicted <- matrix(predict(fit, rows$data, ncomp = models, newoffset = rows$offset), n)
    squares <- weights * (predicted - y)^2
    run$predictions[held_out, ] <- predicted[held_out, ]
    run$fold_errors <- rbind(run$fold_errors, colSums(squares[held_out, , drop = FALSE]))
    run$overall_errors <- rbind(run$overall_errors, colSums(squares))
    if (jackknife) run$jackknife <- c(run$jackknife, coef(fit, ncomp = models))
  }
  run
}
