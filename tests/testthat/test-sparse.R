skip_if_not_installed("Matrix")

expect_exact_by <- function(route, d, k, standardize) {
  routes <- routes_taken(
    fit <- with_constants(ridge(
      d$x,
      d$y,
      lambda = k,
      lambda.units = "textbook",
      standardize = standardize
    ))
  )
  if (!is.null(route)) {
    testthat::expect_identical(routes, route)
  }
  expected <- vapply(k, function(k) oracle_sparse_ridge(d$x, d$y, k, standardize), coef(fit)[, 1])
  expect_close(coef(fit), expected)
  expect_close(predict(fit, d$x), as.matrix(cbind(1, d$x) %*% expected))
}

test_that("dummies beside large or collinear numbers are exact at any penalty", {
  expect_exact_by(NULL, simulate_shops(8000, 2500, "years"), c(1e4, 1, 1e-3), TRUE)
  expect_exact_by(NULL, simulate_shops(8000, 2500, "income"), c(1e3, 1, 1e-2), FALSE)
})

test_that("unequal columns are evened out, and a wide spectrum is factorised", {
  d <- simulate_sparse(8000, 2100, 0.0005)
  d$x <- d$x %*% Matrix::Diagonal(x = 10^seq(-3, 3, length.out = 2100))
  expect_exact_by("diagonal", d, c(10, 1e-4), FALSE)
  expect_exact_by("Cholesky", simulate_chain(24000, 12000), c(1e-3, 1e-7), FALSE)
})

test_that("components of dummies beside a numeric column equal the dense ones", {
  withr::local_seed(1)
  shop <- sample.int(11000, 30000, TRUE, 1 / seq_len(11000))
  age <- rnorm(30000, 45, 12)
  for (unit in c(1, 1e4)) {
    x <- cbind(Matrix::sparseMatrix(1:30000, shop, x = 1, dims = c(30000, 11000)), unit * age)
    fit <- with_constants(pca(x, rank. = 5))
    scores <- sweep(as.matrix(x %*% fit$rotation), 2, c(fit$center %*% fit$rotation))
    # Past the first component, x less its part along the age has the same components.
    rest <- scores[, -1]
    images <- as.matrix(Matrix::crossprod(x[, -11001], rest)) / 29999
    expect_close(images, t(t(fit$rotation[-11001, -1]) * fit$sdev[2:5]^2), 1e-7)
    expect_close(cor(scores), diag(5))
    expect_close(fit$sdev[1], unit * sd(age), 1e-5)
    common <- scale(qr.resid(qr(cbind(1, age)), outer(shop, 1:60, `==`) + 0), scale = FALSE)
    expect_close(fit$sdev[2:5], svd(common)$d[1:4] / sqrt(29999), 1e-3)
    expect_close(fitted(with_constants(pcr(x, age, 5)))[, 1, 5], age, 1e-5)
  }
})

many_levels <- withr::with_seed(
  2,
  data.frame(
    shop = factor(sample(250, 1500, TRUE)),
    town = sample(sprintf("t %d", 1:210), 1500, TRUE),
    size = ordered(sample(3, 1500, TRUE)),
    open = runif(1500) < 0.5,
    age = rnorm(1500),
    y = rnorm(1500)
  )
)

test_that("factors of many levels are coded sparsely, as they would be densely", {
  densely <- function(code) {
    original <- least_sparse_levels
    withr::defer(utils::assignInNamespace("least_sparse_levels", original, "pcridge"))
    utils::assignInNamespace("least_sparse_levels", Inf, "pcridge")
    code
  }
  holed <- many_levels[1:20, ]
  holed$shop[2] <- NA
  holed$age[5] <- NA
  answers <- function(...) {
    ridged <- with_constants(ridge(..., lambda = c(1, 0.01)))
    components <- with_constants(pcr(..., ncomp = 2))
    list(coef(ridged), predict(ridged, holed), coef(components), predict(components, holed))
  }
  for (formula in c(
    y ~ .,
    y ~ 0 + age + shop + open,
    y ~ shop * age + poly(age, 2):size,
    y ~ shop:open + size,
    y ~ size / shop
  )) {
    expect_equal(answers(formula, many_levels), densely(answers(formula, many_levels)))
  }
  expect_equal(
    answers(many_levels[-6], many_levels$y),
    densely(answers(many_levels[-6], many_levels$y))
  )
})

test_that("a factor of 30,000 levels needs no dense matrix", {
  withr::local_seed(3)
  big <- data.frame(shop = factor(rep(1:30000, 2)), age = rnorm(60000), y = rnorm(60000))
  fit <- ridge(y ~ ., big, lambda = 2, lambda.units = "textbook", standardize = FALSE)
  dummies <- Matrix::t(Matrix::fac2sparse(big$shop))
  x <- cbind(dummies[, tail(seq_len(30000), nrow(coef(fit)) - 2)], big$age)
  expected <- oracle_sparse_ridge(x, big$y, 2, FALSE)
  expect_close(coef(fit), expected)
  expect_close(predict(fit, big), as.numeric(cbind(1, x) %*% expected))
})
