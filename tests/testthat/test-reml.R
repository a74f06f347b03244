# Minus the restricted log-likelihood at the textbook penalty k, from the rows' covariance.
oracle_reml <- function(k, z, y, fixed = matrix(1, length(y))) {
  contrasts <- qr.Q(qr(fixed), complete = TRUE)[, -seq_len(ncol(fixed))]
  covariance <- tcrossprod(crossprod(contrasts, z)) / k + diag(ncol(contrasts))
  left <- crossprod(contrasts, y)
  variance <- sum(left * solve(covariance, left)) / length(left)
  (length(left) * (1 + log(2 * pi * variance)) + c(determinant(covariance)$modulus)) / 2
}

textbook_reml <- function(x, y, ...) {
  ridge(x, y, validation = "REML", lambda.units = "textbook", standardize = FALSE, ...)
}

test_that("the criterion is the restricted likelihood, and `lambda.min` its optimum", {
  for (d in list(simulate_data(60, 8), simulate_data(50, 70), simulate_data(41, 40))) {
    fit <- textbook_reml(
      d$x,
      d$y,
      weights = d$weights,
      penalty.factor = c(0, rep(1, ncol(d$x) - 1))
    )
    roots <- sqrt(d$weights)
    criterion <- function(place) {
      oracle_reml(exp(place), roots * d$x[, -1], roots * d$y, roots * cbind(1, d$x[, 1]))
    }
    some <- c(5, 30, 50)
    expect_close(fit$cvm[some], vapply(log(fit$lambda[some]), criterion, 0))
    best <- log(fit$lambda.min)
    expect_lt(abs(criterion(best + 1e-4) - criterion(best - 1e-4)) / 2e-4, 1e-6)
    expect_identical(c(fit$lambda.1se, min(fit$cvm)), c(fit$lambda.min, fit$cvm[fit$index[1]]))
  }
})

test_that("variances, effects and heritability are those of rrBLUP", {
  skip_if_not_installed("rrBLUP")
  d <- simulate_data(80, 150)
  fit <- textbook_reml(d$x, d$y, penalty.factor = c(0, rep(1, 149)))
  peer <- rrBLUP::mixed.solve(d$y, Z = d$x[, -1], X = cbind(1, d$x[, 1]))
  expect_close(fit$lambda.min, peer$Ve / peer$Vu, 1e-4)
  expect_close(coef(fit), c(peer$beta, peer$u), 1e-4)
  # rrBLUP rounds pi, which enters once for each of the 78 contrasts.
  expect_close(min(fit$cvm), 78 / 2 * log(pi / 3.14159) - peer$LL)
  genetic <- peer$Vu * sum(apply(d$x[, -1], 2, var)) * 79 / 80
  expect_close(summary(fit)$variances$variance, c(genetic, peer$Ve), 1e-4)
  expect_close(summary(fit)$heritability, genetic / (genetic + peer$Ve), 1e-4)
})

test_that("penalties, variances and degrees of freedom are mgcv's, with blocks too", {
  skip_if_not_installed("mgcv")
  d <- simulate_data(150, 13, seed = 4)
  d$y <- d$y + d$x[, 2:5] %*% c(2, -1, 3, 1)
  for (labels in list(rep(1, 12), rep(1:3, each = 4))) {
    penalties <- lapply(unique(labels), function(block) diag(as.numeric(labels == block)))
    peer <- mgcv::gam(
      y ~ u + z,
      data = list(y = d$y, u = d$x[, 1], z = d$x[, -1]),
      weights = d$weights,
      paraPen = list(z = penalties),
      method = "REML",
      control = list(newton = list(conv.tol = 1e-10))
    )
    fit <- textbook_reml(
      d$x,
      d$y,
      weights = d$weights,
      penalty.factor = c(0, rep(1, 12)),
      blocks = c(1, labels)
    )
    expect_close(fit$blocks$lambda / peer$sp, rep(1, length(penalties)), 1e-5)
    expect_close(coef(fit), coef(peer), 1e-6)
    expect_close(fit$blocks$df, rowsum(peer$edf[-1], c(1, labels)), 1e-6)
    variances <- summary(fit)$variances$variance
    spreads <- rowsum(oracle_moments(d$x, d$weights, TRUE, sum(d$weights))$sd[-1]^2, labels)
    expect_close(variances, c(spreads / peer$sp, 1 / mean(d$weights)) * peer$reml.scale, 1e-5)
  }
})

test_that("an optimum at zero or infinity is reported as such", {
  d <- simulate_data(40, 5)
  noise <- residuals(lm(d$y ~ d$x))
  null <- ridge(d$x, noise + 3, validation = "REML")
  expect_identical(c(null$lambda.min, summary(null)$heritability), c(Inf, 0))
  expect_identical(unname(coef(null)[-1]), numeric(5))
  expect_close(predict(unserialize(serialize(null, NULL)), d$x), rep(3, 40))
  expect_close(sigma(null), sd(noise))
  expect_output(print(null), "at infinity")
  local_null_device()
  expect_no_error(plot(null))
  expect_no_error(plot(null$glmnet.fit, label = TRUE))

  exact <- ridge(d$x, d$x %*% (1:5), validation = "REML")
  expect_identical(c(exact$lambda.min, summary(exact)$heritability), c(0, 1))
  expect_close(coef(exact)[-1], 1:5)
  expect_output(print(summary(exact)), "at zero")
  wide <- simulate_data(30, 60)$x
  leading <- svd(scale(wide, scale = FALSE))$u[, 1]
  expect_identical(textbook_reml(wide, leading)$lambda.min, 0)

  nearly <- textbook_reml(d$x, d$x %*% (1:5) + 1e-7 * noise)
  expect_close(nearly$lambda.min, 1e-14 * sum(noise^2) / 34 / mean((1:5)^2), 1e-6)
  absent <- ridge(
    d$x,
    residuals(lm(d$y ~ d$x[, 4:5])) + 0,
    validation = "REML",
    blocks = c(1, 1, 1, 2, 2),
    exclude = 1:3
  )
  expect_identical(absent$blocks$lambda, c(Inf, Inf))
})

test_that("moments give the same, and several responses share one penalty", {
  summarised <- moments(R ~ ., crime, weights = Age)
  for (blocks in list(NULL, rep_len(1:2, 13))) {
    fit <- ridge(summarised, validation = "REML", blocks = blocks)
    by_rows <- ridge(R ~ ., crime, weights = Age, validation = "REML", blocks = blocks)
    expect_close(coef(fit), coef(by_rows), 1e-6)
    expect_close(summary(fit)$variances$variance, summary(by_rows)$variances$variance, 1e-6)
  }
  d <- simulate_data(40, 6, 2)
  both <- function(place) sum(apply(d$y, 2, oracle_reml, k = exp(place), z = d$x))
  expect_close(
    log(textbook_reml(d$x, d$y)$lambda.min),
    optimize(both, c(-5, 9), tol = 1e-9)$minimum,
    1e-6
  )
})

test_that("`df` gives the penalties with those degrees of freedom", {
  for (d in list(simulate_data(50, 8), simulate_data(20, 45))) {
    wanted <- c(2, 2.001, 4.5, 8.999)
    factors <- c(0, rep(1, ncol(d$x) - 1))
    fit <- ridge(d$x, d$y, df = rev(wanted), weights = d$weights, penalty.factor = factors)
    hat <- function(lambda) {
      unit <- oracle_ridge(
        d$x,
        diag(nrow(d$x)),
        lambda * fit$penalty_ratio / sum(d$weights),
        d$weights,
        penalty.factor = factors
      )
      sum(diag(cbind(1, d$x) %*% unit))
    }
    expect_close(vapply(fit$lambda, hat, 0), wanted)
  }
  expect_close(coef(ridge(R ~ ., crime, df = 14)), coef(lm(R ~ ., crime)))
  counts <- ridge(N ~ Ed + W + X, crime, family = "poisson", df = c(1, 2.5, 4))
  expect_close(47 - vapply(counts$lambda, function(s) df.residual(counts, s = s), 0), c(1, 2.5, 4))
  expect_pinned({
    ridge(R ~ ., crime, df = 15)
    ridge(S ~ Ed + W, crime, family = "binomial", df = 0.5)
    ridge(R ~ ., crime, df = 3, lambda = 1)
    ridge(S ~ ., crime, family = "binomial", validation = "REML")
    ridge(R ~ ., crime, validation = "REML", nfolds = 5)
    RMSEP(ridge(R ~ ., crime, validation = "REML"))
  })
})
