`%||%` <- function(value, otherwise) if (is.null(value)) otherwise else value

abort <- function(template, ..., class = NULL) {
  stop(errorCondition(fill_in(template, ...), class = c(class, "pcridge_error")))
}

warn <- function(template, ...) {
  warning(warningCondition(fill_in(template, ...), class = "pcridge_warning"))
}

# `template` is a format for `sprintf()`, in pieces if it is long. A NULL value adds nothing.
fill_in <- function(template, ...) {
  do.call(sprintf, c(paste(template, collapse = " "), lapply(list(...), paste, collapse = "")))
}

ticked <- function(names) enumerate(paste0("`", names, "`"))

quoted <- function(values, last = "and") enumerate(paste0("\"", values, "\""), last)

enumerate <- function(items, last = "and", most = 6L) {
  if (length(items) > most) {
    items <- c(items[seq_len(most - 1L)], paste(length(items) - most + 1L, "more"))
  }
  count <- length(items)
  if (count < 2L) items else paste(toString(items[-count]), last, items[count])
}

counted <- function(count, noun) {
  paste0(format(count, big.mark = ",", scientific = FALSE), " ", noun, if (count != 1) "s")
}

describe <- function(value) {
  if (is.null(value)) {
    "NULL"
  } else if (is.atomic(value) && length(value) == 1L && !is.object(value)) {
    if (is.character(value)) quoted(value) else format(value)
  } else if (is.matrix(value)) {
    paste("a", mode(value), "matrix")
  } else {
    paste0("of class ", quoted(class(value)[1L]), " and length ", length(value))
  }
}

check_flag <- function(value, name) {
  if (
    !(is.logical(value) || is.numeric(value)) || length(value) != 1L || is.na(match(value, 0:1))
  ) {
    abort("`%s` must be TRUE or FALSE, but it is %s.", name, describe(value))
  }
  as.logical(value)
}

is_whole <- function(values) is.numeric(values) && all(is.finite(values) & values == round(values))

check_count <- function(value, name, least = 1L, class = NULL) {
  if (length(value) != 1L || !is_whole(value) || value < least || value > .Machine$integer.max) {
    abort(
      "`%s` must be a whole number of at least %s, but it is %s.",
      name,
      least,
      describe(value),
      class = class
    )
  }
  as.integer(value)
}

# As `match.arg()`, but its message names the argument.
check_choice <- function(value, choices, name, several = FALSE) {
  if (!several && (identical(value, choices) || identical(value, choices[1L]))) {
    return(choices[1L])
  }
  valid <- is.character(value) && (length(value) == 1L || (several && length(value) > 0L))
  matched <- if (valid) choices[pmatch(value, choices, duplicates.ok = TRUE)] else NA
  if (anyNA(matched)) {
    abort(
      "`%s` must be %s, but it is %s.",
      name,
      enumerate(paste0("\"", choices, "\""), "or", Inf),
      describe(if (valid) value[is.na(matched)][1L] else value)
    )
  }
  matched
}

check_non_negative <- function(values, name, finite = TRUE) {
  values <- plain_values(values)
  if (!is.numeric(values) || length(values) == 0L) {
    abort("`%s` must hold numbers, but it is %s.", name, describe(values))
  }
  if (anyNA(values) || min(values) < 0 || (finite && max(values) == Inf)) {
    at <- which(is.na(values) | values < 0 | (finite & values == Inf))[1L]
    abort(
      "`%s` must be %snon-negative, but element %s is %s.",
      name,
      if (finite) "finite and ",
      at,
      values[at]
    )
  }
  as.double(values)
}

check_length <- function(found, wanted, name, per, class = NULL) {
  if (found != wanted) {
    abort(
      "`%s` has %s, but needs %s: one for each %s.",
      name,
      counted(found, "value"),
      wanted,
      per,
      class = class
    )
  }
}

require_package <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort("%s needs the %s package. Install it first.", purpose, package)
  }
}
