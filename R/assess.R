#' Measures of how well a fit predicts
#'
#' Scores a fit on new rows or, without them, by its own held-out predictions, which with `repeats`
#' are the first time's.
#'
#' @param fit A fit from [pcr()], [ridge()] or [cv.ridge()].
#' @param newdata,newx Data frame or matrix: the rows to score. Incomplete ones are left out.
#' @param newy Their response, unless the fit's formula finds it in `newdata`.
#' @param ncomp Integer vector: for PCR, the numbers of components, by default each.
#' @param s Numeric vector or string: for ridge, the penalties. By default `"lambda.1se"`, or each
#'   of an unvalidated path.
#' @param newoffset Numeric vector or matrix: the offset of `newdata`, if the fit had an `offset`.
#' @param weights Numeric vector: the weights of the new rows.
#' @param type String: the `"measures"` below, or for classes a `"confusion"` table, or for two the
#'   `"roc"` curve's `FPR` and `TPR`. Several models give a list of those.
#' @return A data frame with a row for each `ncomp` or `lambda`, and each of several numeric
#'   responses. Classes and counts have their family's `type.measure`s, as in
#'   `glmnet::assess.glmnet()`. Numbers have `mse`, `mae`, `rmse`, `r2`; the `bias`, which is the
#'   mean of predicted minus observed; `sep`, the standard deviation of those errors; `rpd`, that of
#'   the response over `sep`; and the `slope` of predicted on observed.
#' @examples
#' fit <- pcr(R ~ ., data = crime[1:35, ], ncomp = 6, scale = TRUE, validation = "CV")
#' assess(fit)
#' assess(fit, crime[36:47, ], ncomp = 4)
#' assess(cv.ridge(S ~ ., data = crime, family = "binomial"))
#' @export
assess <- function(
  fit,
  newdata = NULL,
  newy = NULL,
  ncomp = NULL,
  s = NULL,
  newoffset = NULL,
  weights = NULL,
  newx = NULL,
  type = c("measures", "confusion", "roc")
) {
  type <- check_choice(type, c("measures", "confusion", "roc"), "type")
  refuse_unused(if (!is.null(newdata)) newx, "newx", "when `newdata` is given too")
  newdata <- newdata %||% newx
  test <- list(data = newdata, y = newy, offset = newoffset)
  classes <- assessed_classes(fit, type)
  if (inherits(fit, "pcridge_responses")) {
    refuse_unused(ncomp, "ncomp", "by ridge, which has `s`")
    return(assess_responses(fit, s, test, weights))
  }
  if (is_by_components(fit)) {
    refuse_unused(s, "s", "by PCR, which has `ncomp`")
    most <- (if (is.null(newdata)) fit$validation$ncomp) %||% fit$ncomp
    least <- as.integer(is.null(newdata) && is.null(fit$path))
    models <- list(ncomp = check_components(ncomp %||% each_model(most), fit, "ncomp", least))
    family <- if (is.null(fit$path)) numbers_family() else family_of(fit$path)
  } else if (inherits(fit, c("pcridge_ridge", "pcridge_cv"))) {
    refuse_unused(ncomp, "ncomp", "by ridge, which has `s`")
    models <- list(
      lambda = unname(default_penalties(fit, s))
    )
    fit <- path_of(fit)
    family <- family_of(fit)
  } else {
    abort(
      "`fit` must be a fit from `pcr()`, `ridge()` or `cv.ridge()`, but it is %s.",
      describe(fit)
    )
  }
  rows <- if (is.null(newdata)) {
    given <- Filter(Negate(is.null), list(newy = newy, newoffset = newoffset, weights = weights))
    refuse_unused(if (length(given) > 0L) given, names(given)[1L], "without `newdata`")
    held_out_rows(fit, models[[1L]], "held-out predictions")
  } else {
    test_rows(
      fit$path %||% fit,
      family,
      models[[1L]],
      test,
      weights
    )
  }
  if (type != "measures") {
    tables <- if (type == "roc") roc_curves(rows) else confusion_tables(rows, family, classes)
    return(if (length(tables) == 1L) tables[[1L]] else tables)
  }
  if (!family$linear) {
    return(data.frame(models, family_measures(rows, family)))
  }
  keys <- expand.grid(c(list(response = responses_of(fit)), models), stringsAsFactors = FALSE)
  cbind(keys[c(2L, if (ncol(rows$y) > 1L) 1L)], calibration_measures(rows))
}

assessed_classes <- function(fit, type) {
  classes <- if (is.list(fit)) classes_of(fit)
  if (type != "measures" && (is.null(classes) || (type == "roc" && length(classes) > 2L))) {
    abort("`type` is \"%s\", which needs a fit of %sclasses.", type, if (type == "roc") "two ")
  }
  classes
}

# The complete rows of a test set, as `held_out_rows()` gives its own.
test_rows <- function(fit, family, models, test, weights = NULL) {
  links <- if (inherits(fit, "mvr")) {
    predict(fit, test$data, ncomp = models, newoffset = test$offset)
  } else {
    predict(fit, test$data, s = models, newoffset = test$offset)
  }
  links <- matrix(links, nrow(links), dimnames = list(rownames(links), NULL))
  y <- new_response(fit, test$data, test$y)
  check_length(NROW(y), nrow(links), "newy", "new row")
  weights <- as_weights(weights, nrow(links)) %||% rep(1, nrow(links))
  known <- which(stats::complete.cases(y, links[, 1L]))
  if (length(known) == 0L) {
    abort("`newdata` has no complete rows.")
  }
  coded <- family$code(take_rows(y, known), "newy", known, fit$classnames)
  check_length(ncol(coded$y), ncol(links) / length(models), "newy", "response, in each row")
  list(
    y = cbind(coded$y, coded$times),
    weights = weights[known] * (coded$totals %||% 1),
    links = take_rows(links, known)
  )
}

family_measures <- function(rows, family) {
  means <- if (!family$has_times) family$means(rows$links, ncol(rows$y))
  lapply(family$measures(), function(measure) {
    if (is.null(measure$losses)) {
      measure$by_split(rows$y, rows$links, rows$weights)
    } else {
      average_rows(measure$losses(rows$y, means), rows$weights)$mean
    }
  })
}

confusion_tables <- function(rows, family, classes) {
  q <- ncol(rows$y)
  amounts <- rows$weights * if (q == 1L) cbind(1 - rows$y, rows$y) else rows$y
  predicted <- likeliest_class(family$means(rows$links, q), q)
  lapply(seq_len(ncol(predicted)), function(m) {
    counts <- crossprod(outer(predicted[, m], seq_along(classes), `==`), amounts)
    as.table(`dimnames<-`(counts, list(Predicted = classes, True = classes)))
  })
}

# The rates above each distinct score, from the highest down.
roc_curves <- function(rows) {
  lapply(seq_len(ncol(rows$links)), function(m) {
    amounts <- rowsum(rows$weights * cbind(1 - rows$y, rows$y), rank(-rows$links[, m]))
    data.frame(FPR = cumsum(amounts[, 1L]), TPR = cumsum(amounts[, 2L]), row.names = NULL) /
      rep(colSums(amounts), each = nrow(amounts))
  })
}

calibration_measures <- function(rows) {
  weights <- rows$weights
  mean_of <- function(values) c(weights %*% values) / sum(weights)
  centred <- function(values) values - rep(mean_of(values), each = length(weights))
  errors <- rows$links - c(rows$y)
  y <- centred(rows$y)
  spread <- mean_of(y^2)
  mse <- mean_of(errors^2)
  scatter <- mean_of(centred(errors)^2)
  count <- sum(weights > 0)
  data.frame(
    mse,
    mae = mean_of(abs(errors)),
    rmse = sqrt(mse),
    r2 = 1 - mse / spread,
    bias = mean_of(errors),
    sep = sqrt(scatter * count / (count - 1)),
    rpd = sqrt(spread / scatter),
    slope = mean_of(centred(rows$links) * c(y)) / spread
  )
}

# Each response is scored on the new rows where it is known.
assess_responses <- function(fit, s, test, weights) {
  if (is.null(test$data)) {
    refuse_per_response(fit)
  }
  s <- s %||% "lambda.1se"
  links <- predict(fit, test$data, s, newoffset = test$offset)
  y <- as_double_matrix(new_response(fit, test$data, test$y), "newy", nrow(links))
  check_length(ncol(y), ncol(links), "newy", "response, in each row")
  weights <- as_weights(weights, nrow(links)) %||% rep(1, nrow(links))
  known <- !is.na(y + links)
  alike <- split(
    seq_len(ncol(y)),
    apply(known, 2L, function(row) paste(which(!row), collapse = " "))
  )
  measures <- lapply(alike, function(own) {
    rows <- known[, own[1L]]
    part <- function(values) values[rows, own, drop = FALSE]
    calibration_measures(list(y = part(y), weights = weights[rows], links = part(links)))
  })
  measures <- do.call(rbind, unname(measures))[order(unlist(alike)), ]
  data.frame(
    lambda = response_fits(fit, s)$lambda,
    response = fit$responses,
    measures,
    row.names = NULL
  )
}
