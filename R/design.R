# A design is the checked input of every model, from any interface:
#   x, names, named, n, p, row_names   the predictors (see predictors.R)
#   y, y_name, weights, offset         the response, as given, and the rows' weights and offsets
#   rows, n_given, na_action           which of the user's rows remain, if not all
#   given_foldid                       a formula method's `foldid`, for the user's rows
#   blueprint                          what `predict()` needs to code new data in the same way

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

# Designs have no class, whose dispatch on every `$` would show in the time of a small fit.
is_design <- function(x) is.list(x) && !is.object(x) && !is.null(x[["x_name"]])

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
  if (is.factor(x) || (is.character(x) && is.null(dim(x)))) {
    x <- data.frame(x = x)
  }
  predictors <- if (is.data.frame(x) && !all(are_numeric(x))) {
    code_frame(x)
  } else {
    as_predictors(x, "x")
  }
  predictors$blueprint$offset_given <- !is.null(offset)
  new_design(predictors, y, "y", weights, offset)
}

# Fits keep their data without copying it, but data.table changes and reorders columns in place.
own_copy <- function(data) {
  if (!inherits(data, "data.table")) {
    return(data)
  }
  list2DF(lapply(data, function(column) column[seq_along(column)]))
}

new_design <- function(predictors, y, y_name, weights, offset, x_name = "x") {
  n <- predictors$n
  if (predictors$p == 0L) {
    abort("There are no predictors in `%s`.", x_name)
  }
  names <- predictors$names %||% numbered("V", predictors$p)
  named <- predictors$named %||% !is.null(predictors$names)
  if (is.data.frame(y)) {
    y <- if (length(y) == 1L) y[[1L]] else as.matrix(y)
  }
  if (isS4(y)) {
    y <- as.matrix(y)
  }
  if (!is.null(y)) {
    check_length(NROW(y), n, y_name, "row of the predictors")
  }
  if (!is.null(weights)) {
    weights <- check_non_negative(unlist(weights, use.names = FALSE), "weights") + 0 # A copy.
    check_length(length(weights), n, "weights", "row of the predictors")
  }
  if (!is.null(offset)) {
    offset <- as_numeric_matrix(offset, "offset", n, predictors$rows)
  }
  fields <- list(
    names = names,
    named = named,
    blueprint = c(list(names = names, named = named), predictors$blueprint),
    x_name = x_name,
    y = y,
    y_name = y_name,
    weights = weights,
    offset = offset
  )
  predictors[names(fields)] <- fields
  predictors
}

weighted_rows <- function(design) {
  design$observations %||% if (is.null(design$weights)) design$n else sum(design$weights > 0)
}

check_enough_rows <- function(design) {
  if (design$n < 2L) {
    abort("A fit needs at least 2 complete rows, but `%s` has %s.", design$x_name, design$n)
  }
  if (weighted_rows(design) < 2L) {
    abort("`weights` must be positive in at least 2 rows, but are so in %s.", weighted_rows(design))
  }
}

as_numeric_matrix <- function(values, name, n, rows = NULL) {
  if (is.data.frame(values)) {
    values <- as.matrix(values)
  }
  if (is.character(values)) {
    check_not_numbers(values, name)
  }
  if (!(is.numeric(values) || is.logical(values)) || length(dim(values)) > 2L) {
    abort("`%s` must be numeric, but it is %s.", name, describe(values))
  }
  check_length(NROW(values), n, name, "row of the predictors")
  labels <- if (is.matrix(values)) colnames(values)
  values <- matrix(as_double(values), n, NCOL(values), dimnames = list(NULL, labels))
  if (!is.finite(sum(values))) {
    refuse_values(values, ticked(name), rows)
  }
  values
}

subset_design <- function(design, rows) {
  for (field in c("x", "y", "weights", "offset", "row_names")) {
    if (!is.null(design[[field]])) design[[field]] <- take_rows(design[[field]], rows)
  }
  design$rows <- (design$rows %||% seq_len(design$n))[rows]
  design$n <- length(design$rows)
  design
}
