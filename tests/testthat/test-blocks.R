# Three blocks, of strong, weak and no signal.
simulate_blocks <- function(n, sizes, seed = 1) {
  d <- simulate_data(n, sum(sizes), seed = seed)
  withr::local_seed(seed + 100)
  d$x <- d$x + rnorm(length(d$x))
  d$blocks <- rep(c("strong", "weak", "none"), sizes)
  d$eta <- c(scale(d$x %*% (rnorm(sum(sizes)) * rep(c(1, 0.4, 0) / sqrt(sizes), sizes))))
  d$y <- 2 * d$eta + rnorm(n)
  d$count <- rpois(n, exp(d$eta))
  d$class <- rbinom(n, 1, plogis(2 * d$eta))
  d$classes <- cut(d$eta + rnorm(n, sd = 0.7), c(-Inf, -0.5, 0.5, Inf))
  d
}

# Ordinary fits must give the tuned fit's error, and no lower one with any block's penalty changed.
expect_tuned <- function(d, y, ..., slack = 1e-4) {
  fit <- cv.ridge(d$x, y, blocks = d$blocks, lambda.units = "textbook", ...)
  penalties <- fit$blocks$lambda
  error_at <- function(penalties) {
    factors <- penalties[match(d$blocks, fit$blocks$block)]
    fixed <- cv.ridge(d$x, y, lambda = 1, penalty.factor = factors, lambda.units = "textbook", ...)
    fixed$cvm[fixed$lambda == 1]
  }
  expect_close(error_at(penalties), min(fit$cvm))
  for (b in seq_along(penalties)) {
    nearby <- if (is.finite(penalties[b])) penalties[b] * c(0.7, 1.4) else 1e3 * nrow(d$x)
    errors <- vapply(nearby, function(penalty) error_at(replace(penalties, b, penalty)), 0)
    expect_gt(min(errors), min(fit$cvm) * (1 - slack))
  }
  expect_lte(min(fit$cvm), min(cv.ridge(d$x, y, ...)$cvm))
  invisible(fit)
}

test_that("the penalties minimise the validated error of numbers", {
  for (d in list(simulate_blocks(120, c(4, 8, 10)), simulate_blocks(60, c(3, 40, 90)))) {
    expect_tuned(d, d$y, foldid = d$foldid)
    expect_tuned(
      d,
      d$y,
      foldid = d$foldid,
      weights = d$weights,
      offset = d$offset / 3,
      intercept = FALSE
    )
    expect_tuned(d, cbind(d$y, d$count), foldid = d$foldid)
    expect_tuned(
      d,
      d$y,
      splits = list(list(train = c(1:45, 2), test = 46:60), list(train = 16:60, test = 1:15))
    )
    expect_tuned(d, d$y, validation = "LOO", standardize = FALSE, weights = d$weights)
    expect_tuned(d, d$y, validation = "LOO", groups = d$foldid)
    expect_tuned(d, d$y, validation = "GCV", weights = d$weights)
    expect_tuned(d, d$y, validation = "REML", slack = 1e-10)
  }
})

test_that("they minimise the validated deviance of classes and counts", {
  skip_if_emulated()
  for (d in list(simulate_blocks(150, c(4, 8, 10)), simulate_blocks(60, c(3, 30, 200)))) {
    expect_tuned(d, d$class, family = "binomial", foldid = d$foldid, weights = d$weights)
    expect_tuned(d, d$count, family = "poisson", foldid = d$foldid, offset = d$offset / 5)
    fit <- expect_tuned(d, d$classes, family = "multinomial", foldid = d$foldid)
    expect_close(sum(fit$blocks$df) + 2, nrow(d$x) - df.residual(fit, s = "lambda.min"))
  }
})

test_that("sparse data too large to factorise in each fold are tuned by iteration", {
  skip_if_emulated()
  for (p in c(600, 1020, 1600)) {
    d <- simulate_sparse(1100, p, 0.02)
    d$blocks <- rep(1:2, c(120, p - 120))
    d$y <- as.numeric(d$x[, 1:120] %*% sin(1:120)) + d$y / 10
    fit <- expect_tuned(d, d$y, foldid = d$foldid, weights = d$weights)
    expect_gt(fit$blocks$lambda[2], 10 * fit$blocks$lambda[1])
  }
  report <- summary(fit)
  expect_close(sum(report$blocks$df) + 1, report$table$df[1])
  expect_tuned(d, d$y, splits = list(list(train = c(1:900, 2), test = 901:1100)), intercept = FALSE)
  d$x <- d$x %*% Matrix::Diagonal(x = rep_len(c(1, 30), p))
  expect_tuned(d, cbind(d$y, rev(d$y)), foldid = d$foldid, standardize = FALSE)
})

test_that("the result is the ordinary fit with its `penalty.factor`, in glmnet's units too", {
  d <- simulate_blocks(90, c(4, 8, 10))
  given <- replace(rep(1:2, 11), c(1, 7), c(0, Inf))
  fit <- cv.ridge(d$x, d$y, blocks = d$blocks, foldid = d$foldid, penalty.factor = given)
  plain <- cv.ridge(
    d$x,
    d$y,
    foldid = d$foldid,
    lambda = fit$lambda,
    penalty.factor = fit$penalty.factor
  )
  expect_close(fit$cvm, plain$cvm)
  expect_close(coef(fit), coef(plain))
  expect_identical(unname(fit$penalty.factor[c(1, 7)]), c(0, Inf))
  expect_close(fit$penalty.factor[[2]] / fit$penalty.factor[[3]], 2)
  expect_close(sum(fit$blocks$df) + 1, summary(fit)$table$df[1])
  expect_output(print(unserialize(serialize(fit, NULL))), "optimistic")
  free <- cv.ridge(d$x, d$y, blocks = d$blocks, penalty.factor = rep(0:1, c(4, 18)))
  expect_identical(unlist(free$blocks[1, c("lambda", "df")]), c(lambda = 0, df = 4))
})

test_that("blocks go by position, name, term or list, and serve moments", {
  data <- transform(crime, region = factor(rep_len(1:3, 47)))
  tune <- function(blocks) {
    cv.ridge(R ~ Ex0 + region + Ed + X, data, foldid = rep_len(1:5, 47), blocks = blocks)$blocks
  }
  expected <- tune(c("a", "b", "b", "a", "c"))
  expect_identical(tune(c("a", "b", "a", "c")), expected)
  expect_identical(tune(c(X = "c", Ed = "a", region = "b", Ex0 = "a")), expected)
  expect_identical(tune(list(a = c("Ex0", "Ed"), b = "region", c = 5)), expected)
  summarised <- moments(R ~ Ex0 + region + Ed + X, data, foldid = rep_len(1:5, 47))
  expect_equal(
    cv.ridge(summarised, blocks = c("a", "b", "a", "c"))$blocks,
    expected,
    tolerance = 1e-5
  )
  expect_pinned({
    tune(1:3)
    tune(c(1, NA, 1, 2))
    tune(list(a = c("Ex0", "Ed"), b = c("region", "Ed", "X")))
    tune(list(a = "Ex1"))
    ridge(R ~ Ed + X, crime, blocks = 1:2, validation = "none")
    ridge(R ~ Ed + X, crime, blocks = 1:2, lambda = 1)
  })
})

test_that("compare_models() tunes the blocks inside each training set", {
  d <- simulate_blocks(60, c(3, 20, 60))
  split <- list(train = 1:45, test = 46:60)
  compared <- compare_models(d$x, d$y, splits = list(split), blocks = d$blocks)
  inner <- pcr(d$x[1:45, ], d$y[1:45], 2, validation = "CV", segment.type = "consecutive")
  tuned <- cv.ridge(d$x[1:45, ], d$y[1:45], blocks = d$blocks, segments = inner$validation$segments)
  expect_identical(compared$model[5], "ridge by blocks")
  expect_close(compared$rmse[5], assess(tuned, d$x[46:60, ], d$y[46:60], s = "lambda.min")$rmse)
})

test_that("a training set in which every predictor is constant has the null fit", {
  x <- cbind(a = rep(1:0, c(4, 36)), b = rep(c(0, 1, 0), c(2, 4, 34)))
  y <- rep_len(0:1, 40)
  foldid <- rep(1:4, each = 10)
  fit <- cv.ridge(x, y, family = "binomial", blocks = 1:2, foldid = foldid, keep = TRUE)
  expect_lt(max(abs(fit$fit.preval[1:10, ])), 1e-10)
})
