# The coding of survival times.

survival_columns <- c("start", "stop", "status", "stratum")

is_survival <- function(y) {
  inherits(y, c("Surv", "Surv2", "Hist")) || identical(colnames(y), survival_columns)
}

# A `Surv` object as a plain matrix, which any subset of the rows keeps whole. Its strata, with any
# `others`, are numbered in the order of its "levels".
plain_survival <- function(y, name, others = list()) {
  type <- if (is_survival(y)) attr(y, "type") else "counting"
  if (!is_survival(y)) {
    y <- from_columns(y, name)[, -4L, drop = FALSE]
  } else if (!inherits(y, "Surv") || !isTRUE(type %in% c("right", "counting"))) {
    abort(
      "`%s` must hold right-censored or start-stop times from `Surv()`, but it is of type %s.",
      name,
      quoted(type %||% class(y)[1L])
    )
  }
  stratum <- stratum_of(c(if (!is.null(attr(y, "strata"))) list(attr(y, "strata")), others))
  values <- unclass(y)[,, drop = FALSE]
  if (!is.null(stratum)) {
    check_length(length(stratum), nrow(values), "strata", "row")
  }
  values <- cbind(if (type == "right") -Inf, values, as.integer(stratum %||% 1L))
  structure(values, dimnames = list(NULL, survival_columns), levels = levels(stratum))
}

# The reverse, from the columns start, stop and status.
as_surv <- function(y) {
  if (all(y[, 1L] == -Inf)) {
    survival::Surv(y[, 2L], y[, 3L])
  } else {
    survival::Surv(y[, 1L], y[, 2L], y[, 3L])
  }
}

stratum_of <- function(labels) {
  if (length(labels) > 0L) interaction(unname(labels), drop = TRUE, sep = ", ", lex.order = TRUE)
}

code_survival <- function(y, name, rows, classes = NULL) {
  if (!is_survival(y)) {
    y <- from_columns(y, name)
  }
  refuse_at <- function(bad, rule, column) {
    at <- which(bad)[1L]
    if (!is.na(at)) {
      abort("`%s` must have %s, but has %s in row %s.", name, rule, y[at, column], rows[at] %||% at)
    }
  }
  if (anyNA(y)) {
    refuse_values(y, ticked(name), rows, is.na)
  }
  refuse_at(y[, "stop"] < 0 | y[, "stop"] == Inf, "finite times that are not negative", "stop")
  refuse_at(y[, "start"] < 0 & y[, "start"] > -Inf, "finite times that are not negative", "start")
  refuse_at(!y[, "status"] %in% 0:1, "a status of 1 for an event and 0 otherwise", "status")
  times <- cbind(matrix(with_rounding_tied(y[, 1:2]), ncol = 2L), y[, "stratum"])
  refuse_at(times[, 1L] >= times[, 2L], "each stop after its start", "stop")
  list(y = cbind(y[, "status"]), times = unname(times))
}

# glmnet takes a plain matrix with these names.
from_columns <- function(y, name) {
  wanted <- if (NCOL(y) == 3L) c("start", "stop", "status") else c("time", "status")
  if (!is.numeric(y) || !setequal(colnames(y), wanted)) {
    abort(
      "The Cox model needs `%s` from `Surv()`, or with the columns \"time\" and \"status\".",
      name
    )
  }
  `colnames<-`(cbind(if (ncol(y) == 2L) -Inf, y[, wanted, drop = FALSE], 1), survival_columns)
}

# Times that arithmetic has parted, such as 0.1 + 0.2 and 0.3, are the same time.
with_rounding_tied <- function(times) {
  sorted <- sort(unique(times[is.finite(times)]))
  firsts <- c(-Inf, sorted[c(TRUE, diff(sorted) > 1e-12 * sorted[-1L])])
  firsts[findInterval(times, firsts)]
}
