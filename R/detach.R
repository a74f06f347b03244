# A formula's environment, a closure and a call may each hold anything, and would be saved with a
# fit. These functions keep only what is needed of them.

# Keeps what the terms use and new data will not supply: constants and the user's own functions, as
# they are now.
detach_terms <- function(terms, data, n) {
  local <- environment(terms) %||% globalenv()
  variables <- attr(terms, "predvars")
  names <- variable_names(variables)
  outside <- mget(setdiff(names, names(data)), local, ifnotfound = list(NULL), inherits = TRUE)
  outside <- Map(used_part, outside, names(outside), list(variables))
  constants <- names(outside)[!vapply(outside, has_n_rows, NA, n)]
  if (length(constants) > 0L) {
    # A term such as `x[train, ]` has nothing else from which to take its rows.
    by_term <- lapply(as.list(variables)[-1L], variable_names)
    constants <- setdiff(
      constants,
      unlist(Filter(function(used) all(used %in% constants), by_term))
    )
  }
  copies <- new.env()
  kept <- c(
    lapply(outside[constants], detach_value, n, copies),
    users_objects(setdiff(all.names(variables), names), "function", variables, local, n, copies)
  )
  environment(terms) <- if (length(kept) > 0L) {
    list2env(kept, parent = topenv(local))
  } else {
    topenv(local)
  }
  list(terms = terms, by_row = setdiff(names, constants))
}

has_n_rows <- function(value, n) {
  (!is.function(value) && NROW(value) == n) ||
    (is.list(value) && !is.object(value) && any(vapply(value, has_n_rows, NA, n)))
}

# Of a list or environment that `code` only takes named fields from, those fields.
used_part <- function(value, name, code) {
  if (!is.list(value) && !is.environment(value)) {
    return(value)
  }
  fields <- character()
  visit <- function(code) {
    if (!is.call(code) || !name %in% all.names(code)) {
      return(invisible())
    }
    by_dollar <- identical(code[[1L]], quote(`$`))
    by_text <- identical(code[[1L]], quote(`[[`)) && length(code) == 3L && is.character(code[[3L]])
    if ((by_dollar || by_text) && identical(code[[2L]], as.name(name))) {
      fields <<- c(fields, as.character(code[[3L]]))
    } else {
      lapply(as.list(code), visit)
    }
  }
  visit(code)
  if (length(fields) < sum(all.names(code) == name) || !all(fields %in% names(value))) {
    return(value)
  }
  lapply(stats::setNames(nm = unique(fields)), function(field) value[[field]])
}

# The objects of these `names` that `code` finds from `home` outside any package. Data in the
# workspace are left there.
users_objects <- function(names, mode, code, home, n, copies) {
  top <- topenv(home)
  found <- list()
  for (name in names) {
    where <- home
    while (!identical(where, top) && !exists(name, where, mode = mode, inherits = FALSE)) {
      where <- parent.env(where)
    }
    in_workspace <- identical(where, globalenv())
    if (
      (identical(where, top) && !in_workspace) ||
        !exists(name, where, mode = mode, inherits = FALSE)
    ) {
      next
    }
    value <- used_part(get(name, where, mode = mode), name, code)
    if (!in_workspace || !has_n_rows(value, n)) {
      found[name] <- list(detach_value(value, n, copies))
    }
  }
  found
}

# A function gets an environment of its own, with just what it uses. `copies` lists those made so
# far, since functions may call each other.
detach_value <- function(value, n, copies) {
  if (is.list(value) && !is.object(value)) {
    value[] <- lapply(value, detach_value, n, copies)
  }
  home <- if (is.function(value) && !isS4(value)) environment(value)
  if (is.null(home) || isNamespace(home)) {
    return(value)
  }
  known <- Position(function(original) identical(original, value), copies$originals)
  if (!is.na(known)) {
    return(copies$detached[[known]])
  }
  code <- as.call(c(quote(list), formals(value), body(value)))
  # The dots of an enclosing call cannot be copied.
  if ("..." %in% all.names(code) && !"..." %in% names(formals(value))) {
    return(value)
  }
  copy <- utils::removeSource(value)
  environment(copy) <- new.env(parent = topenv(home))
  copies$originals <- c(copies$originals, value)
  copies$detached <- c(copies$detached, copy)
  free <- codetools::findGlobals(value, merge = FALSE)
  # A local variable may start from an outer one of the same name, as in `k <- k + 1`.
  reassigned <- Filter(
    function(name) reads_before_assigning(body(value), name),
    setdiff(
      codetools::findFuncLocals(formals(value), body(value)),
      names(formals(value))
    )
  )
  list2env(
    users_objects(c(free$variables, reassigned), "any", code, home, n, copies),
    environment(copy)
  )
  list2env(users_objects(free$functions, "function", code, home, n, copies), environment(copy))
  copy
}

# Does the first statement that mentions `name` do anything but assign it afresh, or loop over it?
reads_before_assigning <- function(code, name) {
  if (!is.call(code)) {
    return(identical(code, as.name(name)))
  }
  assigns <- deparse1(code[[1L]]) %in% c("<-", "=", "for") && identical(code[[2L]], as.name(name))
  if (assigns) {
    return(name %in% all.names(code[[3L]]))
  }
  first <- Find(function(part) name %in% all.names(part), as.list(code))
  !is.null(first) && reads_before_assigning(first, name)
}

# The call without data, closures or environments. Short vectors of settings stay.
without_values <- function(call) {
  settings <- c("lambda", "penalty.factor", "exclude", "scale", "scale.", "center")
  scrub <- function(code, name = "") {
    if (!is.call(code)) {
      plain <- is.null(code) ||
        is.name(code) ||
        (is.atomic(code) && (length(code) <= 1L || name %in% settings))
      return(if (plain) code else quote(`<value>`))
    }
    code <- as.call(as.list(code))
    if (identical(code[[1L]], quote(`function`))) {
      return(code[1:3])
    }
    # A formula of many terms is too deep to walk.
    if (identical(code[[1L]], quote(`~`)) && length(code) == 3L) {
      return(code)
    }
    parts <- as.list(code)
    as.call(stats::setNames(Map(scrub, parts, names(parts) %||% ""), names(parts)))
  }
  scrub(call)
}
