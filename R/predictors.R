# The core takes predictors as a dgCMatrix, a matrix of doubles, integers or logicals, or a list of
# such vectors and matrices that stand side by side. So a data frame too is used without a copy.

# Gives `x`, its `names` (NULL if it has none), its size, and its row names.
as_predictors <- function(x, name) {
  if (is.data.frame(x)) {
    return(c(bind_terms(unclass(x)), list(n = .row_names_info(x, 2L), row_names = given_rows(x))))
  }
  refuse_environment(x, name)
  x <- plain_values(x)
  if (isS4(x)) {
    x <- from_matrix_package(x, name)
  } else if (!(is.numeric(x) || is.logical(x)) || length(dim(x)) > 2L) {
    if (is.character(x)) {
      check_not_numbers(x, name)
    }
    abort(
      "`%s` must be a numeric matrix, a data frame or a sparse matrix, but it is %s.",
      name,
      describe(x)
    )
  } else {
    x <- as_numbers(if (is.matrix(x)) x else as.matrix(x))
  }
  labels <- dimnames(x)
  list(x = x, names = labels[[2L]], n = dim(x)[1L], p = dim(x)[2L], row_names = labels[[1L]])
}

given_rows <- function(frame) if (.row_names_info(frame) > 0L) row.names(frame)

from_matrix_package <- function(x, name) {
  require_package("Matrix", paste0("An S4 `", name, "`"))
  if (inherits(x, "dgCMatrix")) {
    x
  } else if (methods::is(x, "sparseMatrix")) {
    as_sparse(x)
  } else {
    as_numbers(as.matrix(x))
  }
}

as_numbers <- function(values) {
  values <- plain_values(values)
  if (typeof(values) %in% c("integer", "logical") && !is.factor(values)) {
    values
  } else {
    as_double(values)
  }
}

as_double <- function(values) {
  values <- plain_values(values)
  if (is.factor(values)) {
    values <- as.integer(values)
  }
  if (!is.double(values)) {
    check_memory(length(values), "the numbers as doubles")
    storage.mode(values) <- "double"
  }
  values
}

# Does each column enter a model as it is, without dummy coding?
are_numeric <- function(columns) {
  numeric <- are_bare_numbers(columns)
  others <- which(!numeric)
  numeric[others] <- vapply(
    unclass(columns)[others],
    function(v) is.numeric(v) || (is.numeric(unclass(v)) && !is.factor(v)),
    NA
  )
  numeric
}

# Names the columns of a named list of numeric terms as `model.matrix()` does, and lists
# the columns of each matrix among them by its label.
bind_terms <- function(terms, labels = names(terms)) {
  force(labels)
  names <- names(terms)
  attributes(terms) <- NULL
  special <- which(!are_bare_numbers(terms))
  sparse <- special[vapply(terms[special], inherits, NA, "dgCMatrix")]
  dense <- setdiff(special, sparse)
  terms[dense] <- lapply(terms[dense], as_numbers)
  matrices <- special[vapply(terms[special], function(term) length(dim(term)) == 2L, NA)]
  term_columns <- NULL
  if (length(matrices) > 0L) {
    names <- as.list(names)
    names[matrices] <- Map(matrix_term_names, names[matrices], terms[matrices])
    widths <- lengths(names)
    term_columns <- Map(
      function(end, width) end - width + seq_len(width),
      cumsum(widths)[matrices],
      widths[matrices]
    )
    names(term_columns) <- labels[matrices]
    names <- unlist(names, use.names = FALSE)
  }
  list(
    x = if (length(sparse) > 0L) bind_sparse(terms) else terms,
    names = names,
    p = length(names),
    term_columns = term_columns
  )
}

matrix_term_names <- function(label, term) {
  if (ncol(term) == 1L && nzchar(label)) {
    return(label)
  }
  paste0(label, colnames(term) %||% seq_len(ncol(term)), recycle0 = TRUE)
}

take_rows <- function(x, rows) {
  if (is.list(x)) {
    lapply(x, take_rows, rows)
  } else if (is.null(dim(x))) {
    x[rows]
  } else {
    x[rows, , drop = FALSE]
  }
}

take_columns <- function(x, columns) {
  if (!is.list(x)) {
    x[, columns, drop = FALSE]
  } else if (any(vapply(x, is.matrix, NA))) {
    as_dense_matrix(x)[, columns, drop = FALSE]
  } else {
    x[columns]
  }
}

as_dense_matrix <- function(x) {
  check_memory(
    if (is.list(x)) sum(as.double(lengths(x))) else prod(dim(x)),
    "a dense copy of the predictors"
  )
  x <- if (is.list(x)) matrix(unlist(x, use.names = FALSE), nrow = NROW(x[[1L]])) else as.matrix(x)
  storage.mode(x) <- "double"
  x
}

refuse_column <- function(predictors, column, name, is_bad = Negate(is.finite)) {
  values <- as_dense_matrix(take_columns(predictors$x, column))
  label <- if (predictors$named) ticked(predictors$names[column]) else column
  refuse_values(
    values,
    paste0("Column ", label, " of `", name, "`"),
    predictors$selection$kept,
    is_bad
  )
}

refuse_values <- function(values, subject, rows = NULL, is_bad = Negate(is.finite)) {
  at <- which(is_bad(values))[1L]
  if (is.na(at)) {
    abort("%s is too large to compute with. Rescale it.", subject)
  }
  row <- (at - 1L) %% NROW(values) + 1L
  abort(
    "%s is %s in row %s. %s",
    subject,
    format(values[at]),
    rows[row] %||% row,
    if (is.na(values[at])) {
      "Remove or impute missing values, or use a formula with `na.action = na.omit`."
    } else {
      "Values must be finite."
    }
  )
}
