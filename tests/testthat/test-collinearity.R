test_that("the diagnostics follow their definitions", {
  found <- collinearity(R ~ ., crime)
  x <- crime[-1]
  by_lm <- vapply(
    names(x),
    function(name) 1 / (1 - summary(lm(reformulate(".", name), x))$r.squared),
    0
  )
  expect_equal(found$vif, by_lm, tolerance = 1e-10)
  expect_close(found$condition_indices, svd(scale(x))$d[1] / svd(scale(x))$d)
  expect_close(
    abs(found$pairs$correlation),
    sort(abs(cor(x)[upper.tri(cor(x))]), decreasing = TRUE)[1:10]
  )
  expect_equal(found$correlations, cor(x))
  expect_snapshot(found)
  local_null_device()
  plot(found)
  expect_equal(graphics::par("usr"), c(0.5, 13.5, 0.5, 13.5))
})

test_that("exact dependencies are named, and only their members have infinite inflation", {
  x <- transform(crime[2:6], total = 2 * Ex0 - Ex1 + 5)
  found <- collinearity(x)
  expect_equal(found$dependencies, list(total = c(Ex0 = 2, Ex1 = -1)))
  expect_equal(found$vif, c(collinearity(crime[2:6])$vif[1:3], Ex0 = Inf, Ex1 = Inf, total = Inf))
  expect_output(print(found), "total = constant + 2 Ex0 - 1 Ex1", fixed = TRUE)
})

test_that("wide data are diagnosed too", {
  x <- simulate_data(15, 2500)$x
  x[, 2400] <- 1 - x[, 7]
  found <- collinearity(x, pairs = 3)
  expect_equal(found$pairs[1, ], data.frame(first = "x7", second = "x2400", correlation = -1))
  expect_close(
    abs(found$pairs$correlation),
    sort(abs(cor(x)[upper.tri(diag(2500))]), decreasing = TRUE)[1:3]
  )
  expect_true(all(found$vif == Inf))
  expect_output(print(found), "Exact dependencies: 2486")
})
