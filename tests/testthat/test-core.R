d <- simulate_data(3000, 60)

test_that("inputs are never modified, and the generator moves only to draw folds", {
  withr::local_seed(1)
  seed <- .Random.seed
  before <- unserialize(serialize(d, NULL))
  wide <- simulate_data(300, 400)
  pca(wide$x, rank. = 3)
  pcr(
    d$x,
    d$y,
    5,
    scale = TRUE,
    weights = d$weights,
    validation = "CV",
    segments = fac2seg(d$foldid)
  )
  cv.ridge(d$x, d$y, weights = d$weights, offset = d$offset, foldid = d$foldid)
  predict(ridge(d$x, d$y > 0, "binomial", lambda = 1), d$x, s = 2)
  expect_identical(d, before)
  expect_identical(.Random.seed, seed)
})

test_that("fits work in a forked child after a threaded fit in the parent", {
  skip_on_os("windows")
  fit <- function(...) cv.ridge(d$x, d$y, foldid = d$foldid)$cvm
  expected <- fit()
  expect_identical(parallel::mclapply(1:2, fit, mc.cores = 2), list(expected, expected))
  expect_identical(
    parallel::mclapply(1:2, threads_used, mc.cores = 2),
    list(1, 1)
  )
})

test_that("what cannot fit in memory is refused with its size", {
  withr::local_options(pcridge.memory = 1e9)
  expect_pinned({
    pcr(d$x, matrix(d$y, 3000, 300))
    cv.ridge(d$x[, 1:2], d$y, lambda = 1:50000, keep = TRUE)
  })
  withr::local_options(pcridge.memory = NULL)
  skip_if_not_installed("Matrix")
  huge <- Matrix::sparseMatrix(1:1e6, 1:1e6, x = 1)
  expect_error(pcr(huge, sin(1:1e6)), "memory limit")
  expect_error(pca(huge), "memory limit")
})

test_that("an error in a worker becomes an R error, and the next fit is unharmed", {
  withr::local_options(pcridge.threads = 2)
  skip_if(threads_used() < 2, "one thread only")
  expected <- ridge(d$x, d$y)$beta
  expect_error(
    run_core(core_fail_in_worker, FALSE),
    "A worker failed",
    class = "pcridge_error_core"
  )
  expect_error(
    run_core(core_fail_in_worker, TRUE),
    "refused the memory",
    class = "pcridge_error_core"
  )
  # Only the training set that lacks the first rows is separable. It comes at each place in turn.
  y <- xor(d$x[, 1] > 0, seq_along(d$y) <= 300)
  for (first in 0:3) {
    foldid <- (rep(1:10, each = 300) + first) %% 10
    expect_error(
      cv.ridge(d$x[, 1:20], y, family = "binomial", lambda = 0, foldid = foldid),
      "No finite fit",
      class = "pcridge_error_core"
    )
  }
  expect_identical(ridge(d$x, d$y)$beta, expected)
})

test_that("an interrupt stops a fit and leaves R usable", {
  skip_on_os("windows")
  skip_on_cran()
  # Uninterrupted, this would refit for hours.
  output <- run_in_new_process(
    "suppressMessages(library(pcridge)); set.seed(1); x <- matrix(rnorm(3e6), 3e4); y <- x[, 1] > rnorm(3e4)",
    "system(paste('(sleep 1; kill -INT', Sys.getpid(), ')'), wait = FALSE)",
    "cat(tryCatch(ridge(x, y, 'binomial', validation = 'LOO', nlambda = 20), interrupt = function(e) 'stopped'))",
    "cat('', nobs(cv.ridge(x, y)))"
  )
  expect_identical(output[nzchar(output)], "stopped 30000")
})

test_that("fits are silent unless progress is asked for", {
  messages <- function(code) paste(capture.output(invisible(code), type = "message"), collapse = "")
  expect_identical(messages(cv.ridge(d$x, d$y)), "")
  expect_match(messages(cv.ridge(d$x, d$y, trace.it = 1)), "100%")
  expect_match(messages(pcr(d$x, d$y, 2, validation = "CV", trace = TRUE)), "100%")
  withr::local_options(pcridge.threads = "many")
  expect_error(pca(d$x), "`options(pcridge.threads)` must be a whole number", fixed = TRUE)
})

test_that("the memory limit also holds what R allocates", {
  withr::local_options(pcridge.memory = 1e8)
  x <- cbind(sin(1:40000), cos(1:40000))
  expect_error(ridge(x, gl(20000, 2), "multinomial"), "a column for each class takes")
  wide <- pcr(simulate_data(6, 5000)$x, 1:6, 1, validation = "LOO", jackknife = TRUE)
  expect_error(vcov(wide), "the covariances")
  expect_error(var.jack(wide, covariance = TRUE), "the covariances")
})
