# The validated measure or, without one, the deviance explained.
component_points <- function(object) {
  table <- component_table(object)
  points <- data.frame(x = table$ncomp, y = table$measure %||% table$deviance)
  points[c("low", "high")] <- list(points$y - (table$se %||% 0), points$y + (table$se %||% 0))
  list(
    table = points[!is.na(points$y), ],
    title = unname(object$validation$name) %||% "% deviance explained"
  )
}

#' @rdname pcr_glm
#' @export
plot.pcridge_pcr_glm <- function(x, ...) {
  points <- component_points(x)
  table <- points$table
  draw(
    graphics::plot,
    list(
      x = table$x,
      y = table$y,
      ylim = range(table[c("y", "low", "high")], finite = TRUE),
      type = "b",
      xlab = "number of components",
      ylab = points$title,
      pch = 20L,
      col = series_colours(1L),
      lab = c(max(1L, min(5L, nrow(table) - 1L)), 5L, 7L)
    ),
    ...
  )
  graphics::segments(table$x, table$low, table$x, table$high, col = guide_colour)
  invisible(x)
}

#' @rdname autoplots
#' @exportS3Method ggplot2::autoplot
autoplot.pcridge_pcr_glm <- function(object, ...) {
  refuse_unknown(...)
  points <- component_points(object)
  new_ggplot(points$table, x = "x", y = "y", ymin = "low", ymax = "high") +
    ggplot2::geom_ribbon(alpha = 0.15) +
    ggplot2::geom_line(colour = series_colours(1L)) +
    ggplot2::labs(x = "number of components", y = points$title)
}
