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
