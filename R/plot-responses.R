# What a plot shows of each response. Penalties of zero and infinity stand just beyond the rest.
response_points <- function(object) {
  table <- response_table(object)
  shown <- names(table)[ncol(table)]
  titles <- c(r2 = "validated R2", heritability = "heritability", se = unname(object$name))
  places <- log(table$lambda.min)
  limits <- range(places, if (!any(is.finite(places))) 0, finite = TRUE) + c(-1, 1)
  list(
    table = data.frame(
      x = pmin(pmax(places, limits[1L]), limits[2L]),
      y = table[[if (shown == "se") "measure" else shown]],
      label = table$response
    ),
    title = titles[[shown]],
    named = nrow(table) <= 12L,
    opacity = min(1, max(0.1, 10 / sqrt(nrow(table))))
  )
}

#' @rdname per_response
#' @export
plot.pcridge_responses <- function(x, ...) {
  points <- response_points(x)
  table <- points$table
  draw(
    graphics::plot,
    list(
      x = table$x,
      y = table$y,
      xlab = expression(log(lambda[min])),
      ylab = points$title,
      pch = 20L,
      col = grDevices::adjustcolor(series_colours(1L), points$opacity)
    ),
    ...
  )
  if (points$named) {
    sides <- ifelse(table$x > mean(range(table$x)), 2L, 4L)
    graphics::text(table$x, table$y, table$label, pos = sides, cex = 0.8, xpd = TRUE)
  }
  invisible(x)
}

#' @rdname autoplots
#' @exportS3Method ggplot2::autoplot
autoplot.pcridge_responses <- function(object, ...) {
  refuse_unknown(...)
  points <- response_points(object)
  new_ggplot(points$table, x = "x", y = "y", label = "label") +
    ggplot2::geom_point(colour = series_colours(1L), alpha = points$opacity) +
    (if (points$named) ggplot2::geom_text(hjust = "inward", vjust = "inward")) +
    ggplot2::labs(x = "log(lambda.min)", y = points$title)
}
