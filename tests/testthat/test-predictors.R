d <- simulate_data(30, 4)
x <- round(10 * d$x)
y <- d$y
clean <- through_models(x, y, newdata = x[1:5, ])

test_that("every container gives the result of the clean matrix", {
  skip_if_not_installed("Matrix")
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  containers <- list(
    as.data.frame,
    tibble::as_tibble,
    data.table::as.data.table,
    I,
    function(x) `storage.mode<-`(x, "integer"),
    function(x) data.frame(m = I(x)),
    function(x) data.frame(a = as.integer(x[, 1]), m = I(x[, -1])),
    function(x) Matrix::Matrix(x, sparse = FALSE),
    function(x) Matrix::Matrix(x, sparse = TRUE),
    function(x) methods::as(Matrix::Matrix(x, sparse = TRUE), "TsparseMatrix"),
    function(x) methods::as(Matrix::Matrix(x, sparse = TRUE), "RsparseMatrix"),
    stats::ts
  )
  for (contain in containers) {
    expect_same_results(through_models(contain(x), y, newdata = contain(x[1:5, ])), clean)
  }
  for (contain in containers[1:3]) {
    frame <- contain(cbind(x, y))
    expect_same_results(through_models(y ~ ., data = frame, newdata = frame[1:5, ]), clean)
  }
  for (response in list(cbind(y), data.frame(y), tibble::tibble(y), array(y), stats::ts(y))) {
    expect_same_results(through_models(x, response, newdata = x[1:5, ]), clean)
  }
  expect_same_results(through_models(y ~ ., data = cbind(x, y), newdata = x[1:5, ]), clean)
  for (flags in list(x > 0, Matrix::Matrix(x > 0, sparse = TRUE), as.data.frame(x > 0))) {
    expect_same_results(through_models(flags, y, newdata = flags), through_models((x > 0) + 0, y))
  }
})

test_that("factors and text are dummy-coded, never numbered", {
  frame <- data.frame(
    g = gl(3, 10, labels = c("low", "mid", "top")),
    u = x[, 1],
    h = rep(c("b", "a"), 15)
  )
  coded <- through_models(model.matrix(~., frame)[, -1], y)
  expect_same_results(through_models(frame, y, newdata = frame), coded)
  expect_same_results(through_models(y ~ g + u + h, data = frame, newdata = frame), coded)
  expect_identical(rownames(coef(ridge(frame, y))), colnames(model.matrix(~., frame)))
  frame$g <- as.ordered(frame$g)
  expect_same_results(
    through_models(frame, y, newdata = transform(frame, g = as.character(g))),
    through_models(model.matrix(~., frame)[, -1], y)
  )
})

test_that("numbers read as text are refused", {
  for (text in list(
    sub(".", ",", d$x[, 1], fixed = TRUE),
    replace(as.character(d$x[, 1]), 4, "n/a")
  )) {
    for (column in list(text, factor(text))) {
      expect_refused("`u` holds numbers stored as text", data.frame(u = column, v = x[, 2]), y)
      expect_refused("`u` holds numbers stored as text", y ~ ., data = data.frame(u = column, y))
      expect_refused("`y` holds numbers stored as text", x, column)
      expect_error(pca(data.frame(u = column)), "`u` holds numbers stored as text")
    }
  }
  expect_pinned({
    ridge(data.frame(u = c("1,5", "2,25", "3,0")), 1:3)
    ridge(data.frame(u = c("1.5", "n/a", "3")), 1:3)
    predict(ridge(x, y), transform(as.data.frame(x), x2 = as.character(x2)))
    ridge(matrix(letters, 13), 1:13)
  })
})

test_that("one predictor works in every form", {
  u <- x[, 1]
  expected <- through_models(cbind(u), y, newdata = cbind(u = 1:2))
  expect_same_results(through_models(u, y, newdata = 1:2), expected)
  expect_same_results(through_models(y ~ u, newdata = data.frame(u = 1:2)), expected)
  expect_close(coef(ridge(y ~ u, lambda = 0)), coef(lm(y ~ u)))
})

test_that("odd names stay text", {
  names <- c("1100 nm", "a + b", "stop('run')", "gr\u00f6\u00dfe")
  frame <- stats::setNames(as.data.frame(x), names)
  expect_same_results(through_models(frame, y, newdata = rev(frame[1:5, ])), clean)
  frame$`a:b` <- gl(2, 15)
  for (fit in list(
    ridge(frame, y),
    ridge(y ~ ., cbind(frame, y)),
    ridge(y ~ . + `a + b`:`a:b` - `a + b`:`a:b`, frame)
  )) {
    expect_identical(rownames(fit$beta), c(names, "a:b2"))
    expect_close(predict(fit, rev(frame)), fitted(fit))
  }
  repeated <- `colnames<-`(x, c("a", "b", "a", ""))
  expect_same_results(through_models(repeated, y, newdata = repeated[1:5, c(2, 1, 4, 3)]), clean)
  frame <- stats::setNames(data.frame(x, y), c("a", "b", "a", "", "y"))
  expect_same_results(through_models(y ~ ., data = frame, newdata = frame[1:5, ]), clean)
})

test_that("missing and infinite values are refused by place", {
  expect_refused("Column `x2` of `x` is NA in row 3", replace(x, 33, NA), y)
  expect_refused("Column `x2` of `x` is NA in row 3", as.data.frame(replace(x, 33, NA)), y)
  expect_refused("Column 2 of `x` is -Inf in row 3", unname(replace(x, 33, -Inf)), y)
  expect_refused(
    "Column `x2` of `data` is Inf in row 3",
    y ~ .,
    data = data.frame(replace(x, c(1, 33), c(NA, Inf)), y)
  )
  expect_error(pca(replace(x, 33, NaN)), "Column `x2` of `x` is NaN in row 3")
  expect_pinned({
    ridge(replace(x, 33, NA), y)
    ridge(data.frame(x, g = replace(gl(2, 15), 8, NA)), y)
    pcr(x, replace(y, 2, Inf))
    pcr(x, y[-1])
    pcr(x)
    pcr(x, y, weights = replace(d$weights, 4, -1))
    pcr(x, y, weights = replace(d$weights, 4, NA))
    ridge(x, y, weights = rep(0, 30))
    ridge(x, y, offset = replace(y, 9, NA))
    ridge(x, y, lambda = c(1, -1))
    coef(ridge(x, y), s = -1)
    predict(ridge(x, y), replace(x, 33, Inf))
    ridge(x[1, , drop = FALSE], 1)
    ridge(x[, 0], y)
    ridge(list(1, 2), y)
    ridge(x, y * 1e200)
  })
  skip_if_not_installed("Matrix")
  expect_refused(
    "Column `x2` of `x` is NA in row 3",
    Matrix::Matrix(replace(x, 33, NA), sparse = TRUE),
    y
  )
})

test_that("a constant column gets no weight and a warning, and changes nothing else", {
  for (p in c(4, 50)) {
    x <- simulate_data(30, p)$x
    for (constant in list(5, 0, rep(c(0.3, 0.1 + 0.2), 15))) {
      padded <- cbind(x, k = constant)
      expect_same_results(suppressWarnings(through_models(padded, y)), through_models(x, y))
      expect_warning(fit <- ridge(padded, y, standardize = FALSE), "`k`")
      expect_identical(unname(fit$beta["k", ]), rep(0, 100))
      expect_warning(expect_identical(coef(pcr(padded, y, 2, scale = TRUE))["k", , ], 0), "`k`")
    }
  }
  frame <- data.frame(x[, 1:2], g = factor(gl(2, 15), 1:3), lone = "a")
  expect_pinned(fit <- ridge(frame, y, lambda = 1), "pcridge_warning")
  expect_identical(fit$beta[c("g3", "lonea"), ], c(g3 = 0, lonea = 0))
  expect_error(suppressWarnings(pca(matrix(1, 5, 2))), "Every predictor is constant")
})

test_that("a column or response that is constant in one training set is harmless", {
  for (p in c(4, 50)) {
    x <- cbind(simulate_data(30, p)$x, 1:30 == 7)
    fit <- expect_silent(pcr(
      x,
      y,
      3,
      scale = TRUE,
      validation = "CV",
      segments = fac2seg(d$foldid)
    ))
    expect_close(fit$validation$pred, oracle_cv(oracle_pcr, x, y, d$foldid, 3, scale = TRUE))
    cv <- cv.ridge(x, replace(rep(0.1, 30), 7, 3), foldid = d$foldid, keep = TRUE)
    expect_close(cv$fit.preval[7, ], rep(0.1, 100))
    flat <- cv.ridge(x, rep(0.1, 30))
    expect_true(all(flat$glmnet.fit$beta == 0, flat$cvm < 1e-30, flat$glmnet.fit$dev.ratio == 0))
    expect_true(all(coef(pcr(x, rep(0.1, 30), validation = "LOO")) == 0))
  }
})

test_that("without an intercept, a column of ones is fitted", {
  expect_close(ridge(cbind(1, x), y, intercept = FALSE, lambda = 0)$beta, coef(lm(y ~ x)))
  expect_close(
    coef(pcr(cbind(1, x), y, center = FALSE, scale = TRUE), units = "original"),
    coef(lm(y ~ x))
  )
  for (standardize in c(TRUE, FALSE)) {
    expect_close(
      coef(ridge(cbind(1, x), y, intercept = FALSE, lambda = 2, standardize = standardize)),
      oracle_ridge(cbind(1, x), y, 2, intercept = FALSE, standardize = standardize)
    )
  }
})

test_that("components stop at the rank", {
  for (shift in c(0, 1e6)) {
    summed <- cbind(d$x + shift, sum = (d$x[, 1] + shift) + (d$x[, 2] + shift))
    expect_identical(expect_silent(pcr(summed, y, validation = "CV"))$ncomp, 4L)
    expect_identical(ncol(pca(summed)$rotation), 4L)
    expect_close(fitted(ridge(summed, y, lambda = 0)), fitted(lm(y ~ d$x)))
  }
  expect_pinned(pcr(summed, y, 5), "pcridge_warning")
  wide <- simulate_data(12, 40)$x
  expect_identical(pcr(rbind(wide, wide[1:3, ]), y[1:15])$ncomp, 11L)
})

test_that("extreme magnitudes give the result of the shifted or rescaled data", {
  for (p in c(4, 50)) {
    x <- round(2^20 * simulate_data(30, p)$x) / 2^20
    expected <- through_models(x, y, newdata = x[1:5, ])
    for (change in list(
      function(x) x + 1e9,
      function(x) x * 1e150,
      function(x) x * 1e-150,
      function(x) t(t(x) * c(1e-200, 1e200))
    )) {
      expect_same_results(through_models(change(x), y, newdata = change(x[1:5, ])), expected)
    }
    for (size in c(1e-150, 1e150)) {
      expect_close(fitted(pcr(x * size, y, 3)), fitted(pcr(x, y, 3)))
      expect_close(
        fitted(ridge(x * size, y, standardize = FALSE)),
        fitted(ridge(x, y, standardize = FALSE))
      )
      scaled <- cv.ridge(x, y * size, foldid = d$foldid)
      expect_close(
        unlist(scaled[c("cvm", "cvsd")]) / size^2,
        unlist(cv.ridge(x, y, foldid = d$foldid)[c("cvm", "cvsd")])
      )
    }
  }
})
