#' Is a row like those that were fitted?
#'
#' Two distances show a row to which a model should not be applied. Hotelling's `t2` is its distance
#' from the centre among the components, each divided by its variance: the row is of the usual kind,
#' but extreme. `q` is the sum of the squares that the components leave of it, after any scaling:
#' the row has something that the fitted rows had not.
#'
#' The limits come from the fitted rows, each held out of a new fit, since a row's own fit leaves
#' too little of it. They keep a validated fit's `groups` together, and share the false alarms: an
#' ordinary new row passes both with the chance `level`. The fitted rows themselves lie further
#' inside the limit of `q`, and on wide data further outside that of `t2`.
#'
#' [drop_data()] keeps the limits at the levels 0.8, 0.9, 0.95 and 0.99. A PCA that is to be saved
#' needs it. Fits from [moments()] have no limits.
#'
#' @param fit A fit from [pca()] or [pcr()].
#' @param ncomp Integer: the number of components, by default all that the fit has, and would have
#'   with rows held out.
#' @param level Number: the share of ordinary rows that are not flagged.
#' @param x,object A result of `outlier_distances()`.
#' @param ... Graphical parameters.
#' @inheritParams coef.pcridge_pcr
#' @return A data frame with `t2`, `q`, `t2_limit`, `q_limit` and the flag `outlier`, for a row that
#'   exceeds either. The plots show the distances on square-root axes, and name the flagged rows.
#' @examples
#' fit <- pcr(R ~ ., data = crime[1:40, ], scale = TRUE)
#' distances <- outlier_distances(fit, crime[41:47, ], ncomp = 4)
#' distances
#' plot(distances)
#' @export
outlier_distances <- function(fit, newdata = NULL, ncomp = NULL, level = 0.95) {
  if (!inherits(fit, c("pcridge_pca", "pcridge_pcr"))) {
    abort("`fit` must be a fit from `pca()` or `pcr()`, but it is %s.", describe(fit))
  }
  if (check_level(level) < 0.5) {
    abort("`level` is %s, but it is the share of rows within the limits. Use %s.", level, 1 - level)
  }
  if (fit$nobs < least_calibrated) {
    abort("Limits need at least %s rows, but the fit has %s.", least_calibrated, fit$nobs)
  }
  loadings <- fit$projection %||% fit$rotation
  most <- most_calibrated(fit)
  ncomp <- check_count(ncomp %||% most, "ncomp")
  check_components(ncomp, list(ncomp = ncol(loadings)), "ncomp")
  if (ncomp > most) {
    abort("`ncomp` is %s, but with rows held out for the limits there are only %s.", ncomp, most)
  }
  limits <- limits_of(fit, ncomp, level, parent.frame())
  new <- if (is.null(newdata)) {
    rows_of(fit, parent.frame())$data
  } else {
    new_predictors(fit, newdata, "newdata")
  }
  distances <- distances_of(fit, new, unname(loadings[, seq_len(ncomp), drop = FALSE]))
  rownames(distances) <- if (is.null(newdata)) fitted_names(fit) else new$row_names
  if (is.null(newdata)) {
    distances <- restore_rows(distances, fit$na.action)
  }
  names <- if (!is.null(rownames(distances))) make.unique(paste(rownames(distances)))
  table <- data.frame(t2 = distances[, 1L], q = distances[, 2L], row.names = names)
  table[c("t2_limit", "q_limit")] <- lapply(limits, rep, nrow(table))
  table$outlier <- table$t2 > table$t2_limit | table$q > table$q_limit
  `class<-`(table, c("pcridge_distances", "data.frame"))
}

fitted_names <- function(fit) rownames(fit$scores) %||% held_by(fit)$row_names

limits_of <- function(fit, ncomp, level, caller) {
  if (!is.null(fit$calibration$limits)) {
    return(fit$calibration$limits[[kept_level(level)]][, ncomp])
  }
  distance_limits(held_out_distances(fit, ncomp, caller), ncomp, level)
}

distances_of <- function(fit, new, loadings) {
  multiplier <- rep_len(if (is.numeric(fit$scale)) 1 / fit$scale else 1, nrow(loadings))
  space <- list(
    # A PCA's own rows have already had a fixed centre taken from them.
    origin = fit$origin - if (is.null(new$frame)) 0 else held_by(fit)$x_origin %||% 0,
    centre = fit$centre,
    multiplier = multiplier,
    slopes = multiplier * loadings,
    loadings = loadings
  )
  parts <- run_core(core_row_parts, new$x, space)
  variances <- component_variances(fit)[seq_len(ncol(loadings))]
  distances <- cbind(parts$scores^2 %*% (1 / variances), parts$q)
  distances[incomplete_rows(new, parts$q), ] <- NA
  distances
}

#' @rdname outlier_distances
#' @export
plot.pcridge_distances <- function(x, ...) {
  if (nrow(x) == 0L) {
    abort("`x` has no rows to plot.")
  }
  flagged <- which(x$outlier)
  limits <- sqrt(c(x$t2_limit[1L], x$q_limit[1L]))
  reach <- function(values, limit) c(0, 1.1 * max(sqrt(values), limit, na.rm = TRUE))
  draw(
    graphics::plot,
    list(
      x = sqrt(x$t2),
      y = sqrt(x$q),
      xlim = reach(x$t2, limits[1L]),
      ylim = reach(x$q, limits[2L]),
      xlab = distance_titles[["t2"]],
      ylab = distance_titles[["q"]],
      xaxt = "n",
      yaxt = "n",
      col = series_colours(2L)[1L + x$outlier],
      pch = c(1L, 17L)[1L + x$outlier]
    ),
    ...
  )
  for (side in 1:2) {
    marks <- unique(signif(pmax(graphics::axTicks(side), 0)^2, 1L))
    graphics::axis(side, sqrt(marks), marks)
  }
  graphics::abline(v = limits[1L], h = limits[2L], col = guide_colour, lty = 2L)
  if (length(flagged) %in% seq_len(most_named_outliers)) {
    graphics::text(
      sqrt(x$t2[flagged]),
      sqrt(x$q[flagged]),
      rownames(x)[flagged],
      pos = 3L,
      cex = 0.8,
      xpd = TRUE
    )
  }
  invisible(x)
}

distance_titles <- c(t2 = "t2: distance among the components", q = "q: distance from them")

most_named_outliers <- 20L

#' @rdname outlier_distances
#' @exportS3Method ggplot2::autoplot
autoplot.pcridge_distances <- function(object, ...) {
  refuse_unknown(...)
  table <- cbind(object, name = rownames(object))[!is.na(object$outlier), ]
  named <- table[table$outlier & sum(table$outlier) <= most_named_outliers, ]
  guide <- list(colour = guide_colour, linetype = "dashed")
  new_ggplot(table, x = "t2", y = "q", colour = "outlier", label = "name") +
    do.call(ggplot2::geom_vline, c(guide, xintercept = object$t2_limit[1L])) +
    do.call(ggplot2::geom_hline, c(guide, yintercept = object$q_limit[1L])) +
    ggplot2::geom_point(show.legend = FALSE) +
    ggplot2::geom_text(data = named, vjust = -0.7, size = 3, show.legend = FALSE) +
    ggplot2::scale_colour_manual(values = stats::setNames(series_colours(2L), c(FALSE, TRUE))) +
    ggplot2::scale_x_sqrt(distance_titles[["t2"]]) +
    ggplot2::scale_y_sqrt(distance_titles[["q"]], expand = ggplot2::expansion(0.08))
}
