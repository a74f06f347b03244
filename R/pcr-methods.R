#' Coefficients and predictions of a principal components regression
#'
#' @param object A fit from [pcr()].
#' @param ncomp Integer vector: the numbers of components, each giving one model. Zero is the mean.
#' @param comps Integer vector: single components. `coef()` gives the contribution of each, and
#'   `predict()` the one model that has just these.
#' @param intercept Logical: put the intercept first? It is ignored with `comps`.
#' @param units String. `"scaled"`, as in pls, gives slopes on the predictors divided by
#'   `object$scale`, but not centred; `"original"` gives the equation in the predictors' own units.
#'   The intercept is the same in both.
#' @param newdata Data frame, matrix or named vector. Columns are matched by name if both sides
#'   have names. By default, the rows that were fitted.
#' @param type String: `"response"` or `"scores"`.
#' @param na.action Function that treats incomplete rows of `newdata`. By default they give `NA`.
#' @param newoffset Numeric vector or matrix: the offset of `newdata`, if the fit had an `offset`.
#' @param interval String: `"none"`, `"confidence"`, `"prediction"` or `"conformal"`. See
#'   [intervals].
#' @param level Number: the level of that interval.
#' @param se.fit Logical: give the standard errors of the fitted means too?
#' @param ... Not used.
#' @return An array of predictors (for `coef()`) or rows, by responses, by models. `predict()`
#'   gives a matrix with `comps` or `type = "scores"`.
#' @examples
#' fit <- pcr(R ~ ., data = crime, scale = TRUE)
#' coef(fit, ncomp = 4, units = "original", intercept = TRUE)
#' predict(fit, crime[1:3, ], ncomp = 3:4)
#' @export
coef.pcridge_pcr <- function(
  object,
  ncomp = object$ncomp,
  comps = NULL,
  intercept = FALSE,
  units = c("scaled", "original"),
  ...
) {
  refuse_unknown(...)
  units <- check_choice(units, c("scaled", "original"), "units")
  slopes <- if (is.null(comps)) model_slopes(object, ncomp) else component_slopes(object, comps)
  intercepts <- object$Ymeans - colSums(slopes * object$Xmeans)
  if (units == "original") {
    slopes <- slopes / (object$scale %||% 1)
  }
  if (!check_flag(intercept, "intercept") || !is.null(comps)) {
    return(slopes)
  }
  labels <- dimnames(slopes)
  shaped(
    rbind(c(intercepts), matrix(slopes, nrow(slopes))),
    c("(Intercept)", labels[[1L]]),
    labels[[2L]],
    labels[[3L]]
  )
}

check_components <- function(values, object, name, least = 1L) {
  most <- object$ncomp
  if (length(values) == 0L || !is.numeric(values) || anyNA(match(values, least:most))) {
    found <- if (is.numeric(values) && length(values) > 0L) enumerate(values) else describe(values)
    abort(
      "`%s` must be whole numbers from %s to the fit's %s, but it is %s.",
      name,
      least,
      counted(most, "component"),
      found
    )
  }
  values
}

model_slopes <- function(object, ncomp) {
  check_components(ncomp, object, "ncomp", least = 0L)
  take_models(object$coefficients, ncomp, 0)
}

# The layers of `values` for each `ncomp`, with `null` for the model of no components.
take_models <- function(values, ncomp, null) {
  values <- values[,, ncomp + (ncomp == 0L), drop = FALSE]
  if (any(ncomp == 0L)) {
    values[,, ncomp == 0L] <- null
    dimnames(values)[[3L]] <- model_labels(ncomp)
  }
  values
}

component_slopes <- function(object, comps) {
  check_components(comps, object, "comps")
  slopes <- lapply(comps, function(a) tcrossprod(object$projection[, a], object$Yloadings[, a]))
  shaped(unlist(slopes), prednames(object), respnames(object), component_labels(comps))
}

#' @rdname coef.pcridge_pcr
#' @export
predict.pcridge_pcr <- function(
  object,
  newdata = NULL,
  ncomp = seq_len(object$ncomp),
  comps = NULL,
  type = c("response", "scores"),
  na.action = NULL,
  ...,
  newoffset = NULL,
  interval = "none",
  level = 0.95,
  se.fit = FALSE
) {
  refuse_unknown(...)
  type <- check_choice(type, c("response", "scores"), "type")
  if (is.null(newdata) || type == "scores") {
    refuse_unused(newoffset, "newoffset", "without `newdata`, or for scores")
  }
  request <- interval_request(interval, level, se.fit)
  if (!is.null(request)) {
    refuse_unused(if (type == "scores") type else comps, "interval", "for scores or single `comps`")
    if (!missing(ncomp) && length(ncomp) != 1L) {
      abort("Intervals are for one model, but `ncomp` has %s values.", length(ncomp))
    }
    posterior <- pcr_posterior(object, ncomp[length(ncomp)])
    new <- if (!is.null(newdata)) new_predictors(object, newdata, "newdata", na.action)
    offset <- if (!is.null(new)) new_offset(object$blueprint, new, newoffset, respnames(object))
    return(predict_intervals(posterior, new, offset, request, caller = parent.frame()))
  }
  object <- unclass(object) # Spares a search for methods at each `$`.
  if (is.null(newdata)) {
    return(restore_rows(predict_fitted(object, ncomp, comps, type), object$na.action))
  }
  new <- new_predictors(object, newdata, "newdata", na.action)
  if (type == "scores") {
    return(new_scores(object, new, check_components(comps %||% ncomp, object, "comps")))
  }
  offset <- new_offset(object$blueprint, new, newoffset, respnames(object))
  if (!is.null(comps)) {
    slopes <- rowSums(component_slopes(object, comps), dims = 2L)
    predicted <- plus_offset(project(object, new, slopes, object$Ymeans), offset)
    return(shaped(predicted, new$row_names, respnames(object)))
  }
  slopes <- model_slopes(object, ncomp)
  predicted <- plus_offset(project(object, new, slopes, object$Ymeans), offset)
  shaped(predicted, new$row_names, dimnames(slopes)[[2L]], dimnames(slopes)[[3L]])
}

predict_fitted <- function(object, ncomp, comps, type) {
  refuse_without_rows(object, "scores and fitted values")
  if (type == "response" && is.null(comps)) {
    check_components(ncomp, object, "ncomp", least = 0L)
    means <- rep(object$Ymeans, each = nrow(object$fitted.values))
    return(take_models(object$fitted.values, ncomp, plus_offset(means, object$offset)))
  }
  comps <- check_components(comps %||% ncomp, object, "comps")
  scores <- object$scores[, comps, drop = FALSE]
  if (type == "scores") {
    return(scores)
  }
  fitted <- tcrossprod(scores, object$Yloadings[, comps, drop = FALSE])
  plus_offset(fitted + rep(object$Ymeans, each = nrow(scores)), object$offset)
}

#' @rdname coef.pcridge_pcr
#' @export
fitted.pcridge_pcr <- function(object, ncomp = seq_len(object$ncomp), ...) {
  refuse_unknown(..., .accepted = c("comps", "type"))
  predict(object, ncomp = ncomp, ...)
}

#' @rdname coef.pcridge_pcr
#' @export
residuals.pcridge_pcr <- function(object, ncomp = seq_len(object$ncomp), ...) {
  refuse_unknown(...)
  refuse_without_rows(object, "residuals")
  check_components(ncomp, object, "ncomp")
  restore_rows(object$residuals[,, ncomp, drop = FALSE], object$na.action)
}
