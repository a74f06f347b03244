simulate_outcomes <- function(d) {
  withr::local_seed(4)
  signal <- drop(scale(d$y))
  list(
    binomial = rbinom(length(signal), 1, plogis(2 * signal)),
    poisson = rpois(length(signal), exp(1 + signal)),
    multinomial = cut(rank(signal + rnorm(length(signal))), 3, labels = c("a", "b", "c"))
  )
}

remaining_error <- function(fit, x, y, ..., at = seq_along(fit$lambda)) {
  shares <- if (is.factor(y)) model.matrix(~ y - 1) else y
  q <- NCOL(shares)
  coefficients <- ridge_coefficients(fit)
  max(vapply(
    at,
    function(l) {
      oracle_glm_error(
        coefficients[, (l - 1) * q + 1:q, drop = FALSE],
        x,
        shares,
        fit$family,
        fit$lambda[l],
        ...
      )
    },
    0
  ))
}

test_that("fits meet the optimality conditions under every option", {
  skip_if_not_installed("Matrix")
  for (shape in list(c(300, 6), c(40, 90))) {
    d <- simulate_data(shape[1], shape[2])
    outcomes <- simulate_outcomes(d)
    cases <- combinations(
      standardize = c(TRUE, FALSE),
      intercept = c(TRUE, FALSE),
      penalty.factor = list(NULL, c(0, Inf, rep(2, shape[2] - 2)))
    )
    for (family in names(outcomes)) {
      for (i in seq_along(cases)) {
        offset <- if (family == "multinomial") outer(d$offset, c(0.3, 0, -0.1)) else d$offset / 2
        options <- c(cases[[i]], if (i %% 3 > 0) list(weights = d$weights, offset = offset))
        x <- if (i %% 4 < 2) d$x else Matrix::Matrix(d$x, sparse = TRUE)
        fit <- do.call(
          ridge,
          c(list(x, outcomes[[family]], family, lambda = c(100, 1, 0.9, 0.01)), options)
        )
        expect_lte(do.call(remaining_error, c(list(fit, d$x, outcomes[[family]]), options)), 1e-8)
      }
    }
  }
})

test_that("default paths converge throughout, and stop before they saturate", {
  skip_if_emulated()
  for (shape in list(c(600, 130), c(50, 400), c(150, 150))) {
    d <- simulate_data(shape[1], shape[2])
    outcomes <- simulate_outcomes(d)
    for (family in names(outcomes)) {
      fit <- ridge(d$x, outcomes[[family]], family)
      at <- round(seq(1, length(fit$lambda), length.out = 4))
      expect_lte(remaining_error(fit, d$x, outcomes[[family]], at = at), 1e-8)
      expect_lt(fit$dev.ratio[1], 0.01)
      expect_lte(max(fit$dev.ratio), 0.999)
    }
  }
})

test_that("lambda = 0 is glm, and any s is solved", {
  d <- simulate_data(200, 5)
  outcomes <- simulate_outcomes(d)
  for (family in list(binomial(), poisson())) {
    y <- outcomes[[family$family]]
    weights <- ceiling(d$weights)
    reference <- glm(
      y ~ d$x,
      family,
      weights = weights,
      offset = d$offset,
      control = list(epsilon = 1e-14)
    )
    fit <- ridge(d$x, y, family, weights = weights, offset = d$offset, lambda = c(1, 0))
    expect_close(coef(fit)[, 2], coef(reference))
    expect_close(deviance(fit)[2], deviance(reference))
    expect_close(fit$nulldev, reference$null.deviance)
    expect_close(fitted(fit, s = 0), fitted(reference))
    expect_lte(
      oracle_glm_error(coef(fit, s = 0.123), d$x, y, family$family, 0.123, weights, d$offset),
      1e-8
    )
  }
  counts <- cbind(no = outcomes$poisson, yes = outcomes$binomial + 1)
  expect_close(
    coef(ridge(d$x, counts, "binomial", lambda = 0)),
    coef(glm(counts[, 2:1] ~ d$x, binomial, control = list(epsilon = 1e-14)))
  )
  doubled <- ridge(cbind(d$x, d$x[, 1]), outcomes$binomial, "binomial", lambda = 0)$beta
  expect_close(
    doubled[c(1, 6)],
    rep(ridge(d$x, outcomes$binomial, "binomial", lambda = 0)$beta[1] / 2, 2)
  )
})

test_that("paths and every measure agree with converged glmnet", {
  skip_if_not_installed("glmnet")
  d <- simulate_data(150, 5)
  outcomes <- simulate_outcomes(d)
  measures <- list(
    binomial = c("deviance", "class", "auc", "mse", "mae"),
    poisson = c("deviance", "mse", "mae"),
    multinomial = c("deviance", "class", "mse", "mae")
  )
  for (family in names(outcomes)) {
    for (measure in measures[[family]]) {
      arguments <- list(
        x = d$x,
        y = outcomes[[family]],
        family = family,
        weights = d$weights,
        foldid = d$foldid,
        lambda = c(3, 0.5, 0.1, 0.02),
        type.measure = measure
      )
      ours <- do.call(cv.ridge, arguments)
      theirs <- do.call(call_glmnet, c("cv.glmnet", arguments))
      for (field in c("cvm", "cvsd", "lambda.min", "lambda.1se")) {
        expect_close(ours[[field]], theirs[[field]], 1e-6)
      }
      expect_equal(ours$name, theirs$name)
    }
    expect_close(ours$glmnet.fit$dev.ratio, theirs$glmnet.fit$dev.ratio, 1e-6)
    for (type in c("link", "response")) {
      expect_close(
        predict(ours, d$x, s = 0.1, type = type),
        predict(theirs, d$x, s = 0.1, type = type),
        1e-6
      )
    }
    if (family == "poisson") {
      next
    }
    expect_equal(
      c(predict(ours, d$x, s = 0.1, type = "class")),
      c(predict(theirs, d$x, s = 0.1, type = "class"))
    )
  }
})

test_that("cross-validation of wide data equals refitting", {
  d <- simulate_data(40, 300)
  y <- simulate_outcomes(d)$multinomial
  cv <- cv.ridge(d$x, y, family = "multinomial", lambda = c(5, 0.1), foldid = d$foldid, keep = TRUE)
  out <- d$foldid == 2
  expect_close(
    cv$fit.preval[out, , ],
    predict(ridge(d$x[!out, ], y[!out], "multinomial", lambda = c(5, 0.1)), d$x[out, ])
  )
})

test_that("separable data have a finite fit at any positive penalty, and none without one", {
  d <- simulate_data(60, 3)
  y <- as.numeric(d$x[, 1] > median(d$x[, 1]))
  fit <- ridge(d$x, y, "binomial", lambda = c(1e-2, 1e-6, 1e-10))
  expect_lte(remaining_error(fit, d$x, y), 1e-8)
  expect_error(ridge(d$x, y, "binomial", lambda = 0), "No finite fit")
  expect_error(ridge(d$x, y, "binomial", lambda = 1, penalty.factor = c(0, 1, 1)), "No finite fit")
  partly <- cbind(d$x[, 2], seq_along(y) %in% which(y == 1)[1:4])
  expect_error(ridge(partly, y, "binomial", lambda = 0), "No finite fit")
})

test_that("large counts and a constant count converge", {
  d <- simulate_data(100, 4)
  y <- round(1e7 * exp(d$y))
  expect_lte(remaining_error(ridge(d$x, y, "poisson", lambda = c(1e8, 1e3, 1e-3)), d$x, y), 1e-8)
  expect_close(coef(ridge(d$x, rep(3, 100), "poisson", lambda = 1)), c(log(3), 0, 0, 0, 0))
})

test_that("unsuitable responses are refused with their cause", {
  d <- simulate_data(30, 3)
  expect_pinned({
    ridge(d$x, gl(3, 10), "binomial")
    ridge(d$x, rep(1, 30), "binomial")
    ridge(d$x, 1:30 / 4, "multinomial")
    ridge(d$x, gl(2, 15))
    ridge(d$x, c(1, -2, 3:30), "poisson")
    ridge(d$x, rep(0, 30), "poisson")
    cv.ridge(d$x, c("rare", rep("common", 29)), family = "binomial")
    cv.ridge(d$x, gl(2, 15), family = "binomial", type.measure = "auc", foldid = rep(1:6, each = 5))
    cv.ridge(d$x, d$y, type.measure = "class")
    ridge(d$x, gl(2, 15), "binomial", validation = "GCV")
  })
})

test_that("the default grid ignores a constant offset, and reaches past huge columns", {
  d <- simulate_data(150, 90)
  outcomes <- simulate_outcomes(d)
  for (family in names(outcomes)) {
    plain <- ridge(d$x, outcomes[[family]], family, nlambda = 10)
    offset <- if (family == "multinomial") outer(rep(1, 150), c(30, 0, -10)) else rep(-30, 150)
    shifted <- ridge(d$x, outcomes[[family]], family, nlambda = 10, offset = offset)
    expect_close(t(shifted$lambda), t(plain$lambda), 1e-6)
  }
  for (huge in list(1, 1:45)) {
    d$x[, huge] <- 1e5 * withr::with_seed(1, rnorm(150 * length(huge)))
    expect_gt(max(ridge(d$x, outcomes$binomial, "binomial", standardize = FALSE)$dev.ratio), 0.9)
  }
})

test_that("penalties that are tiny for the scale of the data converge", {
  withr::local_seed(1)
  x <- matrix(rnorm(400), 200) %*% matrix(rnorm(200), 2) * 5
  y <- rpois(200, exp(3 + x[, 1] / sd(x[, 1])))
  expect_close(
    fitted(ridge(x, y, "poisson", standardize = FALSE, lambda = 1e-4)),
    fitted(glm(y ~ x[, 1:2], poisson)),
    1e-6
  )
  x <- t(t(matrix(rnorm(6000), 60)) * 10^seq(0, 4, length.out = 100))
  fit <- ridge(x, gl(3, 20), "multinomial", standardize = FALSE, lambda = 1e-4)
  expect_identical(c(predict(fit, x, type = "class")), as.character(gl(3, 20)))
  fit <- ridge(state.x77, state.division, "multinomial", standardize = FALSE, lambda = 1e-7)
  expect_lt(max(abs(crossprod(scale(state.x77), matrix(residuals(fit), 50)))), 1e-2)
})

test_that("the default grid does not take a strong signal in large counts for saturation", {
  d <- simulate_data(200, 4)
  y <- withr::with_seed(1, rpois(200, exp(9 + d$x %*% c(0.5, -0.5, 0.2, 0))))
  expect_lt(min(deviance(ridge(d$x, y, "poisson"))), 2 * deviance(glm(y ~ d$x, poisson)))
})

test_that("a Hessian from a distant penalty cannot make a fit look converged", {
  lambda <- 10^seq(3, -6, length.out = 30)
  for (seed in 1:4) {
    d <- simulate_data(20, 60, seed = seed)
    wide <- t(t(d$x) * 10^seq(-2, 3, length.out = 60))
    x <- wide %*% svd(scale(wide, scale = FALSE), nv = 19)$v
    outcomes <- simulate_outcomes(d)
    for (family in names(outcomes)) {
      fit <- ridge(x, outcomes[[family]], family, lambda = lambda, standardize = FALSE)
      error <- remaining_error(fit, x, outcomes[[family]], standardize = FALSE)
      expect_lt(error, 1e-8)
    }
  }
})

test_that("a held-out count whose mean overflows has an infinite loss, and no standard error", {
  d <- simulate_data(39, 3)
  y <- simulate_outcomes(d)$poisson
  x <- cbind(replace(log1p(y), 1, 1e6), d$x)
  cv <- cv.ridge(x, y, family = "poisson", foldid = rep(1:3, 13), lambda = c(1e9, 0.1))
  expect_identical(c(cv$cvm[2], cv$cvsd[2], cv$lambda.min), c(Inf, NaN, 1e9))
})

test_that("responses that do not suit the folds, the family or the offset are refused", {
  d <- simulate_data(30, 3)
  expect_pinned({
    cv.ridge(d$x, d$foldid == 1, family = "binomial", foldid = d$foldid)
    ridge(d$x, cbind(1:30, 1), family = "poisson")
    ridge(d$x, d$y, offset = cbind(d$offset, 0))
  })
})

test_that("confusion tables and ROC curves are those of the predictions", {
  d <- simulate_data(80, 4)
  for (y in list(cut(rank(d$y + d$offset), 3), factor(d$y + d$offset > 0))) {
    cv <- cv.ridge(d$x, y, family = family_name_for(y), foldid = d$foldid)
    predicted <- factor(predict(cv, d$x, type = "class"), levels(y))
    expect_equal(
      assess(cv, newx = d$x, newy = y, type = "confusion"),
      table(Predicted = predicted, True = y)
    )
  }
  curves <- assess(cv, d$x, y, s = c(1, 0.1), type = "roc")
  area <- with(curves[[2]], sum(diff(c(0, FPR)) * TPR))
  expect_close(area, assess(cv, d$x, y, s = 0.1)$auc)
  expect_error(assess(cv.ridge(d$x, d$y), type = "roc"), "needs a fit of two classes")
})

test_that("a row far in a link's wrong tail still counts in full", {
  x <- c(seq(-2, 2, length.out = 40000), 45)
  for (link in c("cloglog", "probit")) {
    family <- binomial(link)
    y <- c(family$linkinv(x[-40001]), 0)
    weights <- c(rep(1, 40000), if (link == "cloglog") 1e-20 else 0.1)
    b <- coef(ridge(x, y, family, weights, lambda = 0))
    eta <- b[1] + b[2] * x
    # The slopes of minus the logarithms of the two shares.
    if (link == "cloglog") {
      rise <- exp(eta) / expm1(exp(eta))
      fall <- exp(eta)
    } else {
      rise <- exp(dnorm(eta, log = TRUE) - pnorm(eta, log.p = TRUE))
      fall <- exp(dnorm(eta, log = TRUE) - pnorm(-eta, log.p = TRUE))
    }
    terms <- weights * ((1 - y) * fall - y * rise) * cbind(1, x)
    expect_gt(eta[40001], 38)
    expect_lt(max(abs(colSums(terms)) / colSums(abs(terms))), 1e-7)
  }
})

test_that("an interval for a mean ends where the link's valid means do", {
  d <- data.frame(x = 1:12, y = c(1.2, 0.6, 2, 1, 3.1, 1.1, 5, 2, 9, 3, 20, 6))
  ends <- function(family, row, level) {
    fit <- ridge(y ~ x, d, family = family, lambda = 0)
    predict(fit, d[row, ], type = "response", interval = "confidence", level = level)
  }
  inverse <- ends(Gamma(), 12, 0.95)
  expect_identical(inverse[, "upr"], Inf)
  expect_true(inverse[, "lwr"] > 0 && inverse[, "lwr"] < inverse[, "fit"])
  root <- ends(quasipoisson("sqrt"), 1, 0.9999)
  expect_identical(root[, "lwr"], 0)
  expect_gt(root[, "upr"], root[, "fit"])
})

test_that("folds that share a kernel predict from their own centre", {
  d <- simulate_data(30, 100)
  y <- exp(d$y / 2)
  fit <- function(rows, ...) {
    ridge(d$x[rows, ], y[rows], Gamma("log"), lambda = c(1, 0), standardize = FALSE, ...)
  }
  held <- d$foldid == 2
  cv <- fit(TRUE, foldid = d$foldid, keep = TRUE)
  expect_close(cv$fit.preval[held, ], predict(fit(!held), d$x[held, ]))
})
