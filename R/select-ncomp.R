#' Choose the number of components
#'
#' Finds the smallest model that predicts about as well as the one with the least cross-validated
#' error. `"onesigma"` takes the first whose RMSEP, less the standard error of its residuals, is
#' below the least. `"randomization"` (van der Voet, 1994) takes the first whose squared errors
#' a sign-flipping test finds no larger; it draws random numbers. A fit with a `family` is
#' judged in the same ways by its own measure, on the folds where that has no value for a row.
#'
#' @param object A cross-validated fit of one response, from [pcr()] or from pls.
#' @param method String: `"randomization"` or `"onesigma"`.
#' @param nperm Integer: the number of random sign flips.
#' @param alpha Number: the level of the test.
#' @param ncomp Integer: the most components to consider.
#' @param plot Logical: draw the curve and the choice?
#' @param ... Graphical parameters.
#' @return An integer, which is 0 if the mean does as well as any model.
#' @references van der Voet, H. (1994). Comparing the predictive accuracy of models using a simple
#'   randomization test. *Chemometrics and Intelligent Laboratory Systems*, 25, 313-323.
#' @examples
#' fit <- pcr(R ~ ., data = crime, scale = TRUE, validation = "LOO")
#' selectNcomp(fit, "onesigma", plot = TRUE)
#' @export
selectNcomp <- function(
  object,
  method = c("randomization", "onesigma"),
  nperm = 999,
  alpha = 0.01,
  ncomp = object$ncomp,
  plot = FALSE,
  ...
) {
  by_likelihood <- inherits(object, "pcridge_pcr_glm")
  if (!by_likelihood) {
    check_mvr(object)
  }
  method <- check_choice(method, c("randomization", "onesigma"), "method")
  if (!plot) {
    refuse_unknown(...)
  }
  ncomp <- check_components(check_count(ncomp, "ncomp"), object, "ncomp")
  curve <- (if (by_likelihood) likelihood_curve else error_curve)(object, ncomp)
  loss <- curve$sign * curve$values
  best <- which.min(loss)
  se <- NULL
  if (method == "onesigma") {
    se <- curve$se()
    chosen <- min(best, which(loss - se < loss[best]))
  } else {
    losses <- curve$losses()
    p_values <- vapply(
      seq_len(best - 1L),
      function(a) sign_flip_test(losses[, a] - losses[, best], check_count(nperm, "nperm")),
      0
    )
    chosen <- min(best, which(p_values > alpha))
  }
  if (plot) {
    plot_selection(curve, se, best - 1L, chosen - 1L, ...)
  }
  unname(chosen - 1L)
}

# The validated `values` of the models from the mean on, which times `sign` are to be small; and
# their `se` and `losses`, as functions.
error_curve <- function(object, ncomp) {
  residuals <- held_out_residuals(object, ncomp)
  list(
    title = "RMSEP",
    sign = 1,
    values = RMSEP(object, "CV", ncomp = seq_len(ncomp))$val[1L, 1L, ],
    se = function() apply(residuals, 2L, stats::sd) / sqrt(nrow(residuals)),
    losses = function() residuals^2
  )
}

# One column for each model, from the mean on.
held_out_residuals <- function(object, ncomp) {
  validation <- validation_of(object)
  y <- observed(object)
  if (ncol(y) > 1L) {
    abort("`selectNcomp()` needs a fit of one response, but `object` has %s.", ncol(y))
  }
  weights <- object$weights %||% rep(1, nrow(y))
  if (is.null(validation$splits)) {
    net <- c(y) - c(object$offset %||% 0)
    about_mean <- (net - stats::weighted.mean(net, weights)) / (1 - weights / sum(weights))
  } else {
    y <- y[validation$rows]
    weights <- weights[validation$rows]
    about_mean <- y - c(validation$pred0)
  }
  residuals <- cbind(about_mean, c(y) - matrix(validation$pred[, 1L, seq_len(ncomp)], length(y)))
  (sqrt(weights / mean(weights[weights > 0])) * residuals)[weights > 0, , drop = FALSE]
}

# The one-sided p-value for a positive mean of `differences`.
sign_flip_test <- function(differences, flips) {
  (count_larger_flips(differences, flips) + 0.5) / (flips + 1)
}

plot_selection <- function(curve, se, best, chosen, ...) {
  values <- curve$values
  comps <- seq_along(values) - 1L
  draw(
    graphics::plot,
    list(
      x = comps,
      y = values,
      type = "b",
      xlab = "number of components",
      ylab = curve$title,
      ylim = range(values, values - se, values + se)
    ),
    ...
  )
  if (!is.null(se)) {
    graphics::segments(comps, values - se, comps, values + se, col = guide_colour)
  }
  colours <- c(guide_colour, series_colours(1L))
  graphics::abline(v = c(best, chosen), lty = c(3L, 2L), col = colours)
  graphics::legend(
    "topright",
    c("best", "chosen"),
    lty = c(3L, 2L),
    col = colours,
    bg = "white"
  )
}
