weakest <- function(x, y, weights) {
  order(abs(crossprod(scale(as.matrix(x)), weights * as.numeric(y))))[1:12]
}

test_that("an `exclude` function sees only each training set", {
  d <- simulate_data(50, 20)
  factors <- rep(1:2, 10)
  for (y in list(d$y, factor(d$y > median(d$y)))) {
    family <- family_name_for(y)
    refit <- function(train, test) {
      excluded <- weakest(d$x[train, ], y[train], d$weights[train])
      fit <- ridge(
        d$x[train, ],
        y[train],
        family,
        d$weights[train],
        lambda = 0.2,
        exclude = excluded,
        penalty.factor = factors
      )
      predict(fit, d$x[test, , drop = FALSE])
    }
    validate <- function(...) {
      ridge(
        d$x,
        y,
        family,
        d$weights,
        lambda = 0.2,
        exclude = weakest,
        penalty.factor = factors,
        keep = TRUE,
        ...
      )
    }
    for (foldid in list(d$foldid, 1:50)) {
      cv <- validate(foldid = foldid)
      expect_close(cv$fit.preval, vapply(1:50, function(i) refit(which(foldid != foldid[i]), i), 0))
      expect_close(assess(cv)[[2]], cv$cvm)
    }
    expect_close(predict(cv, d$x), refit(1:50, 1:50))
    expect_close(
      validate(splits = list(list(train = c(1:30, 2), test = 41:50)))$fit.preval,
      refit(c(1:30, 2), 41:50)
    )
  }
  expect_identical(
    coef(ridge(R ~ ., crime, exclude = function(...) NULL)),
    coef(ridge(R ~ ., crime))
  )
  expect_identical(coef(ridge(R ~ ., crime, exclude = function(x) 2))[3, 1], 0)
  expect_pinned({
    ridge(R ~ ., crime, exclude = function(data) 1)
    ridge(R ~ ., crime, exclude = function(...) 14)
    ridge(moments(R ~ ., crime), exclude = weakest)
    ridge(R ~ ., crime, exclude = weakest, blocks = 1:13)
  })
})

test_that("glmnet's order of arguments, and its standardised responses, carry over", {
  d <- simulate_data(50, 5, 2)
  by_place <- cv.ridge(
    d$x,
    d$y[, 1],
    d$weights,
    NULL,
    c(1, 0.1),
    "mae",
    5,
    d$foldid,
    "lambda",
    FALSE,
    TRUE
  )
  by_name <- cv.ridge(
    d$x,
    d$y[, 1],
    d$weights,
    lambda = c(1, 0.1),
    type = "mae",
    foldid = d$foldid,
    grouped = FALSE,
    keep = TRUE
  )
  expect_identical(by_place[c("cvsd", "fit.preval")], by_name[c("cvsd", "fit.preval")])
  skip_if_not_installed("glmnet")
  y <- d$y %*% diag(c(1, 30))
  fit <- ridge(d$x, y, standardize.response = TRUE, lambda.min.ratio = 0.01, nlambda = 5)
  expect_close(
    fit$lambda[1],
    call_glmnet("glmnet", d$x, y, "mgaussian", standardize.response = TRUE, nlambda = 5)$lambda[1]
  )
  peer <- call_glmnet(
    "glmnet",
    d$x,
    y,
    "mgaussian",
    standardize.response = TRUE,
    lambda = fit$lambda
  )
  expect_close(fit$dev.ratio, peer$dev.ratio)
  expect_close(coef(fit)[[2]], as.matrix(coef(peer)[[2]]))
  local_null_device()
  expect_identical(plot(fit, type.coef = "2norm", label = TRUE), fit)
})

test_that("an `exclude` function is given `y` as numbers, or as `Surv()`", {
  seen <- NULL
  look <- function(x, y) {
    seen <<- y
    NULL
  }
  ridge(crime[-1], crime["R"], exclude = look)
  expect_equal(c(seen), crime$R)
  skip_if_not_installed("survival")
  ridge(survival::Surv(time, status) ~ karno + age, survival::veteran, exclude = look, lambda = 1)
  expect_equal(
    seen,
    with(survival::veteran, survival::Surv(time, status)),
    ignore_attr = "dimnames"
  )
})
