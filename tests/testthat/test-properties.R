shapes <- list(c(20, 3), c(513, 9), c(36, 35), c(30, 40), c(24, 300), c(600, 200))

# Held-out predictions of both models, side by side.
held_out <- function(d, scale = TRUE, weights = NULL, lambda = c(3, 0.01), ...) {
  cv <- cv.ridge(
    d$x,
    d$y,
    lambda = lambda,
    foldid = d$foldid,
    standardize = scale,
    weights = weights,
    keep = TRUE,
    ...
  )
  fit <- pcr(
    d$x,
    d$y,
    3,
    scale = scale,
    weights = weights,
    validation = "CV",
    segments = fac2seg(d$foldid)
  )
  cbind(cv$fit.preval, fit$validation$pred[, 1, ])
}

with_rows <- function(d, rows) list(x = d$x[rows, ], y = d$y[rows], foldid = d$foldid[rows])

test_that("order, shifts and rescaling act as theory says", {
  withr::local_seed(1)
  for (shape in shapes) {
    d <- simulate_data(shape[1], shape[2])
    for (scale in c(TRUE, FALSE)) {
      base <- held_out(d, scale)
      rows <- sample(shape[1])
      expect_close(held_out(with_rows(d, rows), scale), base[rows, ])
      expect_close(held_out(modifyList(d, list(x = d$x[, sample(shape[2])])), scale), base)
      shifted <- list(x = t(t(d$x) + 1000 * rnorm(shape[2])), y = d$y + 500)
      expect_close(held_out(modifyList(d, shifted), scale) - 500, base)
    }
    stretched <- list(x = t(t(d$x) * 10^runif(shape[2], -9, 9)), y = 7 * d$y)
    expect_close(held_out(modifyList(d, stretched), lambda = 7 * c(3, 0.01)), 7 * held_out(d))
  }
})

test_that("integer weights equal repeated rows that share a fold", {
  for (shape in shapes) {
    d <- simulate_data(shape[1], shape[2])
    counts <- rep_len(c(1, 3, 0, 2), shape[1])
    rows <- rep(seq_len(shape[1]), counts)
    expect_close(held_out(d, weights = counts)[rows, ], held_out(with_rows(d, rows)))
    errors <- function(d, ...) {
      fit <- pcr(d$x, d$y, 3, scale = TRUE, validation = "CV", segments = fac2seg(d$foldid), ...)
      c(coef(fit), RMSEP(fit, "all")$val)
    }
    expect_close(errors(d, weights = counts), errors(with_rows(d, rows)))
  }
})

test_that("a held-out response never changes its own prediction", {
  for (shape in shapes) {
    d <- simulate_data(shape[1], shape[2])
    for (foldid in list(
      d$foldid,
      if (shape[1] < 50) seq_len(shape[1]) else rep_len(1:25, shape[1])
    )) {
      d$foldid <- foldid
      changed <- modifyList(d, list(y = replace(d$y, 3, 40)))
      for (scale in c(TRUE, FALSE)) {
        expect_close(held_out(changed, scale)[3, ], held_out(d, scale)[3, ])
      }
    }
  }
})

every_route <- function() {
  fits <- lapply(list(c(6000, 40), c(30000, 20), c(900, 300), c(90, 3000)), function(shape) {
    d <- simulate_data(shape[1], shape[2])
    singular <- modifyList(d, list(x = cbind(d$x, d$x[, 1])))
    c(
      held_out(d),
      ridge(singular$x, d$y, lambda = 0)$beta,
      pca(d$x, rank. = 3)$x,
      cv.ridge(d$x, d$y > 0, family = "binomial", lambda = c(1, 0.1), foldid = d$foldid)$cvm
    )
  })
  square <- simulate_data(520, 520)
  fits$square <- c(pca(square$x)$sdev, pca(square$x, rank. = 2)$x, ridge(square$x, square$y)$beta)
  if (requireNamespace("Matrix", quietly = TRUE)) {
    d <- simulate_sparse(6000, 1500, 0.02)
    fits$sparse <- c(
      cv.ridge(d$x, d$y, lambda = 1, foldid = d$foldid)$cvm,
      pca(d$x, rank. = 2)$sdev[1:2]
    )
  }
  fits
}

test_that("threads change no bit, and the instruction set only rounding", {
  routes <- routes_taken(one <- withr::with_options(list(pcridge.threads = 1), every_route()))
  expect_setequal(
    routes,
    c("implicit kernel", "implicit", "cross-products", "kernel", "orthogonal")
  )
  for (threads in c(2, 5)) {
    expect_identical(withr::with_options(list(pcridge.threads = threads), every_route()), one)
  }
  for (bits in c(128, 256)) {
    narrower <- withr::with_options(list(pcridge.vector_bits = bits), every_route())
    for (i in seq_along(one)) {
      expect_close(narrower[[i]], one[[i]])
    }
  }
})

test_that("products are right for every remainder of a tile, with each instruction set", {
  withr::local_seed(1)
  for (bits in c(128, 256, 512)) {
    withr::local_options(pcridge.vector_bits = bits)
    for (n in c(3:9, 31:33, 41, 255, 257, 515)) {
      p <- sample(c(2:14, 129, 135), 1)
      d <- simulate_data(n, p, seed = n)
      lambda <- rev(seq_len(sample(13, 1)))
      fit <- ridge(d$x, d$y, lambda = lambda)
      expected <- oracle_ridge(d$x, d$y, lambda)
      expect_close(coef(fit), expected)
      expect_close(predict(fit, d$x), cbind(1, d$x) %*% expected)
    }
  }
})

test_that("folds of tall data, which go through the rows in step, equal refits", {
  d <- simulate_data(30000, 20)
  uneven <- pmin(rep_len(1:40, 30000), 4)
  for (foldid in list(d$foldid, sort(d$foldid), replace(uneven, 7, 5))) {
    d$foldid <- foldid
    expected <- cbind(
      oracle_cv(oracle_ridge, d$x, d$y, foldid, c(3, 0.01), weights = d$weights),
      oracle_cv(oracle_pcr, d$x, d$y, foldid, 3, TRUE, weights = d$weights)
    )
    expect_close(held_out(d, weights = d$weights), expected)
    fit <- pcr(
      d$x,
      d$y,
      3,
      TRUE,
      weights = d$weights,
      validation = "CV",
      segments = fac2seg(foldid)
    )
    expect_close(c(fit$validation$PRESS), colSums(d$weights * (expected[, 3:5] - d$y)^2))
  }
})
