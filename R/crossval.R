#' Cross-validate a fit, preprocessing included
#'
#' Fits `object` again on each training set. Unlike `validation = "CV"`, this also
#' refits terms that learn from the data, such as `pls::msc()`, `poly()` and `scale()`.
#'
#' @param object A fit from [pcr()] or from pls. If its formula computes terms, the data that its
#'   call names must still exist, unchanged.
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
  refuse_without_rows(object, "new folds")
  plan <- list(
    method = "CV",
    segments = segments,
    type = segment.type,
    length = length.seg,
    jackknife = check_flag(jackknife, "jackknife"),
    repeats = 1L
  )
  variables <- as.list(attr(object$blueprint$terms, "variables"))[-1L]
  if (!inherits(object, "pcridge_pcr") || !all(vapply(variables, is.name, NA))) {
    return(validate_by_refits(object, plan, parent.frame()))
  }
  design <- design_of(object, parent.frame())
  fit <- fit_pcr(design, object$ncomp, object$steps, plan, isTRUE(trace), again = TRUE)
  kept <- setdiff(names(fit), c("na.action", "dropped", "blueprint"))
  object[kept] <- unclass(fit)[kept]
  object
}

validate_by_refits <- function(object, plan, caller) {
  data <- fitted_data(object, caller)
  offset <- if (isTRUE(object$blueprint$offset_given)) model_frame(object, caller)[["(offset)"]]
  refit <- refitter(object, data, offset, caller)
  design <- list(n = nrow(data), p = nrow(object$loadings), weights = object$weights)
  draws <- draw_segments(design, plan)
  ncomp <- check_ncomp(object$ncomp, design, draws)
  whole <- refit(seq_len(nrow(data)), ncomp)
  check_unchanged(c(whole$fitted.values), c(object$fitted.values[,, seq_len(ncomp)]))
  if (ncomp < object$ncomp) {
    object <- with_call(whole, `$<-`(object$call, "ncomp", ncomp))
  }
  described <- c(
    unclass(object)[c("coefficients", "fitted.values", "scores", "ncomp")],
    list(training = training_sums(object), nobs = weighted_rows(design))
  )
  run <- score_refits(object, data, offset, draws[[1L]]$segments, refit, plan$jackknife)
  object$validation <- new_validation(described, draws, list(run))
  object
}

# A function that repeats the fit on some `rows` of `data`. The call's own arguments may have
# changed since, so what the fit stores takes their place.
refitter <- function(object, data, offset, caller) {
  call <- as.list(object$call)
  call[c(
    "subset",
    "validation",
    "segments",
    "segment.type",
    "length.seg",
    "jackknife",
    "repeats"
  )] <- NULL
  call$formula <- stats::formula(object)
  if (inherits(object, "pcridge_pcr")) {
    call[[1L]] <- pcr
    call$center <- object$center
    call$scale <- if (object$steps$divisor == "none") object$scale %||% FALSE else TRUE
  }
  function(rows, ncomp) {
    call[c("data", "ncomp")] <- list(data[rows, , drop = FALSE], ncomp)
    call$weights <- object$weights[rows]
    call$offset <- take_rows(offset, rows)
    suppressWarnings(eval(as.call(call), caller))
  }
}

# The rows that `object` was fitted to, with every variable that its formula needs.
fitted_data <- function(object, caller) {
  data <- as_data(eval(object$call$data, caller))
  names <- intersect(all.vars(stats::formula(object)), names(data))
  columns <- lapply(stats::setNames(nm = union(object$blueprint$by_row, names)), function(name) {
    data[[name]] %||% get(name, caller)
  })
  if (length(columns) == 0L) {
    abort("`crossval()` needs a fit that was made with `data`.")
  }
  labels <- if (is.data.frame(data)) row.names(data) else rownames(as.matrix(columns[[1L]]))
  frame <- structure(
    columns,
    class = "data.frame",
    row.names = labels %||% seq_len(NROW(columns[[1L]]))
  )
  rows <- match(rownames(object$scores), row.names(frame))
  check_unchanged(anyNA(rows), FALSE)
  frame[rows, , drop = FALSE]
}

check_unchanged <- function(found, stored) {
  if (!isTRUE(all.equal(found, stored, check.attributes = FALSE))) {
    abort("The data that the fit's call names no longer give this fit. Fit it again first.")
  }
}

# What the core reports of its folds, from fits made one by one.
score_refits <- function(object, data, offset, segments, refit, jackknife) {
  y <- c(observed(object))
  n <- nrow(data)
  run <- list(predictions = matrix(0, n, length(object$fitted.values) / n))
  for (held_out in segments) {
    fit <- refit(-held_out, object$ncomp)
    models <- pmin(seq_len(object$ncomp), fit$ncomp)
    predicted <- matrix(predict(fit, data, ncomp = models, newoffset = offset), n)
    squares <- (object$weights %||% 1) * (predicted - y)^2
    run$predictions[held_out, ] <- predicted[held_out, ]
    run$fold_errors <- rbind(run$fold_errors, colSums(squares[held_out, , drop = FALSE]))
    run$overall_errors <- rbind(run$overall_errors, colSums(squares))
    if (jackknife) run$jackknife <- c(run$jackknife, coef(fit, ncomp = models))
  }
  run
}
