foldid <- rep_len(1:4, 47)

train_on_folds <- function(...) {
  withr::local_envvar(TZ = "UTC") # Spares a dependency of caret asking the system.
  skip_if_not_installed("caret")
  index <- lapply(c(Fold1 = 1, Fold2 = 2, Fold3 = 3, Fold4 = 4), function(k) which(foldid != k))
  withr::local_preserve_seed()
  suppressPackageStartupMessages(caret::train(
    ...,
    trControl = caret::trainControl(
      "cv",
      index = index,
      classProbs = is.factor(..2)
    )
  ))
}

# Counts the fits that `train()` asks for.
counting <- function(model, counter) {
  fit <- model$fit
  model$fit <- function(...) {
    counter$fits <- counter$fits + 1
    fit(...)
  }
  model
}

test_that("train gives the package's own fold errors, from one fit for each resample", {
  counter <- list2env(list(fits = 0))
  tuned <- train_on_folds(
    crime[-1],
    crime$R,
    method = counting(caret_pcr(), counter),
    tuneLength = 6,
    scale = TRUE
  )
  fit <- pcr(R ~ ., 6, crime, scale = TRUE, validation = "CV", segments = fac2seg(foldid))
  expect_close(tuned$results$RMSE, colMeans(sqrt(fold_errors(fit))))
  expect_close(predict(tuned, crime), predict(fit, crime, ncomp = tuned$bestTune$ncomp))
  expect_identical(counter$fits, 5)

  tuned <- train_on_folds(R ~ ., crime, method = counting(caret_ridge(), counter), tuneLength = 5)
  cv <- cv.ridge(R ~ ., crime, lambda = tuned$results$lambda, foldid = foldid)
  expect_close(tuned$results$RMSE, rev(colMeans(sqrt(fold_errors(cv)))))
  expect_identical(counter$fits, 10)
})

test_that("train classifies with ridge", {
  for (y in list(
    factor(crime$S, labels = c("north", "south")),
    cut(rank(crime$R), 3, letters[1:3])
  )) {
    tuned <- train_on_folds(
      crime[4:9],
      y,
      method = caret_ridge(),
      tuneGrid = data.frame(lambda = c(0.01, 1))
    )
    family <- if (nlevels(y) == 2) "binomial" else "multinomial"
    cv <- cv.ridge(
      crime[4:9],
      y,
      family = family,
      lambda = c(0.01, 1),
      foldid = foldid,
      type.measure = "class"
    )
    expect_close(tuned$results$Accuracy, rev(1 - colMeans(fold_errors(cv))))
    shares <- matrix(predict(cv, crime, s = tuned$bestTune$lambda, type = "response"), 47)
    expect_close(predict(tuned, crime, type = "prob")[[nlevels(y)]], shares[, ncol(shares)])
  }
})

test_that("importance is the size of the scaled slopes, and a trimmed model still predicts", {
  spreads <- vapply(crime[-1], sd, 0)
  for (tuned in list(
    train_on_folds(crime[-1], crime$R, method = caret_ridge(), tuneGrid = data.frame(lambda = 3)),
    train_on_folds(crime[-1], crime$R, method = caret_pcr(), tuneLength = 4)
  )) {
    model <- tuned$finalModel
    sizes <- abs(utils::tail(c(coef(model, units = "original")), 13)) * spreads
    importance <- caret::varImp(tuned, scale = FALSE)$importance
    expect_identical(rownames(importance), names(sizes))
    expect_close(importance$Overall / sum(importance), sizes / sum(sizes))
    expected <- predict(tuned, crime)
    tuned$finalModel <- tuned$modelInfo$trim(model)
    expect_close(predict(unserialize(serialize(tuned, NULL)), crime), expected)
  }
})

test_that("a tuned PCR keeps its limits for new rows, trimmed or not", {
  tuned <- train_on_folds(crime[-1], crime$R, method = caret_pcr(), tuneLength = 4)
  model <- tuned$finalModel
  expected <- outlier_distances(pcr(crime[-1], crime$R, ncomp = model$ncomp), crime[1:5, ])
  expect_equal(outlier_distances(model, crime[1:5, ]), expected)
  expect_equal(outlier_distances(tuned$modelInfo$trim(model), crime[1:5, ]), expected)
})

test_that("a PCR of classes is tuned by its own fold errors", {
  x <- crime[c("Age", "Ed", "U1", "U2")]
  for (y in list(cut(rank(crime$R), 2, c("low", "high")), cut(rank(crime$R), 3, letters[1:3]))) {
    tuned <- train_on_folds(x, y, method = caret_pcr(), tuneLength = 3, scale = TRUE)
    family <- if (nlevels(y) == 2) "binomial" else "multinomial"
    own <- pcr(x, y, 3, scale = TRUE, family = family, foldid = foldid, type.measure = "class")
    expect_close(tuned$results$Accuracy, 1 - colMeans(fold_errors(own))[-1])
    shares <- matrix(predict(own, x, ncomp = tuned$bestTune$ncomp), 47)
    expect_close(predict(tuned, x, type = "prob")[[nlevels(y)]], shares[, ncol(shares)])
    expect_identical(rownames(caret::varImp(tuned)$importance), names(x))
  }
})
