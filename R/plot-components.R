#' Plot scores and loadings
#'
#' `scoreplot()` draws the rows in the space of the components and `loadingplot()` the components
#' along the predictors. `corrplot()` draws each variable's correlations with the components, and
#' `biplot()` two such sets together. More than two `comps` give a matrix of panels. Rows of
#' `newdata` are drawn over the fitted ones, and Hotelling's ellipse for 95% of such rows.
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
  if (
    !is.null(newdata) &&
      !is.matrix(object) &&
      check_choice(estimate, c("train", "CV", "test"), "estimate") == "test"
  ) {
    return(plot_new_scores(object, values, comps, labels, identify, ...))
  }
  scatter_columns(
    values[, comps, drop = FALSE],
    compnames(values, comps, explvar = TRUE),
    labels,
    identify,
    if (length(comps) > 1L) draw_axes,
    ...
  )
}

# New rows over the fitted ones, and for two components Hotelling's 95% ellipse.
plot_new_scores <- function(object, values, comps, labels, identify, ...) {
  fitted <- (if (inherits(object, "prcomp")) object[["x"]] else object$scores)[,
    comps,
    drop = FALSE
  ]
  n <- object$nobs %||% nrow(fitted)
  new <- values[, comps, drop = FALSE]
  titles <- compnames(values, comps, explvar = TRUE)
  style <- list(col = series_colours(2L)[2L], pch = 17L)
  if (length(comps) != 2L || n < 3L) {
    is_new <- rep(c(FALSE, TRUE), c(NROW(fitted), nrow(new)))
    style <- list(
      col = ifelse(is_new, style$col, guide_colour),
      pch = ifelse(is_new, style$pch, 1L)
    )
    labels <- point_labels(labels, rownames(new), nrow(new))
    scatter_columns(
      rbind(fitted, new),
      titles,
      if (!is.null(labels)) c(rep(".", NROW(fitted)), paste(labels)),
      identify,
      NULL,
      style,
      ...
    )
    return(invisible(new))
  }
  radius <- sqrt(2 * (n - 1) * (n + 1) / (n * (n - 2)) * stats::qf(0.95, 2, n - 2))
  ellipse <- scale_columns(unit_circle(), radius * sqrt(component_variances(object)[comps]))
  all <- rbind(fitted, new, ellipse)
  backdrop <- function() {
    draw_axes()
    graphics::points(fitted, col = guide_colour)
    graphics::lines(ellipse, col = guide_colour, lty = 2L)
  }
  style[c("xlim", "ylim")] <- lapply(1:2, function(j) range(all[, j], na.rm = TRUE))
  scatter_columns(new, titles, labels, identify, backdrop, style, ...)
}

# A constant variable has none, and no place in the plot.
correlations <- function(first, second, weights) {
  weights <- weights %||% rep(1, nrow(first))
  unit <- function(x) {
    x <- x - rep(x[which.max(weights), ], each = nrow(x))
    x <- sqrt(weights) * (x - rep(colSums(weights * x) / sum(weights), each = nrow(x)))
    scale_columns(x, 1 / sqrt(colSums(x^2)))
  }
  crossprod(unit(first), unit(second))
}

unit_circle <- function() {
  angles <- seq(0, 2 * pi, length.out = 181L)
  cbind(cos(angles), sin(angles))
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
  if (!plotx && !ploty) {
    abort("`plotx` and `ploty` are both FALSE, which leaves nothing to draw.")
  }
  variables <- cbind(if (plotx) as.matrix(model.matrix(object)), if (ploty) observed(object))
  values <- correlations(variables, object$scores[, comps], object[["weights"]])
  if (missing(labels)) {
    labels <- if (nrow(values) <= most_names) rownames(values)
  }
  circles <- function() {
    draw_axes()
    for (radius in radii) {
      graphics::lines(radius * unit_circle(), col = guide_colour)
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
