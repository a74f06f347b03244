# An SVD refit is itself only so accurate, so each route may be ten times as far from the truth.
allowed <- function(svd_error) max(1e-8, 10 * svd_error)

test_that("known singular values are recovered at every condition number", {
  for (shape in list(c(300, 30), c(31, 120))) {
    for (condition in 10^c(2, 3, 3.5, 4, 6, 8, 10, 12)) {
      made <- with_spectrum(shape[1], shape[2], condition^-seq(0, 1, length.out = 30))
      y <- drop(made$u %*% (sqrt(made$d) * cos(1:30)))
      gains <- drop(crossprod(made$u, y))
      truth <- vapply(
        c(10, 20, 30),
        function(a) made$v[, 1:a] %*% (gains / made$d)[1:a],
        numeric(shape[2])
      )
      by_svd <- oracle_pcr(made$x, y, 30)[-1, c(10, 20, 30)]
      expect_close(
        coef(pcr(made$x, y), ncomp = c(10, 20, 30)),
        truth,
        allowed(relative_error(by_svd, truth))
      )

      k <- c(1e-2, 1e-6, 1 / condition^2, 0)
      k <- sort(k, decreasing = TRUE)
      truth <- vapply(
        k,
        function(k) made$v %*% (gains * made$d / (made$d^2 + k)),
        numeric(shape[2])
      )
      options <- list(made$x, y, lambda = k, standardize = FALSE, lambda.units = "textbook")
      by_svd <- do.call(oracle_ridge, options)[-1, ]
      expect_close(do.call(ridge, options)$beta, truth, allowed(relative_error(by_svd, truth)))
    }
  }
})

# Where no exact answer is known, the SVD's own error is what one more rounding of x does to it.
expect_as_accurate_as_svd <- function(
  x,
  y,
  weights = NULL,
  scale = TRUE,
  ncomp = min(ncol(x), nrow(x) %/% 2)
) {
  n <- nrow(x)
  foldid <- rep_len(1:5, n)
  lambda <- c(1, 1e-6, 1e-14, 0)
  fits <- list(
    list(
      ours = pcr(
        x,
        y,
        ncomp,
        scale = scale,
        weights = weights,
        validation = "CV",
        segments = fac2seg(foldid)
      ),
      oracle = function(...) oracle_pcr(..., ncomp = ncomp, scale = scale)
    ),
    list(
      ours = cv.ridge(
        x,
        y,
        lambda = lambda,
        standardize = scale,
        weights = weights,
        foldid = foldid,
        keep = TRUE
      ),
      oracle = function(...) oracle_ridge(..., lambda = lambda, standardize = scale)
    )
  )
  rounded <- withr::with_seed(
    1,
    replicate(3, x * (1 + runif(length(x), -1, 1) * 2^-52), simplify = FALSE)
  )
  expect_like_oracle <- function(ours, oracle) {
    expected <- oracle(x)
    expect_close(
      ours,
      expected,
      allowed(max(vapply(lapply(rounded, oracle), relative_error, 0, expected)))
    )
  }
  for (fit in fits) {
    is_pcr <- inherits(fit$ours, "mvr")
    coefficients <- if (is_pcr) pcr_coefficients(fit$ours) else coef(fit$ours$glmnet.fit)
    expect_like_oracle(coefficients[-1, ], function(x) fit$oracle(x, y, weights = weights)[-1, ])
    expect_like_oracle(if (is_pcr) fit$ours$validation$pred else fit$ours$fit.preval, function(x) {
      oracle_cv(fit$oracle, x, y, foldid, weights = weights)
    })
  }
}

test_that("cross-validation keeps its digits at every condition number", {
  for (shape in list(c(120, 20), c(30, 80))) {
    for (condition in 10^c(2, 3, 4, 6, 9, 12)) {
      made <- with_spectrum(
        shape[1],
        shape[2],
        condition^-seq(0, 1, length.out = min(shape) - (shape[1] < 50))
      )
      expect_as_accurate_as_svd(
        made$x,
        drop(made$u %*% sqrt(made$d)) + 0.01 * sin(seq_len(shape[1])),
        scale = FALSE
      )
    }
  }
})

test_that("hard designs keep their digits", {
  t <- seq(0, 1, length.out = 80)
  expect_as_accurate_as_svd(outer(t, 1:12, `^`), sin(7 * t) + 0.01 * cos(1000 * t))
  for (p in c(6, 90)) {
    d <- simulate_data(60, p)
    graded <- t(t(d$x) * 10^seq(-6, 6, length.out = p))
    expect_as_accurate_as_svd(graded, d$y)
    expect_as_accurate_as_svd(graded, d$y, scale = FALSE, ncomp = 5)
    expect_as_accurate_as_svd(d$x, d$y, weights = 10^seq(-6, 6, length.out = 60))
    expect_as_accurate_as_svd(d$x, d$y, weights = c(1e12, rep(1, 59)))
  }
})

test_that("a gross outlier does not touch the fit that holds it out", {
  for (p in c(5, 70)) {
    d <- simulate_data(50, p)
    x <- d$x
    x[6, ] <- 1e12 * x[6, ]
    y <- replace(d$y, 6, 1e14)
    for (foldid in list(d$foldid, rep(1:25, 2))) {
      for (scale in c(TRUE, FALSE)) {
        mates <- setdiff(which(foldid == foldid[6]), 6)
        held_out <- function(x, y) {
          cbind(
            cv.ridge(
              x,
              y,
              lambda = 1:0,
              standardize = scale,
              foldid = foldid,
              keep = TRUE
            )$fit.preval,
            pcr(
              x,
              y,
              1,
              scale = scale,
              validation = "CV",
              segments = fac2seg(foldid)
            )$validation$pred
          )[mates, ]
        }
        expect_close(held_out(x, y), held_out(d$x, d$y))
      }
    }
  }
})

test_that("the errors of a nearly perfect fit are not lost to cancellation", {
  d <- simulate_data(400, 6)
  noise <- 1e-10 * d$offset
  y <- drop(d$x %*% 1:6) + noise
  # Least squares is linear, so the errors are those of the noise alone, up to the rounding of y.
  expected <- mean((oracle_cv(oracle_pcr, d$x, noise, d$foldid, 6)[, 6] - noise)^2)
  cv <- cv.ridge(d$x, y, lambda = 0, foldid = d$foldid)
  expect_close(cv$cvm, expected, 1e-4)
  expect_close(deviance(cv), deviance(lm(noise ~ d$x)), 1e-4)
  errors <- MSEP(pcr(d$x, y, validation = "CV", segments = fac2seg(d$foldid)))$val[, 1, 7]
  expect_close(
    errors,
    MSEP(pcr(d$x, noise, validation = "CV", segments = fac2seg(d$foldid)))$val[, 1, 7],
    1e-4
  )
})

test_that("unpenalised fits of longley agree with lm to 10 digits", {
  expected <- t(coef(lm(Employed ~ ., longley)))
  for (scale in c(TRUE, FALSE)) {
    expect_close(
      coef(ridge(Employed ~ ., longley, lambda = 0, standardize = scale)),
      expected,
      1e-10
    )
    expect_close(
      pcr_coefficients(pcr(Employed ~ ., data = longley, scale = scale), 6),
      expected,
      1e-10
    )
  }
})

test_that("unscaled columns that differ by 1e12 keep the digits of the smallest", {
  d <- simulate_data(40, 5)
  x <- t(t(d$x) * 10^c(6, -6, 0, 3, -3))
  expected <- t(coef(lm(d$y ~ x)))
  expect_close(coef(ridge(x, d$y, lambda = 0, standardize = FALSE)), expected)
  expect_close(pcr_coefficients(pcr(x, d$y), 5), expected)
})
