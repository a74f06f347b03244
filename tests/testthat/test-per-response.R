# Every column of a fit with `per_response` must be the fit to that response alone.
expect_separate_fits <- function(x, y, ..., foldid = NULL, weights = NULL, offset = NULL) {
  given <- list(foldid = foldid, weights = weights, offset = offset)
  fit <- do.call(cv.ridge, c(list(x, y, per_response = TRUE, ...), given))
  for (r in seq_len(ncol(y))) {
    rows <- which(!is.na(y[, r]))
    own <- lapply(given, function(values) if (is.matrix(values)) values[rows, r] else values[rows])
    options <- utils::modifyList(list(...), list(lambda = fit$lambda))
    alone <- do.call(cv.ridge, c(list(x[rows, , drop = FALSE], y[rows, r]), options, own))
    shared <- match(fit$lambda, alone$lambda)
    expect_lt(max(abs(fit$cvm[, r] / alone$cvm[shared] - 1)), 1e-8)
    expect_lte(max(abs(fit$cvsd[, r] - alone$cvsd[shared]) / abs(alone$cvm[shared])), 1e-8)
    for (s in c("lambda.min", "lambda.1se")) {
      expect_equal(fit[[s]][[r]], alone[[s]], tolerance = 1e-8)
      expect_close(coef(fit, s = s)[, r], coef(alone, s = s))
    }
  }
  invisible(fit)
}

test_that("each column equals its own fit, on tall, wide and sparse data and with any options", {
  sparse <- simulate_sparse(90, 15, 0.3)
  sparse$y <- cbind(sparse$y, rev(sparse$y), sparse$y^2)
  for (d in list(simulate_data(70, 9, 3), simulate_data(35, 60, 3), sparse)) {
    free <- replace(seq_len(ncol(d$x)), 2:3, c(0, Inf))
    expect_separate_fits(d$x, d$y, foldid = d$foldid, nlambda = 12)
    expect_separate_fits(d$x, d$y, foldid = d$foldid, weights = d$weights, penalty.factor = free)
    expect_separate_fits(d$x, d$y, foldid = d$foldid, intercept = FALSE, standardize = FALSE)
    expect_separate_fits(d$x, d$y, foldid = d$foldid, lambda = c(0, 1), lambda.units = "textbook")
    expect_separate_fits(d$x, d$y, foldid = d$foldid, offset = sin(d$y), family = "gaussian")
    expect_separate_fits(d$x, d$y, foldid = d$foldid, type.measure = "mae", weights = d$weights)
    expect_separate_fits(d$x, d$y, foldid = d$foldid, grouped = FALSE, nlambda = 9)
    for (validation in c("GCV", "REML", "LOO")) {
      expect_separate_fits(d$x, d$y, validation = validation, weights = d$weights, nlambda = 9)
    }
    splits <- list(list(train = c(1:20, 3, 3), test = 21:30), list(train = 5:30, test = 31:35))
    expect_separate_fits(d$x, d$y, splits = splits, weights = d$weights, nlambda = 9)
    expect_separate_fits(d$x, d$y, splits = splits[1], nlambda = 9)
  }
})

test_that("the errors are those of the oracle's refits, over many folds and blocks of responses", {
  d <- simulate_data(60, 6, 110)
  lambda <- c(10, 0.1)
  for (foldid in list(rep_len(1:20, 60), 1:60)) {
    fit <- cv.ridge(d$x, d$y, per_response = TRUE, foldid = foldid, lambda = lambda, keep = TRUE)
    for (r in c(1, 50, 110)) {
      expected <- oracle_cv(oracle_ridge, d$x, d$y[, r], foldid, lambda)
      expect_close(fit$fit.preval[, r, ], expected)
      expect_close(fit$cvm[, r], colMeans((expected - d$y[, r])^2))
    }
  }
  expect_separate_fits(d$x, d$y[, 1:5], validation = "LOO", nlambda = 5)
  repeated <- withr::with_seed(2, cv.ridge(d$x, d$y, per_response = TRUE, repeats = 2, lambda = 1))
  alone <- withr::with_seed(2, cv.ridge(d$x, d$y[, 7], repeats = 2, lambda = 1))
  expect_close(c(repeated$cvm[, 7], repeated$cvsd[, 7]), c(alone$cvm, alone$cvsd))
})

test_that("tied and nearly tied eigenvalues, and responses without noise, keep their digits", {
  withr::local_seed(3)
  for (gap in c(0, 10^-c(14, 11, 8, 7, 6, 4))) {
    training <- with_spectrum(40, 8, c(5, 3 * (1 + gap * 3:1), 2 + gap, 2, 1.5, 1))$x
    x <- rbind(training, matrix(rnorm(30 * 8), 30))
    y <- x %*% matrix(rnorm(32), 8) + rnorm(280) * rep(c(1, 1e-2, 1e-4, 1e-6), each = 70)
    splits <- list(list(train = 1:40, test = 41:55), list(train = 1:40, test = 56:70))
    expect_separate_fits(x, y, splits = splits, standardize = FALSE, lambda = 10^(2:-6))
  }
})

test_that("responses of any size, or none, share a grid that holds the best of each", {
  d <- simulate_data(80, 10, 4)
  y <- cbind(d$y[, 1] * 1e3, d$y[, 2] / 1e3 + 1e3, d$x %*% (1:10) + 1e-4 * d$y[, 3], d$offset)
  fit <- expect_separate_fits(d$x, y, foldid = d$foldid)
  for (r in 1:4) {
    finest <- cv.ridge(d$x, y[, r], foldid = d$foldid, lambda = 10^seq(-14, 9, by = 0.05))
    expect_lt(min(fit$cvm[, r]), 1.005 * min(finest$cvm))
  }
  expect_separate_fits(d$x, d$y * 1e150, foldid = d$foldid, nlambda = 5)
  expect_separate_fits(d$x, d$y * 1e-150, foldid = d$foldid, nlambda = 5)
  for (validation in c("CV", "GCV", "REML")) {
    flat <- cv.ridge(d$x, cbind(d$y[, 1], 0.1), per_response = TRUE, validation = validation)
    expect_equal(unname(coef(flat)[, 2]), c(0.1, numeric(10)))
  }
  counts <- round(d$y)
  expect_identical(
    coef(cv.ridge(
      d$x,
      `storage.mode<-`(counts, "integer"),
      per_response = TRUE,
      foldid = d$foldid
    )),
    coef(cv.ridge(d$x, counts, per_response = TRUE, foldid = d$foldid))
  )
})

test_that("a response with gaps uses its own rows", {
  for (d in list(simulate_data(70, 9, 5), simulate_data(35, 60, 5))) {
    d$y[c(1, 8, 9), c(1, 4)] <- NA
    d$y[d$foldid == 2, 3] <- NA
    for (validation in c("GCV", "REML", "LOO")) {
      expect_separate_fits(d$x, d$y, validation = validation, nlambda = 7)
    }
    fit <- expect_separate_fits(d$x, d$y, foldid = d$foldid, weights = d$weights, offset = d$offset)
    rows <- !is.na(d$y[, 3])
    alone <- ridge(d$x[rows, ], d$y[rows, 3], weights = d$weights[rows], offset = d$offset[rows])
    expect_close(
      predict(fit, d$x, s = 1:5, newoffset = d$offset)[, 3],
      predict(alone, d$x, s = 3, newoffset = d$offset)
    )
    expect_close(coef(fit, s = 2, units = "scaled")[, 3], coef(alone, s = 2, units = "scaled"))
    expect_identical(unname(is.na(residuals(fit))), is.na(d$y))
  }
  gaps <- transform(
    crime,
    R = replace(R, 2:3, NA),
    X = replace(X, 3:4, NA),
    Ed = replace(Ed, 9, NA)
  )
  fit <- cv.ridge(
    cbind(R, X) ~ Ed + W,
    gaps,
    per_response = TRUE,
    na.action = na.exclude,
    keep = TRUE
  )
  expect_identical(c(nobs(fit), fit$observed), c(45L, R = 44L, X = 44L))
  alone <- ridge(R ~ Ed + W, gaps, lambda = fit$lambda.1se[["R"]])
  expect_close(coef(fit)[, "R"], coef(alone))
  expect_identical(which(is.na(fitted(fit)[, "R"])), c(`3` = 3L, `9` = 9L))
  rows <- !is.na(gaps$X[-c(3, 9)])
  alone <- cv.ridge(
    X ~ Ed + W,
    na.omit(gaps[-1]),
    lambda = fit$lambda,
    foldid = fit$foldid[rows],
    keep = TRUE
  )
  expect_close(fit$fit.preval[rows, "X", ], alone$fit.preval)
})

test_that("moments give each response its penalty", {
  folds <- rep_len(1:4, 47)
  formula <- cbind(R, X, U1) ~ .
  by_rows <- cv.ridge(formula, crime, per_response = TRUE, foldid = folds)
  summarised <- moments(formula, crime, foldid = folds)
  fit <- cv.ridge(summarised, per_response = TRUE)
  expect_close(fit$cvm, by_rows$cvm)
  expect_close(predict(fit, crime), predict(by_rows, crime))
  expect_equal(
    summary(cv.ridge(summarised, per_response = TRUE, validation = "REML"))$table,
    summary(cv.ridge(formula, crime, per_response = TRUE, validation = "REML"))$table
  )
})

test_that("the methods stay short, and a saved fit predicts without holding rows", {
  d <- simulate_data(50, 5, 300)
  fit <- cv.ridge(d$x, d$y, per_response = TRUE, foldid = d$foldid)
  expect_lt(length(capture.output(print(fit))), 14)
  expect_close(deviance(fit), colSums(residuals(fit)^2))
  alone <- cv.ridge(d$x, d$y[, 9], lambda = fit$lambda, foldid = d$foldid)
  expect_close(summary(fit)$table$df[9], summary(alone)$table$df[1])
  expect_close(summary(fit)$table$r2[9], R2(alone, s = "lambda.min")$val)
  expect_equal(assess(fit, d$x, d$y)[9, -2], assess(alone, d$x, d$y[, 9]), ignore_attr = TRUE)
  local_null_device()
  expect_identical(plot(fit), fit)
  for (bare in list(unserialize(serialize(fit, NULL)), drop_data(fit))) {
    expect_identical(predict(bare, d$x, s = "lambda.min"), predict(fit, d$x, s = "lambda.min"))
    expect_error(fitted(bare), class = "pcridge_error_rows")
    expect_error(coef(bare, s = 0.123), class = "pcridge_error_rows")
    for (value in c(d$y[7, 3], d$x[11, 2])) {
      expect_length(
        grepRaw(writeBin(value, raw(), endian = "big"), serialize(bare, NULL), fixed = TRUE),
        0
      )
    }
  }
  skip_if_not_installed("generics")
  skip_if_not_installed("tibble")
  few <- cv.ridge(cbind(R, X) ~ Ed + W, crime, per_response = TRUE)
  expect_identical(generics::tidy(few), tibble::as_tibble(summary(few)$table))
  expect_identical(generics::tidy(few, s = "lambda.1se")$estimate, c(coef(few)))
  expect_identical(generics::augment(few, crime)$.resid_X, unname(residuals(few)[, "X"]))
  expect_identical(generics::glance(few)$responses, 2L)
  skip_if_not_installed("ggplot2")
  expect_equal(ggplot2::layer_data(ggplot2::autoplot(few))$y, summary(few)$table$r2)
})

test_that("what has no meaning for each response is refused", {
  x <- as.matrix(crime[2:5])
  y <- as.matrix(crime[c("R", "X")])
  fit <- cv.ridge(x, y, per_response = TRUE)
  expect_pinned({
    cv.ridge(x, y, per_response = TRUE, family = "poisson")
    cv.ridge(x, y, per_response = TRUE, blocks = 1:4)
    ridge(x, y, per_response = TRUE, validation = "none")
    cv.ridge(x, replace(y, 50, Inf), per_response = TRUE)
    cv.ridge(x, replace(y, 2:47, NA), per_response = TRUE)
    cv.ridge(x, replace(y, 4:47, NA), per_response = TRUE, foldid = sort(rep_len(1:3, 47)))
    coef(fit, s = 1:3)
    confint(fit)
    model.frame(fit)
    coefplot(fit)
    predict(fit, x, interval = "prediction")
  })
})

test_that("gaps that leave fewer rows than predictors give the fit to the known rows", {
  d <- simulate_data(60, 50, 2)
  d$y[1:20, 2] <- NA
  fit <- function(rows, y, ...) {
    cv.ridge(d$x[rows, ], y, lambda = 10^(1:-1), standardize = FALSE, foldid = d$foldid[rows], ...)
  }
  expect_close(fit(TRUE, d$y, per_response = TRUE)$cvm[, 2], fit(-(1:20), d$y[-(1:20), 2])$cvm)
})

test_that("each response's r2, test scores and names are those of its own fit", {
  x <- as.matrix(crime[c("Age", "Ed", "Ex0", "X")])
  y <- as.matrix(crime[c("R", "U1", "W")])
  for (options in list(
    list(splits = list(list(train = 1:35, test = 36:47))),
    list(foldid = rep_len(1:4, 47), intercept = FALSE)
  )) {
    fit <- function(y, ...) do.call(cv.ridge, c(list(x, y, lambda = 10^(3:-1), ...), options))
    expect_close(summary(fit(y, per_response = TRUE))$table$r2[1], max(R2(fit(y[, 1]))$val))
  }
  y[1:10, 2] <- NA
  each <- cv.ridge(x, y, per_response = TRUE)
  expect_identical(is.na(assess(each, x[1:10, ], y[1:10, ])$mse), c(FALSE, TRUE, FALSE))
  expect_equal(nobs(cv.ridge(y ~ x, per_response = 1)), 47)
  expect_error(coef(each, s = c(U1 = 5)), "names only `U1`")
  expect_error(coef(each, s = c(W = 1, R = 2, u1 = 3)), "`s` names")
  expect_error(assess(each, x, cbind(W = 1:47, U1 = 2, r = 3)), "`newy` names")
})
