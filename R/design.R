# The argument that decides the interface. Others stay unevaluated, as they may name columns.
first_input <- function(...) {
  if (...length() == 0L) {
    abort("Give a formula and `data`, or a matrix `x`.")
  }
  names <- names(substitute(list(...)))[-1L]
  if (any(names == "formula")) {
    return(structure(list(), class = "formula"))
  }
  unnamed <- if (is.null(names)) 1L else match("", names)
  x <- match("x", names)
  # In a formula call, `x` is a flag.
  if (is.na(x) || (!is.na(unnamed) && length(...elt(x)) == 1L)) {
    x <- unnamed
  }
  if (is.na(x)) {
    abort("Give a formula and `data`, or a matrix `x`.")
  }
  input <- ...elt(x)
  if (is.character(input) && length(input) == 1L && grepl("~", input, fixed = TRUE)) {
    abort("The formula is text. Convert it with `as.formula()`.")
  }
  input
}

# A class would make every `$` look for a method, which doubles the time of a small fit.
is_design <- function(x) !is.null(attr(x, "pcridge_design"))

as_design <- function(x, y = NULL, weights = NULL, offset = NULL) {
  if (is_design(x)) {
    return(x)
  }
  if (is.list(x) && !is.object(x) && "folds" %in% names(x)) {
    abort("`c(NULL, m)` turns moments into a plain list. Put the moments first: `c(m, NULL)`.")
  }
  if (inherits(y, "formula")) {
    abort("Put the formula first, or name it `formula`.")
  }
  x <- own_copy(x)
  check_separated(x, "x")
  if (is.factor(x) || (is.character(x) && is.null(dim(x)))) {
    x <- data.frame(x = x)
  }
  predictors <- if (is.data.frame(x) && !all(are_numeric(x))) {
    code_frame(x)
  } else {
    c(
      as_predictors(x, "x"),
      list(blueprint = list(units = if (is.data.frame(x)) time_units(x) else list()))
    )
  }
  predictors$blueprint$offset_given <- !is.null(offset)
  new_design(predictors, y, weights, offset)
}

# Fits keep their data without copying it, but data.table changes and reorders columns in place.
own_copy <- function(data) {
  if (!inherits(data, "data.table")) {
    return(data)
  }
  list2DF(lapply(data, function(column) column[seq_along(column)]))
}

# The checked input of every model, from any interface.
new_design <- function(
  predictors,
  y = NULL,
  weights = NULL,
  offset = NULL,
  x_name = "x",
  y_name = "y",
  selection = new_selection(predictors$n),
  labels = list(),
  frame = NULL,
  moments = NULL
) {
  n <- predictors$n
  if (predictors$p == 0L) {
    abort("There are no predictors in `%s`.%s", x_name, predictors$hint %||% lost_columns_hint)
  }
  names <- predictors$names %||% numbered("V", predictors$p)
  named <- predictors$named %||% !is.null(predictors$names)
  blueprint <- as.list(predictors$blueprint)
  blueprint[c("names", "named")] <- list(names, named)
  blueprint$term_columns <- predictors$term_columns %||% blueprint$term_columns
  blueprint$y_unit <- blueprint$y_unit %||% time_units(list(y = y))$y
  if (inherits(offset, "difftime") && inherits(y, "difftime")) {
    units(offset) <- units(y)
  }
  y <- as_response(y, y_name, n)
  blueprint$strata_levels <- blueprint$strata_levels %||% if (is_survival(y)) levels(y)
  structure(
    list(
      x = predictors[["x"]], # In any form of predictors.R.
      x_name = x_name, # The argument that held it.
      x_origin = moments$x_origin, # What has been subtracted from it, if anything.
      n = n,
      p = predictors$p,
      names = names,
      named = named, # Are the names the user's?
      row_names = predictors$row_names,
      y = y, # As given, until `with_response()` codes it.
      y_name = y_name,
      y_names = NULL, # Of the coded columns.
      classes = NULL,
      patterns = NULL, # Of the gaps in responses that each get their own penalty.
      times = NULL, # Of survival: the start, stop and stratum of each row.
      totals = NULL, # Of a matrix of counts. They are then a factor of the weights.
      weights = as_weights(weights, n),
      offset = if (!is.null(offset)) as_numeric_matrix(offset, "offset", n, selection$kept),
      selection = selection,
      labels = labels, # A formula call's `foldid`, `groups` and `stratify`, for the user's rows.
      frame = frame, # A formula's model frame.
      moments = moments, # If the rows only stand for moments, what is known of the real ones.
      blueprint = blueprint # What `predict()` needs to code new data in the same way.
    ),
    pcridge_design = TRUE
  )
}

lost_columns_hint <-
  " If the data were read from a file as one column, check the separator (`sep`)."

# Of the user's `given` rows, those that `subset` chose and those of them that `na.action` kept.
# NULL stands for all.
new_selection <- function(given, chosen = NULL, kept = NULL, na_action = NULL) {
  list(given = given, chosen = chosen, kept = kept, na_action = na_action)
}

as_response <- function(y, name, n) {
  refuse_environment(y, name)
  if (is.data.frame(y) && length(y) > 1L) {
    lapply(y, refuse_survival, name)
  }
  y <- as_columns(y)
  if (is.object(y) && is_survival(y)) {
    y <- plain_survival(y, name)
  }
  if (isS4(y)) {
    y <- as.matrix(y)
  }
  if (!is.null(y)) {
    check_length(NROW(y), n, name, "row of the predictors")
  }
  y
}

# A frame's only column, or its columns as a matrix.
as_columns <- function(values) {
  if (!is.data.frame(values)) {
    return(plain_values(values))
  }
  values <- plain_columns(as.data.frame(values))
  if (length(values) == 1L) {
    return(values[[1L]])
  }
  times <- names(time_units(values))
  values[times] <- lapply(values[times], as.double)
  as.matrix(values)
}

as_weights <- function(weights, n) {
  if (!is.null(weights)) {
    # Adding zero makes a copy.
    weights <- check_non_negative(unlist(as_columns(weights), use.names = FALSE), "weights") + 0
    check_length(length(weights), n, "weights", "row of the predictors")
  }
  weights
}

has_rows <- function(design) is.null(design$moments)

weighted_rows <- function(design) {
  design$moments$nobs %||% if (is.null(design$weights)) design$n else sum(design$weights > 0)
}

total_weight <- function(design) sum(design$weights %||% design$n)

check_enough_rows <- function(design) {
  if (design$n < 2L) {
    abort("A fit needs at least 2 complete rows, but `%s` has %s.", design$x_name, design$n)
  }
  if (weighted_rows(design) < 2L) {
    abort("`weights` must be positive in at least 2 rows, but are so in %s.", weighted_rows(design))
  }
}

as_numeric_matrix <- function(values, name, n, rows = NULL) {
  values <- as_double_matrix(values, name, n)
  if (!is.finite(sum(values))) {
    refuse_values(values, ticked(name), rows)
  }
  values
}

as_double_matrix <- function(values, name, n) {
  values <- as_columns(values)
  if (is.character(values)) {
    check_not_numbers(values, name)
  }
  if (!(are_numeric(list(values)) || is.logical(values)) || length(dim(values)) > 2L) {
    abort("`%s` must be numeric, but it is %s.", name, describe(values))
  }
  check_length(NROW(values), n, name, "row of the predictors")
  labels <- if (is.matrix(values)) colnames(values)
  matrix(as_double(values), n, NCOL(values), dimnames = list(NULL, labels))
}

# The design of some rows, as if the user had given just those. A repeated row gains weight.
subset_design <- function(design, rows) {
  counts <- tabulate(rows, design$n)
  if (max(counts) > 1L) {
    design$weights <- (design$weights %||% 1) * counts
    rows <- unique(rows)
  }
  for (field in c("x", "y", "weights", "totals", "times", "offset", "row_names")) {
    if (!is.null(design[[field]])) design[[field]] <- take_rows(design[[field]], rows)
  }
  design[c("n", "selection", "labels")] <- list(length(rows), new_selection(length(rows)), list())
  design
}
