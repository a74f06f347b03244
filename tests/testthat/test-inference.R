d <- simulate_data(60, 5, q = 2)
frame <- data.frame(d$x, y = d$y[, 1], w = d$weights, o = d$offset / 4)
frame$count <- withr::with_seed(1, rpois(60, exp(frame$x1 / 4)))
frame$class <- frame$y + frame$o * 8 > median(frame$y)
new <- data.frame(simulate_data(7, 5, seed = 2)$x, o = 0.1)

expect_like_model <- function(fit, reference, ...) {
  for (generic in list(df.residual, logLik, AIC, BIC, hatvalues, cooks.distance)) {
    expect_close(generic(fit, ...), generic(reference))
  }
  # Old versions of R take a glm's rstandard() and sigma() from its deviance.
  expect_close(
    rstandard(fit, ...),
    if (inherits(reference, "glm")) rstandard(reference, type = "pearson") else rstandard(reference)
  )
  expect_close(
    sigma(fit, ...),
    if (inherits(reference, "glm")) sqrt(summary(reference)$dispersion) else sigma(reference)
  )
  testthat::expect_identical(names(hatvalues(fit, ...)), names(hatvalues(reference)))
  testthat::expect_identical(family(fit)$family, family(reference)$family)
}

test_that("fits that shrink and drop nothing give lm's inference", {
  for (formula in c(y ~ x1 + x2 + x3 + x4 + x5 + offset(o), y ~ x1 + x2 + x3 + x4 + x5 - 1)) {
    centred <- attr(terms(formula), "intercept") == 1
    frame$w[4] <- 0
    reference <- lm(formula, frame, weights = w)
    by_ridge <- ridge(formula, frame, weights = w, lambda = c(1, 0))
    by_pcr <- pcr(formula, data = frame, weights = w, scale = TRUE, center = centred)
    expect_like_model(by_ridge, reference, s = 0)
    expect_like_model(by_pcr, reference, ncomp = 5)
    kept <- if (centred) 1:6 else 2:6
    expect_close(vcov(by_ridge, s = 0)[kept, kept], vcov(reference))
    expect_close(vcov(by_pcr, units = "original", intercept = centred), vcov(reference))
    expect_equal(confint(by_ridge, level = 0.9, s = 0)[kept, ], confint(reference, level = 0.9))
    expect_equal(confint(by_pcr, units = "original", intercept = centred), confint(reference))
    expect_close(model.matrix(by_ridge), model.matrix(reference))
    for (interval in c("none", "confidence", "prediction")) {
      expected <- suppressWarnings(predict(reference, new, interval = interval, se.fit = TRUE))
      expect_equal(predict(by_ridge, new, s = 0, interval = interval, se.fit = TRUE), expected)
      expect_equal(predict(by_pcr, new, interval = interval, se.fit = TRUE), expected)
    }
    expected <- suppressWarnings(predict(reference, interval = "prediction"))[-4, ]
    expect_close(predict(by_ridge, s = 0, interval = "prediction")[-4, ], expected)
    expect_close(predict(by_pcr, interval = "prediction")[-4, ], expected)
  }
})

test_that("PCR is least squares on its scores, in the units of its coefficients", {
  fit <- pcr(d$x, d$y[, 1], scale = TRUE)
  reference <- lm(y ~ ., data.frame(unclass(scores(fit))[, 1:2], y = d$y[, 1]))
  expect_like_model(fit, reference, ncomp = 2)
  expect_close(
    predict(fit, new, 2, interval = "prediction"),
    predict(reference, data.frame(predict(fit, new, type = "scores")), interval = "prediction")
  )
  expect_close(rowMeans(confint(fit, ncomp = 2)), coef(fit, 2))
  expect_close(
    confint(fit, "x2", ncomp = 2) %*% c(-1, 1) / 2,
    qt(0.975, 57) * sqrt(vcov(fit, 2)[2, 2])
  )
  expect_close(sigma(fit, ncomp = 0), sd(d$y[, 1]))
  expect_identical(dim(AIC(fit, reference)), c(2L, 2L))
})

test_that("unpenalised classes and counts give glm's inference", {
  control <- list(epsilon = 1e-15)
  frame$trials <- 1 + frame$count
  frame$w <- rep(1:2, 30)
  cases <- list(
    list(count ~ x1 + x2 + offset(o), poisson()),
    list(class ~ x1 + x2 + x3, binomial()),
    list(cbind(count, trials) ~ x1 + x2, binomial())
  )
  for (case in cases) {
    reference <- glm(case[[1]], case[[2]], frame, w, control = control)
    # glm's weights are those of its last step but one.
    reference <- glm(case[[1]], case[[2]], frame, w, start = coef(reference), control = control)
    fit <- ridge(case[[1]], frame, family = case[[2]], weights = w, lambda = 0)
    expect_like_model(fit, reference)
    expect_close(rstandard(fit, type = "deviance"), rstandard(reference, type = "deviance"))
    expect_close(vcov(fit), vcov(reference))
    expect_close(confint(fit), confint.default(reference))
    link <- predict(reference, new, se.fit = TRUE)
    found <- predict(fit, new, type = "response", interval = "confidence", se.fit = TRUE)
    expect_close(
      found$fit,
      case[[2]]$linkinv(link$fit + link$se.fit %o% qnorm(c(0.5, 0.025, 0.975)))
    )
    expect_length(predict(fit, new[0, ], type = "response", interval = "confidence"), 0)
    expect_close(found$se.fit, predict(reference, new, type = "response", se.fit = TRUE)$se.fit)
  }
})

test_that("ridge has mgcv's posterior covariance and degrees of freedom", {
  skip_if_not_installed("mgcv")
  factors <- c(0, 1, 2, 0.5, 1)
  responses <- list(gaussian = frame$y, binomial = frame$class, poisson = frame$count)
  for (family in names(responses)) {
    data <- list(x = d$x, y = responses[[family]], w = round(d$weights) + 1)
    fit <- ridge(
      d$x,
      data$y,
      family,
      data$w,
      lambda = 7,
      penalty.factor = factors,
      lambda.units = "textbook"
    )
    reference <- mgcv::gam(
      y ~ x,
      family,
      data,
      weights = w,
      paraPen = list(x = list(diag(factors * fit$scale^2), sp = 7)),
      control = list(epsilon = 1e-14)
    )
    expect_close(vcov(fit), reference$Vp)
    expect_close(df.residual(fit), df.residual(reference))
    expect_close(hatvalues(fit), reference$hat)
    expect_close(AIC(fit), AIC(reference))
    expect_close(
      predict(fit, new, se.fit = TRUE)$se.fit,
      predict(reference, list(x = as.matrix(new[1:5])), se.fit = TRUE)$se.fit
    )
  }
})

# The inverse of the whole penalised Hessian, with the classes' coefficients summing to zero.
oracle_covariance <- function(fit, x, weights, factors, curvature) {
  x <- cbind(1, as.matrix(x))
  classes <- max(1, length(fit$classnames) * is.list(fit$beta))
  contrasts <- if (classes > 1) contr.poly(classes) else 1
  blocks <- lapply(seq_len(nrow(x)), function(i) {
    kronecker(weights[i] * crossprod(contrasts, curvature(i) %*% contrasts), tcrossprod(x[i, ]))
  })
  penalty <- kronecker(diag(NCOL(contrasts)), diag(c(0, fit$lambda * factors * fit$scale^2)))
  expand <- kronecker(contrasts, diag(ncol(x)))
  expand %*% solve(Reduce(`+`, blocks) + penalty, t(expand))
}

test_that("wide and sparse data keep the prior in the directions that their rows lack", {
  skip_if_not_installed("Matrix")
  wide <- simulate_data(24, 40, q = 3)
  x <- wide$x * (abs(wide$x) > 1)
  rows <- simulate_data(5, 40, seed = 3)$x
  responses <- list(
    gaussian = wide$y[, 1],
    binomial = rep(0:1, 12),
    multinomial = factor(rep(1:3, 8))
  )
  for (family in names(responses)) {
    for (factors in list(rep(1, 40), c(0, rep(1:3, 13)))) {
      given <- if (factors[1] == 0) Matrix::Matrix(x, sparse = TRUE) else x
      fit <- ridge(
        given,
        responses[[family]],
        family,
        wide$weights,
        lambda = 3,
        penalty.factor = factors,
        lambda.units = "textbook"
      )
      means <- matrix(fitted(fit), 24)
      expected <- oracle_covariance(fit, x, wide$weights, factors, function(i) {
        if (family == "gaussian") 1 else diag(means[i, ], ncol(means)) - tcrossprod(means[i, ])
      })
      expected <- expected * if (family == "gaussian") sigma(fit)^2 else 1
      expect_close(vcov(fit), expected)
      expect_close(
        vcov(fit, units = "scaled")[2:41, 2],
        expected[2:41, 2] * fit$scale * fit$scale[1]
      )
      if (requireNamespace("tibble", quietly = TRUE)) {
        expect_close(tidy.pcridge_ridge(fit, conf.int = TRUE)$std.error, sqrt(diag(expected)))
      }
      at <- kronecker(diag(ncol(means)), cbind(1, rows))
      expect_close(c(predict(fit, rows, se.fit = TRUE)$se.fit), sqrt(rowSums(at %*% expected * at)))
    }
  }
  # By the delta method, for the first row's chance of the second class.
  found <- predict(fit, rows, type = "response", interval = "confidence", se.fit = TRUE)
  shares <- found$fit[1, "fit", ]
  gradient <- kronecker(shares[2] * (c(0, 1, 0) - shares), c(1, rows[1, ]))
  expect_close(found$se.fit[1, 2], sqrt(gradient %*% expected %*% gradient))
  expect_close(
    logLik(fit) - logLik(update(fit, lambda = 30)),
    (deviance(fit, 30) - deviance(fit)) / 2
  )
})

test_that("several responses, moments and reloaded fits give the same inference", {
  frame$y2 <- d$y[, 2]
  formula <- cbind(y, y2) ~ x1 + x2 + x3
  both <- ridge(formula, frame, lambda = 0)
  reference <- lm(formula, frame)
  expect_equal(vcov(both), vcov(reference))
  expect_equal(sigma(both), sigma(reference))
  second <- lm(y2 ~ x1 + x2 + x3, frame)
  expect_close(
    predict(both, new, interval = "confidence")[,, "y2"],
    predict(second, new, interval = "confidence")
  )
  expect_close(rstandard(both)[, "y2"], rstandard(second))
  expect_close(vcov(ridge(moments(formula, frame), lambda = 0)), vcov(reference))

  formula <- y ~ I(x1 + 1e4) + x2 + x3
  parts <- c(
    moments(formula, frame[1:25, ], weights = w),
    moments(formula, frame[-(1:25), ], weights = w)
  )
  answers <- function(fit, ...) {
    c(confint(fit, ...), logLik(fit, ...), predict(fit, new, ..., interval = "prediction"))
  }
  whole <- ridge(formula, frame, weights = w, lambda = 1:2)
  expect_close(answers(ridge(parts, lambda = 1:2), s = 1.5), answers(whole, s = 1.5))
  expect_close(
    answers(pcr(parts), ncomp = 2),
    answers(pcr(formula, data = frame, weights = w), ncomp = 2)
  )
  reloaded <- unserialize(serialize(whole, NULL))
  expect_close(answers(reloaded, s = 1.5, x = frame, weights = frame$w), answers(whole, s = 1.5))
  expect_pinned(
    {
      sigma(reloaded, s = 1)
      hatvalues(ridge(parts, lambda = 1))
    },
    "pcridge_error_rows"
  )
})

test_that("incomplete rows come back as NA", {
  frame$x1[3] <- new$x2[2] <- NA
  for (fit in list(
    ridge(y ~ x1 + x2, frame, na.action = na.exclude, lambda = 1),
    pcr(y ~ x1 + x2, data = frame, na.action = na.exclude)
  )) {
    expect_identical(which(is.na(cooks.distance(fit))), c(`3` = 3L))
    expect_identical(unname(which(is.na(predict(fit, interval = "confidence")[, 2]))), 3L)
    expect_identical(unname(which(is.na(predict(fit, new, se.fit = TRUE)$se.fit))), 2L)
  }
})

test_that("the tidiers carry the same numbers", {
  skip_if_not_installed("generics")
  skip_if_not_installed("tibble")
  cv <- cv.ridge(y ~ x1 + x2 + x3, frame)
  fit <- pcr(y ~ x1 + x2 + x3, data = frame, scale = TRUE)
  limits <- c("conf.low", "conf.high")
  expect_close(unlist(generics::tidy(cv, conf.int = TRUE)[limits]), confint(cv))
  expect_close(
    unlist(generics::tidy(fit, 1:2, conf.int = TRUE, conf.level = 0.8)[5:8, limits]),
    confint(fit, level = 0.8, ncomp = 2, units = "original", intercept = TRUE)
  )
  for (model in list(cv, fit)) {
    table <- generics::augment(model, newdata = frame, interval = "prediction", se_fit = TRUE)
    expected <- predict(model, frame, interval = "prediction", se.fit = TRUE)
    expect_close(
      as.matrix(table[c(".fitted", ".lower", ".upper", ".se.fit", ".resid")]),
      cbind(expected$fit, expected$se.fit, frame$y - expected$fit[, 1])
    )
    expect_close(unlist(generics::glance(model)[c("sigma", "BIC")]), c(sigma(model), BIC(model)))
  }
  expect_true(is.na(generics::glance(drop_data(cv))$AIC))
})

test_that("what has no answer is refused with its cause", {
  path <- ridge(d$x, frame$y)
  classes <- ridge(d$x, gl(3, 20), "multinomial", lambda = 1)
  wide <- simulate_data(10, 30)
  expect_pinned({
    confint(path)
    confint(path, "x9", s = 1)
    predict(path, d$x, s = 1, interval = "confidence", level = 95)
    predict(path, d$x, s = 1, interval = "conformal")
    predict(classes, d$x, interval = "prediction")
    predict(classes, d$x, type = "class", se.fit = TRUE)
    cooks.distance(classes)
    AIC(path, classes, s = 1)
    logLik(pcr(d$x, d$y))
    predict(pcr(d$x, d$y), d$x, 1:2, se.fit = TRUE)
    confint(ridge(wide$x, wide$y, lambda = 0))
  })
})
