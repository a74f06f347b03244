d <- simulate_data(30, 4)
frame <- data.frame(d$x, g = gl(3, 10, labels = c("a", "b", "c")), y = d$y)

test_that("new columns are matched by name, and one row may be a vector", {
  for (inputs in list(
    list(d$x, d$y),
    list(frame[1:4], d$y),
    list(y ~ x1 + x2 + x3 + x4, data = frame)
  )) {
    predicted <- function(newdata) do.call(through_models, c(inputs, list(newdata = newdata)))
    expected <- predicted(d$x[1:2, ])
    for (new in list(
      d$x[1:2, 4:1],
      cbind(extra = 1, d$x[1:2, ]),
      unname(d$x[1:2, ]),
      rev(frame[1:2, ])
    )) {
      expect_same_results(predicted(new), expected)
    }
    for (new in list(rev(d$x[1, ]), unname(d$x[1, ]), frame[1, ], as.list(d$x[1, ]))) {
      expect_same_results(predicted(new), predicted(d$x[1, , drop = FALSE]))
    }
  }
  spectra <- data.frame(y = d$y, m = I(d$x))
  expect_close(
    predict(pcr(y ~ m, 2, spectra), data.frame(m = I(d$x[, 4:1]))),
    fitted(pcr(y ~ m, 2, spectra))
  )
  expect_identical(dim(predict(ridge(y ~ ., frame, lambda = 1:2), frame[0, ])), c(0L, 2L))
})

test_that("levels may be reordered or absent", {
  new <- frame[c(25, 15), ]
  expected <- through_models(y ~ ., data = frame, newdata = new)
  for (g in list(factor(new$g, c("c", "b", "a")), droplevels(new$g), as.character(new$g))) {
    new$g <- g
    expect_same_results(through_models(y ~ ., data = frame, newdata = new), expected)
    expect_same_results(through_models(frame[-6], d$y, newdata = new), expected)
  }
})

test_that("an incomplete new row predicts NA, and the others are unchanged", {
  new <- frame[1:4, ]
  new$x1[2] <- new$g[3] <- NA
  complete <- through_models(frame[-6], d$y, newdata = frame[1:4, ])
  predicted <- through_models(frame[-6], d$y, newdata = new)
  for (model in c("pcr", "ridge", "cv", "pca")) {
    expect_equal(predicted[[model]], replace(complete[[model]], 2:3, NA))
  }
  for (inputs in list(list(y ~ ., frame), list(d$x, d$y), list(y ~ x1 + x2, frame))) {
    expect_identical(
      c(predict(do.call(ridge, inputs), transform(frame[1, ], x1 = NA), s = 1)),
      NA_real_
    )
  }
  classes <- ridge(g ~ ., frame, family = "multinomial", lambda = 1)
  expect_identical(is.na(c(predict(classes, new, type = "class"))), 1:4 == 2)
})

test_that("new data that do not fit the model are refused with the cause", {
  x1 <- 1:30
  expect_pinned({
    predict(ridge(d$x, d$y), d$x[, -2])
    predict(ridge(d$x, d$y), unname(d$x[, -2]))
    predict(pcr(y ~ ., data = frame), frame[-1])
    predict(pcr(y ~ ., data = frame), transform(frame, g = "z"))
    predict(pcr(y ~ ., data = frame), transform(frame, x1 = g))
    predict(pca(d$x), frame[2:4])
    predict(ridge(d$x, d$y, offset = d$offset), d$x)
    predict(ridge(d$x, d$y), d$x, newoffset = d$offset)
  })
})
