d <- simulate_data(200, 5)
frame <- data.frame(d$x, y = d$y, row.names = paste0("patient", 1:200))

reloaded <- function(object) unserialize(serialize(object, NULL))

# Are the eight bytes of any of the `values`, or any row's name, in the serialised object?
leaks <- function(object, values = unlist(d[c("x", "y", "weights", "offset")])) {
  bytes <- serialize(object, NULL)
  found <- vapply(
    0:7,
    function(skip) {
      any(
        readBin(bytes[-seq_len(skip + 1)], "double", length(bytes) %/% 8, endian = "big") %in%
          values
      )
    },
    NA
  )
  any(found) || length(grepRaw("patient", bytes)) > 0
}

test_that("a saved ridge fit holds no training value, by any path", {
  expect_true(leaks(ridge(d$x, d$y, keep_data = TRUE)))
  holed <- frame
  holed$x1[3] <- NA
  for (fit in list(
    ridge(d$x, d$y, weights = d$weights, offset = d$offset),
    ridge(y ~ ., holed, na.action = na.exclude),
    ridge(d$x, d$y > 0, "binomial", intercept = FALSE),
    do.call(cv.ridge, list(d$x, d$y, weights = d$weights, groups = rownames(frame))),
    do.call(
      ridge,
      list(y ~ ., frame, na.action = function(data) na.omit(data), validation = "LOO")
    ),
    ridge(moments(y ~ ., frame)),
    moments(y ~ ., frame)
  )) {
    expect_false(leaks(fit))
  }
  # Nothing grows with the rows, or with the square of the columns.
  size <- function(n, p, ...) {
    d <- simulate_data(n, p)
    length(serialize(cv.ridge(d$x, d$y, lambda = 1:3, standardize = FALSE, ...), NULL))
  }
  expect_lt(size(2000, 5, validation = "LOO") - size(50, 5, validation = "LOO"), 50)
  expect_lt(size(400, 150) - size(400, 50), 100 * 100)
})

test_that("a formula's helpers are saved with what they use, and nothing else", {
  inside <- function(model, data) {
    everything <- list(power = 2, rows = data)
    shift <- 1
    raise <- function(u, times = everything$power) if (times == 0) 1 else u * raise(u, times - 1)
    helper <- function(u) {
      data <- raise(u)
      shift <- shift + 1
      data + shift
    }
    made <- (function(rows) function(u) abs(u))(force(data))
    model(y ~ helper(x1) + sapply(x2, made) + I(x3 * everything$power), data = data)
  }
  expected <- fitted(lm(y ~ I(x1^2) + abs(x2) + x3, frame))
  fit <- reloaded(inside(function(...) ridge(..., lambda = 0), frame))
  summary <- reloaded(inside(moments, frame))
  expect_false(leaks(list(fit, summary, drop_data(inside(pcr, frame)))))
  expect_close(predict(fit, frame), expected)
  expect_close(predict(ridge(summary, lambda = 0), frame), expected)

  file <- withr::local_tempfile()
  run_in_new_process(
    "suppressMessages(library(pcridge)); power <- 2; raise <- function(u) u^power",
    sprintf("saveRDS(ridge(R ~ raise(Ed), crime, lambda = 0), %s)", deparse(file))
  )
  expect_close(predict(readRDS(file), crime), fitted(lm(R ~ I(Ed^2), crime)))
})

test_that("a wrapper's copy of a fit holds no training value", {
  withr::local_envvar(TZ = "UTC")
  skip_if_not_installed("caret")
  control <- caret::trainControl("cv", number = 2)
  tuned <- suppressPackageStartupMessages(caret::train(
    frame[1:5],
    d$y,
    caret_ridge(),
    weights = d$weights,
    trControl = control
  ))
  expect_false(leaks(tuned$finalModel))
  skip_if_not_installed("parsnip")
  model <- parsnip::set_engine(parsnip::linear_reg(penalty = 1), "pcridge")
  weights <- parsnip::importance_weights(d$weights)
  expect_false(leaks(parsnip::fit(model, y ~ ., frame, case_weights = weights)$fit))
})

test_that("a reloaded default fit is small, and predicts on and between its penalties", {
  tall <- simulate_data(2000, 100)
  cases <- list(
    list(tall$x, tall$y),
    list(as.matrix(crime[-1]), crime$R),
    list(simulate_data(30, 200)$x, simulate_data(30, 200, 2)$y),
    list(d$x, d$y + 2 * d$offset > 0, family = "binomial"),
    list(d$x, cut(rank(d$y + d$offset), 3), family = "multinomial"),
    list(d$x, round(exp(d$y)), family = "poisson")
  )
  for (case in cases) {
    cv <- do.call(cv.ridge, case)
    back <- reloaded(cv)
    s <- c(cv$lambda, cv$lambda[-1]^0.3 * cv$lambda[-length(cv$lambda)]^0.7)
    expect_close(ridge_coefficients(back, s), ridge_coefficients(cv, s))
    expect_close(predict(back, case[[1]], s = s), predict(cv, case[[1]], s = s))
    expect_close(deviance(back, s), deviance(cv, s))
    expect_identical(summary(back), summary(cv))
    expect_identical(fold_errors(back), fold_errors(cv))
  }
  local_null_device()
  back <- reloaded(cv.ridge(tall$x, tall$y))
  expect_output(print(back), "10-fold")
  expect_silent({
    plot(back)
    plot(back$glmnet.fit, "df")
    validationplot(back, estimate = "all")
  })
  skip_if_not_installed("glmnet")
  theirs <- glmnet::cv.glmnet(tall$x, tall$y, alpha = 0)
  expect_lt(length(serialize(back, NULL)), 2 * length(serialize(theirs, NULL)))
})

test_that("a fit without rows takes them again, or says what to do", {
  fit <- ridge(d$x, d$y, weights = d$weights, offset = d$offset, lambda = c(100, 10, 1, 0.1))
  back <- reloaded(fit)
  expect_close(
    coef(back, s = 0:2, exact = TRUE, x = d$x, y = d$y, weights = d$weights, offset = d$offset),
    coef(fit, s = 0:2)
  )
  holed <- transform(frame, x1 = replace(x1, 3, NA))
  by_formula <- cv.ridge(y ~ poly(x2, 2) + x1, holed, validation = "LOO")
  expect_close(
    predict(reloaded(by_formula), frame[5:9, ], s = 0, x = holed),
    predict(by_formula, frame[5:9, ], s = 0)
  )
  summary <- moments(y ~ ., frame)
  expect_close(coef(reloaded(ridge(summary)), s = 0, x = summary), coef(lm(y ~ ., frame)))
  expect_pinned(
    {
      coef(back, s = 3)
      coef(back, s = 0)
      coef(back, s = 3, x = d$x, y = d$y)
      coef(reloaded(by_formula), s = 1e20)
      coef(reloaded(ridge(summary)), s = 0)
      fitted(back)
      residuals(drop_data(fit))
      fold_errors(reloaded(by_formula))
    },
    "pcridge_error_rows"
  )
  whole <- reloaded(update(by_formula, keep_data = TRUE))
  expect_identical(residuals(whole, s = 0), residuals(by_formula, s = 0))
  expect_identical(fold_errors(whole), fold_errors(by_formula))
})

test_that("a fit keeps its rows and its call for as long as it lives, and no longer", {
  fit <- do.call(ridge, list(d$x, d$y, lambda = 1))
  freed <- FALSE
  reg.finalizer(held_by(fit), function(held) freed <<- TRUE)
  invisible(replicate(3, gc()))
  expect_close(fitted(update(fit, lambda = 0)), fitted(lm(d$y ~ d$x)))
  rm(fit)
  invisible(replicate(3, gc()))
  expect_true(freed)
})

test_that("fits work after coming back from a parallel worker", {
  skip_on_os("windows")
  fit <- function(i) cv.ridge(d$x, d$y, foldid = d$foldid)
  back <- parallel::mclapply(1:2, fit, mc.cores = 2)[[2]]
  expect_close(
    predict(back, d$x, s = c(0.3, back$lambda.min)),
    predict(fit(), d$x, s = c(0.3, back$lambda.min))
  )
  expect_error(fitted(back), "keep_data = TRUE")
  own <- fit()
  expect_identical(
    parallel::mclapply(1:2, function(i) fitted(own, 0), mc.cores = 2)[[1]],
    fitted(own, 0)
  )
})

test_that("drop_data leaves no value of any row, and a fit that still predicts", {
  splits <- list(list(train = 1:150, test = 151:200))
  fits <- list(
    pcr(
      y ~ .,
      data = frame,
      weights = d$weights,
      validation = "LOO",
      jackknife = TRUE,
      x = TRUE,
      y = TRUE
    ),
    do.call(pcr, list(frame[1:5], d$y, splits = splits, model = FALSE)),
    pcr(y ~ . + offset(x1), data = frame, groups = rep(1:50, 4), jackknife = TRUE),
    do.call(pca, list(~ . - y, frame)),
    cv.ridge(y ~ ., frame, validation = "LOO", keep = TRUE, keep_data = TRUE),
    ridge(y ~ ., frame, keep_data = TRUE)
  )
  longest <- function(part) {
    max(NROW(part)[is.atomic(part)], if (is.list(part)) vapply(part, longest, 0), 0)
  }
  for (fit in fits) {
    bare <- reloaded(drop_data(fit))
    expect_false(leaks(bare))
    expect_lte(longest(unclass(bare)), if (is.null(fit$lambda)) 10 else 100)
    expect_identical(predict(bare, frame), predict(fit, frame))
    expect_identical(capture.output(summary(bare)), capture.output(summary(fit)))
    expect_error(predict(bare), class = "pcridge_error_rows")
  }
  bare <- drop_data(fits[[1]])
  expect_identical(RMSEP(bare, "all", frame), RMSEP(fits[[1]], "all", frame))
  for (method in list(
    residuals,
    scores,
    crossval,
    selectNcomp,
    model.frame,
    fold_errors,
    var.jack
  )) {
    expect_error(method(bare), "`drop_data()` has removed", fixed = TRUE)
  }
  expect_identical(var.jack(drop_data(fits[[3]])), var.jack(fits[[3]]))
  for (old in readRDS(test_path("fixtures", "format-1-answered.rds"))$fits) {
    expect_equal(predict(drop_data(old), crime), predict(old, crime))
    expect_false(any(path_of(drop_data(old))$origin %in% crime$Ex0))
    expect_error(predict(drop_data(old)), class = "pcridge_error_rows")
  }
})

test_that("helpers keep what they may use, and data that they boil down go as the result", {
  inside <- function(data) {
    power <- 3
    square <- function(u) u^2
    branching <- function(u) {
      if (length(u) > 1e6) {
        power <- 1
      }
      do.call("square", list(u)) + model.matrix(~ 0 + I(u^power))[, 1]
    }
    centred <- function(u) abs(u - mean(data[, "x2"]))
    rounded <- (function(rows, ...) function(u) round(u, ...))(force(data), digits = 1)
    ridge(
      y ~ branching(x1) + centred(x2) + rounded(x3) + I(abs(x4 - median(data$x4))),
      data[1:150, ],
      lambda = 0
    )
  }
  fit <- inside(frame)
  expect_false(leaks(fit))
  expect_close(predict(reloaded(fit), frame[1:150, ]), fitted(fit))
  scaled <- function(k, data) {
    times <- function(u) k * u
    moments(y ~ times(x1), data)
  }
  expect_error(c(scaled(1, frame), scaled(100, frame)), "formula's constants")
})

test_that("an object that a term needs, and that holds the rows, is not saved", {
  inner <- lm(x1 ~ x2, frame)
  environment(inner$terms) <- environment(attr(inner$model, "terms")) <- globalenv()
  formula <- y ~ predict(inner, data.frame(x2)) + x3
  for (fit in list(ridge(formula, frame, lambda = 1), drop_data(pcr(formula, data = frame)))) {
    expect_false(leaks(fit))
    expect_length(predict(fit, frame[1, ])[1], 1)
    expect_error(
      predict(reloaded(fit), frame),
      "uses `inner`, which holds rows",
      class = "pcridge_error_rows"
    )
  }
  own <- pca(frame[1:2], rank. = 1)
  fit <- ridge(y ~ predict(own, cbind(x1, x2)), frame, lambda = 1)
  expect_close(predict(reloaded(fit), frame), fitted(fit))
})

test_that("tools that walk a fit come to an end", {
  fit <- cv.ridge(d$x, d$y)
  expect_identical(object.size(fit), object.size(reloaded(fit)))
  expect_output(str(fit), "lambda.min")
})
