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
  expect_pinned(
    {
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
      segmented(list(1:10, integer(), 11:30))
      pcr(d$x, d$y, validation = "LOO", segments = 5)
      cv.ridge(d$x, d$y, validation = "LOO", foldid = d$foldid)
      ridge(d$x, d$y, validation = "GCV", groups = d$foldid)
      cv.ridge(d$x, d$y, nfolds = 10, foldid = d$foldid)
      cv.ridge(d$x, d$y, nfolds = 4, segments = 5)
      cv.ridge(d$x, d$y, foldid = d$foldid, segments = list(1:15, 16:30))
      cv.ridge(d$x, d$y, foldid = d$foldid, stratify = d$y)
      cv.ridge(d$x, d$y, foldid = rep(1:2, 15), groups = rep(1:15, each = 2))
      cv.ridge(d$x, d$y, groups = d$foldid, nfolds = 6)
      cv.ridge(d$x, d$y, groups = rep("a", 30))
      cv.ridge(d$x, d$y, groups = replace(d$foldid, 7, NA))
      pcr(d$x, d$y, groups = d$foldid, nrep = 2)
      pcr(d$x, d$y, nrep = 4)
      pcr(d$x, d$y, splits = list(list(train = 1:20, test = integer())))
      pcr(d$x, d$y, splits = list(list(train = 1:20, test = 21:31)))
      pcr(d$x, d$y, splits = list(list(1:20, 21:30)))
      pcr(d$x, d$y, splits = 5)
      pcr(d$x, d$y, splits = list(train = 1:20, test = 21:30), jackknife = TRUE)
      pcr(d$x, d$y, splits = list(train = 1:20, test = 21:30), groups = d$foldid)
      pcr(d$x, d$y, splits = list(train = 1:20, test = 21:30), weights = rep(1:0, c(20, 10)))
      RMSEP(pcr(d$x, d$y, splits = list(train = 1:20, test = 21:30)), "adjCV")
      scores(pcr(d$x, d$y, splits = list(train = 1:20, test = 21:30)), "CV")
      cv.ridge(d$x, 1:30 > 20, family = "binomial", splits = list(train = 1:20, test = 21:30))
      cv.ridge(d$x, 1:30 > 25, family = "binomial", type.measure = "auc")
    },
    "pcridge_error_folds"
  )
})

test_that("what cannot be validated is refused", {
  expect_pinned({
    fold_errors(ridge(d$x, d$y))
    ridge(matrix(0, 5001, 5001), 1:5001, validation = "GCV")
    ridge(d$x, d$y, type.measure = "nonsense")
  })
})
