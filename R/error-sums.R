# A source of errors names its `responses` and `models`, and for an estimate gives the `sums` of
# squared `errors`, the `total` sum of squares, and the `weight` of the rows.
pcr_errors <- function(object, ncomp, comps, intercept, test) {
  cumulative <- is.null(comps)
  ncomp <- check_components(ncomp %||% seq_len(object$ncomp), object, "ncomp", least = 0L)
  intercept <- check_flag(intercept, "intercept") || (cumulative && 0L %in% ncomp)
  ncomp <- ncomp[ncomp > 0L]
  sums <- function(estimate) {
    found <- if (estimate == "test" || (estimate == "train" && !cumulative)) {
      predicted_sums(object, ncomp, comps, if (estimate == "test") test)
    } else if (cumulative) {
      stored_sums(object, ncomp, estimate)
    } else {
      abort("Cross-validation is kept by `ncomp`, so it cannot score single `comps`.")
    }
    found$errors <- c(if (intercept) found$null, found$errors)
    found
  }
  models <- if (cumulative) {
    paste(ncomp, "comps", recycle0 = TRUE)
  } else {
    paste("(Intercept), Comp", toString(comps))
  }
  list(
    responses = respnames(object),
    models = c(if (intercept) "(Intercept)", models),
    sums = sums,
    axis = list(comps = c(if (intercept) 0, comps %||% ncomp), cumulative = cumulative)
  )
}

stored_sums <- function(object, ncomp, estimate) {
  sums <- training_sums(object)
  sums$null <- sums$total
  if (estimate != "train") {
    validation <- validation_of(object)
    adjustment <- 0
    if (estimate == "adjCV") {
      refuse_for_splits(validation$splits, "\"adjCV\"")
      adjustment <- sums$errors - sums$weight * validation$adj
    }
    sums$total <- validation$total %||% sums$total
    sums[c("errors", "null")] <- list(validation$PRESS + adjustment, validation$PRESS0)
  }
  sums$errors <- sums$errors[, ncomp]
  sums
}

predicted_sums <- function(object, ncomp, comps, test) {
  object$na.action <- NULL
  arguments <- list(
    object,
    newdata = test$data,
    ncomp = c(ncomp, if (length(ncomp) == 0L) 1L),
    comps = comps,
    newoffset = test$offset
  )
  predicted <- do.call(predict, arguments[lengths(arguments) > 0L])
  y <- if (is.null(test)) observed(object) else as.matrix(new_response(object, test$data, test$y))
  null <- if (inherits(object, "pcridge_pcr")) {
    predict(object, test$data, ncomp = 0L, newoffset = test$offset)
  } else {
    rep(object$Ymeans, each = nrow(y))
  }
  check_length(length(y), length(null), "newy", "new row and response")
  sums <- score_rows(y, c(null, predicted), if (is.null(test)) object$weights)
  first <- seq_len(ncol(y))
  c(
    list(null = sums$errors[first], errors = if (length(ncomp) > 0L) sums$errors[-first]),
    sums[c("total", "weight")]
  )
}

# `predicted` holds one copy of the shape of `y` for each model. Incomplete rows are left out.
score_rows <- function(y, predicted, weights) {
  if (!is.numeric(y) && !is.logical(y)) {
    abort("The test set's response must be numeric.")
  }
  squares <- matrix((predicted - c(y))^2, nrow(y))
  complete <- !is.na(rowSums(squares))
  if (!any(complete)) {
    abort("`newdata` has no complete rows.")
  }
  weights <- (weights %||% rep(1, nrow(y)))[complete]
  list(
    errors = colSums(weights * squares[complete, , drop = FALSE]),
    total = total_squares(y[complete, , drop = FALSE], weights),
    weight = sum(weights)
  )
}

ridge_errors <- function(object, s, test) {
  path <- path_of(object)
  refuse_for_times(family_of(path), "squared errors")
  lambda <- find_penalties(object, s %||% path$lambda)
  sums <- function(estimate) {
    if (estimate == "test") {
      return(ridge_test_sums(path, lambda, test))
    }
    found <- path[c("total", "weight")]
    if (estimate == "train") {
      return(c(list(errors = ridge_training_errors(path, lambda)), found))
    }
    on_grid <- match(lambda, path$lambda)
    if (anyNA(on_grid)) {
      abort("Cross-validation is kept only at the fit's own `lambda`, not at `s`.")
    }
    validation <- validation_of(object)
    if (is.null(validation$errors)) {
      abort("REML estimates no prediction error. Give `newdata`, or `estimate = \"train\"`.")
    }
    found$total <- validation$total %||% found$total
    c(list(errors = validation$errors[, on_grid]), found)
  }
  list(
    responses = path$responses,
    models = paste("lambda", signif(lambda, 4L)),
    sums = sums,
    axis = list(lambda = lambda)
  )
}

ridge_training_errors <- function(path, lambda) {
  if (family_of(path)$linear) {
    return(fits_at(path, lambda)$errors)
  }
  data <- require_training(path, "the training errors of means")$data
  score_rows(data$y, c(to_means(training_links(path, lambda), path)), data$weights)$errors
}

ridge_test_sums <- function(path, lambda, test) {
  rows <- test_rows(path, family_of(path), lambda, test)
  score_rows(rows$y, c(to_means(rows$links, path)), rows$weights)
}
