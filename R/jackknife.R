#' Uncertainty of the coefficients
#'
#' `var.jack()` estimates the variance of the coefficients from their spread over the folds, and
#' `jack.test()` makes t tests of it. Neither is known to be unbiased, so read the p-values as a
#' rough guide. `vcov()` gives the covariance of least squares on the scores, taken as fixed,
#' summed over the responses, as pls does. All are in the units of `coef(object)`. [inference] has
#' `confint()` and the like.
#'
#' @param object A fit from [pcr()]. For the jackknife, one made with `jackknife = TRUE`.
#' @param ncomp Integer: the number of components. `var.jack()` takes several.
#' @param covariance Logical: give covariances, not only variances?
#' @param use.mean Logical: measure spread about the folds' mean, not about the full fit?
#' @inheritParams coef.pcridge_pcr
#' @param x A result of `jack.test()`.
#' @param P.values Logical: print the p-values?
#' @param ... Passed to [stats::printCoefmat()].
#' @return `var.jack()` gives an array of predictors by responses by models, or of coefficients by
#'   coefficients by models. `jack.test()` gives a list of `coefficients`, `sd`, `tvalues`, `df` and
#'   `pvalues`. `vcov()` gives a matrix.
#' @examples
#' fit <- pcr(R ~ ., data = crime, scale = TRUE, validation = "LOO", jackknife = TRUE)
#' jack.test(fit, ncomp = 4)
#' @export
var.jack <- function(object, ncomp = object$ncomp, covariance = FALSE, use.mean = TRUE) {
  check_mvr(object)
  if (is.null(object$validation$coefficients) && isTRUE(object$stripped)) {
    refuse_without_rows(object, "the jackknife")
  }
  by_fold <- object$validation$coefficients %||%
    abort("`object` has no jackknife. Fit it with validation and `jackknife = TRUE`.")
  check_components(ncomp, object, "ncomp")
  folds <- dim(by_fold)[4L]
  check_memory(covariance * 2 * prod(dim(by_fold)[1:2])^2 * length(ncomp), "the covariances")
  spreads <- lapply(ncomp, function(a) {
    slopes <- matrix(by_fold[,, a, ], ncol = folds)
    gaps <- slopes - if (use.mean) rowMeans(slopes) else c(object$coefficients[,, a])
    (folds - 1) / folds * if (covariance) tcrossprod(gaps) else rowSums(gaps^2)
  })
  predictors <- prednames(object)
  responses <- respnames(object)
  if (!covariance) {
    return(shaped(unlist(spreads), predictors, responses, model_labels(ncomp)))
  }
  if (length(responses) > 1L) {
    predictors <- paste(rep(responses, each = length(predictors)), predictors, sep = ":")
  }
  shaped(unlist(spreads), predictors, predictors, model_labels(ncomp))
}

#' @rdname var.jack
#' @export
jack.test <- function(object, ncomp = object$ncomp, use.mean = TRUE) {
  sd <- sqrt(var.jack(object, ncomp, use.mean = use.mean))
  coefficients <- coef(object, ncomp = ncomp)
  df <- length(object$validation$segments) - 1
  tvalues <- coefficients / sd
  tvalues[coefficients == 0] <- 0
  structure(
    list(
      coefficients = coefficients,
      sd = sd,
      tvalues = tvalues,
      df = df,
      pvalues = 2 * stats::pt(-abs(tvalues), df)
    ),
    class = c("pcridge_jacktest", "jacktest")
  )
}

#' @rdname var.jack
#' @export
print.pcridge_jacktest <- function(x, P.values = TRUE, ...) {
  refuse_unknown(..., .accepted = c(printing_arguments, names(formals(stats::printCoefmat))))
  labels <- dimnames(x$coefficients)
  for (a in seq_along(labels[[3L]])) {
    for (r in seq_along(labels[[2L]])) {
      cat(
        if (a + r > 2L) "\n",
        "Response ",
        labels[[2L]][r],
        " (",
        labels[[3L]][a],
        "):\n",
        sep = ""
      )
      table <- cbind(
        Estimate = x$coefficients[, r, a],
        `Std. Error` = x$sd[, r, a],
        Df = x$df,
        `t value` = x$tvalues[, r, a],
        `Pr(>|t|)` = if (P.values) x$pvalues[, r, a]
      )
      rownames(table) <- labels[[1L]]
      stats::printCoefmat(table, cs.ind = 1:2, tst.ind = 4L, has.Pvalue = P.values, ...)
    }
  }
  invisible(x)
}

#' @rdname var.jack
#' @export
vcov.pcridge_pcr <- function(
  object,
  ncomp = object$ncomp,
  ...,
  units = "scaled",
  intercept = FALSE
) {
  posterior <- pcr_posterior(object, ncomp, ...)
  factors <- unit_factors(posterior, units)
  labels <- c("(Intercept)", prednames(object))
  covariances <- sum(posterior$dispersion) *
    factors *
    scale_columns(coefficient_covariances(posterior), factors)
  kept <- c(check_flag(intercept, "intercept"), rep(TRUE, length(labels) - 1L))
  shaped(covariances, labels, labels)[kept, kept, drop = FALSE]
}
