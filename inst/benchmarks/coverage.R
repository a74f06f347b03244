# How often 95% intervals hold new rows, and limits at that level flag them, after tuning. Each
# figure is the mean over seeded data sets, with 500 new rows each.
draw_setting <- function(n, p, kind, seed) {
  set.seed(seed)
  all <- n + 500L
  heavy <- kind == "heavy tails"
  x <- if (kind == "chain") chained(all, p) else factor_data(all, p, seed)$x
  if (heavy) {
    x <- x / sqrt(rchisq(all, 4) / 4)
  }
  signal <- c(x %*% rnorm(p)) / sqrt(p)
  noise <- if (heavy) rt(all, 3) / sqrt(3) else rnorm(all)
  list(
    x = x,
    y = signal + noise * if (kind == "little noise") 0.02 else 1,
    fitted = seq_len(all) <= n
  )
}

rates_in <- function(d) {
  x <- d$x[d$fitted, ]
  y <- d$y[d$fitted]
  new <- d$x[!d$fitted, ]
  covered <- function(fit, ...) {
    limits <- predict(fit, new, ...)
    mean(d$y[!d$fitted] >= limits[, "lwr"] & d$y[!d$fitted] <= limits[, "upr"])
  }
  by_pcr <- pcr(x, y, min(ncol(x), 30L), scale = TRUE, validation = "CV")
  ncomp <- which.min(by_pcr$validation$PRESS)
  by_ridge <- cv.ridge(x, y)
  c(
    pcr_prediction = covered(by_pcr, ncomp, interval = "prediction"),
    pcr_conformal = covered(by_pcr, ncomp, interval = "conformal"),
    ridge_prediction = covered(by_ridge, "lambda.min", interval = "prediction"),
    ridge_conformal = covered(by_ridge, "lambda.min", interval = "conformal"),
    pcr_flagged = mean(outlier_distances(by_pcr, new, ncomp)$outlier),
    pca_flagged = mean(outlier_distances(pca(x, rank. = 3L), new)$outlier)
  )
}

cat("\nPercentages of new rows covered, and flagged\n")
for (shape in list(c(500L, 20L), c(100L, 80L), c(50L, 400L), c(150L, 2000L))) {
  for (kind in c("factors", "chain", "heavy tails", "little noise")) {
    rates <- vapply(
      1:40,
      function(seed) rates_in(draw_setting(shape[1L], shape[2L], kind, seed)),
      numeric(6L)
    )
    row <- data.frame(shape = paste(shape, collapse = " x "), kind, t(100 * rowMeans(rates)))
    cat(sprintf("%-12s %-14s", row$shape, kind), sprintf("%5.1f", unlist(row[-(1:2)])), "\n")
    record("coverage", row)
  }
}

heading("Intervals for 10,000 new rows, beside the fit")
for (shape in list(c(5000L, 100L), c(100000L, 100L), c(10000L, 500L), c(1000L, 1000L))) {
  d <- factor_data(shape[1L] + 10000L, shape[2L])
  new <- d$x[1:10000, ]
  d <- list(x = d$x[-(1:10000), ], y = d$y[-(1:10000)])
  # Against least squares by R's own QR, or the penalised normal equations.
  standard_errors <- function(x, new, penalties) {
    sqrt(colSums(
      backsolve(
        chol(crossprod(cbind(1, x)) + diag(c(0, penalties))),
        t(cbind(1, new)),
        transpose = TRUE
      )^2
    ))
  }
  error_of <- function(found, expected) {
    relative_error(found$se.fit / found$residual.scale, expected)
  }
  fit <- ridge(d$x, d$y)
  s <- fit$lambda[60L]
  race(
    "ridge, intervals",
    shape_label(d$x),
    function() {
      # Each call decomposes the data, as the first does.
      held <- pcridge:::held_by(fit)
      held$spectrum <- NULL
      predict(fit, new, s = s, interval = "prediction", se.fit = TRUE)
    },
    list(fit = function() ridge(d$x, d$y)),
    function(found) error_of(found, standard_errors(d$x, new, s * fit$penalty_ratio * fit$scale^2)),
    1 / 3
  )
  fit <- pcr(d$x, d$y, 20L, scale = TRUE)
  race(
    "pcr, intervals",
    shape_label(d$x),
    function() predict(fit, new, interval = "prediction", se.fit = TRUE),
    list(fit = function() pcr(d$x, d$y, 20L, scale = TRUE)),
    function(found) {
      error_of(
        found,
        standard_errors(unclass(scores(fit)), predict(fit, new, type = "scores"), numeric(20L))
      )
    },
    1 / 3
  )
}
