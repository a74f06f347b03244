# Each family's response as a matrix for the core: numbers, counts, or shares of each class.
# Gives the design with its `y` replaced, its `y_names`, and for classes their `classes`.
with_response <- function(design, family) {
  if (is.null(design$y)) {
    abort("There is no response. Give `y`, or put it on the left of the formula.")
  }
  check_enough_rows(design)
  name_response(design, family)
}

name_response <- function(design, family) {
  coded <- code_response(design$y, family, design$y_name, design$n, design$rows)
  design$y <- coded$y
  design$classes <- coded$classes
  if (!is.null(coded$totals)) {
    design$weights <- (design$weights %||% 1) * coded$totals
  }
  unnamed <- if (ncol(coded$y) == 1L) design$y_name else paste0("Y", seq_len(ncol(coded$y)))
  given <- colnames(coded$y) %||% unnamed
  design$y_names <- ifelse(nzchar(given), given, unnamed)
  if (!is.null(design$offset) && !ncol(design$offset) %in% c(1L, ncol(coded$y))) {
    abort(
      "`offset` has %s, but the response has %s.",
      counted(ncol(design$offset), "column"),
      ncol(coded$y)
    )
  }
  design
}

code_response <- function(y, family, name, n, rows = NULL, classes = NULL) {
  if (family %in% c("binomial", "multinomial")) {
    return(code_classes(y, family, name, n, rows, classes))
  }
  if (is.factor(y)) {
    check_not_numbers(y, name)
    abort(
      c(
        "`%s` is a factor, but this model needs numbers. For classes, use `ridge()`",
        "with `family = \"binomial\"` or \"multinomial\"."
      ),
      name
    )
  }
  y <- as_numeric_matrix(y, name, n, rows)
  if (family != "mgaussian" && ncol(y) != 1L) {
    abort(
      c(
        "`%s` has %s, but `family = \"%s\"` takes one. For several",
        "numeric responses, use \"mgaussian\"."
      ),
      name,
      counted(ncol(y), "column"),
      family
    )
  }
  if (family == "poisson") {
    check_counts(y, name, rows)
  }
  # Squared errors must be representable.
  size <- max(-min(y), y)
  if (size > 1e152 || (size > 0 && size < 1e-152)) {
    abort(
      "`%s` reaches %s, but its size must lie between 1e-152 and 1e152. Rescale it.",
      name,
      format(size, digits = 2L)
    )
  }
  list(y = y)
}

check_counts <- function(y, name, rows) {
  if (min(y) < 0) {
    at <- which(y < 0)[1L]
    row <- (at - 1L) %% nrow(y) + 1L
    abort("`%s` must hold counts, but it is %s in row %s.", name, y[at], rows[row] %||% row)
  }
}

code_classes <- function(y, family, name, n, rows, classes) {
  coded <- if (NCOL(y) > 1L) {
    code_class_counts(y, name, n, rows)
  } else {
    code_labels(y, name, rows, classes)
  }
  count <- length(coded$classes)
  if (count < 2L || (family == "binomial" && count > 2L)) {
    abort(
      "`family = \"%s\"` needs %s2 classes, but `%s` has %s: %s.%s",
      family,
      if (family != "binomial") "at least ",
      name,
      count,
      quoted(coded$classes),
      if (count > 2L) " Use \"multinomial\" for more, or two columns for proportions."
    )
  }
  colnames(coded$y) <- coded$classes
  if (family == "binomial") {
    coded$y <- coded$y[, 2L, drop = FALSE]
  }
  coded
}

code_class_counts <- function(y, name, n, rows) {
  y <- as_numeric_matrix(y, name, n, rows)
  check_counts(y, name, rows)
  totals <- rowSums(y)
  labels <- colnames(y) %||% character(ncol(y))
  list(
    y = y / pmax(totals, .Machine$double.xmin),
    totals = totals,
    classes = make.unique(ifelse(nzchar(labels), labels, seq_along(labels)))
  )
}

code_labels <- function(y, name, rows, classes) {
  if (anyNA(y)) {
    refuse_values(y, ticked(name), rows, is.na)
  }
  if (is.numeric(y) && !is_whole(y)) {
    abort(
      c(
        "`%s` must hold classes, but it has values such as %s. Give",
        "proportions as one column for each class."
      ),
      name,
      y[!y %in% round(y)][1L]
    )
  }
  if (is.null(classes)) {
    # As `factor()`, which would first turn every number into text.
    distinct <- y[!duplicated(c(y))]
    distinct <- distinct[order(distinct)]
    codes <- match(y, distinct)
    classes <- as.character(distinct)
  } else {
    codes <- as.integer(as_fitted_factor(y, classes, NULL, name))
  }
  shares <- matrix(0, length(codes), length(classes))
  shares[cbind(seq_along(codes), codes)] <- 1
  list(y = shares, classes = classes)
}

# A class that is missing from a training set, or counts that are all zero, have no finite fit.
check_outcomes <- function(design, family, foldid = NULL) {
  shares <- if (family == "binomial") cbind(1 - design$y, design$y) else design$y
  present <- (shares * (design$weights %||% 1) > 0) + 0
  labels <- if (family == "poisson") "positive count" else paste0("class \"", design$classes, "\"")
  absent <- colSums(present) == 0
  if (any(absent)) {
    abort("`%s` has no %s to learn from.", design$y_name, labels[absent][1L])
  }
  if (is.null(foldid)) {
    return(invisible())
  }
  rare <- which(colSums(rowsum(present, foldid) > 0) < 2L)[1L]
  if (!is.na(rare)) {
    abort(
      c(
        "In `%s`, every %s (%s) is in one fold, so the fit without that fold has none.",
        "Spread them with `foldid`, or merge rare classes."
      ),
      design$y_name,
      labels[rare],
      counted(sum(present[, rare]), "row")
    )
  }
}

# The Gaussian models fit what the offset leaves.
minus_offset <- function(design) {
  if (is.null(design$offset)) design$y else design$y - c(design$offset)
}

total_squares <- function(y, weights) {
  weights <- weights %||% rep(1, nrow(y))
  centred <- y - rep(crossprod(weights, y) / sum(weights), each = nrow(y))
  c(crossprod(weights, centred^2))
}

# 1 - errors / total, and 0 where there is nothing to explain.
explained_share <- function(errors, total) {
  share <- 1 - errors / total
  share[rep_len(total <= 0, length(share))] <- 0
  share
}
