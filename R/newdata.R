# Codes new data as the fit's data were coded. `name` is the argument that holds them.
new_predictors <- function(object, newdata, name, na_action = NULL) {
  check_format(object)
  refuse_environment(newdata, name)
  blueprint <- object$blueprint
  newdata <- plain_values(newdata)
  variables <- if (!is.null(blueprint$terms)) needed_variables(blueprint)
  if (is.atomic(newdata) && is.null(dim(newdata))) {
    one_column <- length(variables %||% blueprint$names) == 1L && length(blueprint$names) == 1L
    newdata <- if (one_column && is.object(newdata) && (!is.null(variables) || blueprint$named)) {
      stats::setNames(data.frame(newdata), variables %||% blueprint$names)
    } else if (one_column) {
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
    plain_predictors(
      blueprint,
      if (is.null(variables)) newdata else as_coded(newdata, blueprint, variables, name),
      name
    )
  }
  new$named <- new$named %||% !is.null(new$names)
  new$x_name <- name
  match_columns(new, blueprint, name)
}

# Where terms compute or code their variables, a bare matrix could hold either, and only the names
# of the coded columns tell. A lone matrix term keeps its own names, so those need its label in
# front.
as_coded <- function(newdata, blueprint, variables, name) {
  terms <- blueprint$terms
  used <- as.list(attr(terms, "variables"))[1L + used_variables(terms)]
  is_bare <- function(term) {
    is.name(term) || (identical(term[[1L]], quote(I)) && is.name(term[[2L]]))
  }
  computed <- !all(vapply(used, is_bare, NA))
  if (!computed && (length(blueprint$xlevels) == 0L || NCOL(newdata) != length(variables))) {
    return(newdata)
  }
  label <- attr(terms, "term.labels")
  own_names <- computed &&
    length(label) == 1L &&
    !all(startsWith(blueprint$names, deparse1(used[[1L]])))
  coded <- paste0(if (own_names) label, blueprint$names)
  if (!all(coded %in% colnames(newdata))) {
    abort(
      c(
        "`%s` is a bare matrix or vector, which may be raw or coded. Give a data frame or",
        "list with %s, or name its columns as the coded ones: %s."
      ),
      name,
      ticked(variables),
      ticked(coded)
    )
  }
  if (own_names) `colnames<-`(newdata[, coded, drop = FALSE], blueprint$names) else newdata
}

plain_predictors <- function(blueprint, newdata, name) {
  if (is.list(newdata) && !is.data.frame(newdata)) {
    newdata <- list2DF(newdata)
  }
  if (is.data.frame(newdata)) {
    newdata <- in_fitted_units(newdata, blueprint$units, blueprint$names)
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
  newdata <- in_fitted_units(newdata, blueprint$units, variables)
  frame <- in_fitted_units(evaluate_terms(terms, newdata, blueprint$runs), blueprint$units)
  frame <- keep_rows(frame, NULL, na_action)$frame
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
new_offset <- function(blueprint, new, newoffset, responses) {
  in_formula <- !is.null(attr(blueprint$terms, "offset"))
  if (any(blueprint$offset_given) || (in_formula && is.null(new$offset))) {
    if (is.null(newoffset)) {
      abort("The fit has an offset, so new data need `newoffset`.")
    }
    newoffset <- as_offset(as_numeric_matrix(newoffset, "newoffset", new$n), responses, "newoffset")
    return(c(new$offset %||% 0) + newoffset)
  }
  if (!is.null(newoffset)) {
    abort("`newoffset` is given, but the fit has no `offset` argument.")
  }
  new$offset
}

# The response of a test set: that of the formula, or `newy`.
new_response <- function(object, newdata, newy) {
  y <- as_columns(newy %||% formula_response(object, newdata))
  if (!is.null(object$spec) && family_of(object)$has_times) {
    return(new_survival(y, object$blueprint, newdata, is.null(newy)))
  }
  refuse_survival(y, "newy")
  if (inherits(y, "difftime") && !is.null(object$blueprint$y_unit)) {
    y <- in_fitted_units(list(newy = y), list(newy = object$blueprint$y_unit))$newy
  }
  if (length(time_units(list(y))) > 0L) {
    as.double(y)
  } else {
    responses <- responses_of(object)
    if (length(responses) > 1L) by_response_name(y, responses, "newy") else y
  }
}

formula_response <- function(object, newdata) {
  terms <- object$blueprint$terms %||% object$terms
  if (!identical(attr(terms, "response"), 1L)) {
    abort("The fit has no formula, so give the test set's response as `newy`.")
  }
  response <- attr(terms, "predvars")[[2L]]
  newdata <- as_data(newdata, "newdata")
  used <- intersect(variable_names(response), object$blueprint$by_row %||% variable_names(response))
  require_variables(used, newdata, "newdata")
  columns <- in_fitted_units(
    plain_columns(as.list(newdata)[used], for_terms),
    object$blueprint$units
  )
  # A reloaded fit must not need survival to be attached.
  if (is_call_to(response, "Surv")) {
    response[[1L]] <- quote(survival::Surv)
  }
  eval(response, columns, environment(terms))
}
