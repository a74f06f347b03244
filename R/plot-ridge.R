#' Plot a ridge regression
#'
#' For a path, draws the ridge trace: each slope against the penalty, with a panel for each response
#' or class. For a validated fit, draws the measure with one standard error on each side, and marks
#' `lambda.min` and `lambda.1se`.
#'
#' @param x A fit from [ridge()] or [cv.ridge()].
#' @param xvar String: the horizontal axis. `"lambda"` is the log penalty, `"df"` the effective
#'   degrees of freedom, `"norm"` the sum of absolute slopes and `"dev"` the deviance explained.
#' @param label Logical: name the lines? As many of the largest as fit are named.
#' @param units String: `"original"`, or `"scaled"` for the slopes of the standardised predictors.
#' @param sign.lambda Number: -1 reverses the penalty's axis.
#' @param type.coef String: `"2norm"` draws one panel, of each predictor's Euclidean norm over the
#'   responses or classes.
#' @param ... Graphical parameters.
#' @return `x`, invisibly.
#' @examples
#' cv <- cv.ridge(R ~ ., data = crime)
#' plot(cv)
#' plot(cv$glmnet.fit, xvar = "df", label = TRUE, units = "scaled")
#' @export
plot.pcridge_ridge <- function(
  x,
  xvar = c("lambda", "df", "norm", "dev"),
  label = FALSE,
  units = c("original", "scaled"),
  sign.lambda = 1,
  ...,
  type.coef = c("coef", "2norm")
) {
  xvar <- check_choice(xvar, c("lambda", "df", "norm", "dev"), "xvar")
  coefficients <- coef(x, units = units)
  traces <- lapply(
    if (is.list(coefficients)) coefficients else list(coefficients),
    function(values) {
      t(values[rownames(values) != "(Intercept)", , drop = FALSE])
    }
  )
  if (check_choice(type.coef, c("coef", "2norm"), "type.coef") == "2norm") {
    traces <- list(`norm over responses or classes` = sqrt(Reduce(`+`, lapply(traces, `^`, 2))))
  }
  axis <- switch(
    xvar,
    lambda = penalty_axis(x$lambda, sign.lambda),
    df = list(
      at = effective_df(x) %||%
        abort("`xvar` is \"df\", which this fit lacks: see `?summary.pcridge_ridge`."),
      title = "effective degrees of freedom"
    ),
    norm = list(at = rowSums(abs(do.call(cbind, traces))), title = "sum of absolute slopes"),
    dev = list(at = x$dev.ratio, title = "share of deviance explained")
  )
  old <- split_device(length(traces))
  on.exit(graphics::par(old))
  for (r in seq_along(traces)) {
    draw_trace(axis, traces[[r]], names(traces)[r], check_flag(label, "label"), ...)
  }
  invisible(x)
}

penalty_axis <- function(lambda, sign) {
  list(
    at = sign * log_penalty(lambda),
    title = if (sign < 0) expression(-log(lambda)) else penalty_title
  )
}

draw_trace <- function(axis, slopes, title, label, ...) {
  label_size <- 0.8
  limits <- range(axis$at, na.rm = TRUE)
  last <- max(which(!is.na(axis$at)))
  # The names stand at the end where the penalty is least and the lines are furthest apart.
  side <- if (axis$at[last] > mean(limits)) 1 else -1
  if (label) {
    width <- max(graphics::strwidth(colnames(slopes), "inches", label_size)) + 0.3
    share <- min(0.4, width / graphics::par("pin")[1L])
    limits <- range(limits, axis$at[last] + side * diff(limits) * share / (1 - share))
  }
  defaults <- list(
    xlab = axis$title,
    ylab = "slope",
    main = title,
    xlim = limits,
    type = if (nrow(slopes) > 1L) "l" else "p"
  )
  draw_lines(axis$at, slopes, NULL, NULL, defaults, ...)
  graphics::abline(h = 0, col = guide_colour, lty = 3L)
  if (label) {
    colours <- rep_len(list(...)$col %||% series_colours(ncol(slopes)), ncol(slopes))
    name_lines(axis$at[last], slopes[last, ], colnames(slopes), side, colours, label_size)
  }
}

name_lines <- function(x, heights, names, side, colours, size) {
  gap <- 1.35 * graphics::strheight("M", cex = size)
  limits <- graphics::par("usr")[3:4] + c(gap, -gap) / 2
  named <- utils::head(order(-abs(heights)), max(1L, diff(limits) %/% gap))
  places <- spread_apart(heights[named], gap, limits)
  end <- x + side * graphics::xinch(0.18)
  graphics::segments(x, heights[named], end, places, col = colours[named], lty = 3L)
  graphics::text(
    end + side * graphics::xinch(0.03),
    places,
    names[named],
    col = colours[named],
    cex = size,
    adj = c((1 - side) / 2, 0.5)
  )
}

#' @rdname plot.pcridge_ridge
#' @export
plot.pcridge_cv <- function(x, sign.lambda = 1, ...) {
  axis <- penalty_axis(x$lambda, sign.lambda)
  bars <- function(..., panel.first = NULL) {
    graphics::plot(..., panel.first = {
      panel.first
      graphics::segments(axis$at, x$cvlo, axis$at, x$cvup, col = "grey80")
    })
  }
  draw(
    bars,
    list(
      x = axis$at,
      y = x$cvm,
      ylim = range(x$cvlo, x$cvup, finite = TRUE),
      xlab = axis$title,
      ylab = unname(x$name),
      pch = 20L,
      col = series_colours(1L)
    ),
    ...
  )
  chosen <- axis$at[x$index]
  graphics::abline(v = chosen, lty = 2:3, col = guide_colour)
  # The names point away from each other.
  for (j in which(!is.na(chosen))) {
    side <- as.integer((j == 1L) == (sign.lambda > 0))
    graphics::mtext(c("min ", " 1se")[j], at = chosen[j], cex = 0.8, adj = side)
  }
  invisible(x)
}
