# How far the slopes `b` (intercept first) are from meeting their optimality conditions, as a share
# of the gradient's terms. `residuals` are the weighted slopes of the loss in the linear predictor.
limit_violation <- function(b, x, residuals, penalties, lower, upper) {
  slopes <- b[-1]
  stopifnot(slopes >= lower, slopes <= upper)
  x <- sweep(x, 2, colMeans(x))
  gradient <- c(crossprod(x, residuals)) + penalties * slopes
  gradient[slopes == lower] <- pmin(gradient[slopes == lower], 0)
  gradient[slopes == upper] <- pmax(gradient[slopes == upper], 0)
  sizes <- c(crossprod(abs(x), abs(residuals))) + penalties * abs(slopes)
  max(abs(gradient) / sizes, abs(sum(residuals)) / sum(abs(residuals)))
}

expect_within_limits <- function(d, y, family, lower, upper, factors = NULL, at = c(1, 8, 15, 20)) {
  fit <- ridge(
    d$x,
    y,
    family,
    d$weights,
    nlambda = 20,
    penalty.factor = factors,
    lower.limits = lower,
    upper.limits = upper
  )
  x <- as.matrix(d$x)
  penalties <- oracle_penalties(x, d$weights, TRUE, TRUE, factors, NULL)
  observed <- if (is.factor(y)) model.matrix(~ y - 1) else as.matrix(y)
  for (lambda in fit$lambda[at]) {
    b <- ridge_coefficients(fit, lambda)
    means <- matrix(predict(fit, d$x, s = lambda, type = "response"), nrow(x))
    residuals <- d$weights * (means - observed) / if (is.character(family)) 1 else means
    for (r in seq_len(ncol(b))) {
      k <- lambda * fit$penalty_ratio * penalties
      expect_lt(limit_violation(b[, r], x, residuals[, r], k, lower, upper), 1e-8)
    }
  }
}

test_that("fits meet their optimality conditions, for every family and shape", {
  for (d in list(
    simulate_data(120, 10),
    simulate_data(40, 60),
    simulate_data(30, 260),
    simulate_sparse(80, 260, 0.2)
  )) {
    p <- ncol(d$x)
    signal <- c(scale(d$y))
    lower <- rep_len(c(0, -Inf, -0.02, 0.01, 0.3), p) * c(rep(1, 5), rep(0.01, p - 5))
    upper <- rep_len(c(Inf, 0, 0.02, 1, 0.3), p) * c(rep(1, 5), rep(0.01, p - 5))
    expect_within_limits(d, d$y, "gaussian", 0, Inf)
    expect_within_limits(d, d$y, "gaussian", -0.01, 0.003)
    expect_within_limits(d, d$y + 1e3, "gaussian", lower, upper, replace(rep(1, p), 1:3, 0))
    expect_within_limits(d, cbind(d$y, -signal), "mgaussian", lower, upper)
    expect_within_limits(d, as.numeric(signal > 0), "binomial", 0, Inf)
    expect_within_limits(d, round(exp(signal)), "poisson", lower, upper)
    expect_within_limits(d, exp(signal), Gamma("log"), -0.05, 0.1)
    expect_within_limits(d, cut(rank(d$y), 3), "multinomial", 0, Inf)
  }
})

test_that("non-negative least squares is the best of all its faces, however collinear", {
  for (seed in 1:25) {
    d <- simulate_data(30, 6, seed = seed)
    x <- d$y + sweep(d$x, 2, colMeans(d$x)) * 10^-(seed %% 5)
    y <- d$y + d$offset / 3
    faces <- lapply(
      asplit(as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), 6)))[-1, ], 1),
      function(used) {
        replace(numeric(6), used, qr.coef(qr(x[, used, drop = FALSE], tol = 1e-12), y))
      }
    )
    faces <- Filter(function(b) all(b >= 0), faces)
    best <- faces[[which.min(vapply(faces, function(b) sum((y - x %*% b)^2), 0))]]
    expect_close(coef(ridge(x, y, lambda = 0, lower.limits = 0, intercept = FALSE))[-1], best)
    twice <- ridge(cbind(x, x[, 1:2]), y, lambda = 0, lower.limits = 0, intercept = FALSE)
    expect_close(fitted(twice), x %*% best)
  }
})

test_that("limits agree with glmnet's, go by name, and serve moments and Cox", {
  by_name <- ridge(
    R ~ .,
    crime,
    lambda = 3,
    lower.limits = c(X = 0.5, U1 = 0),
    upper.limits = c(Ed = 0)
  )
  lower <- replace(rep(-Inf, 13), c(13, 10), c(0.5, 0))
  upper <- replace(rep(Inf, 13), 3, 0)
  expect_identical(
    coef(by_name),
    coef(ridge(R ~ ., crime, lambda = 3, lower.limits = lower, upper.limits = upper))
  )
  expect_close(
    coef(ridge(moments(R ~ ., crime), lambda = 3, lower.limits = lower, upper.limits = upper)),
    coef(by_name)
  )
  expect_close(coef(ridge(R ~ ., crime, lower.limits = -1e3)), coef(ridge(R ~ ., crime)))
  expect_identical(unname(coef(by_name, s = Inf)[-1]), pmax(lower, 0))
  skip_if_not_installed("glmnet")
  x <- as.matrix(crime[-1])
  peer <- call_glmnet(
    "glmnet",
    x,
    crime$R,
    lambda = c(30, 1),
    lower.limits = -0.1,
    upper.limits = 0.6
  )
  expect_close(
    coef(ridge(x, crime$R, lambda = c(30, 1), lower = -0.1, upper = 0.6)),
    as.matrix(coef(peer)),
    1e-7
  )
  skip_if_not_installed("survival")
  times <- survival::Surv(crime$R, crime$S)
  held <- ridge(x[, 3:6], times, lambda = 0, upper.limits = c(Ex0 = -0.5))
  free <- ridge(x[, c(3, 5, 6)], times, lambda = 0, offset = -0.5 * x[, 4])
  expect_close(coef(held), append(c(coef(free)), -0.5, 1))
})

test_that("validation refits within the limits", {
  d <- simulate_data(60, 8)
  lambda <- c(1, 0.01)
  for (y in list(d$y, as.numeric(d$y > median(d$y)))) {
    family <- if (all(y %in% 0:1)) "binomial" else "gaussian"
    refit <- function(x, y, weights) {
      coef(ridge(x, c(y), family, weights, lambda = lambda, lower.limits = 0))
    }
    validate <- function(...) {
      ridge(d$x, y, family, d$weights, lambda = lambda, lower.limits = 0, keep = TRUE, ...)
    }
    expect_close(
      validate(foldid = d$foldid)$fit.preval,
      oracle_cv(refit, d$x, y, d$foldid, weights = d$weights)
    )
    expect_close(
      validate(validation = "LOO")$fit.preval,
      oracle_cv(refit, d$x, y, 1:60, weights = d$weights)
    )
  }
  gcv <- ridge(d$x, d$y, lambda = 0.1, lower.limits = 0, validation = "GCV")
  face <- ridge(d$x, d$y, lambda = 0.1, exclude = coef(gcv)[-1] == 0, validation = "GCV")
  expect_close(gcv$cvm, face$cvm)
  each <- cv.ridge(
    d$x,
    cbind(d$y, -d$y),
    per_response = TRUE,
    lower.limits = 0,
    foldid = d$foldid,
    lambda = lambda
  )
  expect_close(
    each$cvm[, 2],
    cv.ridge(d$x, -d$y, lower.limits = 0, foldid = d$foldid, lambda = lambda)$cvm
  )
})

test_that("limits that cross, and what they rule out, are refused", {
  fit <- ridge(R ~ ., crime, lower.limits = 0)
  expect_pinned({
    ridge(R ~ ., crime, lower.limits = c(W = 1), upper.limits = 0.5)
    ridge(R ~ ., crime, lower.limits = c(0, 0))
    ridge(R ~ ., crime, upper.limits = NA)
    ridge(R ~ ., crime, lower.limits = 0, validation = "REML")
    confint(fit, s = 1)
    coef(drop_data(fit), s = 1)
  })
})

test_that("limits that never bind leave the classes' fit as it is", {
  for (lambda in c(100, 1, 1e-3)) {
    fit <- function(...) ridge(Species ~ ., iris, family = "multinomial", lambda = lambda, ...)
    expect_close(
      predict(fit(lower.limits = -100), type = "response"),
      predict(fit(), type = "response")
    )
  }
})

test_that("large sparse data, and classes in many rows, meet their optimality conditions", {
  skip_if_emulated()
  d <- simulate_sparse(900, 400, 0.01)
  expect_within_limits(d, d$y, "gaussian", 0, Inf)
  expect_within_limits(d, cut(rank(d$y), 3), "multinomial", 0, 0.5, at = c(1, 10, 20))
  expect_within_limits(d, d$y, "gaussian", -0.1, 1, rep(0:1, c(2, 398)))
})

test_that("a huge column that comes to its limit leaves the others their digits", {
  d <- simulate_data(30, 90)
  d$x[, 1] <- 1e6 * (d$x[, 1] + d$y)
  lambda <- c(1e14, 1e12, 1e9, 10, 1, 0.01)
  limit <- coef(ridge(d$x, d$y, lambda = 1, standardize = FALSE))[2] / 2
  fit <- function(x, y, ...) {
    ridge(x, y, lambda = lambda, standardize = FALSE, lambda.units = "textbook", ...)
  }
  held <- fit(d$x, d$y, upper.limits = c(limit, rep(Inf, 89)))
  expect_close(coef(held)[-2, 5:6], coef(fit(d$x[, -1], d$y - limit * d$x[, 1]))[, 5:6])
})

test_that("conformal intervals need no spectrum, and so serve fits with limits", {
  cv <- cv.ridge(
    R ~ .,
    crime,
    lower.limits = 0,
    lambda = c(9, 3),
    foldid = rep_len(1:4, 47),
    keep = TRUE
  )
  ends <- predict(cv, crime[1:2, ], s = 3, interval = "conformal", level = 0.9)
  expect_close(ends[, "upr"] - ends[, "fit"], rep(sort(abs(cv$fit.preval[, 2] - crime$R))[44], 2))
  expect_close(predict(cv, s = 3, interval = "conformal", level = 0.9)[1:2, ], ends)
})
