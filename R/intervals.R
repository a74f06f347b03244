#' Intervals for predictions
#'
#' Given `interval` or `se.fit`, `predict()` answers for one number of components or one penalty,
#' in the shape of [stats::predict.lm()], whose results it gives where nothing is dropped or shrunk.
#'
#' * `"confidence"` is for the mean of rows like this one. PCR takes its components as fixed, and
#'   ridge uses the posterior covariance: [inference] says what that covers. For classes and counts
#'   the interval is found for the link, and then transformed if `type = "response"`.
#' * `"prediction"` is for the numeric response of one new row of weight 1. With under two rows for
#'   each predictor, PCR's own residuals understate that error, so it is taken from held-out rows.
#' * `"conformal"` is for a new row like the fitted ones, whatever their weights, and needs no
#'   normal errors: it is as wide as that share of a validated fit's held-out residuals. If the fit
#'   had `groups`, each counts once, and the interval is for a row of a new group. A level of 95%
#'   needs 19 rows or groups.
#'
#' A ridge fit needs its rows: save it with `keep_data = TRUE`. After [drop_data()], a PCR fit gives
#' conformal intervals at the levels 0.8, 0.9, 0.95 and 0.99, and the others at any.
#'
#' @return With `interval`, a matrix of `fit`, `lwr` and `upr`, with a layer for each of several
#'   responses or classes. With `se.fit`, a list of that `fit`, the standard errors `se.fit` of the
#'   means, their `df` and the `residual.scale`.
#' @examples
#' fit <- pcr(R ~ ., data = crime, scale = TRUE, validation = "CV")
#' predict(fit, crime[1:3, ], ncomp = 4, interval = "prediction")
#' predict(fit, crime[1:3, ], ncomp = 4, interval = "conformal", level = 0.9)
#'
#' southern <- cv.ridge(S ~ ., data = crime, family = "binomial")
#' predict(southern, crime[1:3, ], type = "response", interval = "confidence")
#' @name intervals
NULL

# NULL if neither is asked for.
interval_request <- function(interval, level, se_fit) {
  if (identical(interval, "none") && isFALSE(se_fit)) {
    return(NULL)
  }
  kind <- check_choice(interval, c("none", "confidence", "prediction", "conformal"), "interval")
  se_fit <- check_flag(se_fit, "se.fit")
  if (kind != "none" || se_fit) list(kind = kind, level = check_level(level), se_fit = se_fit)
}

is_conformal_only <- function(request) request$kind == "conformal" && !request$se_fit

# `new` is NULL for the fitted rows. `means` asks for those of classes and counts, not their links.
predict_intervals <- function(posterior, new, offset, request, means = FALSE, caller = NULL) {
  if (!posterior$family$linear && request$kind %in% c("prediction", "conformal")) {
    abort("`interval` is \"%s\", which needs a numeric response. Use \"confidence\".", request$kind)
  }
  rows <- if (is.null(new)) {
    fitted_rows(posterior, "fitted values")
  } else {
    list(
      weights = 1,
      names = new$row_names,
      links = plus_offset(
        predict_linear(new, posterior$fit$origin, posterior$slopes, posterior$at_origin),
        offset
      ),
      variances = if (!is_conformal_only(request)) row_variances(posterior, new)
    )
  }
  errors <- if (!is.null(rows$variances)) sqrt(with_dispersion(rows$variances, posterior))
  reach <- switch(
    request$kind,
    none = 0,
    confidence = t_quantile(request$level, posterior$t_df) * errors,
    prediction = prediction_reach(
      posterior,
      c(rows$variances) + 1 / rows$weights,
      request$level,
      caller
    ),
    conformal = rep(conformal_reach(posterior, request$level), each = nrow(rows$links))
  )
  found <- list(fit = rows$links, lwr = rows$links - reach, upr = rows$links + reach, se = errors)
  if (means && !posterior$family$linear) {
    found <- on_means(found, posterior, new, request$level)
  }
  shape_intervals(
    found,
    posterior,
    rows$names,
    request,
    if (is.null(new)) fitted_na_action(posterior$fit)
  )
}

prediction_reach <- function(posterior, variances, level, caller) {
  fit <- posterior$fit
  noise <- if (inherits(fit, "pcridge_pcr") && understates_error(fit, posterior$ncomp)) {
    held_out_noise(fit, posterior$ncomp, caller)
  } else {
    list(variance = posterior$dispersion, df = posterior$t_df)
  }
  t_quantile(level, noise$df) * sqrt(outer(variances, noise$variance))
}

on_means <- function(found, posterior, new, level) {
  if (length(posterior$roots) > 1L) {
    return(on_class_shares(found$fit, posterior, new, level))
  }
  family <- posterior$family$glm()
  means <- lapply(found[c("fit", "lwr", "upr")], to_means, posterior$fit)
  edge <- posterior$family$edge_mean
  for (end in if (!is.null(edge)) c("lwr", "upr")) {
    means[[end]][which(found[[end]] * found$fit <= 0)] <- edge
  }
  list(
    fit = means$fit,
    lwr = pmin(means$lwr, means$upr),
    upr = pmax(means$lwr, means$upr),
    se = found$se * if (length(found$fit) > 0L) abs(family$mu.eta(found$fit)) else 0
  )
}

# Through the log odds of each class against the rest, whose gradient in the links is 1 for that
# class, and for the others minus their shares of the rest.
on_class_shares <- function(links, posterior, new, level) {
  fit <- posterior$fit
  new <- new %||% training_of(fit)$data
  check_memory((ncol(links) + 2) * nrow(links) * ncol(posterior$roots[[1L]]), "the rows' scores")
  scores <- lapply(posterior$roots, function(root) root_scores(new, fit$origin, root))
  unspanned <- complement_variances(posterior, new)
  errors <- vapply(
    seq_len(ncol(links)),
    function(k) {
      rest <- posterior$family$means(links[, -k, drop = FALSE], ncol(links) - 1L)
      others <- Reduce(`+`, Map(`*`, scores[-k], split(rest, col(rest))))
      sqrt(rowSums((scores[[k]] - others)^2) + unspanned * (1 + rowSums(rest^2)))
    },
    numeric(nrow(links))
  )
  shares <- to_means(links, fit)
  bound <- function(side) {
    stats::plogis(stats::qlogis(shares) + side * t_quantile(level, Inf) * c(errors))
  }
  list(fit = shares, lwr = bound(-1), upr = bound(1), se = shares * (1 - shares) * c(errors))
}

shape_intervals <- function(found, posterior, names, request, na_action) {
  responses <- posterior$responses
  several <- length(responses) > 1L
  by_row <- function(values) {
    values <- restore_rows(shaped(c(values), names, responses), na_action)
    if (several) values else values[, 1L]
  }
  fit <- if (request$kind == "none") {
    by_row(found$fit)
  } else {
    values <- do.call(rbind, found[c("fit", "lwr", "upr")])
    labels <- c(list(names, c("fit", "lwr", "upr")), if (several) list(responses))
    restore_rows(do.call(shaped, c(list(c(values)), labels)), na_action)
  }
  if (!request$se_fit) {
    return(fit)
  }
  list(
    fit = fit,
    se.fit = by_row(found$se),
    df = posterior$t_df,
    residual.scale = sqrt(posterior$dispersion)
  )
}
