#' Plots with ggplot2
#'
#' Methods for `ggplot2::autoplot()`. A PCR fit gives its RMSEP by number of components, a ridge
#' path its trace with the five largest slopes named, a validated ridge fit its measure, and a PCA
#' its scores.
#'
#' @param object A fit from [pcr()], [ridge()], [cv.ridge()] or [pca()].
#' @param comps Integer vector: the two components to show.
#' @param x,y Integer: the same, one at a time.
#' @param colour,color String that names a column of `data` or a colour, or a vector with a value
#'   for each row.
#' @param data Data frame: the rows that were fitted.
#' @param units String: `"original"` or `"scaled"`, as in `coef()`.
#' @param ... For PCR, the arguments of [RMSEP()]. Any other is an error.
#' @return A ggplot.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' ggplot2::autoplot(cv.ridge(R ~ ., data = crime))
#' @name autoplots
NULL

#' @rdname autoplots
#' @exportS3Method ggplot2::autoplot
autoplot.pcridge_pcr <- function(object, ...) {
  errors <- RMSEP(object, ...)
  table <- long_table(errors$val, c(dimnames(errors$val)[1:2], list(ncomp = errors$comps)), "RMSEP")
  new_ggplot(table, x = "ncomp", y = "RMSEP", colour = "estimate", linetype = "estimate") +
    ggplot2::geom_line() +
    ggplot2::scale_x_continuous("number of components", breaks = function(limits) {
      unique(round(pretty(limits)))
    })
}

#' @rdname autoplots
#' @exportS3Method ggplot2::autoplot
autoplot.pcridge_ridge <- function(object, ..., units = "original") {
  refuse_unknown(...)
  most_named <- 5L
  table <- path_table(path_of(object), object$lambda, units)
  table <- table[table$term != "(Intercept)" & !is.na(log_penalty(table$lambda)), ]
  ends <- table[table$lambda == min(table$lambda), ]
  named <- utils::head(unique(ends$term[order(-abs(ends$estimate))]), most_named)
  ends <- ends[ends$term %in% named, ]
  panels <- ends$response %||% ends$class %||% numeric(nrow(ends))
  for (rows in split(seq_len(nrow(ends)), panels)) {
    limits <- range(table$estimate[(table$response %||% table$class %||% 0) == panels[rows[1L]]])
    ends$estimate[rows] <- spread_apart(ends$estimate[rows], diff(limits) / 14, limits)
  }
  by_term <- ggplot2::aes(colour = !!as.name("term"))
  new_ggplot(table, x = "lambda", y = "estimate", group = "term", label = "term") +
    ggplot2::geom_line(colour = "grey75") +
    ggplot2::geom_line(by_term, table[table$term %in% named, ], show.legend = FALSE) +
    ggplot2::geom_text(by_term, ends, hjust = 1.1, size = 3, show.legend = FALSE) +
    ggplot2::scale_colour_manual(values = series_colours(length(named))) +
    ggplot2::scale_x_log10(
      expand = ggplot2::expansion(c(min(0.03 * max(nchar(named)), 0.6) + 0.03, 0.03))
    ) +
    ggplot2::ylab("slope")
}

#' @rdname autoplots
#' @exportS3Method ggplot2::autoplot
autoplot.pcridge_cv <- function(object, ...) {
  refuse_unknown(...)
  table <- validation_table(object)
  chosen <- c(object$lambda.min, object$lambda.1se)
  new_ggplot(
    table[is.finite(log(table$lambda)), ],
    x = "lambda",
    y = "estimate",
    ymin = "conf.low",
    ymax = "conf.high"
  ) +
    ggplot2::geom_ribbon(alpha = 0.15) +
    ggplot2::geom_line(colour = series_colours(1L)) +
    ggplot2::geom_vline(
      xintercept = chosen[is.finite(log(chosen))],
      linetype = "dashed",
      colour = guide_colour
    ) +
    ggplot2::scale_x_log10() +
    ggplot2::ylab(unname(object$name))
}

#' @rdname autoplots
#' @exportS3Method ggplot2::autoplot
autoplot.pcridge_pca <- function(
  object,
  comps = c(x, y),
  ...,
  x = 1L,
  y = 2L,
  colour = color,
  color = NULL,
  data = NULL
) {
  refuse_unknown(...)
  values <- predict(object)
  if (length(shown_components(comps, FALSE, values)) != 2L) {
    abort("`comps` must name 2 components.")
  }
  titles <- compnames(object, comps, explvar = TRUE)
  table <- data.frame(x = values[, comps[1L]], y = values[, comps[2L]])
  by_column <- is.character(colour) && length(colour) == 1L && colour %in% colnames(data)
  if (by_column || length(colour) > 1L) {
    groups <- training_rows(
      object,
      if (by_column) as.data.frame(data)[colour] else data.frame(colour)
    )
    check_length(nrow(groups), nrow(table), "colour", "row")
    table$colour <- groups[[1L]]
    plot <- new_ggplot(table, x = "x", y = "y", colour = "colour") +
      ggplot2::geom_point() +
      ggplot2::labs(colour = if (by_column) colour)
  } else {
    if (inherits(try(grDevices::col2rgb(colour), silent = TRUE), "try-error")) {
      abort("`colour` is %s, which is neither a colour nor a column of `data`.", describe(colour))
    }
    plot <- new_ggplot(table, x = "x", y = "y") +
      ggplot2::geom_point(colour = colour %||% series_colours(1L))
  }
  plot + ggplot2::labs(x = titles[1L], y = titles[2L])
}

# Maps each aesthetic to the column that it names, with a panel for each response or class.
new_ggplot <- function(table, ...) {
  plot <- ggplot2::ggplot(table, do.call(ggplot2::aes, lapply(list(...), as.name)))
  panels <- intersect(c("response", "class"), names(table))
  if (length(panels) == 0L) plot else plot + ggplot2::facet_wrap(panels, scales = "free_y")
}
