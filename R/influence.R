# One model's fitted rows: their `y`, `weights`, `names`, `links`, and the `variances` of those.
fitted_rows <- function(posterior, what) {
  fit <- posterior$fit
  if (inherits(fit, "pcridge_pcr")) {
    refuse_without_rows(fit, what)
    used <- seq_len(posterior$ncomp)
    scores <- unclass(fit$scores)[, used, drop = FALSE]
    fit$na.action <- NULL
    return(list(
      y = observed(fit),
      weights = fit$weights %||% rep(1, nrow(scores)),
      names = rownames(scores),
      links = matrix(predict(fit, ncomp = posterior$ncomp), nrow(scores)),
      variances = fit$center / fit$training$weight + scores^2 %*% (1 / fit$Xvar[used])
    ))
  }
  training <- require_training(fit, what)
  weights <- training$data$weights
  list(
    y = ridge_observed(fit),
    weights = weights,
    names = training$row_names,
    links = training_links(fit, posterior$lambda),
    variances = if (!is.null(posterior$roots)) {
      row_variances(posterior, training$data, spanned = all(weights > 0))
    }
  )
}

# A ridge fit keeps the names of its incomplete rows only with the rows.
fitted_na_action <- function(fit) {
  if (inherits(fit, "pcridge_ridge")) training_of(fit)$na_action else fit$na.action
}

# Gives `measure()` of each row's `hat` value and its `pearson` and `deviance` residuals, shaped as
# for `lm()`: without the rows of no weight.
measure_influence <- function(posterior, measure) {
  if (length(posterior$roots) > 1L) {
    abort("Influence is measured for numbers, counts and two classes, but the fit has more.")
  }
  rows <- fitted_rows(posterior, "leverages and residuals")
  family <- posterior$family$glm()
  y <- c(rows$y)
  means <- family$linkinv(c(rows$links))
  first <- rows$links[, 1L]
  hat <- c(rows$variances) *
    rows$weights *
    family$mu.eta(first)^2 /
    family$variance(family$linkinv(first))
  scale <- rep(sqrt(posterior$dispersion), each = length(hat))
  values <- measure(
    hat = pmin(hat, 1),
    pearson = (y - means) * sqrt(rows$weights / family$variance(means)) / scale,
    deviance = sign(y - means) *
      sqrt(pmax(family$dev.resids(y, means, rep_len(rows$weights, length(y))), 0)) /
      scale
  )
  values <- matrix(values, length(hat), dimnames = list(rows$names %||% seq_along(hat), NULL))
  na_action <- fitted_na_action(posterior$fit)
  kept <- c(restore_rows(cbind(rows$weights), na_action)) > 0
  values <- restore_rows(values, na_action)[is.na(kept) | kept, , drop = FALSE]
  if (ncol(values) > 1L) `colnames<-`(values, posterior$responses) else values[, 1L]
}

#' @rdname inference
#' @export
hatvalues.pcridge_ridge <- function(model, ...) {
  measure_influence(posterior_of(model, ...), function(hat, pearson, deviance) hat)
}

#' @rdname inference
#' @param type String: `"pearson"`, as for [glm()] since R 4.6, or `"deviance"`. For numbers they
#'   are the same.
#' @export
rstandard.pcridge_ridge <- function(model, ..., type = c("pearson", "deviance")) {
  by_deviance <- check_choice(type, c("pearson", "deviance"), "type") == "deviance"
  measure_influence(posterior_of(model, ...), function(hat, pearson, deviance) {
    (if (by_deviance) deviance else pearson) / sqrt(left_by(hat))
  })
}

#' @rdname inference
#' @export
cooks.distance.pcridge_ridge <- function(model, ...) {
  posterior <- posterior_of(model, ...)
  measure_influence(posterior, function(hat, pearson, deviance) {
    (pearson / left_by(hat))^2 * hat / posterior$df
  })
}

# A row that the fit must pass through has no residual to standardise.
left_by <- function(hat) ifelse(hat < 1 - 1e-12, 1 - hat, NaN)

#' @export
hatvalues.pcridge_cv <- hatvalues.pcridge_ridge

#' @export
hatvalues.pcridge_pcr <- hatvalues.pcridge_ridge

#' @export
rstandard.pcridge_cv <- rstandard.pcridge_ridge

#' @export
rstandard.pcridge_pcr <- rstandard.pcridge_ridge

#' @export
cooks.distance.pcridge_cv <- cooks.distance.pcridge_ridge

#' @export
cooks.distance.pcridge_pcr <- cooks.distance.pcridge_ridge
