test_that("components agree with prcomp under every option", {
  for (shape in list(c(50, 6), c(12, 40))) {
    x <- simulate_data(shape[1], shape[2])$x
    cases <- combinations(
      center = list(TRUE, FALSE, cos(seq_len(shape[2]))),
      scale. = list(FALSE, TRUE, seq_len(shape[2])),
      rank. = list(NULL, 3)
    )
    for (options in cases) {
      ours <- do.call(pca, c(list(x), options))
      theirs <- do.call(prcomp, c(list(x), options))
      kept <- seq_len(ncol(ours$rotation))
      expect_length(kept, options$rank. %||% min(shape[1] - isTRUE(options$center), shape[2]))
      expect_close_up_to_sign(ours$rotation, theirs$rotation[, kept])
      expect_close_up_to_sign(ours$x, theirs$x[, kept])
      expect_close_up_to_sign(predict(ours, x[1:5, ]), predict(theirs, x[1:5, ])[, kept])
      expect_equal(ours[c("center", "scale")], theirs[c("center", "scale")], ignore_attr = TRUE)
      expect_equal(
        unname(summary(ours)$importance),
        unname(summary(theirs)$importance),
        tolerance = 1e-8
      )
      expect_close(ours$sdev, theirs$sdev)
    }
  }
})

test_that("real spectra agree with prcomp", {
  skip_if_not_installed("pls")
  for (x in list(pls_data("yarn")$NIR, pls_data("gasoline")$NIR, pls_data("oliveoil")$chemical)) {
    expect_close_up_to_sign(pca(x, rank. = 5)$x, prcomp(x, rank. = 5)$x)
  }
})

test_that("the formula, tol and retx work, and the result is a prcomp", {
  ours <- pca(~ . - Rape, USArrests, subset = Murder > 3, scale = TRUE, tol = 0.5)
  theirs <- prcomp(~ . - Rape, USArrests, subset = Murder > 3, scale = TRUE, tol = 0.5)
  expect_s3_class(ours, "prcomp")
  expect_equal(abs(ours$x), abs(theirs$x))
  expect_identical(nobs(ours), nrow(theirs$x))
  expect_error(predict(pca(USArrests, retx = FALSE)), "not kept")
  expect_snapshot(summary(pca(USArrests, scale. = TRUE, rank. = 2)))
})

test_that("sparse data equal dense data", {
  skip_if_not_installed("Matrix")
  for (shape in list(c(80, 10), c(15, 90), c(2500, 700))) {
    x <- simulate_sparse(shape[1], shape[2], if (shape[1] > 100) 0.01 else 0.5)$x
    expect_close(pca(x, scale. = TRUE, rank. = 3)$x, pca(as.matrix(x), scale. = TRUE, rank. = 3)$x)
  }
})

test_that("the many tied eigenvalues of balanced factors give orthogonal components", {
  for (levels in list(c(250, 10), c(300, 10), c(260, 7))) {
    x <- model.matrix(~ a + b - 1, expand.grid(a = gl(levels[1], 1), b = gl(levels[2], 1)))
    fit <- pca(x, rank. = 30)
    expect_close(fit$sdev^2, eigen(cov(x), only.values = TRUE)$values)
    expect_close(crossprod(fit$rotation), diag(30))
  }
})

test_that("a few components of nearly square data, found without cross-products, are exact", {
  skip_if_emulated()
  d <- simulate_data(530, 505)
  for (x in list(
    d$x + 1e4,
    t(d$x),
    d$x * 1e150,
    withr::with_seed(1, matrix(rnorm(530 * 505), 530))
  )) {
    for (options in combinations(center = c(TRUE, FALSE), scale. = c(TRUE, FALSE))) {
      arguments <- c(list(x, rank. = 3), options)
      expect_close_up_to_sign(do.call(pca, arguments)$x, do.call(prcomp, arguments)$x)
    }
  }
  weights <- replace(d$weights, 1:5, 0)
  expect_close(
    pcr_coefficients(pcr(d$x, d$y, 3, weights = weights)),
    oracle_pcr(d$x, d$y, 3, weights = weights)
  )
})

test_that("all components are orthogonal eigenvectors, however the eigenvalues cluster", {
  for (p in c(25, 26, 49, 129, 145, 301)) {
    spectra <- list(
      even = seq(2, 1, length.out = p),
      tied = rep_len(c(3, 2, 1), p),
      nearly_tied = rep_len(c(2, 1), p) + 1e-14 * seq_len(p),
      falling = 10^-seq(0, 9, length.out = p),
      one_large = c(100, rep(1, p - 1))
    )
    for (d in spectra) {
      x <- with_spectrum(p + 9, p, d)$x
      fit <- pca(x)
      expect_close(fit$sdev * sqrt(p + 8), sort(d, decreasing = TRUE), 1e-12)
      expect_close(crossprod(fit$rotation), diag(p), 1e-11)
      expect_close(c(crossprod(fit$x)), c(diag(fit$sdev^2 * (p + 8))), 1e-12)
    }
  }
})

test_that("a tol that leaves no component is refused", {
  expect_error(pca(crime, tol = 1), "`tol` is 1, which would drop every component", fixed = TRUE)
})

test_that("sdev is as long as prcomp's, and missing only where the rest would cost much", {
  singular <- simulate_data(40, 6)$x[, c(1:6, 1)]
  expect_equal(pca(singular, rank. = 2)$sdev, c(prcomp(singular)$sdev[1:6], 0))
  expect_equal(pca(USArrests, tol = 0.1)$sdev, prcomp(USArrests, tol = 0.1)$sdev)
  steep <- with_spectrum(60, 10, 10^-(0:9))
  expect_close(t(pca(steep$x, rank. = 1)$sdev[1:7] * sqrt(59)), t(steep$d[1:7]))
  square <- pca(simulate_data(600, 520)$x, rank. = 2)
  expect_identical(is.na(square$sdev), 1:520 > 2)
  expect_length(explvar(square), 2)
  expect_output(print(summary(square)), "first k=2 (out of 520)", fixed = TRUE)
  skip_if_not_installed("Matrix")
  x <- simulate_sparse(3000, 400, 0.01)$x
  expect_close(pca(x, rank. = 2)$sdev, sqrt(eigen(cov(as.matrix(x)), TRUE, TRUE)$values))
})
