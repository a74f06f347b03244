#' Plot a principal components regression
#'
#' `plot()` draws any of the plots below, or [validationplot()], [scoreplot()], [loadingplot()],
#' [corrplot()] or [biplot()][scoreplot()]. `predplot()` draws predicted against measured values,
#' and `coefplot()` the coefficients along the predictors. Both also take pls's fits.
#'
#' @param x,object A fit from [pcr()].
#' @param plottype String: which plot to draw.
#' @param ncomp Integer vector: the numbers of components.
#' @param which Character vector of `"train"`, `"validation"` and `"test"`. By default the test set
#'   if there is one, else cross-validation, else the training rows.
#' @param line Logical: draw the line of perfect prediction?
#' @param line.col,line.lty,line.lwd Graphical parameters of that line.
#' @param labels Vector of labels for the points or the predictors, or `"names"` or `"numbers"`. For
#'   predictors, the numbers are those in their names, such as wavelengths.
#' @param comps Integer vector: single components, whose contributions are drawn.
#' @param intercept Logical: include the intercept?
#' @param separate Logical: give each model its own panel?
#' @param se.whiskers Logical: add one jackknife standard error on each side? For one model a panel.
#' @inheritParams validationplot
#' @param ... For `plot()`, the arguments of the chosen plot. Otherwise graphical parameters,
#'   and `pretty.xlabels = FALSE` to mark every predictor.
#' @return The plotted values, invisibly; for several panels of predictions, the last.
#' @examples
#' fit <- pcr(R ~ ., data = crime, scale = TRUE, validation = "CV")
#' plot(fit, ncomp = 4)
#' plot(fit, plottype = "coefficients", ncomp = c(4, 13))
#' @export
plot.pcridge_pcr <- function(
  x,
  plottype = c(
    "prediction",
    "validation",
    "coefficients",
    "scores",
    "loadings",
    "biplot",
    "correlation"
  ),
  ...
) {
  plots <- list(
    prediction = predplot,
    validation = validationplot,
    coefficients = coefplot,
    scores = scoreplot,
    loadings = loadingplot,
    biplot = biplot,
    correlation = corrplot
  )
  plots[[check_choice(plottype, names(plots), "plottype")]](x, ...)
}

#' @rdname plot.pcridge_pcr
#' @export
predplot <- function(
  object,
  ncomp = object$ncomp,
  which = NULL,
  newdata = NULL,
  newy = NULL,
  nCols = NULL,
  nRows = NULL,
  line = TRUE,
  labels = NULL,
  ...,
  line.col = NULL,
  line.lty = 1L,
  line.lwd = 1
) {
  check_mvr(object)
  check_components(ncomp, object, "ncomp")
  which <- which %||%
    if (!is.null(newdata)) {
      "test"
    } else if (is.null(object$validation)) {
      "train"
    } else {
      "validation"
    }
  which <- check_choice(which, c("train", "validation", "test"), "which", several = TRUE)
  sets <- lapply(stats::setNames(nm = which), prediction_set, object, newdata, newy)
  responses <- respnames(object)
  panels <- expand.grid(set = which, a = ncomp, r = seq_along(responses), stringsAsFactors = FALSE)
  old <- split_device(nrow(panels), nRows, nCols)
  on.exit(graphics::par(old))
  diagonal <- if (line) {
    function() {
      graphics::abline(0, 1, col = line.col %||% guide_colour, lty = line.lty, lwd = line.lwd)
    }
  }
  for (i in seq_len(nrow(panels))) {
    set <- sets[[panels$set[i]]]
    values <- cbind(
      measured = set$y[, panels$r[i]],
      predicted = set$predicted[, panels$r[i], panels$a[i]]
    )
    title <- paste(responses[panels$r[i]], model_labels(panels$a[i]), panels$set[i], sep = ", ")
    scatter_columns(
      values,
      colnames(values),
      labels,
      FALSE,
      diagonal,
      list(main = title, cex.main = if (nrow(panels) > 1L) 1 else 1.2),
      ...
    )
  }
  invisible(values)
}

prediction_set <- function(which, object, newdata, newy) {
  if (which == "train") {
    return(list(y = observed(object), predicted = object$fitted.values))
  }
  if (which == "validation") {
    validation <- validation_of(object)
    return(list(
      y = take_rows(observed(object), validation$rows %||% TRUE),
      predicted = validation$pred
    ))
  }
  if (is.null(newdata)) {
    abort("`which` is \"test\", which needs `newdata`.")
  }
  list(y = as.matrix(new_response(object, newdata, newy)), predicted = predict(object, newdata))
}

#' @rdname plot.pcridge_pcr
#' @export
coefplot <- function(
  object,
  ncomp = object$ncomp,
  comps = NULL,
  intercept = FALSE,
  separate = FALSE,
  se.whiskers = FALSE,
  nCols = NULL,
  nRows = NULL,
  labels = NULL,
  legendpos = "auto",
  ...
) {
  check_mvr(object)
  values <- coef(object, ncomp = ncomp, comps = comps, intercept = intercept)
  names <- dimnames(values)
  groups <- if (separate || se.whiskers) {
    as.list(seq_along(names[[3L]]))
  } else {
    list(seq_along(names[[3L]]))
  }
  errors <- if (se.whiskers) jackknife_errors(object, ncomp, comps, intercept)
  old <- split_device(length(groups) * length(names[[2L]]), nRows, nCols)
  on.exit(graphics::par(old))
  for (r in seq_along(names[[2L]])) {
    for (models in groups) {
      slopes <- matrix(values[, r, models], nrow(values), dimnames = list(names[[1L]], NULL))
      whiskers <- if (se.whiskers) c(slopes) + outer(errors[, r, models], c(-1, 1))
      title <- paste(
        c(names[[2L]][r], if (length(models) == 1L) names[[3L]][models]),
        collapse = ", "
      )
      x <- draw_profiles(
        slopes,
        names[[3L]][models],
        labels,
        if (length(models) > 1L) legendpos,
        list(main = title, ylab = "regression coefficient", ylim = range(slopes, whiskers)),
        ...
      )
      if (se.whiskers) graphics::segments(x, whiskers[, 1L], x, whiskers[, 2L], col = guide_colour)
    }
  }
  invisible(values)
}

jackknife_errors <- function(object, ncomp, comps, intercept) {
  if (!is.null(comps) || intercept) {
    abort("`se.whiskers` cannot be drawn with `comps` or `intercept`.")
  }
  sqrt(var.jack(object, ncomp))
}
