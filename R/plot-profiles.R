# Values along the predictors. `labels` marks the axis with their "names", with the "numbers" in
# those (such as wavelengths), or with a vector of either. Only predictors that come in an order are
# joined by a line.
draw_profiles <- function(
  values,
  legend,
  labels,
  legendpos,
  defaults,
  ...,
  pretty.xlabels = TRUE,
  whiskers = NULL
) {
  most_names <- 30L
  count <- nrow(values)
  names <- rownames(values)
  labels <- axis_labels(labels, names, count, most_names)
  named <- !is.null(labels) && !is.numeric(labels)
  x <- if (is.numeric(labels)) labels else seq_len(count)
  upright <- named && (count <= most_names || !pretty.xlabels)
  size <- 0.8
  if (upright) {
    # Names stand upright in a margin that holds them, and shrink until each has its place.
    size <- min(size, graphics::par("pin")[1L] / (1.3 * count * graphics::strheight("M", "inches")))
    labels <- shortened(labels, 0.35 * graphics::par("fin")[2L], size)
    depth <- max(graphics::strwidth(labels, "inches", size)) + 1.5 * graphics::par("csi")
    if (depth > graphics::par("mai")[1L]) {
      old <- graphics::par(mai = replace(graphics::par("mai"), 1L, depth))
      on.exit(graphics::par(old))
    }
  }
  is_ordered <- is.numeric(labels) || is.null(names) || (count > most_names && is_series(names))
  defaults <- c(
    defaults,
    list(
      xlab = if (upright) "" else "variable",
      xaxt = if (named) "n" else "s",
      xlim = x[c(1L, count)],
      type = if (is_ordered) "l" else "p",
      pch = c(19L, 17L, 15L, 1L, 2L, 0L)
    )
  )
  behind <- function() {
    graphics::abline(h = 0, col = guide_colour, lty = 3L)
    if (!is.null(whiskers)) graphics::segments(x, whiskers[, 1L], x, whiskers[, 2L], col = "grey75")
  }
  draw_lines(x, values, legend, legendpos, defaults, ..., behind = behind)
  if (named) {
    at <- if (upright) x else intersect(pretty(x), x)
    graphics::axis(
      1L,
      at,
      labels[at],
      las = if (upright) 2L else 0L,
      cex.axis = size,
      gap.axis = if (upright) 0 else NA
    )
  }
  invisible(x)
}

axis_labels <- function(labels, names, count, most_names) {
  if (is.null(labels)) {
    places <- if (length(names) > 2L && all(grepl("^X?[0-9]+([.][0-9]+)? ?[[:alpha:]]*$", names))) {
      numbers_in(names)
    }
    in_order <- !is.null(places) && (all(diff(places) > 0) || all(diff(places) < 0))
    # `data.frame()` names a matrix's columns X1, X2 and so on, and those are no measurements.
    return(
      if (in_order && places[1L] != 1) {
        places
      } else if (count <= most_names) {
        names
      }
    )
  }
  if (length(labels) > 1L || count == 1L) {
    check_length(length(labels), count, "labels", "coefficient or loading")
    return(labels)
  }
  by_number <- check_choice(labels, c("names", "numbers"), "labels") == "numbers"
  if (by_number) numbers_in(names) else names
}

# Do the names differ only in their numbers?
is_series <- function(names) {
  length(unique(gsub("[0-9.]", "", setdiff(names, "(Intercept)")))) == 1L
}

# Cuts the middle out of names that are over so many `inches` long.
shortened <- function(names, inches, size) {
  names <- as.character(names)
  share <- inches / graphics::strwidth(names, "inches", size)
  half <- pmax(floor(nchar(names) * share / 2) - 1L, 2L)
  cut <- paste0(substr(names, 1L, half), "..", substring(names, nchar(names) - half + 1L))
  ifelse(share < 1, cut, names)
}

numbers_in <- function(names) {
  found <- regexpr("[0-9]+([.][0-9]+)?", names)
  if (is.null(names) || any(found < 0L)) {
    abort("`labels` is \"numbers\", but not every name has one.")
  }
  as.numeric(regmatches(names, found))
}
