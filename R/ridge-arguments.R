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
    lower.limits = -Inf,
    upper.limits = Inf,
    standardize.response = FALSE,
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
      abort("`%s` is an argument of glmnet that pcridge does not implement.", name)
    }
  }
}

# What defines the model, apart from its data. A fit keeps it, to solve at other penalties.
new_ridge_spec <- function(
  design,
  family,
  lambda_units,
  penalty_factor,
  exclude,
  intercept,
  standardize
) {
  textbook <- check_choice(lambda_units, c("glmnet", "textbook"), "lambda.units") == "textbook"
  penalties <- if (is.null(penalty_factor)) {
    rep(1, design$p)
  } else {
    check_non_negative(
      by_predictor(penalty_factor, design, "penalty.factor"),
      "penalty.factor",
      FALSE
    )
  }
  dropped <- c(which(penalties == Inf), if (!is.null(exclude)) excluded_columns(exclude, design))
  penalties[dropped] <- 1
  # glmnet rescales the factors to average 1.
  average <- if (any(penalties > 0)) mean(penalties) else 1
  list(
    family = family$name,
    as_object = family$as_object,
    units = if (textbook) "textbook" else family$units,
    average_factor = average,
    steps = list(
      centre = intercept,
      # A penalty of v on a slope is a unit penalty on the column divided by sqrt(v).
      factor = replace(sqrt((if (textbook) 1 else average) / penalties), dropped, 0),
      divisor = if (check_flag(standardize, "standardize")) "population" else "none"
    )
  )
}

excluded_columns <- function(exclude, design) {
  if (is.function(exclude)) {
    abort("`exclude` as a function is a part of glmnet that pcridge does not implement.")
  }
  if (is.logical(exclude) && !anyNA(exclude)) {
    return(which(by_predictor(exclude, design, "exclude")))
  }
  terms <- design$blueprint$term_columns
  if (is.character(exclude) && any(exclude %in% names(terms))) {
    by_term <- unlist(terms[intersect(exclude, names(terms))])
    return(c(by_term, excluded_columns(setdiff(exclude, names(terms)), design)))
  }
  known <- if (is.character(exclude)) design$names else seq_len(design$p)
  unknown <- if (is.logical(exclude)) exclude else setdiff(exclude, known)
  if (length(unknown) > 0L) {
    abort(
      "`exclude` has %s, which is not one of the %s predictors.",
      describe(unknown[1L]),
      design$p
    )
  }
  which(known %in% exclude)
}

# The user's penalties, glmnet's sequence, or none, which leaves the choice to the core.
find_grid <- function(spec, training, lambda, ratio, nlambda) {
  if (!is.null(lambda)) {
    lambda <- check_non_negative(lambda, "lambda")
    return(if (is.unsorted(-lambda)) sort(lambda, decreasing = TRUE) else lambda)
  }
  if (is.null(ratio)) {
    return(numeric())
  }
  if (!is.numeric(ratio) || length(ratio) != 1L || !isTRUE(ratio > 0 && ratio < 1)) {
    abort("`lambda.min.ratio` must be between 0 and 1, but it is %s.", describe(ratio))
  }
  glmnet_top(spec, training) * ratio^seq(0, 1, length.out = check_count(nlambda, "nlambda"))
}

# 1000 times the penalty at which the lasso would first move a slope from zero.
glmnet_top <- function(spec, training) {
  family <- spec_family(spec)
  factors <- spec$steps$factor
  null <- spec
  null$steps$factor[is.finite(factors)] <- 0
  fit <- solve_ridge(null, training, 1)
  data <- training$data
  links <- predict_linear(
    data,
    fit$scaling$origin - (training$x_origin %||% 0),
    fit$slopes,
    fit$at_origin - (training$y_origin %||% 0)
  )
  data$y <- data$y -
    family$means(plus_offset(links, if (!family$linear) training$offset), ncol(links))
  gradient <- run_core(core_gradient, data, spec$steps) * ifelse(is.finite(factors), factors, 0)
  top <- 1000 * family$gradient_size(gradient)
  if (spec$units == "textbook") {
    top * glmnet_ratio(spec, sum(data$weights), fit$null_deviance)
  } else {
    top
  }
}

# The k that one unit of glmnet's `lambda` stands for, under the same penalty factors.
glmnet_ratio <- function(spec, weight, null_deviance) {
  by_spread <- spec_family(spec)$units == "per_spread" && null_deviance > 0
  if (by_spread) weight / sqrt(null_deviance / weight) else weight
}
