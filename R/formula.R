# The design of a formula method, whose `by_row` arguments may mention columns of `data`.
method_design <- function(formula, data, na_action, by_row, method = parent.frame()) {
  data <- own_copy(as_data(data))
  formula_design(
    formula,
    data,
    na_action,
    row_arguments(by_row, environment(formula), data, method)
  )
}

# The arguments that label rows for validation.
label_arguments <- c("foldid", "groups", "stratify")

# `extras` holds the method's `subset`, `weights`, `offset` and labels, found by `row_arguments()`.
formula_design <- function(formula, data, na_action, extras = list(), xlev = NULL) {
  if (!inherits(formula, "formula")) {
    abort("`formula` must be a formula, but it is %s.", describe(formula))
  }
  check_separated(data, "data")
  data <- with_distinct_names(data)
  check_variables(formula, data)
  parts <- survival_parts(formula, data)
  layout <- lay_out_terms(parts$formula, data)
  plain <- with_plain_survival(evaluate_terms(layout$terms, data, layout$runs), parts, data)
  frame <- plain$frame
  terms <- attr(frame, "terms")
  n_given <- nrow(frame)
  for (name in intersect(c("weights", "offset"), names(extras))) {
    check_length(NROW(extras[[name]]), n_given, name, "row of the data")
    frame[[paste0("(", name, ")")]] <- as_columns(extras[[name]])
  }
  labels <- lapply(extras[intersect(label_arguments, names(extras))], as_labels, data)
  # A row whose group or stratum is missing is incomplete.
  for (name in setdiff(names(labels), "foldid")) {
    if (is.atomic(labels[[name]]) && length(labels[[name]]) == n_given && anyNA(labels[[name]])) {
      frame[[paste0("(", name, ")")]] <- labels[[name]]
    }
  }
  kept <- keep_rows(frame, extras$subset, na_action)
  frame <- kept$frame

  blueprint <- c(
    list(
      runs = layout$runs,
      xlevels = find_levels(terms, frame, xlev),
      offset_given = !is.null(extras$offset)
    ),
    detach_terms(terms, data, n_given, strata_arguments(parts$strata)),
    plain$blueprint
  )
  blueprint$units <- variable_units(blueprint, data, frame)
  predictors <- code_terms(blueprint, frame)
  predictors$hint <- describe_lone_column(data, "data")
  blueprint$contrasts <- predictors$contrasts
  attr(frame, "terms") <- blueprint$terms
  predictors[c("blueprint", "row_names")] <- list(blueprint, row.names(frame))
  has_response <- attr(terms, "response") == 1L
  new_design(
    predictors,
    y = if (has_response) frame[[1L]],
    weights = frame[["(weights)"]],
    offset = stats::model.offset(frame),
    x_name = "data",
    y_name = if (has_response) names(frame)[1L] else "y",
    selection = new_selection(n_given, kept$chosen, kept$rows, attr(frame, "na.action")),
    labels = labels,
    frame = frame
  )
}

check_variables <- function(formula, data) {
  absent <- if (is.data.frame(data) && length(data) == 1L) {
    Filter(
      function(name) !exists(name, environment(formula)),
      setdiff(variable_names(formula), c(".", names(data)))
    )
  }
  if (length(absent) > 0L) {
    abort(
      "The formula's %s is not in the data.%s",
      ticked(absent),
      describe_lone_column(data, "data")
    )
  }
}

# The time units of the terms, and of the variables from which they are computed.
variable_units <- function(blueprint, data, frame) {
  units <- time_units(frame)
  if (is.list(data)) {
    used <- time_units(unclass(data)[intersect(blueprint$by_row, names(data))])
    units[names(used)] <- used
  }
  units
}

as_data <- function(data, name = "data") {
  refuse_environment(data, name)
  if (is.null(data) || is.list(data) || is.environment(data)) {
    return(data)
  }
  if (length(dim(data)) != 2L) {
    abort("`%s` must be a data frame, but it is %s.", name, describe(data))
  }
  as.data.frame(as.matrix(data), optional = TRUE)
}

# Evaluates the named arguments of a formula method: among the columns of `data` if they mention
# any, and otherwise as the ordinary arguments that they are.
row_arguments <- function(names, enclosure, data, method = parent.frame()) {
  values <- lapply(stats::setNames(nm = names), function(name) {
    expression <- eval(call("substitute", as.name(name)), method)
    if (!any(variable_names(expression) %in% names(data))) {
      return(method[[name]])
    }
    evaluate_row_argument(expression, data, enclosure)
  })
  values[lengths(values) > 0L]
}

evaluate_row_argument <- function(expression, data, enclosure) {
  if (is.call(expression) && is.list(data)) {
    used <- variable_names(expression)
    data <- plain_columns(unclass(data)[intersect(used, names(data))], for_terms, used, enclosure)
  }
  eval(expression, data, enclosure)
}

# The model frame of all rows, followed by the columns that the terms leave to `runs`.
evaluate_terms <- function(terms, data, runs) {
  used <- if (is.null(runs)) {
    data
  } else {
    unclass(data)[names(data) %in% all.vars(attr(terms, "variables"))]
  }
  frame <- plain_frame(terms, used) %||%
    plain_columns(stats::model.frame(
      terms,
      plain_columns(
        used,
        for_terms,
        variable_names(attr(terms, "variables")),
        environment(terms) %||% globalenv()
      ),
      na.action = stats::na.pass
    ))
  if (is.null(attr(terms, "predvars")) && "::" %in% all.names(terms)) {
    attr(attr(frame, "terms"), "predvars") <- replay_qualified(frame)
  }
  if (is.null(runs)) {
    return(frame)
  }
  extra <- plain_columns(unclass(data)[match(followers(runs), names(data))])
  kept <- attributes(frame)
  kept$names <- c(kept$names, names(extra))
  if (is.data.frame(data)) {
    kept$row.names <- .row_names_info(data, 0L)
  }
  `attributes<-`(c(unclass(frame), extra), kept)
}

# The model frame of variables that are all bare numeric columns, or else NULL. `model.frame()`
# takes longer to deparse a hundred names than the core takes to fit them.
plain_frame <- function(terms, data) {
  variables <- attr(terms, "predvars") %||% attr(terms, "variables")
  if (!is.data.frame(data) || !all(vapply(variables, is.name, NA))) {
    return(NULL)
  }
  names <- vapply(variables, as.character, "")[-1L]
  columns <- unclass(data)[names]
  if (length(names) == 0L || !all(are_bare_numbers(columns))) {
    return(NULL)
  }
  classes <- stats::setNames(rep("numeric", length(names)), names)
  terms <- structure(terms, predvars = variables, dataClasses = classes)
  structure(columns, class = "data.frame", row.names = .row_names_info(data, 0L), terms = terms)
}

# Methods of `makepredictcall()` know `msc(x)` and `scale(x)`, but not `pls::msc(x)`, which would
# then learn afresh from new data.
replay_qualified <- function(frame) {
  calls <- attr(attr(frame, "terms"), "predvars")
  for (j in seq_along(frame)) {
    call <- calls[[j + 1L]]
    if (is.call(call) && is.call(call[[1L]]) && identical(call[[1L]][[1L]], quote(`::`))) {
      bare <- `[[<-`(call, 1L, call[[1L]][[3L]])
      calls[[j + 1L]] <- `[[<-`(stats::makepredictcall(frame[[j]], bare), 1L, call[[1L]])
    }
  }
  calls
}

keep_rows <- function(frame, subset, na_action) {
  if (is.null(subset) && !anyNA(unclass(frame), recursive = TRUE)) {
    return(list(frame = frame))
  }
  terms <- attr(frame, "terms")
  frame[["(row)"]] <- seq_len(nrow(frame))
  if (!is.null(subset)) {
    frame <- frame[subset_rows(subset, frame), , drop = FALSE]
  }
  chosen <- frame[["(row)"]]
  frame <- match.fun(na_action %||% stats::na.pass)(frame)
  rows <- frame[["(row)"]]
  frame[["(row)"]] <- NULL
  list(frame = structure(frame, terms = terms), rows = rows, chosen = chosen)
}

subset_rows <- function(subset, frame) {
  if (is.logical(subset)) {
    if (length(subset) > 1L) {
      check_length(length(subset), nrow(frame), "subset", "row of the data")
    }
    return(which(rep_len(subset, nrow(frame))))
  }
  rows <- if (is.character(subset)) {
    match(subset, row.names(frame))
  } else {
    seq_len(nrow(frame))[subset]
  }
  if (anyNA(rows)) {
    abort("`subset` selects rows that `data` does not have.")
  }
  rows
}

has_formula <- function(object) identical(attr(object$blueprint$terms, "response"), 1L)

#' @export
formula.pcridge_pcr <- function(x, ...) {
  refuse_unknown(..., .accepted = "env")
  blueprint <- path_of(x)$blueprint
  if (!has_formula(path_of(x))) {
    abort("The fit was made from `x` and `y`, and has no formula.")
  }
  formula <- stats::formula(blueprint$terms)
  sums <- lapply(blueprint$runs, sum_of_names)
  formula[[3L]] <- do.call(substitute, list(formula[[3L]], as.list(sums)))
  formula[[3L]] <- Reduce(
    function(terms, strata) call("+", terms, strata),
    blueprint$strata_calls,
    formula[[3L]]
  )
  formula
}

#' @export
formula.pcridge_ridge <- formula.pcridge_pcr

#' @export
formula.pcridge_cv <- formula.pcridge_pcr

# A balanced sum, which stays shallow however many the names.
sum_of_names <- function(names) {
  if (length(names) == 1L) {
    return(as.name(names))
  }
  first <- seq_len(length(names) %/% 2L)
  call("+", sum_of_names(names[first]), sum_of_names(names[-first]))
}

# As `all.vars()`, without the names that follow `$`.
variable_names <- function(expression) {
  if (!"$" %in% all.names(expression)) {
    return(all.vars(expression))
  }
  parts <- if (identical(expression[[1L]], quote(`$`))) expression[2L] else expression[-1L]
  unique(unlist(lapply(as.list(parts), variable_names)))
}
