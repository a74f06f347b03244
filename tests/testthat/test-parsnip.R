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

test_that("every model takes another penalty, raw predictions, case weights and sparse data", {
  skip_if_not_installed("parsnip")
  d <- simulate_sparse(90, 6, 0.6)
  colnames(d$x) <- letters[1:6]
  cases <- list(
    list(parsnip::linear_reg, "gaussian", d$y, "numeric"),
    list(parsnip::poisson_reg, "poisson", rank(d$y) %/% 10, "numeric"),
    list(parsnip::logistic_reg, "binomial", cut(rank(d$y), 2, c("p", "q")), "prob"),
    list(parsnip::multinom_reg, "multinomial", cut(rank(d$y), 3, c("p", "q", "r")), "prob")
  )
  for (case in cases) {
    weights <- parsnip::importance_weights(d$weights)
    model <- parsnip::set_engine(case[[1]](penalty = 0.5), "pcridge")
    fit <- parsnip::fit_xy(model, d$x, case[[3]], case_weights = weights)
    own <- ridge(as.matrix(d$x), case[[3]], case[[2]], d$weights, lambda = c(0.5, 0.1))
    means <- matrix(predict(own, d$x, s = 0.1, type = "response"), 90)
    expected <- if (case[[2]] == "binomial") cbind(1 - means, means) else means
    expect_close(as.matrix(predict(fit, d$x, case[[4]], penalty = 0.1)), expected)
    several <- parsnip::multi_predict(fit, d$x, case[[4]], penalty = c(0.5, 0.1))
    expect_close(unlist(several$.pred[[7]][1, -1]), expected[7, ])
    expect_close(predict(fit, d$x, "raw"), c(predict(own, d$x, s = 0.5)))
    expect_close(predict(fit, d$x, "raw", list(type = "response"), penalty = 0.1), means)

    found <- predict(fit, d$x, "conf_int", level = 0.8, penalty = 0.1, std_error = TRUE)
    ends <- predict(own, d$x, 0.1, "response", interval = "confidence", level = 0.8, se.fit = TRUE)
    last <- matrix(ends$fit, 90)[, length(ends$fit) / 90 - 1:0]
    expect_close(as.matrix(found[2 * ncol(expected) - 1:0]), last)
    expect_close(as.matrix(found[startsWith(names(found), ".std_error")]), ends$se.fit)
    expect_true(all(found[[1]] < expected[, 1] & expected[, 1] < found[[2]]))
  }
  expect_named(found[1:2], c(".pred_lower_p", ".pred_upper_p"))
  expect_identical(
    as.character(predict(fit, d$x)$.pred_class),
    c(predict(own, d$x, s = 0.5, type = "class"))
  )
  expect_error(predict(fit, d$x, penalty = 1:2), "one `penalty`")
  expect_error(predict(fit, d$x, nonsense = 1), "cannot be used")
})

test_that("unpenalised, or with every component, intervals are those of parsnip's lm", {
  skip_if_not_installed("parsnip")
  reference <- parsnip::fit(parsnip::linear_reg(), R ~ ., states)
  ridge_model <- parsnip::set_engine(parsnip::linear_reg(penalty = 0), "pcridge")
  for (model in list(ridge_model, pcr_reg("regression"))) {
    fit <- parsnip::fit(model, R ~ ., states)
    for (type in c("numeric", "conf_int", "pred_int")) {
      expected <- predict(reference, states[5, ], type, level = 0.9)
      found <- predict(fit, states[5, ], type, level = 0.9)
      expect_named(found, names(expected))
      expect_close(unlist(found), unlist(expected))
    }
  }
})

test_that("pcr_reg fits numbers and classes, and tunes a grid from one fit", {
  skip_if_not_installed("tune")
  folds <- withr::with_seed(1, rsample::vfold_cv(states, v = 4))
  foldid <- segments_to_foldid(lapply(folds$splits, rsample::complement))
  model <- parsnip::set_engine(
    pcr_reg("regression", num_comp = tune::tune()),
    "pcridge",
    scale = TRUE
  )
  grid <- data.frame(num_comp = 1:5)
  expect_identical(nrow(tune::min_grid(model, grid)), 1L)
  results <- tune::collect_metrics(tune::tune_grid(model, R ~ ., folds, grid = grid))
  own <- pcr(R ~ ., 5, states, scale = TRUE, foldid = foldid)
  errors <- rowsum(matrix(own$validation$pred - states$R, 47)^2, foldid) / tabulate(foldid)
  expect_close(results$mean[results$.metric == "rmse"], colMeans(sqrt(errors)))
  expect_identical(
    nrow(tune::show_best(tune::tune_grid(model, R ~ ., folds, grid = 3), metric = "rmse")),
    3L
  )

  final <- tune::finalize_model(model, data.frame(num_comp = 4))
  expect_output(print(final), "num_comp = 4")
  fit <- parsnip::fit(final, R ~ ., states)
  expect_close(predict(fit, states, num_comp = 2)$.pred, predict(own, states, ncomp = 2))
  expect_error(predict(fit, states, num_comp = 5), "`num_comp` must be")

  for (case in list(
    list(S ~ ., states, "binomial"),
    list(S ~ ., transform(states, S = cut(rank(R), 3)), "multinomial")
  )) {
    fit <- parsnip::fit(pcr_reg("classification", num_comp = 1), case[[1]], case[[2]])
    own <- pcr(case[[1]], 1, case[[2]], family = case[[3]])
    shares <- as.matrix(predict(fit, case[[2]], "prob"))
    means <- matrix(predict(own), nrow(shares))
    expect_close(shares[, ncol(shares)], means[, ncol(means)])
    classes <- parsnip::multi_predict(fit, case[[2]], num_comp = 0:1)$.pred
    expect_identical(
      vapply(classes, function(row) as.character(row$.pred_class[2]), ""),
      c(predict(own, type = "class"))
    )
  }
})

test_that("vip gives the scaled slopes, and butcher strips the rows", {
  skip_if_not_installed("parsnip")
  skip_if_not_installed("vip")
  skip_if_not_installed("butcher")
  slopes <- coef(lm(R ~ ., crime))[-1] * vapply(crime[-1], sd, 0) * sqrt(46 / 47)
  slopes <- slopes[order(-abs(slopes))]
  engine <- parsnip::set_engine(parsnip::linear_reg(penalty = 0), "pcridge", keep_data = TRUE)
  for (model in list(engine, pcr_reg("regression"))) {
    fit <- parsnip::fit(model, R ~ ., crime)
    importance <- vip::vi(fit)
    expect_identical(importance$Variable, names(slopes))
    expect_close(ifelse(importance$Sign == "POS", 1, -1) * importance$Importance, slopes)
    small <- unserialize(serialize(butcher::butcher(fit), NULL))
    expect_close(predict(small, crime)$.pred, predict(fit, crime)$.pred)
    expect_error(residuals(small$fit), class = "pcridge_error_rows")
  }
  cv <- cv.ridge(R ~ ., crime, lambda = c(9, 0), foldid = rep_len(1:4, 47))
  expect_close(vip::vi(cv, lambda = 0)$Importance, abs(slopes))
  each <- cv.ridge(cbind(a = R, b = -R) ~ ., crime, per_response = TRUE)
  expect_close(vip::vi(each, lambda = 0)$Importance, sqrt(2) * abs(slopes))
  expect_named(
    vip::vi(ridge(Species ~ ., iris, family = "multinomial")),
    c("Variable", "Importance")
  )
})

test_that("the engines take no rows, too many components and parsnip's names, but no offset", {
  skip_if_not_installed("parsnip")
  model <- parsnip::set_engine(parsnip::linear_reg(penalty = 1), "pcridge")
  fit <- parsnip::fit(model, R ~ Age + Ed, crime)
  expect_identical(dim(predict(fit, crime[0, ])), 0:1)
  expect_identical(dim(predict(fit, crime[0, ], "conf_int")), c(0L, 2L))
  expect_equal(predict(fit, crime, "raw", list(s = 5)), predict(fit, crime, "raw", penalty = 5))
  expect_identical(generics::tidy(fit, penalty = 2)$penalty, rep(2, 3))
  shifted <- parsnip::fit(model, R ~ Age + offset(Ed), crime)
  expect_error(predict(shifted, crime), "leaves `offset\\(\\)` out")
  expect_error(parsnip::multi_predict(shifted, crime), "leaves `offset\\(\\)` out")

  expect_warning(fit <- parsnip::fit(pcr_reg("regression", num_comp = 5), R ~ Age + Ed, crime), "2")
  expect_close(predict(fit, crime, num_comp = 4)$.pred, fitted(lm(R ~ Age + Ed, crime)))
  expect_identical(unique(generics::tidy(fit, num_comp = 1)$ncomp), 1)
})
