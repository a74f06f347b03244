# The data range of the last panel, without R's margin of 4%.
plotted_range <- function(code, axis = 2) {
  force(code)
  limits <- graphics::par("usr")[2 * axis - 1:0]
  limits + c(1, -1) * diff(limits) * 0.04 / 1.08
}

fit <- withr::with_seed(1, pcr(R ~ ., 6, crime, scale = TRUE, validation = "CV", jackknife = TRUE))
cv <- withr::with_seed(1, cv.ridge(R ~ ., crime))

test_that("each plot spans the values that it stands for", {
  local_null_device()
  expect_equal(plotted_range(validationplot(fit, "MSEP")), range(MSEP(fit)$val))
  expect_equal(
    plotted_range(plot(fit, "validation", val.type = "R2", newdata = crime)),
    range(R2(fit, "train")$val)
  )
  expect_equal(plotted_range(plot(fit, ncomp = 4)), range(fit$validation$pred[,, 4]))
  expect_equal(
    plotted_range(predplot(fit, newdata = crime[1:9, ], labels = "names"), 1),
    range(crime$R[1:9])
  )
  expect_equal(plotted_range(coefplot(fit, ncomp = 1:3)), range(coef(fit, 1:3)))
  expect_equal(
    plotted_range(coefplot(fit, se.whiskers = TRUE))[2],
    max(coef(fit) + sqrt(var.jack(fit)))
  )
  expect_equal(plotted_range(plot(scores(fit), comps = 2:3, col = 2)), range(fit$scores[, 3]))
  expect_equal(plotted_range(scoreplot(pca(crime), comps = 1)), range(pca(crime)$x[, 1]))
  expect_equal(plotted_range(plot(loadings(fit))), range(fit$loadings[, 1:2]))
  expect_equal(plotted_range(loadingplot(fit, labels = 13:1 * 10), 1), c(130, 10))
  expect_equal(plotted_range(loadingplot(fit, scatter = TRUE, ylim = c(-2, 2))), c(-2, 2))
  expect_equal(corrplot(fit, ploty = TRUE), cor(crime[c(2:14, 1)], fit$scores[, 1:2]))
  expect_equal(biplot(fit, which = "loadings")[[2]], fit$Yloadings[, 1:2, drop = FALSE])
  expect_equal(plotted_range(selectNcomp(fit, plot = TRUE)), range(RMSEP(fit, "CV")$val))
  expect_equal(plotted_range(plot(cv)), range(cv$cvlo, cv$cvup))
  expect_equal(plotted_range(validationplot(cv), 1), range(log(cv$lambda)))
  expect_equal(plotted_range(plot(cv$glmnet.fit, label = TRUE)), range(cv$glmnet.fit$beta))
  expect_equal(plotted_range(plot(cv$glmnet.fit, "df"), 1), range(summary(cv$glmnet.fit)$table$df))
  expect_equal(plotted_range(plot(cv$glmnet.fit, "dev"), 1), range(cv$glmnet.fit$dev.ratio))
  expect_equal(
    plotted_range(plot(cv$glmnet.fit, "norm"), 1),
    range(colSums(abs(cv$glmnet.fit$beta)))
  )
  classes <- withr::with_seed(1, cv.ridge(Species ~ ., iris, family = "multinomial", nlambda = 5))
  expect_equal(plotted_range(validationplot(classes)), range(classes$cvlo, classes$cvup))
})

test_that("plots of several panels leave the device as it was", {
  local_null_device()
  several <- pcr(cbind(R, X) ~ ., 3, crime, validation = "CV")
  before <- graphics::par(c("mfrow", "mar"))
  expect_silent({
    validationplot(several, estimate = "all", legendpos = "top")
    predplot(several, ncomp = 1:2, which = c("train", "validation"), nCols = 4)
    coefplot(several, ncomp = 1:3, separate = TRUE, labels = "names")
    scoreplot(several, comps = 1:3, labels = "numbers")
    corrplot(several, comps = 1:3)
    plot(ridge(cbind(R, X) ~ ., crime, lambda = 0:3), label = TRUE)
    screeplot(pca(crime))
    biplot(pca(crime, rank. = 2))
  })
  expect_equal(graphics::par(c("mfrow", "mar")), before)
})

test_that("labels are moved apart in order, and stay inside the plot", {
  heights <- c(0.5, 0.51, 0, 0.49, 1, 0.99)
  places <- spread_apart(heights, 0.1, c(0, 1))
  expect_equal(places, c(0.5, 0.6, 0, 0.4, 1, 0.9))
  expect_identical(numbers_in(c("900 nm", "w902.5")), c(900, 902.5))
})

test_that("coefficients go along numeric names, and keep long ones within a small window", {
  grDevices::pdf(NULL, 4, 3)
  withr::defer(grDevices::dev.off())
  d <- simulate_data(30, 40)
  colnames(d$x) <- paste(seq(1700, by = -20, length.out = 40), "nm")
  coefplot(pcr(d$x, d$y, 2, validation = "CV", jackknife = TRUE), se.whiskers = TRUE)
  expect_equal(mean(par("usr")[1:2]), 1310)
  long <- paste0("a rather long name for predictor ", 1:9)
  margins <- par("mai")
  coefplot(ridge(`colnames<-`(d$x[, 1:9], long), d$y, lambda = 1))
  expect_identical(par("mai"), margins)
  short <- shortened(c("age", long), 1, 0.8)
  expect_identical(short[1], "age")
  expect_false(anyDuplicated(short) > 0)
  expect_lte(max(strwidth(short, "inches", 0.8)), 1.05)
  expect_no_error(predplot(ridge(d$x, d$y, validation = "REML")))
})

test_that("many penalties print briefly, and their trace names only the largest slopes", {
  cv <- cv.ridge(R ~ ., crime, foldid = rep_len(1:5, 47))
  printed <- capture.output(print(RMSEP(cv)))
  expect_lte(length(printed), 5)
  expect_match(paste(printed, collapse = " "), paste("lambda", signif(cv$lambda.min, 4)))
  skip_if_not_installed("ggplot2")
  slopes <- coef(cv, s = min(cv$lambda))[-1, 1]
  named <- ggplot2::layer_data(ggplot2::autoplot(cv$glmnet.fit), 3)$label
  expect_setequal(named, names(sort(-abs(slopes)))[1:5])
})

test_that("plots heed weights and offsets, and refuse labels or responses of the wrong length", {
  withr::local_pdf(NULL)
  x <- as.matrix(crime[c("Age", "Ed", "Ex0", "X")])
  weighted <- pcr(x, crime$R, weights = rep_len(c(1, 20), 47))
  expect_close(rowSums(corrplot(weighted, 1:4)^2), rep(1, 4))
  shifted <- pcr(x, crime$R, offset = crime$W)
  drawn <- predplot(shifted, newdata = x, newy = crime$R, newoffset = crime$W)
  expect_close(drawn[, "predicted"], fitted(shifted)[,, 4])
  expect_error(predplot(weighted, newdata = x[1:20, ], newy = crime$R[1:10]), "`newy` has 10")
  expect_error(coefplot(weighted, labels = 1:3), "`labels` has 3")
  expect_error(scoreplot(weighted, labels = 1:3), "`labels` has 3")
  expect_error(corrplot(weighted, plotx = FALSE), "nothing to draw")
  expect_silent(scoreplot(weighted, 1:3, xlab = "a"))
  expect_silent(plot(cv.ridge(x, crime$R), panel.first = graphics::grid()))

  classes <- pcr(x, crime$S, family = "binomial")
  expect_close(scoreplot(classes, newdata = x[1:3, ]), scores(classes)[1:3, 1:2])
  for (other in list(classes, cv, cv$glmnet.fit)) {
    expect_error(biplot(other), class = "pcridge_error")
  }
  none <- suppressWarnings(pcr(Species == "setosa" ~ ., data = iris, family = "binomial"))
  expect_close(fitted(none), rep(1 / 3, 150))
  expect_identical(assess(none, iris)$ncomp, 0L)
})
