test_that("any penalty is solved exactly, in the order asked", {
  for (p in c(6, 60)) {
    d <- simulate_data(40, p, q = 2)
    s <- c(0.37, 0, 1e5, 1, 0.37)
    for (y in list(d$y[, 1], d$y)) {
      fit <- ridge(d$x, y, lambda = c(10, 1), weights = d$weights, offset = d$offset)
      expected <- oracle_ridge(d$x, y, s, weights = d$weights, offset = d$offset)
      expect_close(ridge_coefficients(fit, s), expected)
      predicted <- cbind(1, d$x) %*% expected + d$offset
      expect_close(predict(fit, d$x, s = s, newoffset = d$offset), predicted)
      expect_close(fitted(fit, s), predicted)
      expect_close(c(y) - residuals(fit, s), predicted)
    }
  }
})

test_that("a validated fit answers at its chosen penalties", {
  cv <- withr::with_seed(1, cv.ridge(R ~ ., crime, exclude = "Ed"))
  expect_equal(c(coef(cv)), c(coef(cv$glmnet.fit, s = cv$lambda.1se)))
  expect_identical(colnames(predict(cv, newdata = crime, s = "lambda.min")), "lambda.min")
  expect_identical(predict(cv, type = "coefficients"), coef(cv))
  expect_identical(predict(cv, type = "nonzero"), list(lambda.1se = c(1:2, 4:13)))
  expect_close(sum(residuals(cv)^2), deviance(cv)[cv$index[2]])
  expect_close(fitted(cv), predict(cv, crime))
  expect_identical(nobs(cv), 47L)
})

test_that("prediction errors of ridge fits follow their definitions", {
  cv <- withr::with_seed(1, cv.ridge(R ~ ., crime[1:35, ], lambda = c(30, 3), keep = TRUE))
  test <- crime[36:47, ]
  squares <- list(
    residuals(cv, s = NULL)^2,
    (cv$fit.preval - crime$R[1:35])^2,
    (predict(cv, test, s = NULL) - test$R)^2
  )
  expected <- t(vapply(squares, colMeans, numeric(2)))
  expect_close(MSEP(cv, "all", test)$val, expected)
  expect_close(RMSEP(cv)$val, sqrt(cv$cvm))
  expect_close(
    R2(cv$glmnet.fit, newdata = test)$val,
    1 - expected[3, ] / mean((test$R - mean(test$R))^2)
  )
  expect_close(R2(cv$glmnet.fit)$val, cv$glmnet.fit$dev.ratio)

  classes <- withr::with_seed(
    1,
    cv.ridge(Species ~ ., iris, family = "multinomial", lambda = 0.1, type.measure = "mse")
  )
  expect_close(sum(MSEP(classes)$val), classes$cvm)
  expect_close(MSEP(classes, newdata = iris)$val, MSEP(classes, "train")$val)
})

test_that("printing shows both units, and says when the grid is too short", {
  foldid <- rep_len(1:10, 47)
  expect_snapshot({
    path <- ridge(R ~ ., crime, lambda = c(100, 4, 0))
    path
    summary(path)
    summary(ridge(R ~ ., crime))
    summary(cv.ridge(R ~ ., crime, foldid = foldid, lambda = c(1000, 100)))
    cv.ridge(R ~ ., crime, foldid = foldid, lambda = c(0.02, 0.01))
    summary(ridge(R ~ ., crime, validation = "GCV", lambda = 1:6, lambda.units = "textbook"))
    summary(cv.ridge(S ~ ., crime, family = "binomial", foldid = foldid, lambda = 10^(0:-5)))
  })
})
