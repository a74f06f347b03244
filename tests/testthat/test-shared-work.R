# Ways in which folds, rows and responses share their work, each at a size that calls for it.

test_that("the folds of wide data, advanced together, equal refits", {
  skip_if_emulated()
  d <- simulate_data(200, 1000, q = 2)
  cases <- list(
    list(y = d$y[, 1]),
    list(y = d$y[, 1], weights = replace(d$weights, 3:5, 0), penalty.factor = rep(1:2, 500)),
    list(y = d$y[, 1], intercept = FALSE),
    list(y = d$y, foldid = rep_len(1:18, 200))
  )
  # A held-out outlier, and a column that is constant in one training set.
  x <- cbind(replace(d$x, 7, 1e4)[, -1000], d$foldid == 1)
  for (options in cases) {
    options <- utils::modifyList(list(x = x, foldid = d$foldid, lambda = c(1e4, 300, 30)), options)
    cv <- do.call(cv.ridge, c(options, keep = TRUE))
    expect_close(matrix(cv$fit.preval, 200), do.call(oracle_cv, c(oracle_ridge, options)))
  }
})

test_that("wide sparse folds equal dense ones, with repeated and empty rows too", {
  skip_if_emulated()
  skip_if_not_installed("Matrix")
  d <- simulate_sparse(700, 4000, 0.01)
  awkward <- rbind(d$x[c(1:690, 1:7), ], Matrix::Matrix(0, 3, 4000, sparse = TRUE))
  for (x in list(d$x, awkward)) {
    for (standardize in c(TRUE, FALSE)) {
      options <- list(y = d$y, weights = d$weights, foldid = d$foldid, standardize = standardize)
      sparse <- with_constants(do.call(cv.ridge, c(x, options, nlambda = 20, keep = TRUE)))
      at <- c(1, 12, length(sparse$lambda))
      options$lambda <- sparse$lambda[at]
      dense <- with_constants(do.call(cv.ridge, c(list(as.matrix(x)), options, keep = TRUE)))
      expect_close(sparse$fit.preval[, at], dense$fit.preval)
      expect_close(sparse$glmnet.fit$beta[, at], dense$glmnet.fit$beta)
    }
  }
  expect_close_up_to_sign(
    with_constants(pca(d$x, rank. = 8))$x,
    prcomp(as.matrix(d$x), rank. = 8)$x
  )
})

# Tall, nearly square and wide; then heavy tails, and dummies that one row can change too much.
rescaled_designs <- function() {
  withr::local_seed(2)
  list(
    simulate_data(120, 16)$x,
    simulate_data(110, 100)$x,
    simulate_data(104, 150)$x,
    matrix(rt(150 * 20, 3), 150),
    cbind(matrix(rbinom(130 * 20, 1, 0.2), 130), 1:130 == 2, 1:130 %in% 3:4)
  )
}

refit_first_rows <- function(oracle, x, y, ...) {
  splits <- lapply(1:12, function(i) list(train = seq_len(nrow(x))[-i], test = i))
  oracle_splits(oracle, x, y, splits, ...)
}

test_that("ridge's leave-one-out with rescaling equals refits", {
  lambda <- c(1e6, 10^(3:-4), 0)
  for (x in rescaled_designs()) {
    d <- simulate_data(nrow(x), 3, q = 2)
    y <- d$y + x[, 1:2]
    cases <- list(
      list(y = y[, 1]),
      list(y = y, weights = d$weights),
      list(y = y[, 1], intercept = FALSE, penalty.factor = seq_len(ncol(x)))
    )
    for (options in cases) {
      options <- c(list(x = x, lambda = lambda), options)
      cv <- do.call(ridge, c(options, validation = "LOO", keep = TRUE))
      expect_close(
        matrix(cv$fit.preval, nrow(x))[1:12, ],
        do.call(refit_first_rows, c(oracle_ridge, options))
      )
    }
  }
})

test_that("scaled PCR's leave-one-out equals refits, in its adjustment too", {
  for (x in rescaled_designs()) {
    d <- simulate_data(nrow(x), 3, q = 2)
    for (more in list(list(), list(weights = d$weights), list(center = FALSE))) {
      options <- c(list(x = x, y = d$y + x[, 1:2], ncomp = 5, scale = TRUE), more)
      fit <- do.call(pcr, c(options, validation = "LOO"))
      expect_close(
        matrix(fit$validation$pred, nrow(x))[1:12, ],
        do.call(refit_first_rows, c(oracle_pcr, options))
      )
      refitted <- do.call(pcr, c(options, validation = "LOO", jackknife = TRUE))
      expect_close(fit$validation$adj, refitted$validation$adj)
    }
  }
})

test_that("many responses are never multiplied by each other", {
  d <- simulate_data(60, 5, q = 6000)
  some <- c(1, 17, 6000)
  withr::local_options(pcridge.memory = 1e8)
  # The second design takes the triangular factors.
  for (x in list(d$x, cbind(d$x, d$x[, 1] + 1e-6 * d$offset))) {
    options <- list(x, foldid = d$foldid, lambda = c(1, 0), lambda.units = "textbook")
    all <- do.call(cv.ridge, c(options, list(y = d$y)))
    each <- vapply(some, function(r) do.call(cv.ridge, c(options, list(y = d$y[, r])))$cvm, c(0, 0))
    expect_close(t(all$validation$errors[some, ]) / 60, each)
    expect_close(
      coef(pcr(x, d$y, 4, foldid = d$foldid))[, some, 1],
      coef(pcr(x, d$y[, some], 4))[,, 1]
    )
  }
})

test_that("integers and logicals, read in place, give the results of doubles", {
  withr::local_seed(1)
  for (shape in list(c(403, 9), c(37, 90), c(400, 500))) {
    counts <- matrix(rpois(prod(shape), 3) + 2e9L, shape[1])
    y <- counts[, 1] - counts[, 2] + rnorm(shape[1])
    foldid <- rep_len(1:4, shape[1])
    results <- function(x) {
      fit <- cv.ridge(x, y, foldid = foldid, nlambda = 5)
      classes <- ridge(x, y > 0, "binomial", lambda = 1)
      lapply(list(fit$cvm, predict(fit, x), classes$beta, pca(x, rank. = 2)$x), c)
    }
    expect_identical(results(counts), results(counts + 0))
    expect_identical(results(counts > 2e9 + 2), results(0 + (counts > 2e9 + 2)))
    expect_identical(results(data.frame(counts, y)), results(data.frame(counts + 0, y)))
  }
  fit <- ridge(counts, y, lambda = 1)
  expect_identical(which(is.na(predict(fit, replace(counts, c(3, 800), NA)))), c(3L, 400L))
  expect_error(ridge(replace(counts, 403, NA), y), "Column 2 of `x` is NA in row 3")
  # A copy as doubles would take 1.6 MB.
  withr::local_options(pcridge.memory = 1e6)
  expect_length(predict(fit, counts), 400)
})

test_that("many classes, each with a Hessian of its own, reach the optimum", {
  d <- simulate_data(400, 45, q = 7)
  y <- factor(max.col(scale(d$y), "first"))
  for (standardize in c(TRUE, FALSE)) {
    fit <- ridge(d$x, y, "multinomial", weights = d$weights, standardize = standardize)
    for (lambda in c(fit$lambda[50], min(fit$lambda))) {
      error <- oracle_glm_error(
        ridge_coefficients(fit, lambda),
        d$x,
        model.matrix(~ y - 1),
        "multinomial",
        lambda,
        weights = d$weights,
        standardize = standardize
      )
      expect_lt(error, 1e-8)
    }
  }
})

test_that("wide sparse counts of unequal sizes are fitted at a tiny penalty too", {
  skip_if_emulated()
  skip_if_not_installed("Matrix")
  withr::local_seed(3)
  words <- sample.int(4000, 36000, TRUE, 1 / (10 + 1:4000))
  x <- Matrix::sparseMatrix(rep(1:1200, each = 30), words, x = 1)
  x <- x[, diff(x@p) > 0]
  y <- rpois(1200, exp(1 + as.numeric(x %*% rnorm(ncol(x))) / 12))
  for (lambda in c(1e-2, 1e-5)) {
    b <- coef(ridge(x, y, "poisson", lambda = lambda, standardize = FALSE))
    # One more Newton step, with the Hessian inverted among the rows.
    k <- 1200 * lambda
    means <- exp(b[1] + as.numeric(x %*% b[-1]))
    gradient <- as.numeric(Matrix::crossprod(x, means - y)) + k * b[-1]
    inner <- solve(as.matrix(Matrix::tcrossprod(x)) + diag(k / means), as.numeric(x %*% gradient))
    expect_close(b[-1], b[-1] - (gradient - as.numeric(Matrix::crossprod(x, inner))) / k)
    expect_close(mean(means), mean(y))
  }
})

test_that("rare columns that some training sets lack spoil neither the grid nor the folds", {
  skip_if_emulated()
  skip_if_not_installed("Matrix")
  d <- simulate_sparse(600, 900, 0.003)
  x <- d$x[, diff(d$x@p) > 0]
  y <- as.numeric(d$y > 0)
  for (standardize in c(TRUE, FALSE)) {
    options <- list(family = "binomial", standardize = standardize)
    cv <- do.call(
      cv.ridge,
      c(x, options, list(y = y, foldid = d$foldid, nlambda = 20, keep = TRUE))
    )
    expect_true(all(findInterval(range(cv$glmnet.fit$dev.ratio), c(0, 0.01, 0.5)) == c(1, 3)))
    lambda <- min(cv$lambda)
    error <- oracle_glm_error(
      coef(cv, lambda),
      as.matrix(x),
      y,
      "binomial",
      lambda,
      standardize = standardize
    )
    expect_lt(error, 1e-8)
    tested <- d$foldid == 1
    refit <- with_constants(do.call(
      ridge,
      c(x[!tested, ], options, list(y = y[!tested], lambda = lambda))
    ))
    expect_close(cv$fit.preval[tested, length(cv$lambda)], predict(refit, x[tested, ]))
  }
})
