# Each family's response as a matrix for the core: numbers, counts, or shares of each class.
# Gives the design with its `y` replaced, its `y_names`, and for classes their `classes`.
with_response <- function(design, family) {
  check_has_response(design)
  check_enough_rows(design)
  if (is.null(design$y_names)) {
    design <- name_response(design, family)
  }
  check_outcomes(design, family)
  design
}

check_has_response <- function(design) {
  design$y %||% abort("There is no response. Give `y`, or put it on the left of the formula.")
}

refuse_survival <- function(y, name) {
  if (is_survival(y)) {
    abort(
      "`%s` holds survival times, which only `family = \"cox\"` takes, as the one response.",
      name
    )
  }
}

name_response <- function(design, family) {
  if (!family$has_times) {
    refuse_survival(design$y, design$y_name)
  }
  coded <- family$code(design$y, design$y_name, design$selection$kept)
  design$y <- coded$y
  design[c("classes", "times")] <- list(coded$classes, coded$times)
  if (!is.null(coded$totals)) {
    design$weights <- (design$weights %||% 1) * coded$totals
    design$totals <- coded$totals
  }
  with_response_names(design)
}

with_response_names <- function(design) {
  count <- ncol(design$y)
  unnamed <- if (count == 1L) design$y_name else numbered("Y", count)
  given <- colnames(design$y) %||% unnamed
  design$y_names <- ifelse(nzchar(given), given, unnamed)
  design["offset"] <- list(as_offset(design$offset, design$y_names, "offset"))
  design
}

as_offset <- function(offset, responses, name) {
  if (!is.null(offset) && !ncol(offset) %in% c(1L, length(responses))) {
    abort(
      "`%s` has %s, but the response has %s.",
      name,
      counted(ncol(offset), "column"),
      length(responses)
    )
  }
  by_response_name(offset, responses, name)
}

# A class that is missing, or counts that are all zero, have no finite fit.
check_outcomes <- function(design, family) {
  present <- family$outcomes(design)
  absent <- colnames(present)[colSums(present) == 0]
  if (length(absent) > 0L) abort("`%s` has no %s to learn from.", design$y_name, absent[1L])
}

check_counts <- function(y, name, rows) {
  if (min(y) < 0) {
    at <- which(y < 0)[1L]
    row <- (at - 1L) %% nrow(y) + 1L
    abort("`%s` must hold counts, but it is %s in row %s.", name, y[at], rows[row] %||% row)
  }
}

# Linear models fit what the offset leaves.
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

shown_outcomes <- function(amounts, weights, labels) {
  `colnames<-`(amounts * (weights %||% 1) > 0, labels)
}
