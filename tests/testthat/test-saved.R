source(test_path("fixtures", "make-fits.R"), local = TRUE)

answers <- function(fits) {
  list(
    predict(fits$pcr, crime),
    RMSEP(fits$pcr)$val,
    predict(fits$ridge, crime, s = c(1, 0.3, 0)),
    predict(fits$cv, crime),
    summary(fits$cv)$table,
    predict(fits$binomial, crime, s = 0.2),
    predict(fits$pca, crime),
    cv.ridge(c(fits$moments, fits$moments))$cvm
  )
}

test_that("objects saved in format 1 answer as new ones do", {
  saved <- readRDS(test_path("fixtures", "format-1.rds"))
  fresh <- make_fits()
  expect_equal(answers(saved), answers(fresh))
  expect_identical(nobs(c(saved$moments, fresh$moments)), 94)
  for (object in saved) {
    expect_identical(object$format_version, 1L)
  }
  saved$pcr$format_version <- 99L
  expect_error(predict(saved$pcr, crime), "saved by a newer pcridge")
})

test_that("objects of every kind in format 1 give the numbers that they gave", {
  saved <- readRDS(test_path("fixtures", "format-1-answered.rds"))
  for (kind in names(saved$fits)) {
    expect_equal(
      ask_saved(saved$fits[[kind]]),
      saved$answers[[kind]],
      tolerance = 1e-9,
      label = kind
    )
  }
})

test_that("saved fits answer identically in a new process", {
  fits <- make_fits(keep_data = TRUE)
  file <- withr::local_tempfile()
  saveRDS(list(fits = fits, expected = answers(fits)), file)
  output <- run_in_new_process(
    "suppressMessages(library(pcridge))",
    paste("answers <-", deparse1(answers, "\n")),
    sprintf(
      "saved <- readRDS(%s); cat(identical(answers(saved$fits), saved$expected))",
      deparse(file)
    )
  )
  expect_identical(output, "TRUE")
})

test_that("a fit saves what its formula needs of the caller's frame, and nothing else", {
  fit_inside <- function(model) {
    secret <- runif(1e5)
    power <- 2
    do.call(model, list(R ~ I(Ed^power) + Ex0, data = quote(crime)))
  }
  for (model in list(pcr, ridge, cv.ridge, moments)) {
    expect_lt(length(serialize(fit_inside(model), NULL)), 1e5)
  }
  restored <- unserialize(serialize(fit_inside(ridge), NULL))
  expect_close(predict(restored, crime, s = 0, x = crime), fitted(lm(R ~ I(Ed^2) + Ex0, crime)))
})

test_that("changing a data.table in place does not change a fit that was made from it", {
  skip_if_not_installed("data.table")
  table <- data.table::as.data.table(lapply(crime, as.double))
  columns <- data.table::as.data.table(as.list(table)[-1])
  fits <- list(
    ridge(R ~ ., table),
    ridge(columns, table$R, weights = table$N),
    pcr(R ~ ., 2, table)
  )
  answers <- function() {
    list(fitted(fits[[1]], 1), coef(fits[[2]], 1), fitted(fits[[2]], 1), model.matrix(fits[[3]]))
  }
  before <- answers()
  data.table::setorder(table, Ed)
  data.table::setorder(columns, Age)
  expect_identical(answers(), before)
})
