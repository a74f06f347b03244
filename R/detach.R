# A formula's environment, a closure and a call may each hold anything, and would be saved with a
# fit. These functions keep only what is needed of them.

# Keeps what the terms use and new data will not supply: constants and the user's own functions, as
# they are now.
detach_terms <- function(terms, data, n, others = NULL) {
  local <- environment(terms) %||% globalenv()
  variables <- fold_constants(attr(terms, "predvars"), names(data), local, n)
  attr(terms, "predvars") <- variables
  variables <- as.call(c(as.list(variables), others)) # Which are evaluated where the terms are.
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
  list(terms = terms, by_row = setdiff(names, constants), n_given = n)
}

has_n_rows <- function(value, n) {
  (!is.function(value) && NROW(value) == n) ||
    (is.list(value) && !is.object(value) && any(vapply(value, has_n_rows, NA, n)))
}

# Replaces calls such as `mean(d$u)`, which boil other data down to a few numbers, by those numbers.
# The `varying` names change from one use to the next.
fold_constants <- function(code, varying, home, n) {
  names <- if (is.call(code)) setdiff(variable_names(code), varying)
  sizes <- vapply(
    mget(as.character(names), home, ifnotfound = list(NULL), inherits = TRUE),
    NROW,
    0
  )
  if (
    !any(sizes >= max(n, least_hidden_rows)) ||
      deparse1(code[[1L]]) %in% c("function", "~", "quote")
  ) {
    return(code)
  }
  called <- setdiff(all.names(code), all.vars(code))
  if (!any(c(variable_names(code), called) %in% c(varying, "<-", "<<-", "=", "list", "{"))) {
    value <- tryCatch(suppressWarnings(eval(code, home)), error = function(error) NULL)
    if (is.atomic(value) && length(value) > 0L && NROW(value) < n) {
      return(value)
    }
  }
  for (i in which(vapply(as.list(code), is.call, NA))) {
    code[[i]] <- fold_constants(code[[i]], varying, home, n)
  }
  code
}

# With fewer rows than this, a vector of constants is too easily taken for them.
least_hidden_rows <- 10L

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

# The objects of these `names` that `code` finds from `home` outside any package. Data stay behind
# if they are in the workspace, or if the name is not `surely` theirs.
users_objects <- function(names, mode, code, home, n, copies, surely = names) {
  found <- list()
  for (name in names) {
    where <- users_home(name, mode, home)
    if (is.null(where)) {
      next
    }
    value <- tryCatch(
      used_part(get(name, where, mode = mode), name, code),
      error = function(error) NULL
    )
    is_sure <- name %in% surely
    is_data <- holds_rows(value, n) || is.environment(value) || (!is_sure && NROW(value) > n)
    if (!is_data || (is_sure && !identical(where, globalenv()))) {
      found[name] <- list(detach_value(value, n, copies))
    }
  }
  found
}

# The environment in which `name` is found from `where`, unless that is a package's.
users_home <- function(name, mode, where) {
  top <- topenv(where)
  while (!identical(where, top) && !exists(name, where, mode = mode, inherits = FALSE)) {
    where <- parent.env(where)
  }
  in_package <- identical(where, top) && !identical(top, globalenv())
  if (!in_package && exists(name, where, mode = mode, inherits = FALSE)) where
}

holds_rows <- function(value, n) {
  (is.atomic(value) && NROW(value) %in% n) ||
    (is.list(value) && any(vapply(unclass(value), holds_rows, NA, n)))
}

# A function or formula gets an environment of its own, with just what it may use. `copies` lists
# those made so far, since functions may call each other.
detach_value <- function(value, n, copies) {
  if (is.list(value) && !is.object(value)) {
    value[] <- lapply(value, detach_value, n, copies)
  }
  if (inherits(value, c("pcridge_pcr", "pcridge_pca"))) {
    return(drop_data(value))
  }
  home <- if (!isS4(value) && (is.function(value) || inherits(value, "formula"))) environment(value)
  if (is.null(home) || isNamespace(home)) {
    return(value)
  }
  known <- Position(function(original) identical(original, value), copies$originals)
  if (!is.na(known)) {
    return(copies$detached[[known]])
  }
  copy <- if (is.function(value)) with_folded_body(value, n) else value
  code <- as.call(c(
    quote(list),
    if (is.function(copy)) c(formals(copy), body(copy)) else as.list(copy)
  ))
  own <- if (is.function(copy)) names(formals(copy))
  dots <- if ("..." %in% setdiff(all.names(code), own)) eval(quote(list(...)), home)
  kept <- do.call(frame_with_dots, as.list(dots), quote = TRUE)
  parent.env(kept) <- topenv(home)
  environment(copy) <- kept
  copies$originals <- c(copies$originals, value)
  copies$detached <- c(copies$detached, copy)
  # A name in a branch, a formula or a string may be the outer one too.
  surely <- if (is.function(copy)) {
    suppressWarnings(codetools::findGlobals(copy))
  } else {
    all.names(code)
  }
  mentioned <- setdiff(c(all.names(code), strings_in(code)), c(own, "...", ""))
  list2env(users_objects(mentioned, "any", code, home, n, copies, surely), kept)
  copy
}

# Unevaluated, the dots would keep their caller's frame.
frame_with_dots <- function(...) {
  list(...)
  environment()
}

with_folded_body <- function(f, n) {
  varying <- c(names(formals(f)), codetools::findFuncLocals(formals(f), body(f)), "...")
  copy <- utils::removeSource(f)
  body(copy, environment(f)) <- fold_constants(body(copy), varying, environment(f), n)
  `attributes<-`(copy, attributes(utils::removeSource(f)))
}

strings_in <- function(code) {
  if (is.character(code)) {
    code[nchar(code) < 100L]
  } else if (is.call(code)) {
    unlist(lapply(as.list(code), strings_in))
  }
}

# The environments that `detach_terms()` made, starting from that of the terms.
own_environments <- function(kept, found = list()) {
  if (
    !is.environment(kept) ||
      identical(kept, topenv(kept)) ||
      any(vapply(found, identical, NA, kept))
  ) {
    return(found)
  }
  found <- c(found, kept)
  for (name in Filter(function(name) !bindingIsActive(name, kept), ls(kept))) {
    if (is.function(kept[[name]])) found <- own_environments(environment(kept[[name]]), found)
  }
  found
}

# What the terms need may still hold the rows, as a fit of `prcomp()` does. It goes behind a handle.
withhold_rows <- function(terms, n) {
  for (kept in if (n[1L] >= least_hidden_rows) own_environments(environment(terms))) {
    for (name in Filter(
      function(name) !bindingIsActive(name, kept) && holds_rows(kept[[name]], n),
      ls(kept)
    )) {
      handle <- new_handle(list2env(list(value = kept[[name]]), parent = emptyenv()))
      rm(list = name, envir = kept)
      makeActiveBinding(name, withheld(name, handle), kept)
    }
  }
}

# The function is saved with the fit, and the package's source must not go with it.
withheld <- function(name, handle) {
  force(name)
  force(handle)
  utils::removeSource(function() {
    open_handle(handle)$value %||%
      refuse_rows(
        c(
          "The formula uses `%s`, which holds rows and so was not saved. Compute the term",
          "beforehand, or keep the rows with `keep_data = TRUE`."
        ),
        name
      )
  })
}

# The call without data, closures or environments. Short vectors of settings stay.
without_values <- function(call) {
  if (is_plain_code(call)) {
    return(call)
  }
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
