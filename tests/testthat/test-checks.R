d <- simulate_data(30, 4)
x <- d$x
y <- d$y

test_that("misspelt and unsupported arguments are refused by name", {
  expect_pinned({
    pcr(x, y, scale. = TRUE)
    pcr(R ~ ., data = crime, validaton = "CV")
    pcr(R ~ ., crime)
    pcr(x, y, method = "simpls")
    pcr(x, y, validation = "GCV")
    pcr(x, y, scale = "yes")
    pcr(x, y, scale = c(1, 0, 1, 1))
    pca(x, centre = FALSE)
    pca(R ~ ., crime)
    ridge(x, y, standardise = FALSE)
    ridge(x, y, alpha = 1)
    ridge(x, y, lower.limits = 0)
    ridge(x, y, family = "cox")
    ridge(x, y, penalty.factor = 1:3)
    ridge(x, y, exclude = "x9")
    ridge(crime, R ~ .)
    ridge("R ~ .", crime)
    ridge(data = crime)
    coef(cv.ridge(x, y), lambda = 1)
    coef(ridge(x, y), s = "lambda.min")
    predict(pcr(x, y), newx = x)
  })
})

test_that("arguments that only steer glmnet's iteration change nothing", {
  plain <- cv.ridge(x, y, foldid = d$foldid)
  steered <- cv.ridge(
    x,
    y,
    foldid = d$foldid,
    alpha = 0,
    thresh = 1,
    maxit = 1,
    control = list(),
    parallel = TRUE,
    lower.limits = -Inf,
    relax = FALSE
  )
  expect_identical(steered$cvm, plain$cvm)
  expect_identical(coef(plain, s = 1, exact = TRUE, x = x, y = y), coef(plain, s = 1))
})

test_that("component counts are checked against their limit", {
  expect_pinned({
    pcr(R ~ ., 20, crime)
    pcr(R ~ ., 2.5, crime)
    predict(pcr(x, y, 2), x, ncomp = 3)
    pca(x, rank. = 0)
  })
  expect_pinned(
    fit <- pcr(simulate_data(10, 20)$x, y[1:10], 9, validation = "CV", segments = 5),
    "pcridge_warning"
  )
  expect_identical(fit$ncomp, 7L)
  expect_close(predict(pcr(x, y), x, ncomp = 0), rep(mean(y), 30))
  expect_close(predict(pcr(x, y), ncomp = 0), rep(mean(y), 30))
})

test_that("glmnet's and pls's ways of writing arguments work", {
  expect_equal(
    cv.ridge(x, y, d$weights, foldid = d$foldid)$cvm,
    cv.ridge(x, y, weights = d$weights, foldid = d$foldid)$cvm
  )
  expect_identical(ridge(x, y, dfmax = 5)$beta, ridge(x, y)$beta)
  expect_error(ridge(x, y, dfmax = 3), "`dfmax`")
  expect_identical(predict(pcr(x, y), new = x), predict(pcr(x, y), x))
  expect_error(predict(ridge(x, y), x = x[1:2, ]), "as `newx`")
  expect_identical(respnames(pcr(x, cbind(y, y^2))), c("y", "Y2"))
})
