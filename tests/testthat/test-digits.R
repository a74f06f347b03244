test_that("leave-one-out keeps eight digits where a row alone holds a direction", {
  errors <- vapply(
    1:150,
    function(seed) {
      withr::local_seed(seed)
      x <- matrix(rnorm(156) * (runif(156) < 0.2), 12) * rep(10^runif(13, -1, 1), each = 12)
      y <- rnorm(12)
      settings <- list(lambda = 0.01, lambda.units = "textbook", standardize = FALSE)
      relative_error(
        with_constants(do.call(
          ridge,
          c(list(x, y, validation = "LOO", keep = TRUE), settings)
        ))$fit.preval,
        do.call(oracle_cv, c(list(oracle_ridge, x, y, 1:12), settings))
      )
    },
    0
  )
  expect_lt(max(errors), 1e-8)
})

test_that("weights that span eight orders of magnitude leave eight digits", {
  for (shape in list(c(30, 5), c(20, 18), c(15, 40))) {
    for (seed in 1:12) {
      withr::local_seed(seed)
      n <- shape[1]
      x <- matrix(rnorm(n * shape[2]), n)
      y <- x[, 1] + rnorm(n)
      span <- 6 + 2 * (seed > 6)
      w <- if (seed %% 2 == 0) 10^runif(n, 0, span) else replace(rep(1, n), 0:seed %% 3, 10^span)
      ncomp <- min(shape[2], n - 2)
      expect_close(
        pcr(x, y, ncomp, weights = w, validation = "LOO")$validation$pred,
        oracle_cv(oracle_pcr, x, y, seq_len(n), ncomp, weights = w)
      )
      lambda <- 10^c(0, -3, -6, -9)
      expect_close(coef(ridge(x, y, weights = w, lambda = lambda)), oracle_ridge(x, y, lambda, w))
    }
  }
})

test_that("one huge unscaled column of wide data is as good as unpenalised", {
  withr::local_seed(1)
  x <- matrix(rnorm(20 * 50), 20)
  y <- x[, 3] + rnorm(20)
  settings <- list(lambda = c(10, 0.1, 0), standardize = FALSE, lambda.units = "textbook")
  free <- replace(rep(1, 50), 3, 0)
  expected <- do.call(oracle_ridge, c(list(x, y, penalty.factor = free), settings))
  for (size in 10^c(8, 12:15, 18, 60)) {
    units <- replace(rep(1, 50), 3, size)
    fit <- do.call(ridge, c(list(t(t(x) * units), y), settings))
    expect_close(coef(fit) * c(1, units), expected)
  }
})

test_that("unpenalised polynomials keep at least lm's digits", {
  for (case in list(list(0:20, 5), list(1:30, 5), list(1:100, 4), list(-10:10, 6))) {
    degree <- case[[2]]
    x <- outer(case[[1]], seq_len(degree), `^`)
    # A difference of the next order is orthogonal to every column, so all coefficients are one.
    difference <- choose(degree + 1, seq_len(nrow(x)) - 3) * (-1)^seq_len(nrow(x))
    for (noise in c(0, 1000)) {
      y <- 1 + rowSums(x) + noise * difference
      least_squares <- max(abs(coef(lm(y ~ x)) - 1))
      for (standardize in c(TRUE, FALSE)) {
        fit <- ridge(x, y, lambda = 0, standardize = standardize)
        expect_lte(max(abs(coef(fit) - 1)), least_squares)
      }
    }
  }
})

test_that("classes and counts are exact on unscaled columns of very different sizes", {
  for (seed in 1:6) {
    withr::local_seed(seed)
    even <- simulate_data(150, c(5, 40)[1 + seed %% 2], seed = seed)$x
    sizes <- 10^runif(ncol(even), -5, 5)
    x <- t(t(even) * sizes)
    signal <- c(scale(even %*% rnorm(ncol(x))))
    for (model in list(binomial(), poisson())) {
      mean <- model$linkinv(signal)
      y <- if (model$family == "poisson") rpois(150, mean) else rbinom(150, 1, mean)
      fit <- ridge(x, y, model$family, standardize = FALSE)
      for (l in c(30, 60, 100)) {
        # Newton's step from the fit, on the even columns.
        b <- coef(fit)[, l] * c(1, sizes)
        z <- cbind(1, even)
        k <- 150 * fit$lambda[l] * c(0, sizes^-2)
        mu <- c(model$linkinv(z %*% b))
        hessian <- crossprod(z, model$variance(mu) * z) + diag(k)
        step <- chol2inv(chol(hessian)) %*% (crossprod(z, y - mu) - k * b)
        expect_close(b, b + step)
      }
    }
  }
})
