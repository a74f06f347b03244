check_glmnet_arguments <- function(alpha, .columns, ...) {
  if (!is.numeric(alpha) || length(alpha) != 1L || !isTRUE(alpha == 0)) {
    abort(
      c(
        "`alpha` is %s, but ridge regression is `alpha = 0`. Use glmnet",
        "for the lasso and the elastic net."
      ),
      describe(alpha)
    )
  }
  if (...length() == 0L) {
    return(invisible())
  }
  steering <- c(
    "thresh",
    "maxit",
    "control",
    "parallel",
    "type.gaussian",
    "type.logistic",
    "type.multinomial"
  )
  # These are accepted only at the value that switches them off.
  unsupported <- list(
    relax = FALSE,
    alignment = "lambda",
    dfmax = .columns,
    pmax = .columns,
    gamma = 1
  )
  refuse_unknown(..., .accepted = c(steering, names(unsupported)))
  given <- list(...)
  names(given) <- names(unsupported)[pmatch(names(given), names(unsupported), duplicates.ok = TRUE)]
  for (name in names(given)[!is.na(names(given))]) {
    switches_off <- if (name %in% c("dfmax", "pmax")) `>=` else `==`
    if (!isTRUE(all(switches_off(given[[name]], unsupported[[name]])))) {
      abort(
        "`%s` steers which slopes the lasso sets to zero, and has no use in ridge regression.",
        name
      )
    }
  }
}

# Each of the `given` arguments decides the penalties, or rules out some ways to choose them.
check_compatible <- function(given) {
  given <- names(given)[given]
  clashes <- list(
    c("lambda.min.ratio", "df", "blocks", "per_response"),
    c("lambda", "df", "blocks"),
    c("lower.limits` or `upper.limits", "df", "blocks"),
    c("lower.limits` or `upper.limits", "validation = \"REML\""),
    c("exclude = function", "blocks", "per_response")
  )
  for (clash in clashes) {
    if (sum(clash %in% given) > 1L) {
      abort("%s cannot go together. Give one of them.", ticked(intersect(clash, given)))
    }
  }
}

# The user's factors, which are infinite for an excluded predictor.
penalty_factors <- function(penalty_factor, exclude, design) {
  penalties <- if (is.null(penalty_factor)) {
    rep(1, design$p)
  } else {
    check_non_negative(
      by_predictor(penalty_factor, design, "penalty.factor"),
      "penalty.factor",
      FALSE
    )
  }
  replace(penalties, if (!is.null(exclude)) chosen_columns(exclude, design, "exclude"), Inf)
}

# What defines the model, apart from its data. A fit keeps it, to solve at other penalties.
new_ridge_spec <- function(family, lambda_units, penalties, intercept, standardize) {
  textbook <- check_choice(lambda_units, c("glmnet", "textbook"), "lambda.units") == "textbook"
  dropped <- penalties == Inf
  penalties[dropped] <- 1
  # glmnet rescales the factors to average 1.
  average <- if (any(penalties > 0)) mean(penalties) else 1
  spec <- list(
    units = if (textbook) "textbook" else family$units,
    average_factor = average,
    steps = list(
      centre = intercept || family$has_times,
      # A penalty of v on a slope is a unit penalty on the column divided by sqrt(v).
      factor = replace(sqrt((if (textbook) 1 else average) / penalties), dropped, 0),
      divisor = if (check_flag(standardize, "standardize")) "population" else "none"
    )
  )
  c(family_spec(family), spec)
}

# The numbers of the predictors that the argument `name` picks by number, name, term or flag.
chosen_columns <- function(chosen, design, name) {
  if (is.logical(chosen) && !anyNA(chosen)) {
    return(which(by_predictor(chosen, design, name)))
  }
  terms <- design$blueprint$term_columns
  if (is.character(chosen) && any(chosen %in% names(terms))) {
    by_term <- unlist(terms[intersect(chosen, names(terms))])
    return(c(by_term, chosen_columns(setdiff(chosen, names(terms)), design, name)))
  }
  known <- if (is.character(chosen)) design$names else seq_len(design$p)
  unknown <- if (is.logical(chosen)) chosen else setdiff(chosen, known)
  if (length(unknown) > 0L) {
    abort(
      "`%s` has %s, which is not one of the %s predictors.",
      name,
      describe(unknown[1L]),
      design$p
    )
  }
  which(known %in% chosen)
}
