# The scoring step that remains at `b`, relative to it, from the family object's own functions.
oracle_family_error <- function(b, x, y, family, lambda, weights, offset, factors) {
  k <- sum(weights) * lambda * c(0, oracle_penalties(x, weights, TRUE, TRUE, factors, NULL))
  x <- cbind(1, x)
  eta <- c(x %*% b) + offset
  mu <- family$linkinv(eta)
  gain <- weights * family$mu.eta(eta) / family$variance(mu)
  hessian <- crossprod(x, gain * family$mu.eta(eta) * x) + diag(k)
  step <- solve(hessian, crossprod(x, gain * (mu - y)) + k * b, tol = 0)
  max(sqrt(sum(step[-1]^2) / sum(b[-1]^2)), abs(step[1]) / sqrt(sum(b^2)))
}

tweedie <- function(power) {
  unit <- function(y, mu) y * mu^(1 - power) / (1 - power) - mu^(2 - power) / (2 - power)
  variance <- list(
    name = "Tweedie",
    varfun = function(mu) mu^power,
    validmu = function(mu) all(mu > 0),
    dev.resids = function(y, mu, wt) 2 * wt * (ifelse(y > 0, unit(y, y), 0) - unit(y, mu)),
    initialize = expression(mustart <- y + 0.1)
  )
  quasi("log", variance)
}

softplus <- structure(
  list(
    name = "softplus",
    linkfun = function(mu) log(expm1(mu)),
    linkinv = function(eta) log1p(exp(eta)),
    mu.eta = stats::plogis,
    valideta = function(eta) TRUE
  ),
  class = "link-glm"
)

family_cases <- function(d) {
  withr::local_seed(5)
  n <- nrow(d$x)
  signal <- c(scale(d$y))
  positive <- rgamma(n, 8, 8 / (4 + signal))
  count <- rnbinom(n, 6, mu = 9 + 1.5 * signal)
  class <- rbinom(n, 1, plogis(signal))
  list(
    list(Gamma("log"), positive),
    list(Gamma(), positive * 1e6),
    list(Gamma("identity"), positive),
    list(inverse.gaussian(), positive * 1e3),
    list(gaussian("log"), positive),
    list(quasi(power(1 / 3), "mu"), count),
    list(poisson("sqrt"), count),
    list(quasipoisson(), count),
    list(MASS::negative.binomial(2.5), count),
    list(tweedie(1.4), positive * (count > 4)),
    list(binomial("probit"), class),
    list(binomial("cloglog"), class),
    list(binomial("cauchit"), class),
    list(quasibinomial(), plogis(signal + rnorm(n))),
    list(poisson(softplus), count)
  )
}

test_that("unpenalised fits and their inference equal glm's", {
  skip_if_not_installed("MASS")
  d <- simulate_data(200, 4)
  weights <- ceiling(d$weights)
  for (case in family_cases(d)) {
    family <- case[[1]]
    y <- case[[2]]
    fit <- ridge(d$x, y, family, weights, lambda = 0)
    start <- c(family$linkfun(mean(y)), numeric(4))
    peer <- suppressWarnings(glm(y ~ d$x, family, weights = weights, start = start))
    for (round in 1:30) {
      peer <- suppressWarnings(update(peer, start = coef(peer), control = list(maxit = 1)))
    }
    expect_close(coef(fit), coef(peer))
    expect_close(c(deviance(fit), fit$nulldev), c(deviance(peer), peer$null.deviance))
    expect_close(fitted(fit), fitted(peer))
    expect_close(vcov(fit), vcov(peer))
    expect_equal(c(logLik(fit)), c(logLik(peer)))
    expect_close(
      predict(fit, type = "response", se.fit = TRUE)$se.fit,
      predict(peer, type = "response", se.fit = TRUE)$se.fit
    )
    is_known <- family_of(fit)$likelihood$name == "glm"
    expect_identical(is_known, family$link != "softplus")
  }
})

test_that("default paths are exact, with weights, offsets and factors, and validation equals refits", {
  skip_if_not_installed("MASS")
  skip_if_emulated()
  sparse <- simulate_sparse(120, 12, 0.4)
  sparse$y <- rank(sparse$y)
  for (d in list(simulate_data(120, 6), simulate_data(45, 70), sparse)) {
    x <- as.matrix(d$x)
    factors <- replace(rep(1, ncol(x)), 1:2, c(0, 3))
    for (case in family_cases(d)) {
      family <- case[[1]]
      y <- case[[2]]
      offset <- sin(seq_along(y)) * abs(family$linkfun(mean(y))) / 50
      fit_to <- function(rows, ...) {
        ridge(
          d$x[rows, ],
          y[rows],
          family,
          d$weights[rows],
          offset[rows],
          penalty.factor = factors,
          ...
        )
      }
      cv <- fit_to(TRUE, foldid = d$foldid, keep = TRUE, nlambda = 20)
      for (lambda in cv$lambda[c(1, 10, length(cv$lambda))]) {
        error <- oracle_family_error(
          coef(cv, s = lambda),
          x,
          y,
          family,
          lambda,
          d$weights,
          offset,
          factors
        )
        expect_lt(error, 1e-8, label = paste(family$family, family$link, ncol(x), lambda))
      }
      out <- d$foldid == 1
      refit <- fit_to(!out, lambda = cv$lambda.min)
      means <- c(predict(refit, d$x[out, ], newoffset = offset[out], type = "response"))
      expect_close(
        fold_errors(cv)[1, cv$index[1]],
        sum(family$dev.resids(y[out], means, d$weights[out])) / sum(d$weights[out])
      )
    }
  }
})

test_that("a family of one's own is called on one thread, and is saved without the rows", {
  d <- simulate_data(3000, 60)
  counts <- round(abs(d$y) * 3)
  make <- function(secret) {
    force(secret)
    link <- softplus
    link$linkinv <- function(eta) log1p(exp(eta))
    poisson(link)
  }
  withr::local_options(pcridge.threads = 2)
  cv <- cv.ridge(d$x, counts, family = make(d$x), lambda = c(1, 0.1), foldid = d$foldid)
  bytes <- serialize(cv, NULL)
  expect_length(grepRaw(writeBin(d$x[[7, 9]], raw(), endian = "big"), bytes, fixed = TRUE), 0)
  expect_close(predict(unserialize(bytes), d$x, type = "response"), log1p(exp(predict(cv, d$x))))
  rows <- 1:200
  tuned <- cv.ridge(
    d$x[rows, 1:6],
    counts[rows],
    family = make(1),
    blocks = rep(1:2, 3),
    foldid = d$foldid[rows]
  )
  expect_lte(
    min(tuned$cvm),
    min(cv.ridge(d$x[rows, 1:6], counts[rows], family = make(1), foldid = d$foldid[rows])$cvm)
  )
  broken <- make(1)
  broken$mu.eta <- function(eta) stop("Out of order.")
  expect_error(ridge(d$x, counts, broken), "Out of order")
})

test_that("a default grid ends where some fold reaches the edge of its means", {
  skip_if_not_installed("MASS")
  validate <- function(...) {
    formula <- low ~ age + lwt + smoke + ht + ui
    withr::with_seed(1, cv.ridge(formula, MASS::birthwt, family = binomial("log"), ...))
  }
  cv <- validate()
  expect_close(validate(lambda = cv$lambda.min)$cvm, min(cv$cvm))
  expect_lt(min(cv$cvm), 0.98 * cv$cvm[1])
  skip_if_not_installed("mgcv")
  expect_error(ridge(N ~ Ed, crime, family = mgcv::nb()), "estimates more")
})

test_that("a response outside the family's range is refused", {
  x <- as.matrix(crime[2:4])
  expect_pinned({
    ridge(x, replace(crime$R, 5, 0), Gamma("log"))
    ridge(x, replace(crime$R, 6, -1), quasipoisson())
    ridge(x, replace(crime$R, 6, -1), poisson(softplus))
    ridge(x, crime$R, binomial("probit"))
    ridge(x, -crime$R, gaussian("log"))
    ridge(x, crime$R, Gamma(), intercept = FALSE)
    ridge(x, crime$R, structure(list(family = "mine", link = "own"), class = "family"))
  })
})
