# Responses with gaps, grouped by the rows that they lack.

# As `with_response()`, but the responses may have gaps. `patterns` lists those with the same gaps:
# their `columns`, and the rows that are `missing`.
with_each_response <- function(design, family) {
  if (!family$linear) {
    abort("`per_response` is for numeric responses, but `family` is \"%s\".", family$label)
  }
  refuse_survival(check_has_response(design), design$y_name)
  if (!is.matrix(design$y) || !is.numeric(design$y) || is.object(design$y)) {
    design$y <- as_double_matrix(design$y, design$y_name, design$n)
  }
  check_enough_rows(design)
  design <- with_response_names(design)
  unit <- run_core(core_survey, design$y, FALSE)$unit
  missing <- rep(list(integer()), ncol(design$y))
  for (r in which(is.na(unit) | abs(log10(unit)) > 140)) {
    missing[[r]] <- which(is.na(design$y[, r]))
    rows <- setdiff(seq_len(design$n), missing[[r]])
    if (length(weighted(design, rows)) < 2L) {
      abort("The response `%s` has fewer than 2 values to learn from.", design$y_names[r])
    }
    code_numbers(design$y[rows, r], design$y_names[r], design$selection$kept[rows] %||% rows)
  }
  keys <- vapply(missing, paste, "", collapse = " ")
  columns <- unname(split(seq_along(keys), match(keys, keys[order(lengths(missing))])))
  design$patterns <- lapply(columns, function(own) {
    list(columns = own, missing = missing[[own[1L]]])
  })
  design
}

# An `na.action` that keeps a row for as long as any of its responses is known.
sparing_gaps <- function(na_action) {
  function(frame) {
    y <- frame[[1L]]
    places <- frame[["(row)"]]
    frame[[1L]] <- ifelse(rowSums(!is.na(as.matrix(y))) > 0L, 0, NA)
    frame <- match.fun(na_action %||% stats::na.pass)(frame)
    frame[[1L]] <- take_rows(y, match(frame[["(row)"]], places))
    frame
  }
}

# The design of one pattern, whose missing rows have no weight.
pattern_design <- function(design, pattern) {
  if (length(pattern$missing) > 0L) {
    design$weights <- replace(design$weights %||% rep(1, design$n), pattern$missing, 0)
  }
  design
}

# The plan as it would be if the pattern's missing rows had never been given.
pattern_plan <- function(plan, design, pattern) {
  if (length(pattern$missing) == 0L || length(plan$resampling$draws) == 0L) {
    return(plan)
  }
  plan$resampling$draws <- lapply(plan$resampling$draws, function(draw) {
    draw$weights <- c(rowsum(design$weights[draw$rows %||% TRUE], draw$fold))
    trained <- vapply(draw$splits, function(split) sum(design$weights[split$train]), 0)
    if (sum(draw$weights > 0) < 1L + is.null(draw$splits) || any(trained == 0)) {
      refuse_folds(
        "The known values of `%s` leave no rows to fit, or none to test. Use other folds.",
        design$y_names[pattern$columns[1L]]
      )
    }
    draw
  })
  draw <- plan$resampling$draws[[1L]]
  known <- draw$fold[!(draw$rows %||% seq_len(design$n)) %in% pattern$missing]
  grouped <- groups_rows(design, list(fold = known, weights = unique(known)), plan$asked_grouped)
  plan$rule <- new_rule(plan$rule$family, plan$rule$measure, grouped, plan$rule$keep)
  plan
}
