# The best validated error of the default grid, over that of a far wider and finer one.
excess_error <- function(x, y, ..., below = 1e-4) {
  foldid <- rep_len(1:4, NROW(x))
  default <- with_constants(cv.ridge(x, y, ..., foldid = foldid))
  ends <- log(range(default$lambda) * c(below, 1e3))
  wide <- with_constants(cv.ridge(
    x,
    y,
    ...,
    foldid = foldid,
    lambda = exp(seq(ends[2], ends[1], by = -0.1))
  ))
  min(default$cvm) / min(wide$cvm) - 1
}

respond <- function(signal, family) {
  n <- length(signal)
  switch(
    family,
    gaussian = signal + rnorm(n),
    binomial = rbinom(n, 1, plogis(signal)),
    poisson = rpois(n, exp(log1p(sd(signal))^2 + signal / (1 + sd(signal)))),
    multinomial = factor(max.col(outer(signal, -1:1) + rlogis(3 * n)))
  )
}

test_that("no default grid is more than 1% above the best error, whatever the data", {
  skip_if_emulated()
  cases <- combinations(
    family = c("gaussian", "binomial", "poisson", "multinomial"),
    strength = c(0, 1, 30),
    shape = list(c(200, 5), c(600, 160), c(80, 60), c(60, 300)),
    decades = c(0, 3)
  )
  for (i in seq_along(cases)) {
    case <- cases[[i]]
    withr::local_seed(i)
    x <- simulate_data(case$shape[1], case$shape[2], seed = i)$x
    y <- respond(case$strength * c(scale(x %*% rnorm(ncol(x)))), case$family)
    if (case$family == "multinomial" && (nrow(x) > 200 || min(table(y)) < 8)) {
      y <- cut(rank(y, ties.method = "random"), 3)[seq_len(min(nrow(x), 200))]
      x <- x[seq_along(y), seq_len(min(ncol(x), 100))]
    }
    # Far below the default grid, many classes on more uneven columns have no fit to compare with.
    decades <- if (case$family == "multinomial") min(case$decades, 2) else case$decades
    x <- x * rep(10^runif(ncol(x), -decades, decades), each = nrow(x))
    excess <- excess_error(
      x,
      y,
      family = case$family,
      standardize = case$decades == 0,
      below = if (case$decades == 0) 1e-4 else 1e-2
    )
    expect_lt(excess, 0.01, label = paste("the excess for", deparse1(case)))
  }
})

test_that("the default grid reaches the best penalty for large counts and sharp classes", {
  withr::local_seed(1)
  x <- matrix(rnorm(2000 * 10), 2000)
  few <- x[1:500, ]
  counts <- rpois(500, exp(12 + few %*% rnorm(10, sd = 0.3)))
  expect_lt(min(cv.ridge(few, counts, family = "poisson")$cvm), 1.3)
  expect_lt(excess_error(few, counts, family = "poisson"), 0.01)
  sharp <- rbinom(2000, 1, plogis(x %*% rnorm(10, sd = 30)))
  expect_lt(excess_error(x, sharp, family = "binomial"), 0.01)
  successes <- rbinom(500, 1e6, plogis(few %*% rnorm(10)))
  trials <- cbind(1e6 - successes, successes)
  expect_lt(excess_error(few, trials, family = "binomial"), 0.01)

  # Without validation, the path still gets to the fit that a test set would choose.
  path <- ridge(few, counts, "poisson")
  expect_close(min(deviance(path)), deviance(glm(counts ~ few, poisson())), 0.01)
})

test_that("the default grid reaches the best penalty for dummies beside numbers", {
  skip_if_emulated()
  skip_if_not_installed("Matrix")
  years <- simulate_shops(20000, 2500, "years")
  expect_lt(min(with_constants(cv.ridge(years$x, years$y, foldid = years$foldid))$cvm), 0.12)
  income <- simulate_shops(20000, 2500, "income")
  train <- income$foldid > 1
  path <- with_constants(ridge(income$x[train, ], income$y[train], standardize = FALSE))
  expect_lt(min(colMeans((predict(path, income$x[!train, ]) - income$y[!train])^2)), 0.13)
  expect_lt(excess_error(income$x, income$y, standardize = FALSE, below = 0.01), 0.01)
})

test_that("the default grid reaches the best penalty for raw counts of words", {
  skip_if_emulated()
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  words <- sample.int(2500, 1e5, TRUE, 1 / seq_len(2500))
  x <- Matrix::sparseMatrix(rep(1:1e4, each = 10), words, x = 1, dims = c(1e4, 2500))
  y <- c(scale(as.numeric(x %*% rnorm(2500)))) + rnorm(1e4, sd = 0.3)
  expect_lt(excess_error(x, y, standardize = FALSE, below = 0.01), 0.01)
})

test_that("a search goes on past an end, and stays there once the error has turned", {
  lambda <- 10^seq(2, 0, length.out = 21)
  bowl <- function(at) 1 + log(lambda / at)^2
  expect_lt(min(promising_penalties(lambda, bowl(0.01), TRUE)), 0.02)
  expect_gt(max(promising_penalties(lambda, bowl(1e4), TRUE)), 5e3)
  expect_null(promising_penalties(lambda, bowl(10), TRUE))
  expect_null(promising_penalties(lambda, 1 + 1e-6 * lambda, TRUE))
})
