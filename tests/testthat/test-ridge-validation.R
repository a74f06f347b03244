test_that("leave-one-out equals n refits", {
  lambda <- c(10, 0.1, 1e-7, 0)
  d <- simulate_data(28, 6, q = 2)
  designs <- list(d$x, simulate_data(28, 50)$x, cbind(d$x, 1:28 == 3), replace(d$x, 9, 1e6))
  for (x in designs) {
    cases <- combinations(
      standardize = c(FALSE, TRUE),
      weights = list(NULL, d$weights),
      intercept = c(TRUE, FALSE),
      y = list(d$y[, 1], d$y)
    )
    for (options in cases) {
      cv <- do.call(ridge, c(list(x, lambda = lambda, validation = "LOO", keep = TRUE), options))
      expected <- do.call(
        oracle_cv,
        c(list(oracle_ridge, x, foldid = 1:28, lambda = lambda), options)
      )
      expect_close(matrix(cv$fit.preval, 28)[-9, ], expected[-9, ])
    }
  }
  cv <- ridge(d$x, d$y[, 1], lambda = lambda, standardize = FALSE, validation = "LOO")
  squares <- (oracle_cv(oracle_ridge, d$x, d$y[, 1], 1:28, lambda, standardize = FALSE) -
    d$y[, 1])^2
  expect_close(cv$cvm, colMeans(squares))
  expect_close(cv$cvsd, apply(squares, 2, sd) / sqrt(28))
})

test_that("GCV and the degrees of freedom follow from the hat matrix", {
  for (p in c(5, 40)) {
    d <- simulate_data(25, p)
    k <- c(50, 1, 0.01)
    penalties <- c(0, rep(p / (p - 1), p - 1))
    cv <- ridge(
      d$x,
      d$y,
      lambda = k,
      lambda.units = "textbook",
      standardize = FALSE,
      penalty.factor = penalties,
      validation = "GCV"
    )
    x <- cbind(1, d$x)
    hats <- lapply(k, function(k) x %*% solve(crossprod(x) + diag(k * c(0, penalties)), t(x)))
    df <- vapply(hats, function(hat) sum(diag(hat)), 0)
    expect_close(summary(cv$glmnet.fit)$table$df, df)
    expect_close(
      t(cv$cvm),
      t(vapply(hats, function(hat) mean((d$y - hat %*% d$y)^2), 0) / (1 - df / 25)^2)
    )
  }
})

test_that("repeats average over new folds, whose errors are exposed", {
  once <- withr::with_seed(1, replicate(2, cv.ridge(R ~ ., crime, keep = TRUE), simplify = FALSE))
  twice <- withr::with_seed(1, cv.ridge(R ~ ., crime, repeats = 2))
  expect_close(twice$cvm, (once[[1]]$cvm + once[[2]]$cvm) / 2)
  expect_close(fold_errors(twice), rbind(fold_errors(once[[1]]), fold_errors(once[[2]])))
  held_out <- once[[1]]$foldid == 4
  expect_close(
    fold_errors(twice)[4, ],
    colMeans((once[[1]]$fit.preval[held_out, ] - crime$R[held_out])^2)
  )
})

test_that("a fold without weight is left out of the mean and its standard error", {
  d <- simulate_data(50, 4)
  kept <- d$foldid != 2
  with_zeros <- cv.ridge(d$x, d$y, weights = as.numeric(kept), foldid = d$foldid, lambda = 1:2)
  without <- cv.ridge(d$x[kept, ], d$y[kept], foldid = d$foldid[kept], lambda = 1:2)
  expect_equal(with_zeros[c("cvm", "cvsd")], without[c("cvm", "cvsd")])
})

test_that("an outlying row's own left-out prediction keeps its digits", {
  for (shape in list(c(60, 120), c(5, 9), c(30, 4))) {
    for (size in 10^(2:6)) {
      d <- simulate_data(shape[1], shape[2])
      d$x[1:2, ] <- d$x[1:2, ] * size * c(1, 0.03)
      cv <- ridge(d$x, d$y, lambda = 1, standardize = FALSE, validation = "LOO", keep = TRUE)
      expect_close(
        t(cv$fit.preval[1:2]),
        t(oracle_cv(oracle_ridge, d$x, d$y, seq_len(shape[1]), 1, standardize = FALSE)[1:2])
      )
    }
  }
})
