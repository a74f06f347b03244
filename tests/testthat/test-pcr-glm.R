# The intercept and slopes of `glm()` on each number of an SVD's components.
oracle_pcr_glm <- function(x, y, ncomp, family, weights = rep(1, nrow(x))) {
  moments <- oracle_moments(x, weights, TRUE, sum(weights) - 1)
  z <- scale(x, moments$center, moments$sd)
  v <- svd(sqrt(weights) * z)$v
  vapply(
    0:ncomp,
    function(a) {
      used <- v[, seq_len(a), drop = FALSE]
      fit <- list(coefficients = NULL)
      for (round in 1:12) {
        fit <- suppressWarnings(glm.fit(
          cbind(1, z %*% used),
          c(y),
          weights,
          fit$coefficients,
          family = family
        ))
      }
      slopes <- used %*% fit$coefficients[-1] / moments$sd
      c(fit$coefficients[1] - sum(moments$center * slopes), slopes)
    },
    numeric(ncol(x) + 1)
  )
}

test_that("each model is glm's on the components, which every fold finds afresh", {
  for (d in list(simulate_data(120, 7), simulate_data(70, 110))) {
    noisy <- c(scale(d$y)) + d$offset
    cases <- list(
      list(binomial(), as.numeric(noisy > 0)),
      list(binomial("probit"), as.numeric(noisy > 0)),
      list(poisson(), round(exp(noisy / 2))),
      list(Gamma("log"), exp(noisy / 2))
    )
    for (case in cases) {
      family <- case[[1]]
      y <- case[[2]]
      fit <- pcr(d$x, y, 3, TRUE, weights = d$weights, foldid = d$foldid, family = family)
      expected <- oracle_pcr_glm(d$x, y, 3, family, d$weights)
      expect_close(pcr_coefficients(fit, 0:3), expected)
      expect_close(predict(fit, d$x, 0:3), family$linkinv(cbind(1, d$x) %*% expected))
      expect_close(coef(fit, 2), expected[-1, 3] * fit$scale)
      held_out <- oracle_cv(oracle_pcr_glm, d$x, y, d$foldid, 3, family, weights = d$weights)
      expect_close(matrix(fit$validation$pred, nrow(d$x)), held_out)
      deviances <- apply(held_out, 2, function(eta) {
        sum(family$dev.resids(y, family$linkinv(eta), d$weights))
      })
      expect_close(fit$validation$cvm, deviances / sum(d$weights))
      expect_close(assess(fit)$deviance, fit$validation$cvm[-1])
    }
    plain <- pcr(d$x, y, 3, TRUE, weights = d$weights)
    expect_close(scores(fit, newdata = d$x), scores(plain))
    expect_close(explvar(fit), explvar(plain))
  }
})

test_that("with all the components it is the unpenalised fit, for classes, survival and sparse data", {
  d <- simulate_sparse(150, 5, 0.5)
  classes <- cut(rank(d$y + 3 * sin(1:150)), 3, letters[1:3])
  fit <- pcr(d$x, classes, family = "multinomial", validation = "LOO", type.measure = "class")
  plain <- ridge(
    d$x,
    classes,
    "multinomial",
    lambda = 0,
    validation = "LOO",
    type.measure = "class"
  )
  expect_close(predict(fit, ncomp = 5, type = "link"), predict(plain))
  expect_identical(c(predict(fit, d$x, 5, type = "class")), c(predict(plain, d$x, type = "class")))
  expect_close(fit$validation$cvm[[6]], plain$cvm)
  skip_if_not_installed("survival")
  times <- survival::Surv(rank(-d$y + 3 * sin(1:150)), rep_len(c(1, 1, 0), 150))
  for (measure in c("deviance", "C")) {
    given <- list(d$x, times, foldid = d$foldid, offset = d$weights, type.measure = measure)
    fit <- do.call(pcr, given)
    plain <- do.call(ridge, c(given, lambda = 0))
    expect_close(coef(fit, intercept = TRUE), coef(plain))
    expect_close(fit$validation$cvm[[6]], plain$cvm)
    expect_gt(selectNcomp(fit, "onesigma"), 0)
  }
})

test_that("separation ends the sequence, and keeps the fits before it", {
  folds <- rep_len(1:5, 47)
  expect_warning(
    expect_warning(
      fit <- pcr(S ~ ., data = crime, scale = TRUE, family = "binomial", foldid = folds),
      "with 7 components, which separate `S`.*fits end at 6"
    ),
    "of some training set"
  )
  x <- as.matrix(crime[-3])
  expect_close(pcr_coefficients(fit, 0:6), oracle_pcr_glm(x, crime$S, 6, binomial()))
  separated <- suppressWarnings(glm.fit(
    cbind(1, prcomp(x, scale. = TRUE)$x[, 1:7]),
    crime$S,
    family = binomial()
  ))
  expect_lt(separated$deviance, 1e-5)
  expect_identical(unname(is.na(fit$validation$cvm)), 0:6 > fit$validation$ncomp)

  best <- which.min(fit$validation$cvm)
  within <- fit$validation$cvm - fit$validation$cvsd < fit$validation$cvm[best]
  local_null_device()
  expect_identical(selectNcomp(fit, "onesigma", plot = TRUE), min(which(within)) - 1L)
  expect_true(withr::with_seed(1, selectNcomp(fit)) %in% seq_len(best - 1))
  expect_identical(validationplot(fit), fit)
  expect_no_error(scoreplot(fit))
  expect_output(print(summary(fit)), "Binomial Deviance")
  expect_close(residuals(fit, 2), crime$S - fitted(fit, 2))
  stripped <- unserialize(serialize(drop_data(fit), NULL))
  expect_identical(predict(stripped, crime), predict(fit, crime))
  expect_pinned({
    hatvalues(fit)
    RMSEP(fit)
    confint(fit)
    fitted(stripped)
    pcr(S ~ ., 2, crime, family = "binomial", jackknife = TRUE)
  })
  skip_if_not_installed("generics")
  skip_if_not_installed("tibble")
  expect_identical(generics::tidy(fit, 2)$estimate, c(pcr_coefficients(fit, 2)))
  expect_identical(generics::glance(fit, 2)$deviance, deviance(fit, 2))
  expect_close(generics::augment(fit, crime, ncomp = 2)$.fitted, fitted(fit, 2))
  skip_if_not_installed("ggplot2")
  expect_close(ggplot2::layer_data(ggplot2::autoplot(fit), 2)$y, na.omit(fit$validation$cvm))
})

test_that("compare_models() scores a family's models by their deviance", {
  d <- simulate_data(90, 5)
  y <- round(exp(c(scale(d$y)) + d$offset / 2))
  split <- list(train = 1:70, test = 71:90)
  compared <- compare_models(d$x, y, family = "poisson", splits = list(split))
  given <- list(d$x[1:70, ], y[1:70], family = "poisson", segment.type = "consecutive")
  components <- do.call(pcr, c(given, scale = TRUE))
  cv <- do.call(cv.ridge, given)
  tested <- function(fit, ...) assess(fit, d$x[71:90, ], y[71:90], ...)$deviance
  expect_close(
    compared$deviance,
    c(
      tested(components, ncomp = 0),
      tested(cv, s = 0),
      tested(components, ncomp = which.min(components$validation$cvm) - 1),
      tested(cv, s = "lambda.min")
    )
  )
  flowers <- compare_models(Species ~ ., iris, family = "multinomial", foldid = rep_len(1:3, 150))
  expect_identical(is.na(flowers$deviance), c(FALSE, TRUE, TRUE, FALSE))
  separable <- compare_models(S ~ ., crime, family = "binomial", foldid = rep_len(1:3, 47))
  expect_identical(is.na(separable$deviance), c(FALSE, TRUE, FALSE, FALSE))
  local_null_device()
  expect_identical(plot(separable), separable)
  expect_true(all(
    compare_models(d$x, cut(rank(d$y), 3), family = "multinomial", nfolds = 3)$r2[3:4] > 0
  ))
})
