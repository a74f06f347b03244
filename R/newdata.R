# Codes new data as the fit's data were coded. `name` is the argument that holds them.
new_predictors <- function(object, newdata, name, na_action = NULL) {
  check_format(object)
  blueprint <- object$blueprint
  variables <- if (!is.null(blueprint$terms)) needed_variables(blueprint)
  if (is.atomic(newdata) && is.null(dim(newdata))) {
    one_column <- length(variables %||% blueprint$names) == 1L && length(blueprint$names) == 1L
    newdata <- if (one_column) {
      matrix(newdata, dimnames = list(names(newdata), variables))
    } else {
      t(newdata)
    }
  }
  # A matrix without the formula's variables is taken to be coded already, as pls takes it.
  by_terms <- !is.null(variables) &&
    (is.list(newdata) || (all(variables %in% colnames(newdata)) && !isS4(newdata)))
  new <- if (by_terms) {
    replay_terms(blueprint, as_data(newdata, name), variables, name, na_action)
  } else {
    plain_predictors(blueprint, newdata, name)
  }
  new$named <- new$named %||% !is.null(new$names)
  new$x_name <- name
  match_columns(new, blueprint, name)
}

plain_predictors <- function(blueprint, newdata, name) {
  if (is.list(newdata) && !is.data.frame(newdata)) {
    newdata <- list2DF(newdata)
  }
  if (is.data.frame(newdata) && !all(are_numeric(newdata))) {
    wanted <- !blueprint$named | names(newdata) %in% blueprint$names
    check_numeric(unclass(newdata)[wanted])
    newdata <- as.data.frame(newdata)[wanted | are_numeric(newdata)]
  }
  as_predictors(newdata, name)
}

needed_variables <- function(blueprint) {
  terms <- blueprint$terms
  used <- attr(terms, "predvars")[c(1L, 1L + c(used_variables(terms), attr(terms, "offset")))]
  union(
    intersect(variable_names(used), blueprint$by_row),
    unlist(blueprint$runs, use.names = FALSE)
  )
}

require_variables <- function(variables, newdata, name) {
  absent <- setdiff(variables, names(newdata))
  if (length(absent) > 0L) abort("`%s` lacks %s, which the fit uses.", name, ticked(absent))
}

replay_terms <- function(blueprint, newdata, variables, name, na_action) {
  newdata <- with_distinct_names(newdata)
  require_variables(variables, newdata, name)
  terms <- stats::delete.response(blueprint$terms)
  # A variable that the formula only removes need not be supplied.
  unused <- setdiff(
    seq_len(nrow(term_uses(terms))),
    c(used_variables(terms), attr(terms, "offset"))
  )
  attr(terms, "predvars")[unused + 1L] <- list(numeric(NROW(newdata[[variables[1L]]])))
  frame <- keep_rows(evaluate_terms(terms, newdata, blueprint$runs), NULL, na_action)$frame
  c(
    code_terms(blueprint, frame, terms),
    list(row_names = row.names(frame), offset = stats::model.offset(frame))
  )
}

match_columns <- function(new, blueprint, name) {
  wanted <- blueprint$names
  if (!blueprint$named || !new$named) {
    if (new$p != length(wanted)) {
      abort(
        "`%s` has %s, but the fit has %s.",
        name,
        counted(new$p, "column"),
        counted(length(wanted), "predictor")
      )
    }
  } else if (!identical(new$names, wanted)) {
    require_variables(make.unique(wanted), stats::setNames(nm = make.unique(new$names)), name)
    new$x <- take_columns(new$x, match(make.unique(wanted), make.unique(new$names)))
    new$names <- wanted
  }
  new
}

# The formula's offsets plus the `newoffset` that stands for an `offset` argument.
new_offset <- function(blueprint, new, newoffset) {
  in_formula <- !is.null(attr(blueprint$terms, "offset"))
  if (any(blueprint$offset_given) || (in_formula && is.null(new$offset))) {
    if (is.null(newoffset)) {
      abort("The fit has an offset, so new data need `newoffset`.")
    }
    return((new$offset %||% 0) + as_numeric_matrix(newoffset, "newoffset", new$n))
  }
  if (!is.null(newoffset)) {
    abort("`newoffset` is given, but the fit has no `offset` argument.")
  }
  new$offset
}

# The response of a test set: that of the formula, or `newy`.
new_response <- function(object, newdata, newy) {
  terms <- object$blueprint$terms %||% object$terms
  if (!is.null(newy)) {
    return(if (is.data.frame(newy) && length(newy) == 1L) newy[[1L]] else newy)
  }
  if (!identical(attr(terms, "response"), 1L)) {
    abort("The fit has no formula, so give the test set's response as `newy`.")
  }
  response <- attr(terms, "predvars")[[2L]]
  newdata <- as_data(newdata, "newdata")
  by_row <- object$blueprint$by_row %||% variable_names(response)
  require_variables(intersect(variable_names(response), by_row), newdata, "newdata")
  eval(response, newdata, environment(terms))
}
