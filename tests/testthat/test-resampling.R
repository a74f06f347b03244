lambda <- c(2, 0.1)

splits_of <- function(foldid) {
  lapply(sort(unique(foldid)), function(k) {
    list(train = which(foldid != k), test = which(foldid == k))
  })
}

# Each model's held-out predictions and mean loss equal those of refits on the folds that it reports.
# Gives those folds.
expect_refits <- function(d, way, x = d$x, weights = NULL, scale = TRUE) {
  classes <- as.numeric(d$y + d$offset > median(d$y))
  w <- weights %||% rep(1, length(d$y))
  common <- c(list(x = x, weights = weights), way)
  check <- function(predicted, error, foldid, oracle, y, loss = function(p, y) (p - y)^2, ...) {
    splits <- way$splits %||% splits_of(foldid)
    rows <- unlist(lapply(splits, `[[`, "test"))
    expected <- oracle_splits(oracle, d$x, y, splits, ..., weights = weights)
    predicted <- matrix(predicted, length(rows))
    expect_close(if (is.null(way$splits)) predicted[rows, ] else predicted, expected)
    expect_close(c(error), colSums(w[rows] * loss(expected, y[rows])) / sum(w[rows]))
    foldid
  }
  fit <- do.call(pcr, c(common, list(y = d$y, ncomp = 3, scale = scale)))
  by_ridge <- c(common, list(lambda = lambda, standardize = scale))
  seed <- sample.int(1000, 1)
  cv <- withr::with_seed(seed, do.call(ridge, c(by_ridge, list(y = d$y, keep = TRUE))))
  expect_close(withr::with_seed(seed, do.call(ridge, c(by_ridge, list(y = d$y))))$cvm, cv$cvm)
  glm <- do.call(ridge, c(by_ridge, list(y = classes, family = "binomial", keep = TRUE)))
  deviance <- function(p, y) -2 * log(pmax(pmin(plogis((2 * y - 1) * p), 1 - 1e-5), 1e-5))
  foldid <- if (is.null(way$splits)) segments_to_foldid(fit$validation$segments)
  list(
    check(
      fit$validation$pred,
      MSEP(fit, "CV")$val[-1],
      foldid,
      oracle_pcr,
      d$y,
      ncomp = 3,
      scale = scale
    ),
    check(
      cv$fit.preval,
      cv$cvm,
      cv$foldid,
      oracle_ridge,
      d$y,
      lambda = lambda,
      standardize = scale
    ),
    check(
      glm$fit.preval,
      glm$cvm,
      glm$foldid,
      oracle_binomial,
      classes,
      deviance,
      lambda = lambda,
      standardize = scale
    )
  )
}

ways_to_ask <- function(d) {
  n <- length(d$y)
  groups <- sample(letters[1:14], n, TRUE)
  bootstrap <- replicate(3, sample.int(n, n, TRUE), simplify = FALSE)
  list(
    list(foldid = letters[d$foldid]),
    list(segments = fac2seg(d$foldid)),
    list(segments = 4),
    list(nfolds = 3, segment.type = "consecutive"),
    list(length.seg = 12, segment.type = "interleaved"),
    list(groups = groups, nfolds = 4),
    list(groups = groups, validation = "LOO"),
    list(groups = groups, stratify = d$y, segments = 3),
    list(nrep = 3, segments = 5),
    list(stratify = d$offset),
    list(splits = lapply(c(30, 40, 50), function(end) list(train = end - 0:24, test = end + 1:10))),
    list(splits = list(list(train = 1:20, test = 21:n))),
    list(splits = lapply(bootstrap, function(rows) list(train = rows, test = setdiff(1:n, rows)))),
    list(splits = list(list(train = 1:n, test = c(5, 5, 1)), list(train = c(1:30, 1:9), test = 7)))
  )
}

test_that("every way of asking equals refitting, for each model", {
  withr::local_seed(1)
  for (p in c(5, 35, 90)) {
    d <- simulate_data(60, p)
    ways <- ways_to_ask(d)
    for (i in seq_along(ways)) {
      way <- ways[[i]]
      folds <- expect_refits(d, way, weights = if (i %% 2 == p %% 2) d$weights, scale = i %% 3 > 0)
      groups <- way$groups %||% if (!is.null(way$nrep)) rep(1:20, each = 3)
      for (foldid in if (!is.null(groups)) folds) {
        expect_true(all(tapply(foldid, groups, function(own) all(own == own[1]))))
      }
    }
  }
})

test_that("splits of sparse data, and short windows of long data, equal refitting", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  d <- simulate_data(60, 12)
  d$x[abs(d$x) < 0.7] <- 0
  for (way in utils::tail(ways_to_ask(d), 4)) {
    expect_refits(d, way, Matrix::Matrix(d$x, sparse = TRUE), d$weights)
  }
  withr::local_options(pcridge.memory = 1e8)
  d <- simulate_data(20000, 25)
  expect_refits(d, list(splits = list(list(train = 1:20, test = 21:20000))))
})

test_that("the same seed draws the peers' folds under either name", {
  d <- simulate_data(30, 3)
  drawn <- function(model, ...) withr::with_seed(1, model(d$x, d$y, ...))
  expect_identical(
    drawn(pcr, nfolds = 4)$validation$segments,
    withr::with_seed(1, cvsegments(30, 4))
  )
  expect_identical(
    drawn(pcr, validation = "CV", segments = 5, nrep = 2)$validation$segments,
    withr::with_seed(1, cvsegments(30, 5, nrep = 2))
  )
  expect_identical(
    drawn(ridge, segments = 4, keep = TRUE)$foldid,
    withr::with_seed(1, sample(rep(1:4, length.out = 30)))
  )
  expect_null(drawn(pcr, validation = "none", segments = 4)$validation)
})

test_that("repeats equal separate draws, with groups and for every model", {
  for (p in c(4, 70)) {
    d <- simulate_data(48, p)
    groups <- rep(1:16, 3)
    errors <- function(model, ...) {
      twice <- withr::with_seed(1, model(..., groups = groups, nfolds = 4, repeats = 2))
      once <- withr::with_seed(1, lapply(1:2, function(i) model(..., groups = groups, nfolds = 4)))
      expect_close(fold_errors(twice), rbind(fold_errors(once[[1]]), fold_errors(once[[2]])))
    }
    for (scale in c(TRUE, FALSE)) {
      errors(pcr, d$x, d$y, 3, scale)
      errors(cv.ridge, d$x, d$y, lambda = c(1, 0), standardize = scale)
      errors(cv.ridge, d$x, d$y > 0, family = "binomial", lambda = lambda, standardize = scale)
    }
    errors(crossval, pcr(y ~ poly(x, 2), data = data.frame(x = d$x[, 1], y = d$y)))
  }
})

test_that("strata are balanced, and still drawn at random", {
  withr::local_seed(1)
  d <- simulate_data(200, 2)
  category <- sample(c("a", "b", "c"), 200, TRUE, c(0.8, 0.15, 0.05))
  quartile <- ceiling(rank(d$y) / 50)
  draws <- list(
    function(...) cv.ridge(d$x, d$y, lambda = 1, keep = TRUE, ...)$foldid,
    function(...) segments_to_foldid(pcr(d$x, d$y, ...)$validation$segments)
  )
  unevenness <- function(...) max(apply(table(...), 1, function(counts) diff(range(counts))))
  for (draw in draws) {
    expect_lte(unevenness(category, draw(stratify = category, nfolds = 7)), 1)
    expect_lte(unevenness(quartile, draw(stratify = d$y)), 1)
    expect_lte(unevenness(quartile, draw(stratify = d$y, nfolds = 15)), 1)
    expect_lte(unevenness(category == "c", draw(stratify = (category == "c") + 0)), 1)
    expect_false(identical(draw(stratify = category), draw(stratify = category)))
    cases <- seq_len(200) %in% (4 * 1:10)
    foldid <- draw(stratify = cases, groups = rep(1:50, each = 4), nfolds = 5)
    expect_identical(tabulate(foldid[cases]), rep(2L, 5))
  }
})

test_that("random folds that cannot serve rare classes are drawn again", {
  d <- simulate_data(300, 3)
  y <- rank(d$y) > 280
  for (seed in 1:12) {
    cv <- withr::with_seed(
      seed,
      cv.ridge(d$x, y, family = "binomial", type.measure = "auc", lambda = 1, keep = TRUE)
    )
    expect_true(all(tabulate(cv$foldid[y], 10) > 0))
    pair <- withr::with_seed(
      seed,
      cv.ridge(d$x, 1:300 %in% 1:2, family = "poisson", lambda = 1, nfolds = 2, keep = TRUE)
    )
    expect_setequal(pair$foldid[1:2], 1:2)
  }
})

test_that("labels and splits follow subset and na.action", {
  d <- simulate_data(60, 3)
  frame <- data.frame(d$x, y = d$y, g = rep(1:20, 3), s = d$offset)
  frame$x1[4] <- frame$g[9] <- frame$s[11] <- NA
  formula <- y ~ x1 + x2 + x3
  order <- withr::with_seed(1, sample(60))
  for (rows in list(order, order[1:50])) {
    complete <- na.omit(frame[rows, ])
    for (model in list(pcr, cv.ridge)) {
      expect_equal(
        fold_errors(withr::with_seed(
          1,
          model(formula, data = frame, subset = rows, groups = g, stratify = "s")
        )),
        fold_errors(withr::with_seed(
          1,
          model(complete[1:3], complete$y, groups = complete$g, stratify = complete$s)
        ))
      )
    }
  }
  whole <- data.frame(d$x, y = d$y, g = rep(1:20, 3))
  expect_close(
    cv.ridge(formula, whole, subset = order, foldid = g)$cvm,
    cv.ridge(formula, whole, foldid = g)$cvm
  )
  expect_equal(
    withr::with_seed(1, compare_models(formula, frame, groups = g, nfolds = 3)),
    withr::with_seed(1, compare_models(formula, frame[-c(4, 9), ], groups = g, nfolds = 3))
  )
  fit <- pcr(formula, data = frame, subset = -2, splits = list(train = 1:40, test = 41:60))
  expect_close(
    fit$validation$pred,
    predict(pcr(formula, data = frame[c(1, 3:40), ]), frame[41:60, ])
  )
  segments <- pcr(formula, data = frame, nrep = 3, validation = "LOO")$validation$segments
  expect_identical(segments[1:3], list(1:3, 4:5, 6:8))
})

test_that("crossval takes every way of asking, with and without terms to refit", {
  withr::local_seed(1)
  d <- simulate_data(60, 3)
  frame <- data.frame(d$x, y = d$y, w = d$weights, g = rep(1:20, 3))
  for (formula in list(y ~ x1 + x2 + x3, y ~ x1 + I(2 * x2) + offset(x3))) {
    fit <- pcr(formula, data = frame, weights = w, scale = TRUE)
    for (way in ways_to_ask(d)) {
      found <- withr::with_seed(1, do.call(crossval, c(list(quote(fit)), way)))
      expected <- withr::with_seed(1, do.call(update, c(list(fit), way)))
      expect_equal(found$validation, expected$validation)
    }
    grouped <- crossval(fit, groups = g, validation = "LOO")
    expect_identical(grouped$validation$segments[[2]], c(2L, 22L, 42L))
    again <- segments_to_foldid(crossval(grouped, 4)$validation$segments)
    expect_identical(again[1:20], again[41:60])
  }
})

test_that("fits validated on splits serve the methods that have a meaning there", {
  d <- simulate_data(60, 4)
  splits <- lapply(c(30, 45), function(end) list(train = 1:end, test = end + 1:15))
  fit <- pcr(d$x, d$y, splits = splits)
  tested <- d$y[31:60]
  null <- rep(c(mean(d$y[1:30]), mean(d$y[1:45])), each = 15)
  squares <- colMeans((cbind(null, fit$validation$pred[, 1, ]) - tested)^2)
  expect_close(MSEP(fit)$val, squares)
  expect_close(R2(fit)$val, 1 - squares / mean((tested - mean(tested))^2))
  expect_identical(dimnames(RMSEP(fit, "all")$val)$estimate, c("train", "CV"))
  expect_output(print(summary(fit)), "2 user supplied splits")
  expect_lte(selectNcomp(fit, "onesigma"), which.min(squares) - 1)
  local_null_device()
  expect_close(predplot(fit)[, "measured"], tested)

  cv <- cv.ridge(d$x, d$y, lambda = lambda, splits = splits[1], keep = TRUE)
  by_row <- (cv$fit.preval - d$y[cv$rows])^2
  expect_close(cv$cvsd, apply(by_row, 2, sd) / sqrt(15))
  expect_close(R2(cv)$val, 1 - cv$cvm / mean((d$y[31:45] - mean(d$y[31:45]))^2))
  expect_output(print(cv), "validation on 1 split")
})

test_that("rsample's objects are splits", {
  skip_if_not_installed("rsample")
  withr::local_seed(1)
  for (splits in list(
    rsample::bootstraps(crime, 3),
    rsample::rolling_origin(crime, 30, 5, skip = 3),
    rsample::vfold_cv(crime, 4, repeats = 2),
    rsample::initial_split(crime)
  )) {
    squares <- lapply(
      if (inherits(splits, "rset")) splits$splits else list(splits),
      function(split) {
        test <- rsample::assessment(split)
        (predict(ridge(R ~ ., rsample::analysis(split), lambda = lambda), test) - test$R)^2
      }
    )
    expect_close(
      cv.ridge(R ~ ., crime, lambda = lambda, splits = splits)$cvm,
      colMeans(do.call(rbind, squares))
    )
  }
  expect_error(
    pcr(R ~ ., data = crime[-1, ], splits = splits),
    "made from 47 rows",
    class = "pcridge_error_folds"
  )
})

test_that("moments keep a group together across parts, however each stores its label", {
  d <- simulate_data(400, 3)
  frame <- data.frame(d$x, y = d$y, id = rep(1:80, 5) * 100000L)
  formula <- y ~ x1 + x2 + x3
  parts <- split(frame, rep(1:3, c(130, 7, 263)))
  parts[[2]]$id <- as.character(parts[[2]]$id)
  parts[[3]]$id <- as.double(parts[[3]]$id)
  parts[[1]]$id <- factor(as.double(parts[[1]]$id))
  merged <- do.call(
    c,
    lapply(parts, function(part) moments(formula, part, nfolds = 5, groups = id))
  )
  foldid <- hashed(as.character(frame$id)) %% 5 + 1
  expect_gt(min(tabulate(foldid, 5)), 30)
  expect_close(
    cv.ridge(merged, lambda = lambda)$cvm,
    cv.ridge(formula, frame, lambda = lambda, foldid = foldid)$cvm
  )
  expect_error(c(merged, moments(formula, frame, nfolds = 4, groups = id)), "groups or nfolds")
  expect_error(c(merged, moments(formula, frame, nfolds = 5)), "groups or nfolds")
  expect_error(
    cv.ridge(merged, groups = frame$id),
    "Choose the folds",
    class = "pcridge_error_folds"
  )
})

test_that("moments deal a few groups evenly, and refuse fewer groups than folds", {
  d <- simulate_data(120, 3)
  frame <- data.frame(d$x, y = d$y, id = rep(letters[1:6], 20))
  merged <- function(...) {
    do.call(
      c,
      lapply(split(frame, rep(1:3, c(4, 50, 66))), function(part) {
        moments(y ~ . - id, part, groups = id, ...)
      })
    )
  }
  expect_close(
    cv.ridge(merged(), lambda = lambda)$cvm,
    cv.ridge(y ~ . - id, frame, lambda = lambda, foldid = id)$cvm
  )
  foldid <- (rank(paste0("group", hashed(letters[1:6]))) %% 3)[rep(1:6, 20)]
  expect_close(
    cv.ridge(merged(nfolds = 3), lambda = lambda)$cvm,
    cv.ridge(y ~ . - id, frame, lambda = lambda, foldid = foldid)$cvm
  )
  expect_error(cv.ridge(merged(nfolds = 7)), "only 6 groups", class = "pcridge_error_folds")
})

test_that("folds that were made from the rows in another order are refused", {
  changing <- transform(crime, g = rep_len(1:9, 47))
  fit <- pcr(R ~ Ed + X, data = changing)
  changing <- changing[47:1, ]
  expect_error(crossval(fit, groups = g), "in another order", class = "pcridge_error_folds")
  skip_if_not_installed("rsample")
  folds <- rsample::vfold_cv(crime, 3)
  expect_error(cv.ridge(R ~ Ed, changing, splits = folds), "in another order")
  expect_error(pcr(changing[2:5], changing$R, splits = folds), "in another order")
  expect_s3_class(pcr(scale(crime[2:5]), crime$R, splits = folds), "mvr")
  expect_error(pcr(R ~ Ed, data = crime, segments = folds), "as `splits`")
  expect_error(cv.ridge(R ~ Ed, crime, foldid = folds), "as `splits`")
})
