skip_if_not_installed("survival")

# Times with ties, late entries and strata.
simulate_times <- function(n, p, seed = 1) {
  d <- simulate_data(n, p, seed = seed)
  withr::local_seed(seed + 50)
  d$start <- floor(runif(n, 0, 12))
  d$time <- ceiling(8 * rexp(n, exp(c(scale(d$y)))))
  d$status <- rbinom(n, 1, 0.7)
  d$stratum <- sample(c("a", "bb", "ccc"), n, TRUE)
  d$right <- survival::Surv(d$time, d$status)
  d$counting <- survival::Surv(d$start, d$start + d$time, d$status)
  d
}

# `terms` may use x, y, offset and stratum.
call_coxph <- function(terms, data, ..., iterations = 100) {
  do.call(
    survival::coxph,
    list(
      stats::as.formula(terms, asNamespace("survival")),
      data = data,
      robust = FALSE,
      control = survival::coxph.control(eps = 1e-13, toler.chol = 1e-15, iter.max = iterations),
      ...
    )
  )
}

# Minus twice Breslow's log-likelihood, beside that of a perfect fit, from each risk set in turn.
oracle_cox_deviance <- function(eta, y, weights, stratum = numeric(length(eta))) {
  y <- unclass(y)
  start <- if (ncol(y) == 3) y[, 1] else -Inf
  stop <- y[, ncol(y) - 1]
  terms <- vapply(
    which(y[, "status"] == 1 & weights > 0),
    function(i) {
      alike <- stratum == stratum[i]
      dying <- sum(weights[alike & stop == stop[i] & y[, "status"] == 1])
      risk <- sum((weights * exp(eta))[alike & start < stop[i] & stop >= stop[i]])
      weights[i] * (log(risk / dying) - eta[i])
    },
    0
  )
  2 * sum(terms)
}

# Where a Newton step on Breslow's penalised likelihood leads from `slopes`, for start-stop times.
oracle_cox_step <- function(x, y, weights, penalties, slopes) {
  y <- unclass(y)
  dead <- y[, "status"] == 1
  eta <- c(x %*% slopes)
  at_risk <- outer(y[, "start"], y[dead, "stop"], `<`) & outer(y[, "stop"], y[dead, "stop"], `>=`)
  shares <- proportions(weights * exp(eta - max(eta)) * at_risk, 2)
  expected <- c(shares %*% weights[dead])
  curvature <- diag(expected) - shares %*% (weights[dead] * t(shares))
  score <- crossprod(x, weights * dead - expected) - penalties * slopes
  slopes + solve(crossprod(x, curvature %*% x) + diag(penalties), score)
}

test_that("fits equal coxph's, with and without its ridge term", {
  d <- simulate_times(150, 5)
  for (case in combinations(y = d[c("right", "counting")], ties = c("efron", "breslow"))) {
    # With these, weights make coxph's ridge term miss its own score equations.
    weights <- if (ncol(case$y) == 3 && case$ties == "efron") rep(1, 150) else d$weights
    data <- list(y = case$y, x = d$x, known = d$offset / 2, stratum = d$stratum)
    fit <- ridge(
      y ~ x + offset(known) + strata(stratum),
      data,
      weights = weights,
      lambda = c(7, 0),
      lambda.units = "textbook",
      standardize = FALSE,
      cox.ties = case$ties
    )
    peer <- function(terms) call_coxph(terms, data, weights = weights, ties = case$ties)
    plain <- peer(quote(y ~ x + offset(known) + strata(stratum)))
    shrunk <- peer(quote(y ~ ridge(x, theta = 7, scale = FALSE) + offset(known) + strata(stratum)))
    expect_close(coef(fit), cbind(coef(shrunk), coef(plain)))
    expect_close(fit$nulldev - deviance(fit, s = 0), 2 * diff(plain$loglik))
    links <- d$x %*% coef(plain) + data$known
    expect_close(predict(fit, data, s = 0), links)
    expect_close(predict(fit, s = 0, type = "risk"), exp(links))
  }
})

test_that("weighted start-stop data meet Efron's score equations", {
  d <- simulate_times(150, 5)
  fit <- ridge(
    d$x,
    d$counting,
    weights = d$weights,
    lambda = 7,
    lambda.units = "textbook",
    cox.ties = "efron"
  )
  data <- list(y = d$counting, eta = c(predict(fit)))
  residuals <- call_coxph(quote(y ~ offset(eta)), data, weights = d$weights)$residuals
  expect_close(7 * fit$scale^2 * coef(fit), crossprod(d$x, d$weights * residuals))
})

test_that("wide and sparse data, and penalty factors, reach the optimum", {
  sparse <- simulate_times(300, 250)
  sparse$x <- simulate_sparse(300, 250, 0.05)$x
  for (d in list(simulate_times(60, 150), simulate_times(80, 900), sparse)) {
    factors <- replace(rep(1, ncol(d$x)), 1:3, c(0, 2, Inf))
    fit <- ridge(d$x, d$counting, penalty.factor = factors, weights = d$weights)
    x <- as.matrix(d$x)
    penalties <- sum(d$weights) * oracle_penalties(x, d$weights, TRUE, TRUE, factors, NULL)[-3]
    for (lambda in fit$lambda[c(1, 60, 100)]) {
      b <- coef(fit, s = lambda)
      expect_identical(b[[3]], 0)
      expect_close(
        b[-3],
        oracle_cox_step(x[, -3], d$counting, d$weights, lambda * penalties, b[-3])
      )
    }
  }
})

test_that("every way of validating equals refits, by deviance and by concordance", {
  d <- simulate_times(90, 4)
  data <- list(y = d$counting, x = d$x, stratum = d$stratum)
  formula <- y ~ x + strata(stratum)
  links_from <- function(train) {
    counts <- tabulate(train, 90)
    c(d$x %*% coef(ridge(formula, data, weights = d$weights * counts, lambda = 0.1)))
  }
  deviance_of <- function(links, rows) {
    oracle_cox_deviance(links, d$counting, d$weights * tabulate(rows, 90), d$stratum)
  }
  validate <- function(...) cv.ridge(formula, data, weights = d$weights, lambda = 0.1, ...)
  as_splits <- function(foldid) {
    lapply(unique(foldid), function(k) list(train = which(foldid != k), test = which(foldid == k)))
  }
  pooled <- function(splits, score) {
    sum(vapply(splits, function(split) score(links_from(split$train), split), 0)) /
      sum(d$weights[unlist(lapply(splits, `[[`, "test"))])
  }
  added <- function(links, split) {
    deviance_of(links, unlist(split)) - deviance_of(links, split$train)
  }
  folds <- as_splits(d$foldid)
  splits <- list(list(train = c(1:50, 4, 4), test = 51:70), list(train = 21:80, test = 1:15))
  expect_close(validate(foldid = d$foldid)$cvm, pooled(folds, added))
  expect_close(validate(splits = splits)$cvm, pooled(splits, added))
  expect_close(validate(validation = "LOO")$cvm, pooled(as_splits(1:90), added))
  own <- function(links, split) deviance_of(links, split$test)
  expect_close(validate(foldid = d$foldid, grouped = FALSE)$cvm, pooled(folds, own))
  concordant <- function(links, split) {
    rows <- data.frame(y = d$counting, links, stratum = d$stratum, w = d$weights)[split$test, ]
    terms <- stats::as.formula(quote(y ~ links + strata(stratum)), asNamespace("survival"))
    sum(rows$w) * survival::concordance(terms, rows, weights = w, reverse = TRUE)$concordance
  }
  by_concordance <- validate(foldid = d$foldid, type.measure = "C", keep = TRUE)
  expect_close(by_concordance$cvm, pooled(folds, concordant))
  first <- folds[[1]]
  expect_close(by_concordance$fit.preval[first$test], links_from(first$train)[first$test])
  expect_close(
    unlist(assess(by_concordance, data, weights = d$weights)[c("deviance", "C")]),
    c(own(links_from(1:90), list(test = 1:90)), concordant(links_from(1:90), list(test = 1:90))) /
      sum(d$weights)
  )
})

test_that("glmnet's calls give its slopes, grid and validated deviance", {
  skip_if_not_installed("glmnet")
  d <- simulate_times(120, 6)
  y <- glmnet::stratifySurv(d$counting, d$stratum)
  # By default glmnet 5 stops with under three digits.
  exact <- if (packageVersion("glmnet") >= "5.0") {
    list(cox.ties = "breslow", control = list(thresh = 1e-20))
  }
  peer <- function(name, ...) {
    do.call(getExportedValue("glmnet", name), c(list(d$x, ..., family = "cox", alpha = 0), exact))
  }
  by_formula <- ridge(y ~ x + strata(g), list(y = d$counting, x = d$x, g = d$stratum), lambda = 1)
  expect_close(coef(ridge(d$x, y, "cox", lambda = 1)), coef(by_formula))
  expect_close(coef(by_formula), as.matrix(coef(peer("glmnet", y, lambda = 1))), 2e-3)
  stratified <- ridge(d$x, y, lambda = 1)
  expect_error(survival::survfit(stratified, newx = d$x[1:2, ]), "need `newstrata`")
  expect_close(assess(stratified, d$x, y)$deviance, deviance(stratified) / 120)
  columns <- cbind(status = d$status, time = d$time)
  expect_close(
    ridge(d$x, columns, "cox", lambda.min.ratio = 0.1)$lambda[1],
    peer("glmnet", d$right)$lambda[1],
    1e-6
  )
  skip_if_not_installed("glmnet", "5.0")
  given <- list(lambda = c(1, 0.3), foldid = d$foldid, weights = d$weights)
  expected <- do.call(peer, c(list("cv.glmnet", y), given))
  expect_close(do.call(cv.ridge, c(list(d$x, y), given))$cvm, expected$cvm)
})

test_that("curves are those of coxph, for any strata, and after saving with the rows", {
  veteran <- survival::veteran
  terms <- quote(Surv(time, status) ~ karno + age + strata(celltype))
  peer <- call_coxph(terms, veteran, model = TRUE)
  formula <- stats::as.formula(terms, asNamespace("survival"))
  fit <- ridge(formula, veteran, lambda = c(1, 0), cox.ties = "efron", keep_data = TRUE)
  new <- veteran[c(1, 20, 60), ]
  expected <- survival::survfit(peer, newdata = new)
  saved <- unserialize(serialize(fit, NULL))
  expect_close(survival::survfit(saved, s = 0, newdata = new)$surv, expected$surv)
  expect_close(
    survival::survfit(fit, newdata = new[-2], newstrata = new$celltype)[[2]]$surv,
    expected$surv
  )
  components <- pcr(formula, 2, veteran, cox.ties = "efron")
  expect_close(survival::survfit(components, newdata = new)$surv, expected$surv)
  expect_close(survival::survfit(fit, s = 0)$surv, survival::survfit(peer)$surv)
  expect_identical(update(fit, . ~ . - age)$blueprint$strata_calls, fit$blueprint$strata_calls)
  formula[[3]] <- quote(. + strata(celltype))
  dotted <- ridge(formula, veteran[2:7], lambda = 1)
  expect_identical(rownames(coef(dotted)), c("karno", "diagtime", "age"))
})

test_that("strata may be in parentheses or missing, and new rows keep the coding of events", {
  lung <- transform(survival::lung, inst = replace(inst, inst > 5, NA))
  terms <- quote(Surv(time, status) ~ (age + strata(inst, sex, na.group = TRUE)))
  fit <- ridge(stats::as.formula(terms, asNamespace("survival")), lung, lambda = 0)
  expect_close(coef(fit), coef(call_coxph(terms, lung, ties = "breslow")))
  expect_error(assess(fit, lung[lung$status == 1, ]), "no event")
  environment(fit$blueprint$terms) <- baseenv()
  expect_close(assess(fit, lung)$deviance, deviance(fit) / nrow(lung))
})

test_that("blocks are tuned, and times that rounding has parted are tied", {
  d <- simulate_times(120, 9)
  blocks <- rep(1:3, 3)
  fit <- cv.ridge(d$x, d$right, blocks = blocks, foldid = d$foldid, lambda.units = "textbook")
  for (change in list(c(2, 1, 1), c(1, 0.5, 1), c(1, 1, 2))) {
    factors <- (fit$blocks$lambda * change)[blocks]
    other <- cv.ridge(
      d$x,
      d$right,
      foldid = d$foldid,
      lambda = 1,
      penalty.factor = factors,
      lambda.units = "textbook"
    )
    expect_gt(other$cvm, min(fit$cvm) * (1 - 1e-5))
  }
  parted <- survival::Surv((d$time + d$start) * 0.1 - d$start * 0.1, d$status)
  expect_close(coef(ridge(d$x, parted, lambda = 0.1)), coef(ridge(d$x, d$right, lambda = 0.1)))
})

test_that("bad times, and what the model lacks, are refused by name", {
  x <- as.matrix(crime[1:12, 2:4])
  surv <- survival::Surv
  fit <- ridge(x, surv(1:12, rep(0:1, 6)), lambda = 1)
  expect_pinned({
    ridge(x, surv(1:12, rep(0, 12)))
    ridge(x, surv(c(3, -1, 1:10), rep(1, 12)))
    ridge(x, surv(c(3, NA, 1:10), rep(1, 12)))
    ridge(x, surv(1:12, 2:13, type = "interval2"))
    ridge(x, 1:12, family = "cox")
    ridge(x, cbind(time = 1:12, status = 2), family = "cox")
    ridge(x, surv(1:12, rep(1, 12)), family = "poisson")
    ridge(surv(R, S) ~ Ed + cluster(Age), crime)
    ridge(surv(R, S) ~ Ed * strata(Age > 140), crime)
    ridge(surv(R, S) ~ strata(Age > 140), crime)
    ridge(x[, 1], x[, 2], theta = 1)
    assess(fit, x, surv(1:12, rep(0, 12)))
    predplot(fit)
    confint(fit)
    residuals(fit)
    RMSEP(fit)
  })
})

test_that("strata are replayed as they were fitted, or refused", {
  v <- survival::veteran
  fit <- function(formula, ...) ridge(formula, v, lambda = 0.1, ...)
  times <- cbind(time = v$time, status = v$status)
  by_cell <- fit(survival::Surv(time, status) ~ karno + age + strata(celltype))
  expect_equal(assess(by_cell, v, times), assess(by_cell, v))
  expect_identical(colnames(model.matrix(by_cell)), c("karno", "age"))

  x <- as.matrix(v[c("karno", "age")])
  stratified <- structure(survival::Surv(v$time, v$status), strata = v$trt)
  expect_error(assess(ridge(x, stratified, lambda = 0.1), x, times), "`newy` needs them")

  local_cut <- local({
    cut_at <- 60
    is_old <- function(age) age > cut_at
    fit(survival::Surv(time, status) ~ karno + strata(is_old(age), trt > cut_at / 40))
  })
  literal <- fit(survival::Surv(time, status) ~ karno + strata(age > 60, trt))
  expect_equal(assess(local_cut, v), assess(literal, v))
  learnt <- fit(survival::Surv(time, status) ~ karno + strata(age > median(age)))
  expect_error(survival::survfit(learnt, newdata = v[1:3, ]), "depend on all its rows")
  dotted <- fit(survival::Surv(time, status) ~ . + strata(age > 60) + strata(trt))
  expect_identical(c("age", "trt") %in% rownames(coef(dotted)), c(TRUE, FALSE))

  expect_error(survival::survfit(by_cell, newdata = replace(v[1:2, ], "age", c(50, NA))), "row 2")
  expect_error(survival::survfit(by_cell, newstrata = "large"), "not used")
  one <- ridge(survival::Surv(time, status) ~ karno + strata(trt), v, subset = trt == 1, lambda = 1)
  plain <- ridge(survival::Surv(time, status) ~ karno, v, subset = trt == 1, lambda = 1)
  expect_close(
    survival::survfit(one, newdata = v[1:2, ])$surv,
    survival::survfit(plain, newx = rbind(a = v$karno[1], a = v$karno[2]))$surv
  )
  expect_error(survival::survfit(one, newdata = v[137, ]), class = "pcridge_error")
  coded <- ridge(survival::Surv(time, status) ~ karno, transform(v, status = status + 1))
  expect_error(assess(coded, v), "other codes")
})
