d <- simulate_data(30, 4)

test_that("segments are those of pls", {
  skip_if_not_installed("pls")
  cases <- list(
    list(23, 4),
    list(23, 23),
    list(23, length.seg = 5),
    list(24, 5, nrep = 2),
    list(11, 3, stratify = c(1, 2, 1, 1, 2, 1, 3, 1, 2, 3, 1)),
    list(10, 3, stratify = list(1:7, 8:10)),
    list(20, 3, nrep = 2, stratify = rep(1:2, c(7, 3)))
  )
  for (case in cases) {
    for (type in c("random", "consecutive", "interleaved")) {
      arguments <- c(case, type = type)
      # pls shuffles stratified segments without changing their members.
      members <- if (is.null(case$stratify)) {
        identity
      } else {
        function(segments) {
          sort(vapply(segments, function(rows) toString(sort(rows)), "", USE.NAMES = FALSE))
        }
      }
      expect_equal(
        members(withr::with_seed(1, do.call(cvsegments, arguments))),
        members(withr::with_seed(
          1,
          suppressWarnings(do.call(call_pls, c("cvsegments", arguments)))
        ))
      )
    }
  }
})

test_that("few rows and one penalty can be validated", {
  expect_identical(nrow(fold_errors(cv.ridge(d$x[1:8, ], d$y[1:8]))), 8L)
  expect_length(pcr(d$x[1:8, ], d$y[1:8], validation = "CV")$validation$segments, 8)
  cv <- cv.ridge(d$x, d$y, lambda = 1, foldid = d$foldid)
  expect_close(cv$cvm, mean((oracle_cv(oracle_ridge, d$x, d$y, d$foldid, 1) - d$y)^2))
  expect_identical(c(cv$lambda.min, cv$lambda.1se), c(1, 1))
})

test_that("any labels serve as foldid", {
  expected <- cv.ridge(d$x, d$y, foldid = d$foldid)$cvm
  for (labels in list(letters[d$foldid], factor(d$foldid, 0:9), d$foldid * 10.5 - 30)) {
    expect_equal(cv.ridge(d$x, d$y, foldid = labels)$cvm, expected)
  }
})

test_that("bad folds are refused with what is wrong", {
  segmented <- function(segments, ...) pcr(d$x, d$y, validation = "CV", segments = segments, ...)
  expect_pinned({
    segmented(list(1:10, 12:30))
    segmented(list(1:10, 11:29))
    segmented(list(1:10, 10:30))
    segmented(list(1:10, 11:31))
    segmented(list(1:30))
    segmented(list(1:29, 30))
    segmented(31)
    segmented(1)
    segmented(5, segment.type = "consecutive", repeats = 2)
    cv.ridge(d$x, d$y, foldid = 1:10)
    cv.ridge(d$x, d$y, foldid = rep(1, 30))
    cv.ridge(d$x, d$y, foldid = replace(d$foldid, 4, NA))
    cvsegments(10, 2, nrep = 3)
    fold_errors(ridge(d$x, d$y))
    ridge(matrix(0, 5001, 5001), 1:5001, validation = "GCV")
  })
})
