test_that("the lecture's variance table and leave-one-out errors are reproduced", {
  fit <- pcr(R ~ ., data = crime, scale = TRUE, validation = "LOO")
  variance <- unname(round(summary(fit)$variance, 2))
  expect_equal(
    variance[1, ],
    c(43.48, 62.86, 77.52, 85.03, 89.91, 92.62, 94.63, 96.45, 97.92, 98.94, 99.49, 99.96, 100)
  )
  expect_equal(
    variance[2, ],
    c(15.47, 23.26, 26.17, 62.13, 62.17, 62.20, 62.75, 63.24, 63.50, 72.66, 73.27, 76.16, 76.92)
  )
  expect_equal(
    round(c(RMSEP(fit, "CV")$val), 3),
    c(
      39.094,
      36.767,
      36.112,
      36.776,
      27.164,
      27.285,
      27.862,
      27.912,
      29.339,
      32.009,
      27.631,
      28.013,
      27.214,
      27.452
    )
  )
})

test_that("fits and their validation agree with pls under the same seed", {
  skip_if_not_installed("pls")
  cases <- list(
    list(R ~ ., data = crime),
    list(octane ~ NIR, data = pls_data("gasoline")),
    list(density ~ NIR, ncomp = 12, data = pls_data("yarn")),
    list(sensory ~ chemical, data = pls_data("oliveoil"))
  )
  for (case in cases) {
    for (options in combinations(
      scale = c(FALSE, TRUE),
      validation = c("CV", "LOO"),
      center = c(TRUE, FALSE)
    )) {
      ours <- withr::with_seed(3, do.call(pcr, c(case, options)))
      theirs <- withr::with_seed(3, do.call(call_pls, c("pcr", case, options)))
      for (field in c("coefficients", "fitted.values", "Xvar", "Xtotvar", "Xmeans", "Ymeans")) {
        expect_close(ours[[field]], theirs[[field]])
        expect_identical(dimnames(ours[[field]]), dimnames(theirs[[field]]))
      }
      expect_close_up_to_sign(ours$loadings, theirs$loadings)
      expect_close_up_to_sign(ours$scores, theirs$scores)
      expect_close_up_to_sign(ours$Yloadings, theirs$Yloadings)
      expect_close(ours$validation$pred, theirs$validation$pred)
      expect_equal(ours$validation$segments, theirs$validation$segments)
      expect_equal(RMSEP(ours, "all")$val, call_pls("RMSEP", theirs, "all")$val, tolerance = 1e-8)
    }
  }
})

test_that("every shape agrees with refitting each fold by SVD", {
  skip_if_emulated()
  shapes <- list(
    c(9, 1),
    c(30, 7),
    c(255, 12),
    c(257, 3),
    c(1300, 33),
    c(40, 39),
    c(40, 40),
    c(40, 55),
    c(25, 257),
    c(400, 260),
    c(230, 520)
  )
  for (shape in shapes) {
    d <- simulate_data(shape[1], shape[2], q = 2)
    ncomp <- min(shape[2], 6)
    for (options in combinations(scale = c(FALSE, TRUE), weights = list(NULL, d$weights))) {
      fit <- pcr(
        d$x,
        d$y,
        ncomp,
        scale = options$scale,
        weights = options$weights,
        validation = "CV",
        segments = fac2seg(d$foldid)
      )
      expect_close(
        pcr_coefficients(fit),
        oracle_pcr(d$x, d$y, ncomp, options$scale, weights = options$weights)
      )
      expected <- oracle_cv(
        oracle_pcr,
        d$x,
        d$y,
        d$foldid,
        ncomp,
        options$scale,
        weights = options$weights
      )
      expect_close(fit$validation$pred, expected)
      expect_close(fit$validation$PRESS, colSums((options$weights %||% 1) * (expected - c(d$y))^2))
    }
  }
})

test_that("leave-one-out by downdating equals refitting, adjusted errors included", {
  balanced <- model.matrix(~ gl(4, 9) + gl(3, 3, 36) + I(sin(1:36)))[, -1]
  d <- simulate_data(36, 8, q = 2)
  designs <- list(
    tall = d$x,
    wide = simulate_data(36, 70)$x,
    short_rank = cbind(d$x, d$x[, 1:2] %*% 1:2),
    outlier = replace(d$x, 5, 1e7),
    lone_one = cbind(d$x, 1:36 == 3),
    two = d$x[, 1:2]
  )
  for (x in designs) {
    for (weights in list(NULL, replace(d$weights, 2, 0))) {
      ncomp <- min(ncol(x), 8)
      fit <- pcr(x, d$y, ncomp, weights = weights, validation = "LOO")
      expect_close(
        fit$validation$pred[-5, , ],
        oracle_cv(oracle_pcr, x, d$y, 1:36, ncomp, weights = weights)[-5, ]
      )
      refitted <- pcr(x, d$y, ncomp, weights = weights, validation = "LOO", jackknife = TRUE)
      expect_close(fit$validation$adj, refitted$validation$adj)
    }
  }
  # Among tied eigenvalues only whole groups are defined: here, all the components.
  for (x in list(balanced, balanced[, 1:5])) {
    fit <- pcr(x, d$y[, 1], validation = "LOO")
    expect_close(
      fit$validation$pred[,, ncol(x)],
      oracle_cv(oracle_pcr, x, d$y[, 1], 1:36, ncol(x))[, ncol(x)]
    )
  }
})

test_that("repeated eigenvalues are all found when few components are asked for", {
  d <- c(9, 9, 9, 5, 5, seq(1, 0.5, length.out = 235))
  made <- with_spectrum(400, 240, d)
  y <- simulate_data(400, 1)$y
  fit <- pcr(made$x, y, 5)
  expect_close(sqrt(fit$Xvar), d[1:5])
  expect_close(coef(fit), made$v[, 1:5] %*% (crossprod(made$u[, 1:5], y) / d[1:5]))
})

test_that("all components give lm, with weights and offsets too", {
  d <- simulate_data(47, 1)
  frame <- cbind(crime, w = d$weights, o = d$offset)
  formula <- R ~ Age + Ed * Ex0 + factor(S) + offset(o)
  fit <- pcr(formula, data = frame, weights = w, scale = TRUE)
  reference <- lm(formula, frame, weights = w)
  expect_close(pcr_coefficients(fit, 5), coef(reference))
  expect_close(fitted(fit, 5), fitted(reference))
  expect_close(residuals(fit, 5), residuals(reference))
  expect_close(predict(fit, frame[1:4, ], ncomp = 5), predict(reference, frame[1:4, ]))
})

test_that("the formula may stand anywhere, and the options of pls are honoured", {
  skip_if_not_installed("pls")
  gasoline <- pls_data("gasoline")
  fit <- pcr(
    data = gasoline,
    x = TRUE,
    y = TRUE,
    formula = octane ~ NIR,
    ncomp = 3,
    method = "svdpc"
  )
  expect_close(fit$x, gasoline$NIR)
  expect_close(fit$y, gasoline$octane)
  expect_equal(coef(pcr(ncomp = 3, octane ~ NIR, data = gasoline, x = TRUE)), coef(fit))
  expect_null(pcr(octane ~ NIR, 3, gasoline, model = FALSE)$model)

  options <- list(
    octane ~ NIR,
    4,
    data = gasoline,
    subset = 11:60,
    scale = seq(1, 2, length.out = 401),
    validation = "CV",
    length.seg = 5,
    segment.type = "interleaved"
  )
  ours <- do.call(pcr, options)
  theirs <- do.call(call_pls, c("pcr", options))
  expect_close(coef(ours, 1:4, intercept = TRUE), coef(theirs, 1:4, intercept = TRUE))
  expect_close(predict(ours, gasoline[1:10, ]), predict(theirs, gasoline[1:10, ]))
  expect_close(ours$validation$adj, theirs$validation$adj)
})

test_that("each component's largest loading is positive", {
  for (p in c(6, 60)) {
    d <- simulate_data(30, p)
    expect_true(all(apply(pcr(d$x, d$y, 5)$loadings, 2, function(v) v[which.max(abs(v))]) > 0))
  }
})

test_that("repeats average over new folds", {
  once <- withr::with_seed(
    1,
    replicate(2, pcr(R ~ ., 3, crime, validation = "CV"), simplify = FALSE)
  )
  twice <- withr::with_seed(1, pcr(R ~ ., 3, crime, validation = "CV", repeats = 2))
  expect_equal(MSEP(twice)$val, (MSEP(once[[1]])$val + MSEP(once[[2]])$val) / 2)
  expect_equal(fold_errors(twice), rbind(fold_errors(once[[1]]), fold_errors(once[[2]])))
  held_out <- once[[1]]$validation$segments[[4]]
  expect_close(
    fold_errors(twice)[4, ],
    colMeans((once[[1]]$validation$pred[held_out, 1, ] - crime$R[held_out])^2)
  )
})
