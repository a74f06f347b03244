#' @rdname moments
#' @export
c.pcridge_moments <- function(...) Reduce(merge_moments, list(...))

merge_moments <- function(first, second) {
  if (is.null(first) || is.null(second)) {
    return(first %||% second)
  }
  if (!inherits(second, "pcridge_moments")) {
    abort("Only results of `moments()` can be merged.")
  }
  check_format(first)
  check_format(second)
  if (!is.null(first$blueprint) && !is.null(second$blueprint)) {
    second <- align_columns(second, first$blueprint)
  }
  blueprint <- first$blueprint %||% second$blueprint
  merged <- new_moments(
    blueprint,
    merge_by_label(c(first$folds, second$folds)),
    first$dropped + second$dropped
  )
  apart <- are_groups(merged)
  if (any(apart)) {
    keys <- as.integer(sub("group", "", names(merged$folds)[apart]))
    names(merged$folds)[apart] <- group_labels(keys, blueprint$group_folds, !all(apart))
    merged$folds <- merge_by_label(merged$folds)
  }
  merged
}

merge_by_label <- function(folds) {
  lapply(split(folds, factor(names(folds), unique(names(folds)))), Reduce, f = merge_fold)
}

# Parts may hold the same columns in any order.
align_columns <- function(part, blueprint) {
  own <- part$blueprint
  for (name in intersect(names(own$xlevels), names(blueprint$xlevels))) {
    if (!identical(own$xlevels[[name]], blueprint$xlevels[[name]])) {
      levels <- union(blueprint$xlevels[[name]], own$xlevels[[name]])
      abort(
        c(
          "The levels of `%s` differ between parts. Declare those of every part in `xlev`.",
          "These two have `%s`, and other parts may have more."
        ),
        name,
        deparse1(stats::setNames(list(levels), name))
      )
    }
  }
  differing <- c(setdiff(own$names, blueprint$names), setdiff(blueprint$names, own$names))
  if (length(differing) > 0L) {
    abort("The columns differ between parts: %s.", ticked(differing))
  }
  check_same_units(own$units, blueprint$units)
  same <- mapply(identical, describe_coding(own), describe_coding(blueprint))
  if (!all(same)) {
    abort("The parts differ in their %s.", enumerate(names(which(!same))))
  }
  columns <- c(
    match(make.unique(blueprint$names), make.unique(own$names)),
    length(own$names) + seq_along(own$y_names)
  )
  part$folds <- lapply(part$folds, function(fold) {
    fold[c("origin", "mean", "scatter")] <- list(
      fold$origin[columns],
      fold$mean[columns],
      fold$scatter[, columns, drop = FALSE]
    )
    fold
  })
  part
}

# Moments of format 1 do not know their units.
check_same_units <- function(first, second) {
  for (name in if (!is.null(first) && !is.null(second)) union(names(first), names(second))) {
    if (!identical(first[[name]], second[[name]])) {
      abort(
        "`%s` is %s in one part, but %s in another. Convert it to the same in each.",
        name,
        describe_unit(second[[name]]),
        describe_unit(first[[name]])
      )
    }
  }
}

# What else must agree for columns of the same name to mean the same.
describe_coding <- function(blueprint) {
  terms <- blueprint$terms
  constants <- lapply(if (!is.null(terms)) own_environments(environment(terms)), function(kept) {
    lapply(as.list(kept, sorted = TRUE), function(value) {
      if (is.function(value)) deparse(value) else value
    })
  })
  replayed <- as.list(attr(terms, "predvars"))
  rewritten <- replayed[!as.logical(mapply(identical, replayed, as.list(attr(terms, "variables"))))]
  list(
    `terms' knots or constants` = sort(vapply(rewritten, deparse1, "", control = "digits17")),
    `use of a formula` = is.null(terms),
    response = blueprint$y_names,
    `groups or nfolds` = blueprint$group_folds,
    offset = as.list(attr(terms, "variables"))[attr(terms, "offset") + 1L],
    contrasts = blueprint$contrasts[sort(names(blueprint$contrasts))],
    `formula's constants` = if (length(constants) > 0L) constants
  )
}

# Means stay relative to an origin, which keeps their digits when they are far from zero.
merge_fold <- function(first, second) {
  second$mean <- second$mean + (second$origin - first$origin)
  c(
    list(
      rows = first$rows + second$rows,
      log_weights = (first$log_weights %||% NA) + (second$log_weights %||% NA),
      origin = first$origin
    ),
    run_core(core_merge, first, second)
  )
}
