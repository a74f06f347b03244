#' Plot a principal components regression
#'
#' `plot()` draws any of the plots below, or [validationplot()], [scoreplot()], [loadingplot()],
#' [corrplot()] or [biplot()][scoreplot()]. `predplot()` draws predicted against measured values,
#' and `coefplot()` the coefficients along the predictors. Both also take pls's fits, and ridge's.
#'
#' @param x,object A fit from [pcr()]. `object` may also come from [ridge()] or [cv.ridge()].
#' @param s Numeric vector or string: for ridge, the penalties, by default `"lambda.1se"`.
#' @param newoffset Numeric vector or matrix: the offset of `newdata`, if the fit had an `offset`.
#' @param plottype String: which plot to draw.
#' @param ncomp Integer vector: the numbers of components.
#' @param which Character vector of `"train"`, `"validation"` and `"test"`. By default the test set
#'   if there is one, else cross-validation, else the training rows.
#' @param line Logical: draw the line of perfect prediction?
#' @param line.col,line.lty,line.lwd Graphical parameters of that line.
#' @param labels Vector of labels for the points or the predictors, or `"names"` or `"numbers"`. For
#'   predictors, the numbers are those in their names, such as wavelengths; names that are numbers
#'   in order give the axis by default.
#' @param comps Integer vector: single components, whose contributions are drawn.
#' @param intercept Logical: include the intercept?
#' @param separate Logical: give each model its own panel?
#' @param se.whiskers Logical: add one standard error on each side, for PCR the jackknife's? For one
#'   model a panel.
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
  line.lwd = 1,
  s = NULL,
  newoffset = NULL
) {
  models <- plotted_models(object, if (!missing(ncomp)) ncomp, s)
  which <- which %||%
    if (!is.null(newdata)) {
      "test"
    } else if (is.null(object$validation) || isTRUE(object$validation$method %in% without_folds)) {
      "train"
    } else {
      "validation"
    }
  which <- check_choice(which, c("train", "validation", "test"), "which", several = TRUE)
  test <- list(data = newdata, y = newy, offset = newoffset)
  sets <- lapply(stats::setNames(nm = which), prediction_set, object, models, test)
  responses <- models$responses
  panels <- expand.grid(
    set = which,
    a = seq_along(models$labels),
    r = seq_along(responses),
    stringsAsFactors = FALSE
  )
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
      predicted = set$predicted[, (panels$a[i] - 1L) * length(responses) + panels$r[i]]
    )
    title <- paste(responses[panels$r[i]], models$labels[panels$a[i]], panels$set[i], sep = ", ")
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

# The `values` of the models that `ncomp` or `s` picks, their `labels`, and the `responses`.
plotted_models <- function(object, ncomp, s) {
  refuse_per_response(object)
  if (!inherits(object, c("pcridge_ridge", "pcridge_cv"))) {
    check_mvr(object)
    refuse_unused(s, "s", "by PCR, which has `ncomp`")
    ncomp <- ncomp %||% object$ncomp
    return(list(values = ncomp, labels = model_labels(ncomp), responses = respnames(object)))
  }
  refuse_unused(ncomp, "ncomp", "by ridge, which has `s`")
  lambda <- if (is.null(s)) one_penalty(object, s) else find_penalties(object, s)
  list(
    values = lambda,
    labels = paste("lambda", signif(lambda, 3L)),
    responses = path_of(object)$responses
  )
}

# The `y` of one set of rows, and what each model has `predicted` of each response.
prediction_set <- function(which, object, models, test) {
  if (!inherits(object, "mvr")) {
    refuse_for_times(family_of(path_of(object)), "observed means")
  }
  if (which == "test" && is.null(test$data)) {
    abort("`which` is \"test\", which needs `newdata`.")
  }
  if (inherits(object, "mvr")) {
    check_components(models$values, object, "ncomp")
    layers <- function(values) {
      matrix(values[,, models$values], nrow(values), dimnames = list(rownames(values), NULL))
    }
    return(switch(
      which,
      train = list(y = observed(object), predicted = layers(object$fitted.values)),
      validation = stats::setNames(
        held_out_rows(object, models$values, "held-out predictions")[c("y", "links")],
        c("y", "predicted")
      ),
      test = {
        predicted <- layers(predict(object, test$data, newoffset = test$offset))
        y <- as.matrix(new_response(object, test$data, test$y))
        check_length(nrow(y), nrow(predicted), "newy", "new row")
        list(y = y, predicted = predicted)
      }
    ))
  }
  path <- path_of(object)
  rows <- switch(
    which,
    train = list(y = ridge_observed(path), links = training_links(path, models$values)),
    validation = held_out_rows(path, models$values, "held-out predictions"),
    test = test_rows(path, family_of(path), models$values, test)
  )
  list(y = rows$y, predicted = to_means(rows$links, path))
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
  ...,
  s = NULL
) {
  models <- plotted_models(object, if (!missing(ncomp)) ncomp, s)
  drawn <- if (inherits(object, "mvr")) {
    list(
      values = coef(object, ncomp = ncomp, comps = comps, intercept = intercept),
      errors = if (se.whiskers) jackknife_errors(object, ncomp, comps, intercept)
    )
  } else {
    refuse_unused(comps, "comps", "by ridge")
    ridge_profiles(path_of(object), models, intercept, se.whiskers)
  }
  values <- drawn$values
  names <- dimnames(values)
  groups <- if (separate || se.whiskers) {
    as.list(seq_along(names[[3L]]))
  } else {
    list(seq_along(names[[3L]]))
  }
  old <- split_device(length(groups) * length(names[[2L]]), nRows, nCols)
  on.exit(graphics::par(old))
  for (r in seq_along(names[[2L]])) {
    for (models in groups) {
      slopes <- matrix(values[, r, models], nrow(values), dimnames = list(names[[1L]], NULL))
      whiskers <- if (se.whiskers) c(slopes) + outer(drawn$errors[, r, models], c(-1, 1))
      title <- paste(
        c(names[[2L]][r], if (length(models) == 1L) names[[3L]][models]),
        collapse = ", "
      )
      draw_profiles(
        slopes,
        names[[3L]][models],
        labels,
        if (length(models) > 1L) legendpos,
        list(main = title, ylab = "regression coefficient", ylim = range(slopes, whiskers)),
        ...,
        whiskers = whiskers
      )
    }
  }
  invisible(values)
}

# A ridge fit's coefficients and their errors, in the layout of PCR's.
ridge_profiles <- function(path, models, intercept, with_errors) {
  shape <- function(values) {
    values <- shaped(
      c(values),
      c("(Intercept)", path$blueprint$names),
      models$responses,
      models$labels
    )
    values[
      if (check_flag(intercept, "intercept")) coefficient_rows(path) else -1L,
      ,
      ,
      drop = FALSE
    ]
  }
  errors <- function(s) coefficient_table(ridge_posterior(path, s), 0.95, "original")$std.error
  list(
    values = shape(coefficients_in(fits_at(path, models$values), 1, "original")),
    errors = if (with_errors) shape(unlist(lapply(models$values, errors)))
  )
}

jackknife_errors <- function(object, ncomp, comps, intercept) {
  if (!is.null(comps) || intercept) {
    abort("`se.whiskers` cannot be drawn with `comps` or `intercept`.")
  }
  sqrt(var.jack(object, ncomp))
}
