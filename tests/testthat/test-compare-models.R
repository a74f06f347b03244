test_that("each model is scored on the same outer folds", {
  foldid <- rep_len(1:5, 47)
  found <- withr::with_seed(1, compare_models(R ~ ., crime, foldid = foldid))
  expect_named(found, c("model", "rmse", "se", "r2"))
  squares <- withr::with_seed(
    1,
    lapply(1:5, function(k) {
      training <- crime[foldid != k, ]
      test <- crime[foldid == k, ]
      fit <- pcr(R ~ ., data = training, scale = TRUE, validation = "CV")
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
