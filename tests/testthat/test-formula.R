d <- simulate_data(40, 4)
frame <- data.frame(d$x, y = d$y, w = d$weights, fold = d$foldid)
formula <- y ~ x1 + x2 + x3 + x4

test_that("a row with a missing value is dropped everywhere, folds included", {
  holed <- frame
  holed$x2[3] <- holed$y[11] <- holed$w[20] <- NA
  complete <- frame[-c(3, 11, 20), ]
  cv <- cv.ridge(formula, holed, weights = w, foldid = holed$fold)
  expect_equal(cv$cvm, cv.ridge(formula, complete, weights = w, foldid = complete$fold)$cvm)
  fit <- pcr(formula, data = holed, weights = w, validation = "CV", segments = fac2seg(holed$fold))
  expected <- pcr(
    formula,
    data = complete,
    weights = w,
    validation = "CV",
    segments = fac2seg(complete$fold)
  )
  expect_equal(RMSEP(fit)$val, RMSEP(expected)$val)
  expect_output(print(summary(fit)), "3 rows with missing values dropped")
  expect_output(print(summary(cv)), "3 rows with missing values dropped")
  expect_equal(pca(~ x1 + x2, holed)$sdev, pca(frame[-3, 1:2])$sdev)
  expect_refused("missing values", formula, data = holed, na.action = na.fail)

  later <- cv.ridge(formula, holed, subset = x1 > -1, foldid = holed$fold[holed$x1 > -1])
  expect_equal(later$cvm, cv.ridge(formula, holed, subset = x1 > -1, foldid = holed$fold)$cvm)
})

test_that("na.exclude puts the dropped rows back as NA", {
  frame$x2[3] <- NA
  reference <- lm(formula, frame, na.action = na.exclude)
  fit <- pcr(formula, data = frame, na.action = na.exclude)
  expect_equal(fitted(fit)[, 1, 4], fitted(reference))
  expect_equal(residuals(fit)[, 1, 4], residuals(reference))
  expect_equal(
    residuals(ridge(formula, frame, na.action = na.exclude), s = 0)[, 1],
    residuals(reference)
  )
  expect_identical(which(is.na(pca(~ x1 + x2, frame, na.action = na.exclude)$x[, 1])), c(`3` = 3L))
})

test_that("terms are replayed on new data with what they learnt", {
  formula <- log(w) ~ poly(x1, 2) + scale(x2) + splines::ns(x3, 2) * factor(fold > 2)
  expected <- predict(lm(formula, frame), frame[1:3, ])
  expect_close(predict(pcr(formula, data = frame), frame[1:3, ])[,, 8], expected)
  expect_close(predict(ridge(formula, frame, lambda = 0), frame[1:3, ]), expected)
  skip_if_not_installed("pls")
  gasoline <- pls_data("gasoline")
  for (formula in list(
    octane ~ pls::msc(NIR),
    octane ~ pls::stdize(NIR),
    octane ~ base::scale(NIR)
  )) {
    fit <- pcr(formula, 5, gasoline)
    expect_close(predict(fit, gasoline[1:4, ]), fitted(fit)[1:4, , ])
  }
})

test_that("weights and subset are found from inside other functions", {
  wrapper <- function(data, ...) cv.ridge(formula, data, ..., foldid = data$fold)
  caller <- function(local_weights) wrapper(frame, weights = local_weights)
  expect_equal(caller(frame$w)$cvm, wrapper(frame, weights = w)$cvm)
  expect_equal(
    coef(pcr(formula, 2, frame, subset = -(1:5))),
    coef(pcr(formula, 2, frame[-(1:5), ]))
  )
  expect_equal(
    coef(ridge(formula, frame, offset = w)),
    coef(ridge(update(formula, ~ . + offset(w)), frame))
  )
})

test_that("a variable that the formula removes is neither checked nor needed", {
  frame <- cbind(frame[1:5], id = as.character(1:40), g = gl(2, 20))
  expect_close(
    predict(ridge(y ~ . - id, frame, lambda = 0), frame[-6]),
    fitted(lm(y ~ ., frame[-6]))
  )
})

test_that("a dot stands for any number of columns", {
  wide <- simulate_data(12, 20000)
  frame <- data.frame(wide$x, y = wide$y)
  expect_same_results(
    through_models(y ~ ., data = frame, newdata = rev(frame)),
    through_models(wide$x, wide$y)
  )
  expect_error(ridge(y ~ .^2, frame), "at most 5000 factors or interacting")

  mixed <- data.frame(wide$x[, 1:150], g = gl(2, 6), y = wide$y, wide$x[, 151:300])
  mixed$x40[2] <- NA
  formula <- y ~ . - x7 + I(x9^2)
  coded <- model.matrix(formula, mixed)[, -1]
  fit <- pcr(formula, 3, mixed)
  expect_equal(coef(fit)[, 1, 1], coef(pcr(coded, wide$y[-2], 3))[, 1, 1])
  expect_close(model.matrix(fit), coded)
  expect_close(predict(fit, mixed)[-2, , ], fitted(fit)[, 1, ])
  expect_error(predict(fit, mixed[-100]), "lacks `x100`")
})

test_that("calls can be repeated with update()", {
  fit <- pcr(R ~ ., 3, crime, scale = TRUE)
  expect_equal(
    coef(update(fit, . ~ . - Ed, ncomp = 2)),
    coef(pcr(R ~ . - Ed, 2, crime, scale = TRUE))
  )
  cv <- cv.ridge(d$x, d$y, foldid = d$foldid)
  expect_equal(update(cv, lambda = 1)$cvm, cv.ridge(d$x, d$y, foldid = d$foldid, lambda = 1)$cvm)
  expect_identical(update(ridge(R ~ ., crime), subset = 1:20)$nobs, 20L)
  expect_identical(ncol(update(pca(~., crime), rank. = 2)$x), 2L)
})

test_that("constants in a formula keep the values that they had", {
  home <- new.env(parent = globalenv())
  home$power <- 2
  fit <- ridge(stats::as.formula("R ~ I(Age^power) + Ed", home), crime, lambda = 1)
  home$power <- 3
  expect_close(predict(fit, crime), fitted(fit))
})

test_that("terms that index outside objects are never scored as new data", {
  x <- as.matrix(crime[-1])
  y <- crime$R
  fit <- pcr(y[1:30] ~ x[1:30, ], 3)
  expect_error(RMSEP(fit, newdata = crime[18:47, ]), "lacks `x`")
  expect_error(predict(fit, crime[18:47, ]), "lacks `x`")
})

test_that("dates and durations are numbers, and foldid may be a column", {
  dated <- transform(
    frame,
    day = structure(1:40, class = "Date"),
    wait = as.difftime(40:1 %% 7L, units = "days")
  )
  expect_close(coef(ridge(y ~ day + wait, dated, lambda = 0)), coef(lm(y ~ day + wait, dated)))
  expect_equal(
    cv.ridge(formula, frame, foldid = fold)$cvm,
    cv.ridge(d$x, d$y, foldid = d$foldid)$cvm
  )
})

test_that("the formula of a very wide fit can be updated", {
  wide <- as.data.frame(simulate_data(12, 300)$x)
  expect_equal(coef(update(pcr(x1 ~ ., 2, wide), . ~ . - x3)), coef(pcr(x1 ~ ., 2, wide[-3])))
  expect_identical(update(cv.ridge(x1 ~ ., wide), . ~ . - x3)$glmnet.fit$dim[1], 298L)
})

test_that("the short cut for plain columns gives what model.frame gives", {
  odd <- data.frame(y = c(1, NA, 3), `a b` = 4:6 / 2, `if` = 7:9 / 2, check.names = FALSE)
  for (data in list(odd, `row.names<-`(odd, c("u", "v", "w")), odd[3:2, ], odd[0, ])) {
    for (formula in list(y ~ ., ~ `a b`:`if`, y ~ . - `if`)) {
      terms <- terms(formula, data = data)
      expect_identical(plain_frame(terms, data), model.frame(terms, data, na.action = na.pass))
    }
  }
  expect_null(plain_frame(terms(y ~ log(`if`)), odd))
  expect_null(plain_frame(terms(y ~ elsewhere), odd))
})
