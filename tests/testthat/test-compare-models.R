test_that("each model is scored on the same outer folds", {
  foldid <- rep_len(1:5, 47)
  found <- withr::with_seed(1, compare_models(R ~ ., crime, foldid = foldid))
  expect_named(found, c("model", "rmse", "se", "r2"))
  squares <- withr::with_seed(
    1,
    lapply(1:5, function(k) {
      training <- crime[foldid != k, ]
      test <- crime[foldid == k, ]
      fit <- pcr(R ~ ., data = training, scale = TRUE, groups = foldid[foldid != k])
      cv <- cv.ridge(R ~ ., training, foldid = segments_to_foldid(fit$validation$segments))
      (cbind(
        mean(training$R),
        predict(lm(R ~ ., training), test),
        predict(fit, test, which.min(fit$validation$PRESS)),
        predict(cv, test, s = "lambda.min")
      ) -
        test$R)^2
    })
  )
  mse <- colMeans(do.call(rbind, squares))
  expect_close(found$rmse, sqrt(mse))
  expect_close(found$r2, 1 - mse / mean((crime$R - mean(crime$R))^2))
  by_fold <- vapply(squares, colMeans, numeric(4))
  expect_close(found$se, sqrt((by_fold - mse)^2 %*% tabulate(foldid) / 47 / 4) / (2 * sqrt(mse)))
  expect_equal(withr::with_seed(1, compare_models(crime[-1], crime$R, foldid = foldid)), found)
  local_null_device()
  plot(found)
  expect_lt(graphics::par("usr")[1], min(found$rmse - found$se))
})

test_that("on pure noise no model beats the mean, though least squares fits almost perfectly", {
  withr::local_seed(1)
  x <- matrix(rnorm(60 * 56), 60)
  y <- rnorm(60)
  expect_gt(summary(lm(y ~ x))$r.squared, 0.9)
  found <- compare_models(x, y)
  expect_true(all(found$rmse > found$rmse[1] - found$se[1]))
  expect_true(all(found$r2 < 0.05))
  expect_gt(found$rmse[2], 2 * found$rmse[1])
})

test_that("tuning keeps replicates together, however they are given", {
  withr::local_seed(1)
  sample <- rep(1:40, each = 3)
  truth <- matrix(rnorm(40 * 36), 40)
  x <- truth[sample, ] + 0.02 * rnorm(120 * 36)
  y <- (truth[, 1] + 1.5 * rnorm(40))[sample]
  by_sample <- rep_len(1:10, 40)[sample]
  parted <- compare_models(x, y, foldid = by_sample, groups = 1:120)
  for (folds in list(
    list(foldid = by_sample),
    list(segments = fac2seg(by_sample)),
    list(groups = sample),
    list(
      splits = lapply(fac2seg(by_sample), function(rows) list(train = (1:120)[-rows], test = rows))
    ),
    list(nrep = 3, repeats = 2),
    list(groups = sample, foldid = by_sample)
  )) {
    found <- do.call(compare_models, c(list(x, y), folds))
    expect_lt(max(found$rmse[3:4] / parted$rmse[3:4]), 0.6)
  }
})

test_that("splits are scored over all their test rows, and a repeated row is tuned as one", {
  d <- simulate_data(60, 4)
  splits <- list(list(train = c(1:40, 1:20), test = 41:60), list(train = 11:60, test = c(1:10, 1)))
  found <- withr::with_seed(1, compare_models(d$x, d$y, weights = d$weights, splits = splits))
  squares <- withr::with_seed(
    1,
    lapply(splits, function(split) {
      rows <- unique(split$train)
      weights <- (d$weights * tabulate(split$train, 60))[rows]
      fit <- pcr(d$x[rows, ], d$y[rows], scale = TRUE, weights = weights, validation = "CV")
      cv <- cv.ridge(d$x[rows, ], d$y[rows], weights, segments = fit$validation$segments)
      new <- d$x[split$test, ]
      predicted <- cbind(
        weighted.mean(d$y[rows], weights),
        cbind(1, new) %*% lm.wfit(cbind(1, d$x[rows, ]), d$y[rows], weights)$coefficients,
        predict(fit, new, which.min(fit$validation$PRESS)),
        predict(cv, new, s = "lambda.min")
      )
      (predicted - d$y[split$test])^2
    })
  )
  weights <- d$weights[c(41:60, 1:10, 1)]
  expect_close(found$rmse, sqrt(colSums(weights * do.call(rbind, squares)) / sum(weights)))
  expect_true(all(compare_models(d$x, d$y, splits = splits[1])$se > 0))
  expect_identical(nrow(compare_models(d$x, d$y, foldid = rep(1:2, 30))), 4L)
})
