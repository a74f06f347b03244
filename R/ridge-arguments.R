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

# The family's name, and what its `lambda` means to the core.
ridge_model <- function(family, lambda_units, design) {
  textbook <- check_choice(lambda_units, c("glmnet", "textbook"), "lambda.units") == "textbook"
  if (is.function(family)) {
    family <- family()
  }
  is_object <- inherits(family, "family")
  if (is_object) {
    links <- c(gaussian = "identity", binomial = "logit", poisson = "log")
    if (!identical(unname(links[family$family]), family$link)) {
      abort(
        c(
          "`family` is %s with the %s link, but only gaussian(), binomial() and",
          "poisson() with their default links are implemented."
        ),
        family$family,
        family$link
      )
    }
    family <- family$family
  }
  family <- check_choice(
    family %||% if (NCOL(design$y) > 1L) "mgaussian" else "gaussian",
    c("gaussian", "mgaussian", "binomial", "multinomial", "poisson"),
    "family"
  )
  units <- if (family == "gaussian" && !is_object) "gaussian" else "per_weight"
  list(
    family = family,
    is_object = is_object,
    textbook = textbook,
    units = if (textbook) "textbook" else units
  )
}

# A penalty of v on a slope is a unit penalty on the column divided by sqrt(v).
column_factors <- function(penalty_factor, exclude, design) {
  if (is.null(penalty_factor) && is.null(exclude)) {
    return(rep(1, design$p))
  }
  penalties <- check_non_negative(penalty_factor %||% rep(1, design$p), "penalty.factor", FALSE)
  check_length(length(penalties), design$p, "penalty.factor", "predictor")
  dropped <- union(which(penalties == Inf), excluded_columns(exclude, design))
  penalties[dropped] <- 1
  factors <- if (any(penalties > 0)) sqrt(mean(penalties) / penalties) else rep(Inf, design$p)
  replace(factors, dropped, 0)
}

excluded_columns <- function(exclude, design) {
  if (is.function(exclude)) {
    abort("`exclude` as a function is a part of glmnet that pcridge does not implement.")
  }
  if (is.logical(exclude) && length(exclude) == design$p && !anyNA(exclude)) {
    return(which(exclude))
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
find_grid <- function(training, lambda, ratio, nlambda) {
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
  glmnet_top(training) * ratio^seq(0, 1, length.out = check_count(nlambda, "nlambda"))
}

# 1000 times the penalty at which the lasso would first move a slope from zero.
glmnet_top <- function(training) {
  null <- training
  null$steps$factor[is.finite(null$steps$factor)] <- 0
  fit <- solve_ridge(null, 1)
  data <- training$data
  links <- predict_linear(
    data,
    data$frame$origin,
    fit$slopes,
    fit$levels - (training$y_shift %||% 0)
  )
  if (!is_gaussian(training$family)) {
    links <- plus_offset(links, training$offset)
  }
  data$y <- data$y - mean_response(links, list(family = training$family, responses = fit$levels))
  factors <- training$steps$factor
  gradient <- run_core(core_gradient, data, training$steps)$gradient *
    ifelse(is.finite(factors), factors, 0)
  size <- if (training$family == "mgaussian") sqrt(max(rowSums(gradient^2))) else max(abs(gradient))
  1000 * size * if (training$textbook) glmnet_ratio(training, fit$null_deviance) else 1
}

# The textbook penalty that one unit of glmnet's `lambda` stands for.
glmnet_ratio <- function(training, null_deviance) {
  weight <- sum(training$data$weights)
  by_spread <- training$family == "gaussian" && training$units != "per_weight" && null_deviance > 0
  if (by_spread) weight / sqrt(c(null_deviance) / weight) else weight
}
