#' Principal components regression for classes, counts and survival
#'
#' With a `family`, or a `Surv()` response, [pcr()] fits that model without a penalty on the first
#' 0, 1, ..., `ncomp` components, which each training set finds afresh. Where some number of them
#' separates the classes, no finite fit exists: the sequence ends before it, with a warning. It may
#' end sooner in a training set, and the later measures are then `NA`.
#'
#' [validationplot()], [selectNcomp()], [assess()], [fold_errors()], [scores()], [loadings()],
#' [scoreplot()] and [drop_data()] take these fits. [inference] and [intervals] do not: give the
#' scores to `glm()`.
#'
#' @param object,x A fit from [pcr()] with a `family`; for `print()`, also its summary.
#' @param ncomp Integer vector: the numbers of components. By default all for `coef()`, and
#'   otherwise each.
#' @param type String: `"response"` (the mean, probability or risk), `"link"`, `"class"` or
#'   `"scores"`.
#' @param digits Integer: the significant digits to print.
#' @param ... For `plot()`, graphical parameters. Any other is an error.
#' @inheritParams coef.pcridge_pcr
#' @return The fit is a list of class `"pcridge_pcr_glm"` with `ncomp`, `scores`, `loadings` and,
#'   if validated, `validation`. That has the measure `cvm` and its standard error `cvsd`, from no
#'   components on, and the held-out linear predictors `pred`.
#'
#'   `coef()`, `predict()`, `fitted()` and `residuals()` give arrays as for [PCR][coef.pcridge_pcr],
#'   except that classes are a matrix of rows by models. `summary()` gives a list whose `table` has
#'   the percentages of the predictors' variance and of the deviance explained, and the measure.
#' @examples
#' fit <- pcr(S ~ ., data = crime, ncomp = 2, scale = TRUE, family = "binomial", validation = "CV")
#' summary(fit)
#' predict(fit, crime[1:3, ], ncomp = selectNcomp(fit, "onesigma"), type = "class")
#' @name pcr_glm
NULL

check_models <- function(ncomp, object) {
  check_format(object)
  check_components(ncomp %||% each_model(object$ncomp), object, "ncomp", least = 0L)
}

#' @rdname pcr_glm
#' @export
coef.pcridge_pcr_glm <- function(
  object,
  ncomp = object$ncomp,
  intercept = FALSE,
  units = c("scaled", "original"),
  ...
) {
  refuse_unknown(...)
  path <- object$path
  units <- check_choice(units, c("scaled", "original"), "units")
  values <- coefficients_in(fits_at(path, check_models(ncomp, object)), object$scale %||% 1, units)
  terms <- c("(Intercept)", path$blueprint$names)
  shown <- if (check_flag(intercept, "intercept")) coefficient_rows(path) else -1L
  shaped(values[shown, ], terms[shown], path$responses, model_labels(ncomp))
}

#' @rdname pcr_glm
#' @export
predict.pcridge_pcr_glm <- function(
  object,
  newdata = NULL,
  ncomp = NULL,
  type = c("response", "link", "class", "scores"),
  ...,
  newoffset = NULL
) {
  if (any(c("interval", "se.fit") %in% ...names())) {
    refuse_pcr_glm(object)
  }
  refuse_unknown(...)
  path <- object$path
  type <- check_choice(
    as_response_type(type, path),
    c("response", "link", "class", "scores"),
    "type"
  )
  ncomp <- check_models(ncomp, object)
  if (type == "scores") {
    refuse_unused(newoffset, "newoffset", "for scores")
    return(component_scores(object, newdata, check_components(ncomp, object, "ncomp")))
  }
  given <- rows_to_predict(path, NULL, newdata, newoffset)
  values <- predict_points(
    path,
    given$new,
    given$offset,
    stats::setNames(ncomp, model_labels(ncomp)),
    type
  )
  if (type == "class") {
    values
  } else {
    shaped(c(values), rownames(values), path$responses, model_labels(ncomp))
  }
}

component_scores <- function(object, newdata, comps) {
  if (is.null(newdata)) {
    refuse_without_rows(object, "scores")
    return(restore_rows(object$scores[, comps, drop = FALSE], object$na.action))
  }
  new_scores(object, new_predictors(object, newdata, "newdata"), comps)
}

#' @rdname pcr_glm
#' @export
fitted.pcridge_pcr_glm <- function(object, ncomp = NULL, ...) {
  refuse_unknown(...)
  predict(object, ncomp = ncomp)
}

#' @rdname pcr_glm
#' @export
residuals.pcridge_pcr_glm <- function(object, ncomp = NULL, ...) {
  means <- fitted(object, ncomp, ...)
  c(restore_rows(ridge_observed(object$path), object$na.action)) - means
}

#' @rdname pcr_glm
#' @export
deviance.pcridge_pcr_glm <- function(object, ncomp = NULL, ...) {
  refuse_unknown(...)
  deviance(object$path, s = check_models(ncomp, object))
}

component_table <- function(object) {
  table <- data.frame(
    ncomp = seq(0L, object$ncomp),
    variance = c(0, unname(cumsum(explvar(object)))),
    deviance = 100 * object$path$dev.ratio
  )
  table$measure <- unname(object$validation$cvm)
  table$se <- unname(object$validation$cvsd)
  table
}

describe_components <- function(object) {
  validation <- object$validation
  c(
    sprintf(
      "Principal component regression (%s) with %s.\n",
      object$path$family,
      counted(object$ncomp, "component")
    ),
    if (!is.null(validation)) {
      c(describe_segments(validation), sprintf("Measure: %s.\n", validation$name))
    }
  )
}

#' @rdname pcr_glm
#' @export
summary.pcridge_pcr_glm <- function(object, digits = 4, ...) {
  refuse_unknown(...)
  structure(
    list(
      heading = c(describe_components(object), describe_dropped(object$dropped)),
      table = component_table(object),
      ending = if (is.null(object$validation)) training_caveat,
      digits = digits
    ),
    class = "pcridge_pcr_glm_summary"
  )
}

#' @rdname pcr_glm
#' @export
print.pcridge_pcr_glm_summary <- function(x, digits = x$digits, ...) {
  refuse_unknown(..., .accepted = printing_arguments)
  cat(x$heading, "\n", sep = "")
  names(x$table)[2:3] <- c("%X", "%dev")
  print_figures(x$table, digits, row.names = FALSE)
  cat(x$ending)
  invisible(x)
}

#' @rdname pcr_glm
#' @export
print.pcridge_pcr_glm <- function(x, ...) {
  refuse_unknown(..., .accepted = printing_arguments)
  cat(describe_components(x), sep = "")
  print_call(x$call)
  invisible(x)
}

#' @export
nobs.pcridge_pcr_glm <- nobs.pcridge_ridge

#' @export
formula.pcridge_pcr_glm <- formula.pcridge_pcr

#' @export
family.pcridge_pcr_glm <- function(object, ...) family(object$path, ...)
