#' Remove the rows from a fit
#'
#' Strips a fit of every value that belongs to a row, so that it can be shared. It still predicts,
#' prints, summarises and shows its validated errors. A PCR or PCA fit first learns, by holding rows
#' out, what it needs for [intervals] and [outlier_distances()], and keeps that.
#'
#' PCR and PCA fits hold rows, as pls's and `prcomp()`'s do: their scores and residuals give back
#' the data. A ridge fit uses its rows in the R process that made it, but is saved without them, or
#' their cross-products, unless it was made with `keep_data = TRUE`. The same goes for one that
#' comes back from a parallel worker. Only `keep = TRUE` adds held-out predictions.
#'
#' Without rows, a ridge fit answers at its own penalties, and between them where interpolation is
#' good to 1e-8, as it is on a default grid of data in like units. For other penalties, give
#' [coef()][coef.pcridge_ridge()] or `predict()` the `x` and `y` again. Fitted values, residuals,
#' and the errors of folds of under three rows need the whole fit.
#'
#' What remains are means, spreads, coefficients, loadings, the levels of factors, and the constants
#' and functions that the formula's terms use. If one of those has a value for each row, as a fit of
#' `prcomp()` does, it is not saved either, and the reloaded fit cannot predict. With more
#' predictors than rows, coefficients and loadings are combinations of the rows, as in any linear
#' model.
#'
#' @param object A fit from [pcr()], [ridge()], [cv.ridge()] or [pca()].
#' @return `object`, without its rows.
#' @examples
#' fit <- drop_data(pcr(R ~ ., data = crime, scale = TRUE, validation = "CV"))
#' predict(fit, crime[1:2, ], ncomp = 4)
#'
#' reloaded <- unserialize(serialize(ridge(R ~ ., data = crime), NULL))
#' predict(reloaded, crime[1:2, ], s = 4)
#' predict(reloaded, crime[1:2, ], s = 0, x = crime)
#' @export
drop_data <- function(object) {
  if (!inherits(object, fit_classes)) {
    abort(
      "`object` must be a fit from `pcr()`, `ridge()`, `cv.ridge()` or `pca()`, but it is %s.",
      describe(object)
    )
  }
  of_format_1 <- object$format_version == 1L
  object <- in_current_format(object)
  if (of_format_1 && !is.null(object$origin)) {
    object <- with_mean_origin(object)
  }
  if (inherits(object, "pcridge_cv")) {
    object$glmnet.fit <- drop_data(object$glmnet.fit)
    object[c("fit.preval", "foldid", "rows", if (has_small_folds(object)) "fold_errors")] <- list(
      NULL
    )
  } else if (inherits(object, c("pcridge_ridge", "pcridge_responses"))) {
    by_row <- c("training", "held", "na.action", "fit.preval", "foldid", "rows")
    object[intersect(by_row, names(object))] <- list(NULL)
  } else {
    if (inherits(object, "pcridge_pcr_glm")) {
      object$path <- drop_data(object$path)
    } else if (!isTRUE(object$stripped)) {
      object$calibration <- calibration_of(object, parent.frame())
      object$log_weights <- fitted_log_weights(object)
    }
    by_row <- c(
      "held",
      "scores",
      "fitted.values",
      "residuals",
      "model",
      "x",
      "y",
      "weights",
      "offset",
      "selection",
      "na.action"
    )
    object[intersect(by_row, names(object))] <- list(NULL)
    object$validation <- without_held_out(object$validation)
  }
  if (!is.null(object$call)) {
    object$call <- without_values(object$call)
  }
  if (!is.null(object$blueprint)) {
    withhold_rows(object$blueprint$terms, c(object$nobs, object$blueprint$n_given))
  }
  object$stripped <- TRUE
  object
}

without_held_out <- function(validation) {
  if (is.null(validation)) {
    return(NULL)
  }
  small <- any(lengths(validation$segments) %in% seq_len(least_shared_fold - 1L))
  validation[c(
    "pred",
    "pred0",
    "rows",
    "groups",
    if (small) c("fold_errors", "coefficients")
  )] <- list(NULL)
  validation$segments[] <- list(NULL)
  names(validation$segments) <- NULL
  validation$splits[] <- if (!is.null(validation$splits)) list(NULL)
  validation
}

# What is known of a smaller fold is nearly known of its rows.
least_shared_fold <- 3L

# Format 1 does not know its least fold.
has_small_folds <- function(cv) {
  (cv$validation$least_fold %||% (nobs(cv) %/% max(cv$validation$folds, 1L))) < least_shared_fold
}
