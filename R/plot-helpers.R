guide_colour <- "grey55"

# Okabe and Ito's colours, which people with any colour vision can tell apart.
series_colours <- function(count) {
  palette <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
  if (count <= length(palette)) palette[seq_len(count)] else grDevices::hcl.colors(count, "Dark 3")
}

# Calls a plotting function with `defaults` that the user's arguments override. Those stay
# unevaluated, so that `panel.first` works, and the data stay out of the call, which `plot()`
# would deparse.
draw <- function(.plot, .defaults, ...) {
  given <- names(substitute(list(...)))[-1L]
  refuse_names(given[nzchar(given)], if (length(given) > 0L) graphical_arguments())
  kept <- setdiff(names(.defaults), given)
  arguments <- lapply(stats::setNames(nm = kept), function(name) call("[[", quote(.defaults), name))
  eval(as.call(c(quote(.plot), arguments, quote(...))))
}

graphical_arguments <- function() {
  plots <- list(
    graphics::plot.default,
    graphics::matplot,
    graphics::text.default,
    graphics::pairs.default,
    graphics::image.default,
    graphics::title,
    graphics::axis,
    utils::getS3method("biplot", "default")
  )
  unique(c(names(graphics::par()), unlist(lapply(plots, function(plot) names(formals(plot))))))
}

# Divides the device for `count` panels, and gives the parameters to restore.
split_device <- function(count, rows = NULL, columns = NULL) {
  if (count == 1L && is.null(rows) && is.null(columns)) {
    return(list())
  }
  most_panels <- 12L
  shown <- min(count, most_panels)
  columns <- columns %||% if (is.null(rows)) ceiling(sqrt(shown)) else ceiling(shown / rows)
  rows <- rows %||% ceiling(shown / columns)
  graphics::par(
    mfrow = c(rows, columns),
    mar = c(4, 4, 2, 1) + 0.1,
    ask = rows * columns < count && grDevices::dev.interactive()
  )
}

# `labels` is a vector, or "names" or "numbers" of the rows.
point_labels <- function(labels, names, count) {
  if (length(labels) != 1L || count == 1L) {
    check_length(if (is.null(labels)) count else length(labels), count, "labels", "point")
    return(labels)
  }
  by_name <- check_choice(labels, c("names", "numbers"), "labels") == "names"
  if (by_name && !is.null(names)) names else seq_len(count)
}

# Points or their labels, with a matrix of panels for more than two columns.
scatter_columns <- function(
  values,
  titles,
  labels,
  identify = FALSE,
  decorate = NULL,
  defaults = list(),
  ...
) {
  labels <- point_labels(labels, rownames(values), nrow(values))
  as_text <- !is.null(labels) && !identify
  panel <- function(x, y, ..., type = "p") {
    if (!is.null(decorate)) {
      decorate()
    }
    if (as_text) {
      graphics::text(x, y, labels, ..., xpd = TRUE)
    } else {
      graphics::points(x, y, ..., type = type)
    }
  }
  if (ncol(values) > 2L) {
    defaults$asp <- NULL
    panels <- function(..., xlab, ylab) graphics::pairs(...)
    draw(panels, c(list(x = values, labels = titles, panel = panel), defaults), ...)
    return(invisible(values))
  }
  if (ncol(values) == 1L) {
    values <- cbind(seq_len(nrow(values)), values)
    titles <- c("observation", titles)
  }
  frame <- function(x, y, ..., type, col, pch, cex, bg) graphics::plot(x, y, ..., type = "n")
  marks <- function(x, y, ..., main, sub, xlab, ylab, xlim, ylim, asp, log, axes, panel.first) {
    panel(x, y, ...)
  }
  coordinates <- list(x = values[, 1L], y = values[, 2L])
  draw(frame, c(coordinates, list(xlab = titles[1L], ylab = titles[2L]), defaults), ...)
  draw(marks, c(coordinates, defaults), ...)
  if (identify) {
    graphics::identify(values, labels = labels %||% seq_len(nrow(values)))
  } else {
    invisible(values)
  }
}

# One line for each column of `values`, with a legend at `legendpos`, over whatever is `behind`.
draw_lines <- function(x, values, legend, legendpos, defaults, ..., behind = NULL) {
  style <- list(
    type = "l",
    lty = 1L,
    lwd = 1,
    pch = seq_len(ncol(values)),
    col = series_colours(ncol(values))
  )
  style[names(defaults)] <- defaults
  lines <- function(x, y, ..., type, lty, lwd, pch, col) {
    graphics::matplot(x, y, ..., type = type, lty = lty, lwd = lwd, pch = pch, col = col)
    if (!is.null(behind)) {
      behind()
      graphics::matlines(x, y, type = type, lty = lty, lwd = lwd, pch = pch, col = col)
    }
    if (is.null(legendpos)) {
      return(invisible())
    }
    graphics::legend(
      if (identical(legendpos, "auto")) emptiest_place(x, values) else legendpos,
      legend = legend,
      col = col,
      lty = if (all(type == "p")) 0L else lty,
      lwd = lwd,
      pch = if (any(type %in% c("p", "b", "o"))) pch,
      bty = "n"
    )
  }
  draw(lines, c(list(x = x, y = values), style), ...)
}

# The legend position whose third of the panel the lines cross least.
emptiest_place <- function(x, values) {
  places <- matrix(
    c("bottomleft", "bottom", "bottomright", "left", NA, "right", "topleft", "top", "topright"),
    3L
  )
  if (sum(!is.na(x)) < 2L) {
    return("topright")
  }
  traced <- lapply(seq_len(ncol(values)), function(j) {
    stats::approx(x, values[, j], n = 300L, ties = mean)
  })
  third <- function(axis, convert) {
    factor(findInterval(convert(unlist(lapply(traced, `[[`, axis)), to = "npc"), 1:2 / 3), 0:2)
  }
  crossings <- table(third("x", graphics::grconvertX), third("y", graphics::grconvertY))
  preferred <- c(9L, 7L, 3L, 1L, 8L, 2L, 6L, 4L)
  places[preferred[which.min(crossings[preferred])]]
}

# The positions nearest to `heights` that are at least `gap` apart, and within `limits`.
spread_apart <- function(heights, gap, limits) {
  order <- order(heights)
  steps <- gap * (seq_along(heights) - 1L)
  packed <- stats::isoreg(heights[order] - steps)$yf
  heights[order] <- pmax(pmin(packed, limits[2L] - max(steps)), limits[1L]) + steps
  heights
}
