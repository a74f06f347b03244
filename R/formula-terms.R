# `terms()` takes quadratic time and overflows the stack on very wide frames. So each run of
# adjacent numeric columns that only `.` mentions is represented in the terms by its first column.
lay_out_terms <- function(formula, data) {
  most_plain_columns <- 200L
  most_terms <- 5000L
  mentioned <- all.vars(formula)
  if (!"." %in% mentioned || !is.list(data)) {
    return(list(terms = stats::terms(formula, data = data)))
  }
  additive <- dot_is_added(formula[[length(formula)]])
  runs <- if (additive && length(data) > most_plain_columns) find_runs(data, mentioned)
  if (length(runs) > 0L) {
    data <- unclass(data)[!names(data) %in% followers(runs)]
  }
  if (length(data) > most_terms) {
    abort(
      c(
        "`.` can stand for any number of numeric columns, but for at most %s factors or",
        "interacting ones. Build the predictors as a matrix instead."
      ),
      most_terms
    )
  }
  list(terms = stats::terms(formula, data = data), runs = if (length(runs) > 0L) runs)
}

# Is every `.` in these terms simply added to the others?
dot_is_added <- function(terms) {
  if (is.name(terms) || !"." %in% all.vars(terms)) {
    return(TRUE)
  }
  switch(
    deparse1(terms[[1L]]),
    `+` = all(vapply(as.list(terms)[-1L], dot_is_added, NA)),
    `-` = !"." %in% all.vars(terms[[length(terms)]]) && dot_is_added(terms[[2L]]),
    FALSE
  )
}

followers <- function(runs) unlist(lapply(runs, `[`, -1L), use.names = FALSE)

find_runs <- function(data, mentioned) {
  plain <- are_numeric(data) & !names(data) %in% mentioned
  starts <- plain & !c(FALSE, plain[-length(plain)])
  stats::setNames(split(names(data)[plain], cumsum(starts)[plain]), names(data)[starts])
}

# Which terms (columns) use which variables of the model frame (rows).
term_uses <- function(terms) {
  matrix(attr(terms, "factors") > 0L, length(attr(terms, "variables")) - 1L)
}

used_variables <- function(terms) which(rowSums(term_uses(terms)) > 0L)

# Unused levels stay, so that the columns do not depend on which rows are fitted.
find_levels <- function(terms, frame, declared) {
  used <- unclass(frame)[used_variables(terms)]
  unknown <- setdiff(names(declared), names(used))
  if (length(unknown) > 0L) {
    abort("`xlev` names %s, but the variables are %s.", ticked(unknown), ticked(names(used)))
  }
  used <- used[!are_numeric(used) | names(used) %in% names(declared)]
  levels <- Map(
    function(values, name) {
      if (!is.null(declared[[name]])) {
        return(label_text(declared[[name]]))
      }
      if (is.logical(values)) {
        return(if (!is.matrix(values)) c("FALSE", "TRUE"))
      }
      if (!is.factor(values) && !is.character(values)) {
        abort("`%s` must hold numbers or categories, but it is %s.", name, describe(values))
      }
      check_not_numbers(values, name)
      if (is.character(values)) {
        check_not_identifiers(values, name)
      }
      levels(as.factor(values))
    },
    used,
    names(used)
  )
  levels[lengths(levels) > 0L]
}

as_fitted_factor <- function(values, levels, contrasts, name) {
  codes <- if (is.factor(values)) {
    match_levels(levels(values), levels)[values]
  } else {
    match_levels(as.character(values), levels)
  }
  unseen <- unique(as.character(values[is.na(codes) & !is.na(values)]))
  if (length(unseen) > 0L) {
    abort(
      "`%s` has the level %s, but only %s are known to the fit.",
      name,
      quoted(unseen),
      quoted(levels)
    )
  }
  if (is.null(contrasts) && identical(levels(values), levels)) {
    contrasts <- attr(values, "contrasts")
  }
  # A lone level is a constant column, which `model.matrix()` would refuse.
  if (length(levels) == 1L) {
    contrasts <- matrix(1, dimnames = list(levels, levels))
  }
  structure(
    codes,
    levels = levels,
    class = c(if (is.ordered(values)) "ordered", "factor"),
    contrasts = contrasts
  )
}

# Turns a model frame into predictors. Numeric terms are used in place; only the others
# are coded.
code_terms <- function(blueprint, frame, terms = blueprint$terms) {
  uses <- term_uses(terms)
  variable <- max.col(t(uses), "first")
  columns <- unclass(frame)[variable]
  coded <- which(attr(terms, "order") > 1L | names(columns) %in% names(blueprint$xlevels))
  check_numeric(unclass(frame)[used_variables(terms)], names(blueprint$xlevels))
  contrasts <- NULL
  labels <- names(columns)
  if (length(coded) > 0L) {
    labels[coded] <- apply(uses[, coded, drop = FALSE], 2L, function(used) {
      paste(names(frame)[which(used)], collapse = ":")
    })
    dummies <- dummy_code(blueprint, frame, terms, coded)
    contrasts <- attr(dummies, "contrasts")
    columns[coded] <- dummies
    names(columns)[coded] <- ""
  }
  columns <- expand_runs(columns, blueprint$runs, frame)
  labels <- replace(names(columns), !nzchar(names(columns)), labels[coded])
  # pls names the columns of a lone matrix term by their own names.
  lone_matrix <- length(columns) == 1L && length(dim(columns[[1L]])) == 2L
  named <- !lone_matrix || !is.null(colnames(columns[[1L]]))
  if (lone_matrix && named) {
    names(columns) <- ""
  }
  c(bind_terms(columns, labels), list(n = nrow(frame), named = named, contrasts = contrasts))
}

check_numeric <- function(columns, factors = character()) {
  suspects <- which(!are_numeric(columns) & !names(columns) %in% factors)
  for (j in suspects[!vapply(columns[suspects], function(v) is.logical(v) || all(is.na(v)), NA)]) {
    if (is.character(columns[[j]])) {
      check_not_numbers(columns[[j]], names(columns)[j])
    }
    abort(
      "`%s` must be numeric, as it was in the fit, but it is %s.",
      names(columns)[j],
      describe(columns[[j]])
    )
  }
}

# A matrix for each of the `coded` terms, with the factors' contrasts as an attribute.
dummy_code <- function(blueprint, frame, terms, coded) {
  variables <- seq_len(length(attr(terms, "variables")) - 1L)
  columns <- unclass(frame)[variables]
  unused <- setdiff(variables, used_variables(terms))
  columns[unused] <- list(numeric(nrow(frame)))
  factors <- names(blueprint$xlevels)
  numbers <- !names(columns) %in% factors
  columns[numbers] <- lapply(columns[numbers], as_double)
  for (name in factors) {
    columns[[name]] <- as_fitted_factor(
      columns[[name]],
      blueprint$xlevels[[name]],
      blueprint$contrasts[[name]],
      name
    )
  }
  columns <- structure(
    columns,
    class = "data.frame",
    row.names = .set_row_names(nrow(frame)),
    terms = terms
  )
  uses <- term_uses(terms)
  cells <- function(size) sum(apply(uses, 2L, function(used) prod(size[used])))
  widths <- vapply(columns, function(values) max(nlevels(values), NCOL(values)), 0)
  filled <- cells(vapply(columns, NCOL, 0)) + length(followers(blueprint$runs))
  if (
    max(vapply(columns, nlevels, 0), cells(widths) / filled) > least_sparse_levels &&
      cells(widths) > 4 * filled &&
      requireNamespace("Matrix", quietly = TRUE)
  ) {
    return(sparse_dummies(columns, terms, coded))
  }
  check_memory(2 * nrow(frame) * cells(widths) + max(widths)^2, "the dummy variables")
  dummies <- stats::model.matrix(terms, columns)
  labels <- colnames(dummies)
  for (name in names(columns)[make.names(names(columns)) != names(columns)]) {
    labels <- gsub(paste0("`", name, "`"), name, labels, fixed = TRUE)
  }
  dimnames(dummies) <- list(NULL, labels)
  structure(
    lapply(coded, function(t) dummies[, attr(dummies, "assign") == t, drop = FALSE]),
    contrasts = attr(dummies, "contrasts")
  )
}

expand_runs <- function(columns, runs, frame) {
  if (length(runs) == 0L) {
    return(columns)
  }
  run <- match(names(columns), names(runs))
  positions <- utils::relist(match(unlist(runs, use.names = FALSE), names(frame)), runs)
  do.call(
    c,
    lapply(seq_along(columns), function(j) {
      if (is.na(run[j])) columns[j] else unclass(frame)[positions[[run[j]]]]
    })
  )
}

# A data frame `x` with factors is coded as `~ .` would code it.
code_frame <- function(x) {
  design <- formula_design(stats::as.formula(quote(~.), baseenv()), x, NULL)
  for (name in names(design$blueprint$xlevels)) {
    values <- design$frame[[name]]
    if (anyNA(values)) refuse_values(values, paste0("Column `", name, "` of `x`"), is_bad = is.na)
  }
  c(design[c("x", "names", "named", "n", "p", "blueprint")], list(row_names = given_rows(x)))
}

# Repeated names are told apart by their order.
with_distinct_names <- function(data) {
  if (is.list(data) && (anyDuplicated(names(data)) > 0L || !all(nzchar(names(data))))) {
    names(data) <- make.unique(ifelse(nzchar(names(data)), names(data), "V"))
  }
  data
}

is_row_wise <- function(term, data, env) {
  columns <- plain_columns(as.list(data)[intersect(variable_names(term), names(data))], for_terms)
  if (length(columns) == 0L) {
    return(TRUE)
  }
  evaluate <- function(columns) suppressWarnings(eval(term, columns, env))
  whole <- evaluate(columns)
  same_on <- function(rows) {
    part <- tryCatch(evaluate(take_rows(columns, rows)), error = function(error) NULL)
    expected <- take_rows(whole, rows)
    if (is.double(part) && is.double(whole)) {
      isTRUE(all.equal(c(unclass(part)), c(unclass(expected)), 1e-13, check.attributes = FALSE))
    } else {
      identical(as.character(part), as.character(expected))
    }
  }
  n <- NROW(whole)
  all(vapply(
    list(
      1L,
      n,
      seq_len(min(50L, ceiling(n / 2))),
      max(1L, n - 2L):n,
      seq(1L, n, length.out = min(n, 7L))
    ),
    same_on,
    NA
  ))
}
