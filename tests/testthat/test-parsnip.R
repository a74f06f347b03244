states <- transform(crime, S = factor(S, labels = c("north", "south")))

test_that("the engine fits and predicts as ridge does", {
  skip_if_not_installed("parsnip")
  fit <- parsnip::fit(
    parsnip::set_engine(parsnip::linear_reg(penalty = 4), "pcridge"),
    R ~ .,
    states
  )
  own <- ridge(R ~ ., states, lambda = 4)
  expect_close(predict(fit, states)$.pred, predict(own, states))
  several <- parsnip::multi_predict(fit, states[1:2, ], penalty = c(1, 9))
  expect_close(several$.pred[[2]]$.pred, c(predict(own, states[2, ], s = c(1, 9))))

  fit <- parsnip::fit(
    parsnip::set_engine(parsnip::logistic_reg(penalty = 0.1), "pcridge"),
    S ~ .,
    states
  )
  own <- ridge(S ~ ., states, family = "binomial", lambda = 0.1)
  expect_close(
    predict(fit, states, type = "prob")$.pred_south,
    predict(own, states, type = "response")
  )
  expect_identical(
    as.character(predict(fit, states)$.pred_class),
    c(predict(own, states, type = "class"))
  )
})

test_that("tune_grid gives the package's own fold errors, from one fit for each resample", {
  skip_if_not_installed("tune")
  folds <- withr::with_seed(1, rsample::vfold_cv(states, v = 4))
  foldid <- segments_to_foldid(lapply(folds$splits, rsample::complement))
  grid <- data.frame(penalty = c(0.1, 1, 10))
  tuned <- function(model, formula, metric) {
    specification <- parsnip::set_engine(model(penalty = tune::tune()), "pcridge")
    expect_identical(nrow(tune::min_grid(specification, grid)), 1L)
    results <- tune::collect_metrics(tune::tune_grid(specification, formula, folds, grid = grid))
    results$mean[results$.metric == metric][order(-results$penalty[results$.metric == metric])]
  }
  cv <- cv.ridge(R ~ ., states, lambda = grid$penalty, foldid = foldid)
  expect_close(tuned(parsnip::linear_reg, R ~ ., "rmse"), colMeans(sqrt(fold_errors(cv))))
  cv <- cv.ridge(
    S ~ .,
    states,
    family = "binomial",
    lambda = grid$penalty,
    foldid = foldid,
    type.measure = "auc"
  )
  expect_close(tuned(parsnip::logistic_reg, S ~ ., "roc_auc"), colMeans(fold_errors(cv)))
})

test_that("the engine takes unused levels and several responses, and refuses a wrong type", {
  skip_if_not_installed("parsnip")
  engine <- function(model, ...) parsnip::set_engine(model(penalty = 1), "pcridge", ...)
  fit <- parsnip::fit(engine(parsnip::linear_reg), R ~ ., states)
  expect_close(
    generics::tidy(fit, penalty = 300)$estimate,
    coef(ridge(R ~ ., states, lambda = 300))
  )
  expect_error(parsnip::multi_predict(fit, states, type = "prob"), "`type` must be")
  expect_close(predict(unserialize(serialize(fit, NULL)), states)$.pred, predict(fit, states)$.pred)

  own <- predict(ridge(cbind(R, X) ~ ., states, lambda = 1), states)
  for (model in list(
    engine(parsnip::linear_reg),
    engine(parsnip::linear_reg, family = "mgaussian")
  )) {
    fit <- parsnip::fit(model, cbind(R, X) ~ ., states)
    expect_close(as.matrix(predict(fit, states)[c(".pred_R", ".pred_X")]), own)
    expect_close(parsnip::multi_predict(fit, states[1:2, ])$.pred[[2]]$.pred_X, own[2, 2, 1])
  }

  unused <- transform(states, S = factor(S, c("west", "north", "south")))
  fit <- suppressWarnings(parsnip::fit(engine(parsnip::logistic_reg), S ~ ., unused))
  south <- predict(ridge(S ~ ., states, family = "binomial", lambda = 1), states, type = "response")
  expected <- cbind(0, 1 - south, south)
  expect_equal(
    as.matrix(suppressWarnings(predict(fit, unused, type = "prob"))),
    expected,
    ignore_attr = TRUE
  )
  expect_equal(
    unlist(parsnip::multi_predict(fit, unused[3, ], "prob")$.pred[[1]][-1]),
    expected[3, ],
    ignore_attr = TRUE
  )
})
