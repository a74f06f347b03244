d <- simulate_data(240, 5)
frame <- data.frame(d$x, g = rep(c("a", "b", "c"), 80), y = d$y, w = d$weights, fold = d$foldid)
formula <- y ~ x1 + x2 + x3 + x4 + log(abs(x5)) + g
parts <- split(frame, rep(1:4, c(100, 3, 37, 100)))

# `...` is the moments, or the formula and the data.
fitted_figures <- function(..., foldid = NULL) {
  fit <- pcr(..., scale = TRUE, validation = "CV", segments = if (!is.null(foldid)) fac2seg(foldid))
  cv <- cv.ridge(..., foldid = foldid)
  list(
    coef(fit, 1:3, intercept = TRUE),
    RMSEP(fit, "all")$val,
    summary(fit)$variance,
    predict(fit, frame),
    cv$lambda,
    cv$cvm,
    cv$cvsd,
    coef(cv$glmnet.fit),
    coef(cv, s = 0.1),
    predict(cv, frame),
    summary(cv)$table$df,
    ridge(..., validation = "GCV")$cvm,
    coef(ridge(..., intercept = FALSE, lambda = 1)),
    ridge(..., lambda.min.ratio = 0.1)$lambda
  )
}

expect_in_memory_fit <- function(summary, ...) {
  expected <- fitted_figures(formula, data = frame, ..., foldid = frame$fold)
  found <- fitted_figures(summary)
  for (i in seq_along(found)) {
    expect_close(found[[i]], expected[[i]])
  }
}

write_parts <- function(parts, frame = parent.frame()) {
  files <- file.path(
    withr::local_tempdir(.local_envir = frame),
    paste0("part", seq_along(parts), ".rds")
  )
  Map(saveRDS, parts, files)
  files
}

test_that("chunks merge, in any order, to the in-memory fit", {
  chunks <- lapply(parts, function(part) moments(formula, part, foldid = fold))
  expect_in_memory_fit(do.call(c, chunks))
  expect_in_memory_fit(c(
    chunks[[4]],
    c(chunks[[2]], moments(formula, frame[0, ])),
    chunks[[3]],
    chunks[[1]]
  ))
  expect_in_memory_fit(moments(formula, frame, foldid = fold, weights = w), weights = frame$w)
  expect_identical(
    withr::with_seed(1, cv.ridge(moments(formula, frame)))$index,
    withr::with_seed(1, cv.ridge(formula, frame))$index
  )
  by_moments <- pca(
    c(moments(~., frame[1:100, 1:5]), moments(~., frame[-(1:100), 5:1])),
    scale. = TRUE
  )
  expect_close(predict(by_moments, frame), pca(d$x, scale. = TRUE)$x)
  expect_close(by_moments$sdev, pca(d$x, scale. = TRUE)$sdev)
})

test_that("ill-conditioned and far-shifted data keep their digits", {
  made <- with_spectrum(240, 8, 10^-(0:7))
  y <- drop(made$u %*% sqrt(made$d))
  summarise <- function(x) {
    do.call(c, lapply(split(data.frame(x, y), rep(1:6, 40)), function(part) moments(y ~ ., part)))
  }
  expect_close(ridge(summarise(made$x), lambda = 0)$beta, made$v %*% (1 / sqrt(made$d)))
  x <- round(2^20 * d$x) / 2^20
  for (seed in 1:5) {
    far <- withr::with_seed(seed, summarise(x + 1e9))
    expect_close(predict(ridge(far, lambda = 1), x + 1e9), fitted(ridge(x, y, lambda = 1)), 1e-11)
    expect_close(predict(pcr(far), x + 1e9), fitted(pcr(x, y)), 1e-11)
    expect_close(predict(pca(far), x + 1e9), pca(x)$x, 1e-11)
  }
  expect_warning(
    expect_identical(pcr(summarise(cbind(x, k = 0.1, twin = x[, 1])))$ncomp, 5L),
    "`k`"
  )
})

test_that("files and a database give the in-memory fit", {
  skip_if_not_installed("future")
  files <- write_parts(c(parts, list(frame[0, ], NULL)))
  expect_in_memory_fit(moments(formula, files, read = readRDS, foldid = fold))
  skip_if_not_installed("RSQLite")
  connection <- DBI::dbConnect(RSQLite::SQLite(), ":memory:")
  withr::defer(DBI::dbDisconnect(connection))
  DBI::dbWriteTable(connection, "rows", frame)
  query <- DBI::dbSendQuery(connection, "SELECT * FROM rows")
  withr::defer(DBI::dbClearResult(query))
  expect_in_memory_fit(moments(
    formula,
    query,
    foldid = fold,
    batch_size = 7,
    xlev = list(g = c("a", "b", "c"))
  ))
})

test_that("workers give the same summary as this process, and a killed one stops the run", {
  skip_if_not_installed("future")
  skip_on_cran()
  files <- write_parts(parts)
  power <- 2
  random <- function() {
    withr::with_seed(1, moments(y ~ I(x1^power) + x2, files, read = readRDS))$folds
  }
  expected <- random()
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = "")
  old <- future::plan(future::cluster, workers = c("localhost", "localhost"))
  withr::defer(suppressWarnings(try(future::plan(old), silent = TRUE)))
  expect_identical(random(), expected)
  expect_in_memory_fit(moments(formula, files, read = readRDS, foldid = fold))
  fatal <- function(file) {
    if (grepl("part3", file)) tools::pskill(Sys.getpid(), tools::SIGKILL) else readRDS(file)
  }
  expect_error(suppressWarnings(moments(formula, files, read = fatal)), "In part \".*part3.rds\"")
})

test_that("progress is reported once for each part", {
  skip_if_not_installed("future")
  skip_if_not_installed("progressr")
  withr::local_options(progressr.enable = TRUE)
  updates <- 0
  withCallingHandlers(moments(formula, parts, read = identity), progression = function(event) {
    updates <<- updates + (event$type == "update")
  })
  expect_identical(updates, 4)
})

test_that("parts that disagree, and questions that need the rows, are refused", {
  skip_if_not_installed("future")
  summary <- moments(formula, transform(frame, y = replace(y, 1, NA)), foldid = fold)
  expect_snapshot(summary)
  expect_pinned({
    c(summary, moments(formula, frame[frame$g != "c", ]))
    c(summary, moments(y ~ x1, frame))
    c(summary, moments(update(formula, w ~ .), frame))
    moments(formula, frame, xlev = list(g = c("a", "b")))
    moments(y ~ poly(x1, 2), frame)
    moments(y ~ scale(x1), frame)
    moments(y ~ I(x1 - mean(x1)), frame)
    moments(y ~ ., list(first = frame[1:3 + 4], second = frame[c(4, 6, 7)]), read = identity)
    moments(formula, 1:2, read = function(i) if (i == 2) stop("no such file") else frame)
    moments(formula, "rows.csv")
    scores(pcr(summary))
    residuals(pcr(summary))
    fitted(ridge(summary))
    predict(pca(summary))
    pcr(summary, validation = "LOO")
    ridge(summary, frame$y)
    cv.ridge(summary, nfolds = 3)
    cv.ridge(summary, type.measure = "mae")
    ridge(summary, family = "poisson")
    ridge(moments(formula, frame[0, ]))
  })
})

test_that("rounding is judged by the size of the original numbers", {
  frame$k <- rep_len(c(0.3, 0.1 + 0.2), 240)
  expect_warning(fit <- ridge(moments(y ~ x1 + k, frame), lambda = 1), "`k`")
  expect_close(coef(fit), c(coef(ridge(y ~ x1, frame, lambda = 1)), 0))
  shifted <- transform(frame[1:2] + 1e6, sum = x1 + x2, y = frame$y)
  expect_identical(pcr(moments(y ~ ., shifted))$ncomp, 2L)
})

test_that("parts that only look alike are refused", {
  centred <- function(part) {
    centre <- mean(part$x1)
    moments(y ~ I(x1 - centre), part)
  }
  coded <- function(coding) moments(y ~ g, transform(frame, g = C(factor(g), coding)))
  expect_pinned({
    c(centred(parts[[1]]), centred(parts[[4]]))
    c(coded(contr.sum), coded(contr.helmert))
    moments(y ~ x1, frame, weights = w / sum(w))
    moments(y ~ x1, frame, subset = x2 > mean(x2))
    moments(y ~ factor(fold), frame, xlev = list(fold = 1:5))
    moments(y ~ x1, parts)
    ridge(c(NULL, moments(y ~ x1, frame)))
    crossval(pcr(moments(y ~ x1, frame), 1))
    cv.ridge(moments(y ~ x1, frame[1:20, ]))
  })
  expect_identical(nobs(moments(y ~ x1 + g, transform(frame, g = NA_character_))), 0)
  expect_close(
    coef(ridge(moments(y ~ fold, frame, xlev = list(fold = 1:5)), lambda = 0)),
    coef(lm(y ~ factor(fold), frame))
  )
})
