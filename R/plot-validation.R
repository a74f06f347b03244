#' Plot prediction error
#'
#' Draws [RMSEP()], [MSEP()] or [R2()] against the number of components or the penalty, with a panel
#' for each response. For classes and counts, the default is the measure that was validated.
#'
#' @inheritParams RMSEP
#' @param val.type String: `"RMSEP"`, `"MSEP"` or `"R2"`.
#' @param x A result of [RMSEP()], [MSEP()] or [R2()].
#' @param nCols,nRows Integer: the columns and rows of panels.
#' @param legendpos String: a position for [graphics::legend()], `"auto"` for the emptiest, or
#'   `NULL` for no legend.
#' @param ... Graphical parameters, and for `validationplot()` the arguments of `plot()`.
#' @return The plotted errors, invisibly.
#' @examples
#' fit <- pcr(R ~ ., data = crime, scale = TRUE, validation = "CV")
#' validationplot(fit, val.type = "MSEP", estimate = "all")
#' validationplot(cv.ridge(R ~ ., data = crime))
#' @export
validationplot <- function(
  object,
  val.type = c("RMSEP", "MSEP", "R2"),
  estimate = NULL,
  newdata = NULL,
  ncomp = NULL,
  comps = NULL,
  intercept = is.null(comps),
  newy = NULL,
  newoffset = NULL,
  ...
) {
  has_measure <- inherits(object, "pcridge_pcr_glm") ||
    (inherits(object, "pcridge_cv") && !family_of(path_of(object))$linear)
  if (has_measure && missing(val.type) && is.null(c(estimate, newdata, ncomp, comps))) {
    return(plot(object, ...))
  }
  measure <- switch(
    check_choice(val.type, c("RMSEP", "MSEP", "R2"), "val.type"),
    RMSEP = RMSEP,
    MSEP = MSEP,
    R2 = R2
  )
  plot(
    measure(
      object,
      estimate,
      newdata,
      ncomp = ncomp,
      comps = comps,
      intercept = intercept,
      newy = newy,
      newoffset = newoffset
    ),
    ...
  )
}

#' @rdname validationplot
#' @export
plot.pcridge_estimates <- function(x, nCols = NULL, nRows = NULL, legendpos = "auto", ...) {
  labels <- dimnames(x$val)
  by_penalty <- !is.null(x$lambda)
  at <- if (by_penalty) log_penalty(x$lambda) else utils::tail(x$comps, length(labels$model))
  old <- split_device(length(labels$response), nRows, nCols)
  on.exit(graphics::par(old))
  for (r in seq_along(labels$response)) {
    values <- t(matrix(x$val[, r, ], length(labels$estimate)))
    defaults <- list(
      xlab = if (by_penalty) penalty_title else "number of components",
      ylab = x$type,
      main = labels$response[r],
      lty = seq_len(ncol(values)),
      lwd = 1.5,
      type = if (length(at) > 1L) "l" else "p",
      lab = c(if (by_penalty) 5L else max(1L, min(5L, length(at) - 1L)), 5L, 7L)
    )
    draw_lines(at, values, labels$estimate, legendpos, defaults, ...)
  }
  invisible(x)
}

penalty_title <- expression(log(lambda))

# A zero penalty has no place on a logarithmic axis, and is left out.
log_penalty <- function(lambda) {
  places <- log(lambda)
  if (!any(is.finite(places))) {
    abort(
      "The only penalty is %s, which a logarithmic axis cannot show.",
      enumerate(unique(lambda), "or")
    )
  }
  ifelse(is.finite(places), places, NA)
}
