# The data of a PCR fit, from the model frame that it keeps.

#' @export
model.frame.pcridge_pcr <- function(formula, ...) {
  refuse_unknown(...)
  model_frame(formula, parent.frame())
}

model_frame <- function(object, caller) {
  refuse_without_rows(object, "a model frame")
  if (!is.null(object$model)) {
    return(object$model)
  }
  call <- object$call
  call[c("model", "validation")] <- list(TRUE, "none")
  call[[1L]] <- pcr
  again <- eval(call, caller)
  check_unchanged(again$fitted.values[,, 1L], object$fitted.values[,, 1L])
  for (field in intersect(c("Xmeans", "spread"), names(object))) {
    check_unchanged(again[[field]], object[[field]])
  }
  again$model
}

design_of <- function(object, caller) {
  frame <- model_frame(object, caller)
  predictors <- if (has_formula(object)) {
    code_terms(object$blueprint, frame)
  } else {
    list(
      x = if (is.list(frame$x)) unclass(frame$x) else frame$x,
      n = nrow(frame),
      p = nrow(object$loadings)
    )
  }
  predictors[c("names", "named", "row_names")] <- list(
    prednames(object),
    object$blueprint$named,
    rownames(object$scores)
  )
  design <- new_design(
    predictors,
    frame[[1L]],
    object$weights,
    object$offset,
    y_name = respnames(object)[1L],
    selection = selection_of(object)
  )
  with_response(design, numbers_family())
}

# A fit from pls, or of format 1, tells only which rows were incomplete.
selection_of <- function(object) {
  given <- nrow(object$scores) + length(object$na.action)
  object$selection %||% new_selection(given, kept = setdiff(seq_len(given), object$na.action))
}

#' @export
model.matrix.pcridge_pcr <- function(object, ...) {
  refuse_unknown(...)
  object[["x"]] %||% named_matrix(design_of(object, parent.frame()))
}

# Each row's scores on the components of the training set that held it out.
held_out_scores <- function(object, caller) {
  refuse_for_splits(validation_of(object)$splits, "Held-out scores")
  segments <- object$validation$segments
  design <- design_of(object, caller)
  scores <- unclass(object$scores)
  for (rows in segments) {
    training <- subset_design(design, seq_len(design$n)[-rows])
    fit <- suppressWarnings(fit_pcr(training, object$ncomp, object$steps))
    found <- seq_len(fit$ncomp)
    agreeing <- ifelse(colSums(fit$projection * object$projection[, found]) < 0, -1, 1)
    scores[rows, ] <- 0
    scores[rows, found] <- project(
      fit,
      subset_design(design, rows),
      t(t(fit$projection) * agreeing),
      0
    )
  }
  scores
}

named_matrix <- function(design) {
  x <- if (isS4(design$x)) design$x else as_dense_matrix(design$x)
  `dimnames<-`(x, list(design$row_names, design$names))
}

# The model frame of a formula fit, or one of `y` and `x`, in which pls's functions look.
design_frame <- function(design) {
  if (!is.null(design$frame)) {
    return(design$frame)
  }
  rows <- .set_row_names(design$n)
  x <- design$x
  if (is.list(x)) {
    x <- structure(x, names = seq_along(x), class = "data.frame", row.names = rows)
  }
  structure(list(y = design$y, x = x), class = "data.frame", row.names = rows, terms = matrix_terms)
}

matrix_terms <- stats::terms(stats::as.formula(quote(y ~ x), baseenv()))
