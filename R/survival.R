#' Survival curves of a Cox fit
#'
#' A `Surv()` response makes [ridge()], [cv.ridge()] and [pcr()] fit Cox's model, for right-censored
#' or start-stop times. Strata come from `strata()` in a formula, or from `glmnet::stratifySurv()`.
#' There is no intercept: `predict()` gives \eqn{x'\beta} as the `"link"`, and the relative risk
#' as the `"response"` or `"risk"`. [inference] and [intervals] are not offered.
#'
#' The validated deviance is what each fold adds to that of the other rows (Verweij and van
#' Houwelingen, 1993), by Breslow's rule whatever `cox.ties` is, as in glmnet.
#' With `grouped = FALSE`, folds of ten rows or more are scored on their own.
#'
#' The survival package has a `ridge()` too, and whichever package is attached last hides the
#' other's. With both attached, write `pcridge::ridge()` for ours, and `survival::ridge()` inside
#' `coxph()`.
#'
#' @param formula A Cox fit from [ridge()], [cv.ridge()] or [pcr()]. It needs its rows.
#' @param s Numeric vector or string: the penalties, as in [coef()][coef.pcridge_ridge()].
#' @param ncomp Integer vector: the numbers of components.
#' @param newx,newdata Matrix or data frame: the rows whose curves are wanted. By default there is
#'   one for each stratum, at the mean linear predictor.
#' @param newstrata Vector: the strata of those rows, unless the formula finds them in `newdata`.
#' @inheritParams coef.pcridge_ridge
#' @param ... For a fit without rows, those that it was fitted to, as in `coef()`.
#' @return A `survival::survfit` object, without confidence limits; or a list of them for several
#'   models.
#' @references Verweij, P. J. M. and van Houwelingen, H. C. (1993). Cross-validation in survival
#'   analysis. *Statistics in Medicine*, 12, 2305-2314.
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' library(survival)
#' cv <- cv.ridge(Surv(time, status) ~ karno + age + trt + strata(celltype), data = veteran)
#' coef(cv, s = "lambda.min")
#' plot(survfit(cv, newdata = veteran[c(1, 20), ]))
#'
#' path <- pcridge::ridge(Surv(time, status) ~ karno + age + trt, data = veteran)
#' predict(path, veteran[1:3, ], s = 0.1, type = "risk")
#' detach("package:survival")
#' @name survival_curves
#' @aliases cox
NULL

#' @rdname survival_curves
#' @exportS3Method survival::survfit
survfit.pcridge_ridge <- function(
  formula,
  s = NULL,
  newx = NULL,
  newstrata = NULL,
  newoffset = NULL,
  newdata = NULL,
  ...
) {
  lambda <- default_penalties(formula, s)
  path <- with_given_rows(path_of(formula), ...)
  if (!family_of(path)$has_times) {
    abort("`survfit()` needs a fit to survival times, but this one's family is %s.", path$family)
  }
  require_training(path, "survival curves")
  given <- rows_to_predict(path, newx, newdata, newoffset)
  new_links <- if (!is.null(given)) links_of(path, given$new, lambda, given$offset)
  strata <- if (!is.null(given)) {
    new_strata(path$blueprint, newx %||% newdata, newstrata, given$new$n)
  } else {
    refuse_unused(newstrata, "newstrata", "without new rows")
  }
  incomplete <- c(which(is.na(new_links[, 1L])), which(is.na(strata)))
  if (length(incomplete) > 0L) {
    abort("New row %s has a missing value, and so no curve.", min(incomplete))
  }
  names <- if (!is.null(given$new$row_names)) make.unique(as.character(given$new$row_names))
  links <- training_links(path, lambda)
  curves <- lapply(seq_along(lambda), function(l) {
    new <- if (!is.null(given)) data.frame(link = new_links[, l], row.names = names)
    new$stratum <- strata
    baseline_curves(path, links[, l], new)
  })
  if (length(curves) == 1L) curves[[1L]] else curves
}

#' @exportS3Method survival::survfit
survfit.pcridge_cv <- survfit.pcridge_ridge

#' @rdname survival_curves
#' @exportS3Method survival::survfit
survfit.pcridge_pcr_glm <- function(formula, ncomp = formula$ncomp, ...) {
  survfit.pcridge_ridge(formula$path, check_components(ncomp, formula, "ncomp", least = 0L), ...)
}

# survival estimates the baseline, from a model whose only slope is fixed at one.
baseline_curves <- function(path, links, new) {
  data <- training_of(path)$data
  levels <- path$blueprint$strata_levels
  rows <- data.frame(link = links, weight = data$weights)
  rows$stratum <- if (!is.null(levels)) factor(levels[data$times[, 3L]], levels)
  rows$y <- as_surv(cbind(data$times[, 1:2], data$y))
  rows <- droplevels(rows[rows$weight > 0, ])
  if (!is.null(new$stratum)) {
    new$stratum <- as_fitted_factor(
      as.character(new$stratum),
      levels(rows$stratum),
      NULL,
      "newstrata"
    )
  }
  terms <- if (nlevels(rows$stratum) < 2L) quote(y ~ link) else quote(y ~ link + strata(stratum))
  model <- do.call(
    survival::coxph,
    list(
      stats::as.formula(terms, asNamespace("survival")),
      data = rows,
      weights = quote(weight),
      init = 1,
      control = survival::coxph.control(iter.max = 0L, timefix = FALSE),
      ties = path$spec$details$ties,
      robust = FALSE,
      model = TRUE
    )
  )
  curves <- do.call(
    survival::survfit,
    c(list(model, se.fit = FALSE), if (!is.null(new)) list(newdata = new))
  )
  curves$call <- path$call
  curves
}

new_strata <- function(blueprint, newdata, given, n) {
  levels <- blueprint$strata_levels
  if (is.null(levels)) {
    return(refuse_unused(given, "newstrata", "by a fit without strata"))
  }
  if (is.null(given) && is.null(blueprint$strata_calls)) {
    abort("The fit has strata, so new rows need `newstrata`.")
  }
  given <- given %||% stratum_of(strata_in(blueprint, newdata))
  check_length(length(given), n, "newstrata", "new row")
  as_fitted_factor(given, levels, NULL, "newstrata")
}
