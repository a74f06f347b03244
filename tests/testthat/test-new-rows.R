# Conformal intervals, outlier distances and assessment.

d <- simulate_data(1060, 80)
x <- d$x[1:60, ]
y <- d$y[1:60]
new <- d$x[-(1:60), ]
half_width <- function(intervals) unname(intervals[1, "upr"] - intervals[1, "fit"])

test_that("a conformal interval is an order statistic of the held-out residuals", {
  foldid <- d$foldid[1:60]
  fit <- pcr(x, y, 5, foldid = foldid)
  sizes <- sort(abs(oracle_cv(oracle_pcr, x, y, foldid, 3)[, 3] - y))
  expect_close(half_width(predict(fit, new, 3, interval = "conformal")), sizes[58])
  expect_close(half_width(predict(fit, new, 3, interval = "conformal", level = 0.5)), sizes[31])

  offset <- d$offset[1:60]
  cv <- cv.ridge(x, y + offset, offset = offset, foldid = foldid)
  sizes <- sort(abs(oracle_cv(oracle_ridge, x, y, foldid, lambda = 2) - y))
  found <- predict(cv, new, s = 2, newoffset = numeric(1000), interval = "conformal")
  expect_close(half_width(found), sizes[58])
  kept <- unserialize(serialize(update(cv, keep_data = TRUE), NULL))
  expect_equal(predict(kept, new, s = 2, newoffset = numeric(1000), interval = "conformal"), found)
})

test_that("each group counts once in a conformal interval", {
  # Forty copies of one row are still one of twenty-one groups.
  rows <- c(1:20, rep(21, 40))
  fit <- pcr(x[rows, ], y[rows], 3, validation = "LOO", groups = rows)
  sizes <- sort(abs(fit$validation$pred[1:21, 1, 3] - y[1:21]))
  expect_close(half_width(predict(fit, new, interval = "conformal", level = 0.8)), sizes[18])
  cv <- cv.ridge(x[rows, ], y[rows], groups = rows, lambda = 1:2, keep = TRUE)
  sizes <- sort(abs(cv$fit.preval[1:21, 2] - y[1:21]))
  expect_close(half_width(predict(cv, new, s = 1, interval = "conformal", level = 0.8)), sizes[18])
  expect_pinned(predict(cv, new, s = 1, interval = "conformal", level = 0.99))
})

test_that("distances equal their definitions", {
  skip_if_not_installed("Matrix")
  for (scale in c(FALSE, TRUE)) {
    reference <- prcomp(x, scale. = scale, rank. = 3)
    expected <- function(rows) {
      z <- scale(rows, reference$center, reference$scale)
      scores <- z %*% reference$rotation
      cbind(
        scores^2 %*% reference$sdev[1:3]^-2,
        rowSums((z - tcrossprod(scores, reference$rotation))^2)
      )
    }
    fits <- list(
      pca(x, scale. = scale, rank. = 4),
      pca(x, center = colMeans(x), scale. = scale),
      pca(Matrix::Matrix(x, sparse = TRUE), scale. = scale, rank. = 3),
      pcr(x, y, 5, scale = scale)
    )
    for (fit in fits) {
      found <- outlier_distances(fit, new, 3)
      expect_close(as.matrix(found[1:2]), expected(new))
      expect_identical(found$outlier, found$t2 > found$t2_limit | found$q > found$q_limit)
      expect_close(as.matrix(outlier_distances(fit, ncomp = 3)[1:2]), expected(x))
    }
  }
  expect_identical(outlier_distances(fit, replace(new[1:3, ], 2, NA), 3)$outlier[2], NA)
  expect_equal(outlier_distances(pca(x), new), outlier_distances(drop_data(pca(x)), new, 58))
  expect_error(outlier_distances(pca(x), new, 59), "there are only 58")
  # Rounding flags nothing where the components span every row.
  spanned <- outlier_distances(pca(d$x[1:200, 1:6]), new[, 1:6])
  expect_identical(unique(c(spanned$q, spanned$q_limit)), 0)
})

test_that("the last ten gasoline samples lie outside a calibration on the first fifty", {
  skip_if_not_installed("pls")
  gasoline <- pls_data("gasoline")
  fit <- pcr(octane ~ NIR, 4, gasoline[1:50, ])
  expect_true(all(outlier_distances(fit, gasoline[51:60, ])$outlier))
  expect_lte(sum(outlier_distances(fit)$outlier), 2)
})

test_that("held-out distances equal refits", {
  for (scale in c(TRUE, FALSE)) {
    fit <- pcr(x, y, 4, scale = scale)
    found <- held_out_distances(fit, 4, environment())
    row <- order(calibration_folds(fit)$labels)[7]
    refit <- pcr(x[-row, ], y[-row], 4, scale = scale)
    expect_close(
      c(found$t2[7, 2], found$q[7, 2]),
      unlist(outlier_distances(refit, x[row, ], 2)[1:2])
    )
    at_row <- predict(refit, x[row, ], 2, se.fit = TRUE)
    expect_close(
      found$residuals[7, 2],
      (y[row] - at_row$fit) / sqrt(1 + (at_row$se.fit / at_row$residual.scale)^2)
    )
  }
})

test_that("flags and intervals do not depend on the scale of the weights", {
  found <- lapply(c(1, 1 / 59.9, (1 + 1e-12) / 60, 1e-3, 50), function(size) {
    fit <- pcr(x, y, 3, scale = TRUE, weights = size * d$weights[1:60] / mean(d$weights[1:60]))
    distances <- outlier_distances(fit, new)
    noise <- held_out_noise(fit, 3, environment())$variance / size
    cbind(distances$t2, distances$t2_limit, distances$q / distances$q_limit, noise)
  })
  for (other in found[-1]) {
    expect_close(other, found[[1]])
  }
})

test_that("a fit without its model frame says when its rows have changed or gone", {
  rows <- x
  fit <- pcr(rows, y, 3, model = FALSE)
  expect_equal(outlier_distances(fit, new), outlier_distances(pcr(x, y, 3), new))
  rows <- 3 * x
  expect_error(outlier_distances(fit, new), "cannot be found again", class = "pcridge_error_rows")
  rm(rows)
  expect_warning(drop_data(fit), "keeps no limits")
})

test_that("intervals and limits hold their levels on new rows of wide data", {
  skip_if_emulated()
  rates <- vapply(
    1:30,
    function(seed) {
      d <- simulate_data(350, 300, seed = seed)
      x <- d$x[1:50, ]
      y <- d$y[1:50]
      covered <- function(fit, ...) {
        limits <- predict(fit, d$x[-(1:50), ], ...)
        mean(d$y[-(1:50)] > limits[, "lwr"] & d$y[-(1:50)] < limits[, "upr"])
      }
      fit <- pcr(x, y, 40, scale = TRUE, validation = "CV")
      cv <- cv.ridge(x, y)
      c(
        covered(fit, ncomp = 40, interval = "prediction"),
        covered(fit, ncomp = 4, interval = "conformal"),
        covered(cv, s = 1e-6, interval = "prediction"),
        covered(cv, s = "lambda.min", interval = "prediction"),
        covered(cv, s = "lambda.min", interval = "conformal"),
        1 - mean(outlier_distances(fit, d$x[-(1:50), ], 6)$outlier)
      )
    },
    numeric(6)
  )
  expect_gte(min(rowMeans(rates)), 0.93)
  expect_lte(max(rowMeans(rates)), 0.98)
})

test_that("a fit without its rows still gives intervals and distances", {
  reloaded <- function(fit) unserialize(serialize(fit, NULL))
  fit <- pcr(x, y, 5, scale = TRUE, validation = "CV", weights = d$weights[1:60])
  stripped <- reloaded(drop_data(drop_data(fit)))
  for (interval in c("confidence", "prediction", "conformal")) {
    expect_close(
      predict(stripped, new, 3, interval = interval),
      predict(fit, new, 3, interval = interval)
    )
  }
  expect_equal(outlier_distances(stripped, new, 3, 0.99), outlier_distances(fit, new, 3, 0.99))
  expect_equal(logLik(stripped), logLik(fit))
  components <- pca(x, rank. = 3)
  expect_equal(
    outlier_distances(reloaded(drop_data(components)), new),
    outlier_distances(components, new)
  )
  expect_pinned(
    {
      outlier_distances(stripped, new, level = 0.97)
      outlier_distances(reloaded(components), new)
      outlier_distances(pcr(moments(R ~ ., crime)), crime)
    },
    "pcridge_error_rows"
  )
  expect_error(outlier_distances(fit, new, level = 0.05), "Use 0.95")
})

test_that("`assess()` gives glmnet's measures", {
  skip_if_not_installed("glmnet")
  responses <- list(
    gaussian = d$y,
    binomial = d$y > median(d$y),
    poisson = round(exp(scale(d$y)[, 1])),
    multinomial = cut(rank(d$y), 3)
  )
  for (family in names(responses)) {
    y <- responses[[family]]
    fit <- ridge(x, y[1:60], family, lambda = c(5, 1))
    found <- assess(fit, new, y[-(1:60)], weights = d$weights[-(1:60)])
    expected <- glmnet::assess.glmnet(
      predict(fit, new),
      newy = y[-(1:60)],
      weights = d$weights[-(1:60)],
      family = family
    )
    expect_close(as.matrix(found[names(expected)]), do.call(cbind, expected))
    cv <- cv.ridge(x, y[1:60], family = family, foldid = d$foldid[1:60], lambda = c(5, 1))
    expect_close(assess(cv, s = cv$lambda)[[2]], cv$cvm)
  }
})

test_that("`assess()` gives a calibration's figures", {
  fit <- pcr(x, cbind(a = y, b = x[, 1]), 4, validation = "CV")
  observed <- new[, 1]
  predicted <- predict(fit, new, 3)[, "b", 1]
  errors <- predicted - observed
  found <- assess(fit, rbind(new, NA), cbind(a = d$y[-(1:60)], b = observed)[c(1:1000, 1), ], 2:3)
  expect_identical(found$response, c("a", "b", "a", "b"))
  expect_close(
    unlist(found[4, c("ncomp", "r2", "bias", "sep", "rpd", "slope")]),
    c(
      3,
      1 - mean(errors^2) / mean((observed - mean(observed))^2),
      mean(errors),
      sd(errors),
      sd(observed) / sd(errors),
      coef(lm(predicted ~ observed))[2]
    )
  )
  expect_close(assess(fit)$rmse, RMSEP(fit, "CV", intercept = FALSE)$val)
  expect_pinned({
    assess(pcr(x, y, 2))
    assess(ridge(x, y))
    assess(fit, s = 1)
  })
})

test_that("the plots show new rows, distances and ridge fits", {
  local_null_device()
  fit <- pcr(x, y, 4)
  far <- 5 * new[1:3, ]
  expect_close(scoreplot(fit, newdata = far), predict(fit, far, type = "scores")[, 1:2])
  expect_true(all(findInterval(range(scores(fit)[, 1]), par("usr")[1:2]) == 1))
  expect_identical(dim(scoreplot(drop_data(fit), 1:3, "numbers", newdata = far)), c(3L, 3L))
  distances <- outlier_distances(fit, rbind(far, new[1:5, ]))
  expect_identical(plot(distances, main = "New rows"), distances)

  cv <- cv.ridge(x, y, keep = TRUE)
  expect_close(predplot(cv), cbind(y, cv$fit.preval[, cv$index[2]]))
  expect_close(
    predplot(cv, s = 1, newdata = new, newy = d$y[-(1:60)])[, 2],
    predict(cv, new, s = 1)
  )
  expect_close(coefplot(cv, s = 1:2, se.whiskers = TRUE), coef(cv, 1:2)[-1, ])
  skip_if_not_installed("ggplot2")
  expect_close(ggplot2::layer_data(ggplot2::autoplot(distances), 3)$y^2, distances$q)
})
