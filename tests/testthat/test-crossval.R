test_that("crossval validates the fit it is given, whatever its call now names", {
  fits <- list()
  for (name in c("Age", "Ed")) {
    for (term in c(name, sprintf("log(%s)", name))) {
      formula <- reformulate(c(term, "W", "X"), "R")
      scaled <- name == "Age"
      fits[[term]] <- pcr(formula, data = crime, scale = scaled)
    }
  }
  for (term in c("Age", "log(Age)")) {
    expected <- pcr(
      reformulate(c(term, "W", "X"), "R"),
      data = crime,
      scale = TRUE,
      validation = "LOO"
    )
    expect_close(crossval(fits[[term]], as.list(1:47))$validation$pred, expected$validation$pred)
  }
  inside <- (function(local_data) pcr(R ~ ., 2, local_data))(crime[1:20, ])
  expect_identical(dim(crossval(inside)$validation$pred), c(20L, 1L, 2L))
  changing <- crime
  fits <- list(
    pcr(R ~ log(Ed) + W, data = changing),
    pcr(R ~ Ed + W, data = changing, model = FALSE)
  )
  changing$W <- rev(changing$W)
  for (fit in fits) {
    expect_error(crossval(fit), "no longer give this fit")
  }
})

test_that("folds that allow fewer components reduce the fit", {
  for (formula in list(R ~ ., R ~ . - Ed + log(Ed))) {
    expect_warning(
      fit <- crossval(pcr(formula, data = crime[1:10, ]), segments = 5),
      "reduced to 7"
    )
    expect_identical(c(fit$ncomp, dim(fit$validation$pred)[3]), c(7L, 7L))
  }
})

test_that("scores come from the training rows, the held-out rows or a test set", {
  fit <- pcr(R ~ ., 2, crime, scale = TRUE, validation = "CV", segments = list(1:10, 11:47))
  expect_close(scores(fit, newdata = crime[1:3, ]), fit$scores[1:3, ])
  expect_close_up_to_sign(
    scores(fit, "CV")[1:10, ],
    predict(prcomp(crime[-(1:10), -1], scale. = TRUE), crime[1:10, ])[, 1:2]
  )
  expect_true(all(diag(cor(scores(fit, "CV"), fit$scores)) > 0))
  expect_identical(as.data.frame(RMSEP(fit))$validation, c(RMSEP(fit)$val))
})

test_that("crossval refits the formula's preprocessing in each fold, as pls does", {
  skip_if_not_installed("pls")
  msc <- pls::msc
  yarn <- pls_data("yarn")
  for (formula in list(density ~ msc(NIR), density ~ NIR)) {
    theirs <- call_pls("pcr", formula, 5, data = yarn, scale = TRUE)
    expected <- withr::with_seed(1, call_pls("crossval", theirs, segments = 4))$validation
    found <- withr::with_seed(
      1,
      crossval(pcr(formula, 5, yarn, scale = TRUE), segments = 4)
    )$validation
    for (field in c("pred", "PRESS", "PRESS0", "adj")) {
      expect_close(found[[field]], expected[[field]])
    }
  }
})

test_that("crossval keeps the rows, weights and offset of the fit", {
  d <- simulate_data(47, 1)
  data <- transform(crime, Ed = replace(Ed, 9, NA))
  fit <- pcr(
    R ~ log(Ed) + Ex0 + X,
    data = data,
    subset = -1,
    weights = d$weights,
    offset = d$offset
  )
  direct <- withr::with_seed(1, update(fit, validation = "CV", jackknife = TRUE))
  expect_equal(withr::with_seed(1, crossval(fit, jackknife = TRUE))$validation, direct$validation)
  by_matrix <- withr::with_seed(1, crossval(pcr(crime[-1], crime$R, 3)))
  expect_close(
    RMSEP(by_matrix)$val,
    RMSEP(withr::with_seed(1, pcr(R ~ ., 3, crime, validation = "CV")))$val
  )
})
