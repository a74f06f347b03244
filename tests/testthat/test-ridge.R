lambda <- c(20, 1, 0.03)

test_that("the lecture's test error is reproduced", {
  x <- model.matrix(R ~ ., crime)
  train <- withr::with_seed(1, sample(seq_len(nrow(x)), nrow(x) / 2))
  path <- expect_silent(ridge(
    x[train, ],
    crime$R[train],
    alpha = 0,
    lambda = 10^seq(3, -1, length = 100),
    thresh = 1e-12
  ))
  expect_equal(
    round(mean((predict(path, s = 4, newx = x[-train, ]) - crime$R[-train])^2), 2),
    659.73
  )
})

test_that("every combination of options agrees with the oracle, tall and wide, dense and sparse", {
  skip_if_not_installed("Matrix")
  for (shape in list(c(45, 8), c(25, 60))) {
    d <- simulate_data(shape[1], shape[2], q = 2)
    d$x[, -2] <- d$x[, -2] * (sin(seq_along(d$x[, -2])^2) > 0.3)
    cases <- combinations(
      weights = list(NULL, d$weights),
      offset = list(NULL, d$offset),
      standardize = c(TRUE, FALSE),
      intercept = c(TRUE, FALSE),
      lambda.units = c("glmnet", "textbook"),
      y = list(d$y[, 1], d$y),
      penalty.factor = list(NULL, c(0, Inf, 3, 0, rep(0.5, shape[2] - 4)))
    )
    for (i in seq_along(cases)) {
      options <- c(cases[[i]], list(lambda = lambda, exclude = if (i %% 3 == 0) 5:6))
      expected <- do.call(oracle_ridge, c(list(d$x), options))
      held_out <- do.call(oracle_cv, c(list(oracle_ridge, d$x, foldid = d$foldid), options))
      errors <- vapply(
        list(d$x, Matrix::Matrix(d$x, sparse = TRUE)),
        function(x) {
          cv <- do.call(cv.ridge, c(list(x, foldid = d$foldid, keep = TRUE), options))
          max(
            relative_error(ridge_coefficients(cv$glmnet.fit), expected),
            relative_error(cv$fit.preval, held_out)
          )
        },
        0
      )
      expect_lte(max(errors), 1e-8)
    }
  }
})

test_that("every shape agrees with refitting each fold by SVD", {
  skip_if_emulated()
  shapes <- list(
    c(9, 1),
    c(255, 12),
    c(256, 3),
    c(1300, 33),
    c(40, 39),
    c(40, 40),
    c(40, 55),
    c(25, 257),
    c(700, 260),
    c(250, 300),
    c(260, 520)
  )
  for (shape in shapes) {
    d <- simulate_data(shape[1], shape[2])
    for (options in combinations(
      standardize = c(TRUE, FALSE),
      lambda = list(lambda, c(1, 1e-9, 0))
    )) {
      cv <- cv.ridge(
        d$x,
        d$y,
        lambda = options$lambda,
        standardize = options$standardize,
        foldid = d$foldid
      )
      expected <- oracle_ridge(d$x, d$y, options$lambda, standardize = options$standardize)
      expect_close(coef(cv$glmnet.fit), expected)
      expect_close(deviance(cv), colSums((cbind(1, d$x) %*% expected - d$y)^2))
      held_out <- oracle_cv(
        oracle_ridge,
        d$x,
        d$y,
        d$foldid,
        options$lambda,
        standardize = options$standardize
      )
      expect_close(t(cv$cvm), t(colMeans((held_out - d$y)^2)))
    }
  }
})

test_that("many folds and many predictors, which share one total, agree with refitting", {
  d <- simulate_data(90, 6)
  d$x[7, 2] <- 1e9
  foldid <- rep_len(1:30, 90)
  for (penalties in list(lambda, 0)) {
    x <- if (identical(penalties, 0)) cbind(d$x, d$x[, 1]) else d$x
    cv <- cv.ridge(x, d$y, lambda = penalties, foldid = foldid, weights = d$weights, keep = TRUE)
    expected <- oracle_cv(oracle_ridge, x, d$y, foldid, penalties, weights = d$weights)
    expect_close(cv$fit.preval[-7, ], expected[-7, ])
  }
  d <- simulate_data(800, 650)
  cv <- cv.ridge(d$x, d$y, lambda = 1, foldid = rep_len(1:10, 800), keep = TRUE)
  out <- rep_len(1:10, 800) == 4
  expect_close(
    cv$fit.preval[out, ],
    cbind(1, d$x[out, ]) %*% oracle_ridge(d$x[!out, ], d$y[!out], 1)
  )
})

test_that("large sparse data, solved without cross-products, equal the dense result", {
  skip_if_emulated()
  skip_if_not_installed("Matrix")
  for (shape in list(c(2500, 700), c(650, 3000))) {
    d <- simulate_sparse(shape[1], shape[2], 0.02)
    d$x[, 1] <- 1e6 + d$weights
    options <- list(
      y = d$y,
      weights = d$weights,
      foldid = d$foldid,
      lambda = c(5, 0.02),
      penalty.factor = c(1, 0, rep(1, shape[2] - 2))
    )
    sparse <- do.call(cv.ridge, c(list(d$x), options))
    dense <- do.call(cv.ridge, c(list(as.matrix(d$x)), options))
    route <- if (shape[1] > shape[2]) "implicit" else "implicit kernel"
    expect_identical(routes_taken(do.call(ridge, c(list(d$x), options))), route)
    expect_close(sparse$glmnet.fit$beta, dense$glmnet.fit$beta)
    expect_close(sparse$cvm, dense$cvm)
    expect_close(predict(sparse, d$x[1:50, ], s = 1), predict(dense, as.matrix(d$x[1:50, ]), s = 1))
    by_default <- ridge(d$x, d$y, nlambda = 5)
    expect_close(by_default$beta, ridge(as.matrix(d$x), d$y, lambda = by_default$lambda)$beta)
    expect_close(
      coef(pcr(d$x, d$y, 4, scale = TRUE)),
      coef(pcr(as.matrix(d$x), d$y, 4, scale = TRUE))
    )
  }
})

test_that("fits and cross-validation agree with converged glmnet", {
  skip_if_not_installed("glmnet")
  d <- simulate_data(60, 7, q = 2)
  cases <- list(
    list(y = d$y[, 1]),
    list(y = d$y[, 1], weights = d$weights, offset = d$offset, type.measure = "mae"),
    list(y = d$y[, 1], standardize = FALSE, intercept = FALSE, grouped = FALSE),
    list(y = d$y[, 1], penalty.factor = c(0, Inf, 2, 1, 1, 1, 3), exclude = 7, nfolds = 4),
    list(y = d$y, family = "mgaussian", weights = d$weights)
  )
  for (case in cases) {
    arguments <- c(list(x = d$x, lambda = 10^seq(1, -2, length.out = 12), keep = TRUE), case)
    ours <- withr::with_seed(2, do.call(cv.ridge, arguments))
    theirs <- withr::with_seed(2, do.call(call_glmnet, c("cv.glmnet", arguments)))
    for (field in c(
      "cvm",
      "cvsd",
      "cvup",
      "cvlo",
      "lambda.min",
      "lambda.1se",
      "index",
      "foldid",
      "fit.preval"
    )) {
      expect_close(ours[[field]], theirs[[field]], 1e-7)
    }
    for (field in c("a0", "dev.ratio", "nulldev")) {
      expect_close(ours$glmnet.fit[[field]], theirs$glmnet.fit[[field]], 1e-7)
    }
    expect_close(
      predict(ours, d$x, newoffset = case$offset),
      predict(theirs, d$x, newoffset = case$offset),
      1e-7
    )
  }
})

test_that("lambda.min.ratio gives glmnet's sequence", {
  skip_if_not_installed("glmnet")
  d <- simulate_data(60, 7, q = 2)
  cases <- list(
    list(y = d$y[, 1], weights = d$weights, offset = d$offset),
    list(y = d$y[, 1], standardize = FALSE, intercept = FALSE),
    list(y = d$y[, 1], penalty.factor = c(0, 2, 2, 1, 1, 1, 3)),
    list(y = d$y, family = "mgaussian"),
    list(y = d$y[, 1] > 0, family = "binomial"),
    list(y = round(abs(d$y[, 1])), family = "poisson", offset = d$offset),
    list(y = cut(rank(d$y[, 1]), 3), family = "multinomial")
  )
  for (case in cases) {
    arguments <- c(list(x = d$x, nlambda = 5, lambda.min.ratio = 0.01), case)
    expect_close(
      t(do.call(ridge, arguments)$lambda),
      t(do.call(call_glmnet, c("glmnet", arguments))$lambda),
      1e-6
    )
  }
})

test_that("textbook units are those of the normal equations and of lm.ridge", {
  skip_if_not_installed("MASS")
  x <- as.matrix(crime[-1])
  fit <- ridge(
    x,
    crime$R,
    lambda = 7,
    lambda.units = "textbook",
    standardize = FALSE,
    intercept = FALSE
  )
  expect_close(fit$beta, solve(crossprod(x) + 7 * diag(13), crossprod(x, crime$R)))
  fit <- ridge(R ~ ., crime, lambda = lambda, lambda.units = "textbook")
  reference <- MASS::lm.ridge(R ~ ., crime, lambda = lambda)
  expect_close(coef(fit), t(coef(reference)))
  expect_close(coef(fit, units = "scaled")[-1, ], reference$coef)
  expect_close(coef(ridge(R ~ . - 1, crime, lambda = 0))[-1], coef(lm(R ~ . - 1, crime)))
  expect_close(coef(ridge(R ~ ., crime, family = gaussian(), lambda = 1 / 47)), coef(fit, s = 1))
})

test_that("the default grid spans the fits and holds the best penalty", {
  for (case in list(
    c(200, 10, 1),
    c(200, 10, 1e-4),
    c(30, 200, 5),
    c(120, 120, 1),
    c(5000, 5, 1)
  )) {
    d <- simulate_data(case[1], case[2])
    y <- drop(d$x %*% cos(seq_len(case[2]))) + case[3] * d$offset
    cv <- cv.ridge(d$x, y, foldid = d$foldid)
    wider <- cv.ridge(d$x, y, foldid = d$foldid, lambda = 10^seq(6, -12, length.out = 200))
    expect_lt(min(cv$cvm), 1.01 * min(wider$cvm))
    expect_lt(cv$glmnet.fit$dev.ratio[1], 0.005)
    expect_gt(cv$glmnet.fit$dev.ratio[100], 0.99 * max(wider$glmnet.fit$dev.ratio))
  }
  skip_if_not_installed("pls")
  cv <- withr::with_seed(1, cv.ridge(octane ~ NIR, data = pls_data("gasoline")))
  expect_lt(sqrt(min(cv$cvm)), 0.25)
  expect_true(cv$index[1] > 1 && cv$index[1] < 100)
})

test_that("one huge column, or one tiny direction, does not hide the best penalty", {
  skip_if_not_installed("Matrix")
  d <- simulate_sparse(2500, 700, 0.02)
  d$x[, 1] <- 1e4 * d$x[, 1]
  expect_lt(min(cv.ridge(d$x, d$y, standardize = FALSE, foldid = d$foldid, nlambda = 30)$cvm), 2)
  d <- simulate_data(120, 100)
  d$x[, 100] <- d$x[, 1] + 1e-4 * d$offset
  expect_lt(min(cv.ridge(d$x, d$offset + 0.01 * d$y, foldid = rep_len(1:10, 120))$cvm), 0.1)
})

test_that("the default grid spans the spectrum, however its eigenvalues tie", {
  for (n in 10:45) {
    for (intercept in c(TRUE, FALSE)) {
      x <- diag(n)[c(1:n, 1:3), -1]
      y <- sin(seq_len(n + 3))
      k <- ridge(x, y, intercept = intercept, standardize = FALSE, lambda.units = "textbook")$lambda
      squares <- svd(scale(x, intercept, FALSE))$d^2
      expect_close(k[1], 1000 * squares[1])
      expect_lte(min(k), min(squares) / 99)
    }
  }
})

test_that("Krylov solves serve several responses, and runs longer than their stored basis", {
  skip_if_emulated()
  d <- simulate_data(900, 500, q = 2)
  expect_close(
    ridge_coefficients(ridge(d$x, d$y, lambda = c(300, 100))),
    oracle_ridge(d$x, d$y, c(300, 100))
  )
  skip_if_not_installed("Matrix")
  d <- simulate_sparse(1500, 1200, 0.01)
  expect_close(coef(ridge(d$x, d$y, lambda = 0.01)), oracle_ridge(as.matrix(d$x), d$y, 0.01))
})
