#' Cross-validate a fit, preprocessing included
#'
#' Fits `object` again on each training set. Unlike `validation = "CV"`, this also
#' refits terms that learn from the data, such as `pls::msc()`, `poly()` and `scale()`. It takes
#' every way of [resampling].
#'
#' @param object A fit from [pcr()] or from pls. If its formula computes terms, the data that its
#'   call names must still exist, unchanged.
#' @param validation String: `"CV"`, or `"LOO"` to leave out one row or group at a time.
#' @param groups Vector: a label for each row. Rows with the same label are held out together. By
#'   default, any groups that `object` was validated with. Like `foldid` and `stratify`, it may name
#'   a column of the data in the fit's call.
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
  ...,
  validation = c("CV", "LOO"),
  nfolds = NULL,
  foldid = NULL,
  groups = NULL,
  nrep = 1L,
  stratify = NULL,
  splits = NULL,
  repeats = 1L
) {
  refuse_unknown(...)
  check_mvr(object)
  refuse_without_rows(object, "new folds")
  caller <- parent.frame()
  request <- crossval_request(object, caller)
  variables <- as.list(attr(object$blueprint$terms, "variables"))[-1L]
  if (!inherits(object, "pcridge_pcr") || !all(vapply(variables, is.name, NA))) {
    return(validate_by_refits(object, request, jackknife, caller))
  }
  design <- design_of(object, caller)
  resampling <- new_resampling(design, request, as_pls = TRUE)
  fit <- fit_pcr(design, object$ncomp, object$steps, resampling, jackknife, isTRUE(trace), TRUE)
  kept <- setdiff(names(fit), c("na.action", "dropped", "blueprint"))
  object[kept] <- unclass(fit)[kept]
  object
}

crossval_request <- function(object, caller, method = parent.frame()) {
  # Labels that name no column do not need the data to exist still.
  data <- tryCatch(as_data(eval(object$call$data, caller)), error = function(error) NULL)
  labels <- lapply(row_arguments(label_arguments, caller, data, method), as_labels, data)
  named <- unlist(lapply(label_arguments, function(name) {
    expression <- eval(call("substitute", as.name(name)), method)
    if (is.character(expression)) expression else variable_names(expression)
  }))
  if (
    any(named %in% names(data)) &&
      !is.null(object$model) &&
      NROW(data) == selection_of(object)$given
  ) {
    check_row_order(
      data,
      list(frame = object$model, selection = selection_of(object)),
      "The fit's call now names"
    )
  }
  list2env(labels, method)
  request <- fold_request(c("CV", "LOO"), method)
  request$method <- request$method %||% "CV"
  groups <- object$validation$groups
  if (!is.null(groups) && is.null(c(request$groups, request$nrep)) && !gives_folds(request)) {
    selection <- selection_of(object)
    request$groups <- replace(rep(NA, selection$given), selection$kept %||% TRUE, groups)
  }
  request
}

validate_by_refits <- function(object, request, jackknife, caller) {
  data <- fitted_data(object, caller)
  offset <- if (isTRUE(object$blueprint$offset_given)) model_frame(object, caller)[["(offset)"]]
  refit <- refitter(object, data, offset, caller)
  design <- new_design(
    list(n = nrow(data), p = nrow(object$loadings)),
    observed(object),
    object$weights,
    object$offset,
    selection = selection_of(object)
  )
  resampling <- new_resampling(design, request, as_pls = TRUE)
  scorer <- pcr_scorer(design, resampling, jackknife)
  ncomp <- check_ncomp(object$ncomp, design, resampling$draws)
  whole <- refit(seq_len(nrow(data)), ncomp)
  check_unchanged(c(whole$fitted.values), c(object$fitted.values[,, seq_len(ncomp)]))
  if (ncomp < object$ncomp) {
    whole[c("na.action", "dropped", "selection")] <- object[c("na.action", "dropped", "selection")]
    object <- with_call(whole, `$<-`(object$call, "ncomp", ncomp))
  }
  for (i in seq_along(resampling$draws)) {
    wanted <- scorer$draws[[i]]
    scorer$score(refit_draw(resampling$draws[[i]], wanted, design, data, offset, refit, ncomp))
  }
  object$validation <- new_validation(object, design, resampling, scorer$scores())
  object
}

# A function that repeats the fit on some `rows` of `data`. The call's own arguments may have
# changed since, so what the fit stores takes their place.
refitter <- function(object, data, offset, caller) {
  call <- as.list(without_validation(object$call))
  call$subset <- NULL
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

# What the core would find of a draw, from fits made one by one.
refit_draw <- function(draw, wanted, design, data, offset, refit, ncomp) {
  weights <- design$weights %||% rep(1, design$n)
  found <- list(predictions = matrix(0, length(draw$fold), ncomp * ncol(design$y)))
  for (k in seq_along(draw$weights)) {
    split <- split_of(draw, k)
    fit <- refit(split$train, ncomp)
    models <- pmin(seq_len(ncomp), fit$ncomp)
    rows <- if (wanted$overall_errors) seq_len(design$n) else split$test
    tested <- if (wanted$overall_errors) split$test else TRUE
    predicted <- predict(
      fit,
      data[rows, , drop = FALSE],
      ncomp = models,
      newoffset = take_rows(offset, rows)
    )
    predicted <- matrix(predicted, length(rows))
    squares <- weights[rows] * (predicted - c(design$y[rows, ]))^2
    found$predictions[draw$fold == k, ] <- (predicted - c(take_rows(design$offset, rows) %||% 0))[
      tested,
    ]
    found$errors <- rbind(found$errors, colSums(squares[tested, , drop = FALSE]))
    found$overall_errors <- rbind(found$overall_errors, colSums(squares))
    if (wanted$slopes) found$slopes <- c(found$slopes, coef(fit, ncomp = models))
  }
  found
}
