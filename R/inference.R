#' Standard errors, likelihood and influence
#'
#' The methods of [stats::lm()] and [stats::glm()], for one number of components or one penalty.
#' Where nothing is dropped or shrunk they give those functions' results. PCR is least squares on
#' its scores, taken as fixed. Ridge counts effective degrees of freedom, the trace of its hat
#' matrix, and its covariance is the posterior's, \eqn{\sigma^2 (X'WX + S)^{-1}}, as in mgcv.
#'
#' @section What an interval covers:
#' A shrunken coefficient is biased, and no interval here undoes that. For ridge, the interval holds
#' the true coefficient at its level *on average over coefficients* that are about as large as the
#' penalty supposes. It misses a coefficient that is much larger than the rest far more often. For
#' PCR, it is an interval for the part of the coefficient that the chosen components span, and says
#' nothing of the rest. Neither allows for having chosen the penalty or the components from the same
#' data, so an interval that excludes zero is no test that a predictor matters.
#'
#' @section Limits:
#' Ridge needs its rows or [moments()], and at most 5,000 rows or predictors, whichever are fewer.
#' Leverages, residuals and the model matrix need the rows. `logLik()` needs one response, and
#' influence is not measured for three or more classes.
#'
#' @param object,model A fit from [pcr()], [ridge()] or [cv.ridge()].
#' @param parm Character or integer vector: the coefficients, by default all.
#' @param level Number: the confidence level.
#' @param ... For PCR, `ncomp`: by default all the components. For ridge, `s`: by default the only
#'   penalty, or `"lambda.1se"`; and for a reloaded fit its rows, as in
#'   [coef()][coef.pcridge_ridge()]. `AIC()` and `BIC()` take other models instead.
#' @param units,intercept As in the fit's `coef()`, with the same defaults, so that an estimate and
#'   its error come in the same units.
#' @param k Number: the penalty for each parameter.
#' @return As for `lm()`. Coefficients of several responses or classes are named
#'   `response:predictor`, and rows then have a column for each response. `sigma()` is the root of
#'   the dispersion, and so one for classes and Poisson counts.
#' @seealso [intervals], and [var.jack()] for PCR's `vcov()` and jackknife.
#' @examples
#' cv <- cv.ridge(R ~ ., data = crime)
#' confint(cv, s = "lambda.min")
#' sigma(cv, s = "lambda.min")
#'
#' fit <- pcr(R ~ ., data = crime, scale = TRUE)
#' sapply(1:6, function(a) BIC(fit, ncomp = a))
#' which.max(cooks.distance(fit, ncomp = 4))
#' @name inference
NULL

#' @rdname inference
#' @export
vcov.pcridge_ridge <- function(object, ..., units = "original") {
  posterior <- ridge_posterior(object, ...)
  covariances <- coefficient_covariances(posterior)
  if (posterior$family$linear) {
    covariances <- kronecker(residual_covariances(posterior), covariances)
  } else {
    covariances <- covariances * posterior$dispersion[1L]
  }
  factors <- rep_len(unit_factors(posterior, units), nrow(covariances))
  labels <- coefficient_labels(posterior)
  shaped(factors * scale_columns(covariances, factors), labels, labels)
}

residual_covariances <- function(posterior) {
  if (length(posterior$dispersion) == 1L) {
    return(posterior$dispersion)
  }
  path <- posterior$fit
  training <- training_of(path)
  # The rows that stand for moments are measured from their own origins.
  fitted <- predict_linear(
    training$data,
    path$origin - (training$x_origin %||% 0),
    posterior$slopes,
    posterior$at_origin - (training$y_origin %||% 0)
  )
  crossprod(sqrt(training$data$weights) * (training$data$y - fitted)) / posterior$residual_df
}

# What turns the intercept and the slopes from the original `units` into those asked for.
unit_factors <- function(posterior, units) {
  scaled <- check_choice(units, c("original", "scaled"), "units") == "scaled"
  c(1, rep_len(if (scaled) posterior$fit$scale %||% 1 else 1, nrow(posterior$slopes)))
}

coefficient_labels <- function(posterior) {
  terms <- c("(Intercept)", posterior$fit$blueprint$names)
  responses <- posterior$responses
  if (length(responses) > 1L) {
    paste(rep(responses, each = length(terms)), terms, sep = ":")
  } else {
    terms
  }
}

# The intercept and the slopes of each response in turn, with broom's names.
coefficient_table <- function(posterior, level, units) {
  factors <- unit_factors(posterior, units)
  estimates <- c(factors * rbind(posterior$intercepts, posterior$slopes))
  errors <- factors * sqrt(with_dispersion(coefficient_variances(posterior), posterior))
  reach <- t_quantile(level, posterior$t_df) * c(errors)
  data.frame(std.error = c(errors), conf.low = estimates - reach, conf.high = estimates + reach)
}

# A column for each response.
with_dispersion <- function(variances, posterior) {
  dispersion <- posterior$dispersion
  scale_columns(matrix(variances, nrow(variances), length(dispersion)), dispersion)
}

t_quantile <- function(level, df) {
  if (df <= 0) {
    abort(
      c(
        "The fit passes through every row, so it cannot tell its own error. Use a positive `s`,",
        "fewer components, or `interval = \"conformal\"`."
      )
    )
  }
  stats::qt((1 + level) / 2, df)
}

check_level <- function(level, name = "level") {
  if (!is.numeric(level) || length(level) != 1L || !isTRUE(level > 0 && level < 1)) {
    abort("`%s` must be between 0 and 1, such as 0.95, but it is %s.", name, describe(level))
  }
  level
}

#' @rdname inference
#' @export
confint.pcridge_ridge <- function(object, parm = NULL, level = 0.95, ..., units = "original") {
  coefficient_intervals(ridge_posterior(object, ...), parm, level, units, TRUE)
}

#' @rdname inference
#' @export
confint.pcridge_pcr <- function(
  object,
  parm = NULL,
  level = 0.95,
  ...,
  units = "scaled",
  intercept = FALSE
) {
  coefficient_intervals(
    pcr_posterior(object, ...),
    parm,
    level,
    units,
    check_flag(intercept, "intercept")
  )
}

coefficient_intervals <- function(posterior, parm, level, units, intercept) {
  table <- coefficient_table(posterior, check_level(level), units)
  shares <- paste(format(50 * (1 + c(-1, 1) * level), trim = TRUE, digits = 3L), "%")
  limits <- shaped(c(table$conf.low, table$conf.high), coefficient_labels(posterior), shares)
  is_slope <- seq_len(nrow(limits)) %% (nrow(posterior$slopes) + 1L) != 1L
  if (!intercept && !is.character(parm)) {
    limits <- limits[is_slope, , drop = FALSE]
  }
  unknown <- if (is.character(parm)) {
    setdiff(parm, rownames(limits))
  } else {
    parm[abs(parm %||% 0) > nrow(limits)]
  }
  if (length(unknown) > 0L) {
    abort(
      "`parm` has %s, but the coefficients are %s.",
      describe(unknown[1L]),
      ticked(rownames(limits))
    )
  }
  limits[parm %||% TRUE, , drop = FALSE]
}

#' @rdname inference
#' @export
sigma.pcridge_ridge <- function(object, ...) residual_scale(posterior_of(object, ...))

residual_scale <- function(posterior) {
  values <- sqrt(posterior$dispersion)
  if (length(values) > 1L) stats::setNames(values, posterior$responses) else values
}

#' @rdname inference
#' @export
df.residual.pcridge_ridge <- function(object, ...) posterior_of(object, ...)$residual_df

#' @rdname inference
#' @export
logLik.pcridge_ridge <- function(object, ...) log_likelihood(posterior_of(object, ...))

log_likelihood <- function(posterior) {
  fit <- posterior$fit
  n <- fit$nobs
  glm <- posterior$family$glm()
  counts_scale <- likelihood_has_scale(glm)
  value <- if (!posterior$family$linear) {
    data <- training_of(fit)$data
    means <- to_means(training_links(fit, posterior$lambda), fit)
    totals <- training_of(fit)$totals %||% 1
    glm$aic(drop(data$y), totals, drop(means), data$weights, posterior$deviance) / -2 + counts_scale
  } else if (length(posterior$responses) > 1L) {
    abort(
      "The likelihood needs a fit of one response, but this has %s.",
      length(posterior$responses)
    )
  } else if (posterior$residual_df <= 0) {
    Inf
  } else {
    (fitted_log_weights(fit) - n * (1 + log(2 * pi * posterior$deviance / n))) / 2
  }
  structure(value, nobs = n, df = posterior$df + counts_scale, class = "logLik")
}

#' @rdname inference
#' @export
AIC.pcridge_ridge <- function(object, ..., k = 2) {
  if (has_other_models(...)) NextMethod() else AIC(logLik(object, ...), k = k)
}

#' @rdname inference
#' @export
BIC.pcridge_ridge <- function(object, ...) {
  if (has_other_models(...)) NextMethod() else BIC(logLik(object, ...))
}

has_other_models <- function(...) {
  named <- sum(nzchar(names(list(...))))
  if (named > 0L && named < ...length()) {
    abort("Several fits cannot share `s` or `ncomp`. Give each its own call.")
  }
  ...length() > named
}

#' @rdname inference
#' @export
family.pcridge_ridge <- function(object, ...) {
  refuse_unknown(...)
  (if (inherits(object, "pcridge_pcr")) numbers_family() else family_of(path_of(object)))$glm()
}

#' @rdname inference
#' @export
model.matrix.pcridge_ridge <- function(object, ...) {
  refuse_unknown(..., .accepted = "s")
  path <- path_of(object)
  training <- require_training(path, "the model matrix")
  rows <- list(x = training$data$x, row_names = training$row_names, names = path$blueprint$names)
  if (path$spec$steps$centre && !family_of(path)$has_times) {
    cbind(`(Intercept)` = 1, named_matrix(rows))
  } else {
    named_matrix(rows)
  }
}

#' @export
vcov.pcridge_cv <- vcov.pcridge_ridge

#' @export
confint.pcridge_cv <- confint.pcridge_ridge

#' @export
model.matrix.pcridge_cv <- model.matrix.pcridge_ridge

#' @export
sigma.pcridge_cv <- sigma.pcridge_ridge

#' @export
sigma.pcridge_pcr <- sigma.pcridge_ridge

#' @export
df.residual.pcridge_cv <- df.residual.pcridge_ridge

#' @export
df.residual.pcridge_pcr <- df.residual.pcridge_ridge

#' @export
logLik.pcridge_cv <- logLik.pcridge_ridge

#' @export
logLik.pcridge_pcr <- logLik.pcridge_ridge

#' @export
AIC.pcridge_cv <- AIC.pcridge_ridge

#' @export
AIC.pcridge_pcr <- AIC.pcridge_ridge

#' @export
BIC.pcridge_cv <- BIC.pcridge_ridge

#' @export
BIC.pcridge_pcr <- BIC.pcridge_ridge

#' @export
family.pcridge_cv <- family.pcridge_ridge

#' @export
family.pcridge_pcr <- family.pcridge_ridge
