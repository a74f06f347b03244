#' Plot scores and loadings
#'
#' `scoreplot()` draws the rows in the space of the components and `loadingplot()` the components
#' along the predictors. `corrplot()` draws each variable's correlations with the components, and
#' `biplot()` two such sets together. More than two `comps` give a matrix of panels.
#'
#' @param object,x A fit from [pcr()], [pca()] or pls, or the [scores()] or [loadings()] of one.
#'   `corrplot()` and `biplot()` need a regression; [pca()] has the `biplot()` of `prcomp`.
#' @param comps Integer vector: the components.
#' @param identify Logical: label points by clicking on them?
#' @param scatter Logical: draw loadings against each other, not along the predictors?
#' @param plotx,ploty Logical: show the predictors, and the responses?
#' @param radii Numeric vector: the circles to draw. A variable on the circle of radius \eqn{r} has
#'   the share \eqn{r^2} of its variance in the two components.
#' @param which String: `"x"` (scores and loadings), `"y"` (those of the responses), `"scores"` (of
#'   both) or `"loadings"` (of both).
#' @inheritParams scores
#' @inheritParams plot.pcridge_pcr
#' @param ... Graphical parameters.
#' @return The plotted values, invisibly, or the points that were identified.
#' @examples
#' fit <- pcr(R ~ ., data = crime, scale = TRUE)
#' scoreplot(fit, labels = "numbers")
#' loadingplot(fit, comps = 1:3)
#' corrplot(fit, ploty = TRUE)
#' biplot(fit)
#' @export
scoreplot <- function(
  object,
  comps = 1:2,
  labels = NULL,
  identify = FALSE,
  estimate = if (is.null(newdata)) "train" else "test",
  newdata = NULL,
  ...
) {
  values <- if (is.matrix(object)) object else scores(object, estimate, newdata)
  comps <- shown_components(comps, missing(comps), values)
  scatter_columns(
    values[, comps, drop = FALSE],
    compnames(values, comps, explvar = TRUE),
    labels,
    identify,
    if (length(comps) > 1L) draw_axes,
    ...
  )
}

shown_components <- function(comps, by_default, values) {
  if (by_default) {
    seq_len(min(2L, ncol(values)))
  } else {
    check_components(comps, list(ncomp = ncol(values)), "comps")
  }
}

draw_axes <- function() graphics::abline(h = 0, v = 0, col = guide_colour, lty = 3L)

#' @rdname scoreplot
#' @export
loadingplot <- function(
  object,
  comps = 1:2,
  scatter = FALSE,
  labels = NULL,
  identify = FALSE,
  legendpos = "auto",
  ...
) {
  values <- if (is.matrix(object)) object else loadings(object)
  comps <- shown_components(comps, missing(comps), values)
  if (scatter) {
    return(scoreplot(values, comps, labels, identify, ...))
  }
  shown <- values[, comps, drop = FALSE]
  draw_profiles(
    shown,
    compnames(values, comps, explvar = TRUE),
    labels,
    legendpos,
    list(ylab = "loading"),
    ...
  )
  invisible(shown)
}

#' @rdname scoreplot
#' @export
plot.pcridge_scores <- function(x, ...) scoreplot(x, ...)

#' @rdname scoreplot
#' @export
plot.pcridge_loadings <- function(x, ...) loadingplot(x, ...)

#' @rdname scoreplot
#' @export
corrplot <- function(
  object,
  comps = 1:2,
  labels,
  plotx = TRUE,
  ploty = FALSE,
  radii = c(sqrt(1 / 2), 1),
  identify = FALSE,
  ...
) {
  most_names <- 30L
  check_mvr(object)
  if (length(check_components(comps, object, "comps")) < 2L) {
    abort("`comps` must name at least 2 components.")
  }
  variables <- cbind(if (plotx) as.matrix(model.matrix(object)), if (ploty) observed(object))
  # A constant variable has no correlation, and no place in the plot.
  values <- suppressWarnings(stats::cor(variables, object$scores[, comps]))
  if (missing(labels)) {
    labels <- if (nrow(values) <= most_names) rownames(values)
  }
  circles <- function() {
    draw_axes()
    angles <- seq(0, 2 * pi, length.out = 181L)
    for (radius in radii) {
      graphics::lines(radius * cos(angles), radius * sin(angles), col = guide_colour)
    }
  }
  is_response <- seq_len(nrow(values)) > plotx * nrow(object$loadings)
  scatter_columns(
    values,
    compnames(object, comps, explvar = TRUE),
    labels,
    identify,
    circles,
    list(xlim = c(-1, 1), ylim = c(-1, 1), asp = 1, col = series_colours(2L)[1L + is_response]),
    ...
  )
}

#' @rdname scoreplot
#' @export
biplot.pcridge_pcr <- function(x, comps = 1:2, which = c("x", "y", "scores", "loadings"), ...) {
  most_names <- 50L
  which <- check_choice(which, c("x", "y", "scores", "loadings"), "which")
  if (length(check_components(comps, x, "comps")) != 2L) {
    abort("`comps` must name 2 components.")
  }
  y <- observed(x)
  y_scores <- (y - rep(x$Ymeans, each = nrow(y))) %*% x$Yloadings
  sets <- list(
    `X scores` = x$scores,
    `X loadings` = x$loadings,
    `Y scores` = y_scores,
    `Y loadings` = x$Yloadings
  )
  sets <- lapply(
    sets[switch(which, x = 1:2, y = 3:4, scores = c(1L, 3L), loadings = c(2L, 4L))],
    function(values) values[, comps, drop = FALSE]
  )
  names <- lapply(sets, function(values) {
    if (nrow(values) > most_names) {
      rep("o", nrow(values))
    } else {
      rownames(values) %||% seq_len(nrow(values))
    }
  })
  titles <- compnames(x, comps, explvar = TRUE)
  draw(
    stats::biplot,
    list(
      x = sets[[1L]],
      y = sets[[2L]],
      xlabs = names[[1L]],
      ylabs = names[[2L]],
      var.axes = FALSE,
      xlab = titles[1L],
      ylab = titles[2L],
      col = series_colours(2L),
      cex = 0.8,
      xpd = TRUE,
      sub = paste(names(sets), c("(blue)", "(orange)"), collapse = " and ")
    ),
    ...
  )
  invisible(sets)
}
