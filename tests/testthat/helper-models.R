# Each model's fit, validation and predictions as plain numbers, so that two forms of the same data
# can be compared through every model at once. `...` is `x, y` or `formula, data = `.
through_models <- function(..., newdata = NULL) {
  inputs <- list(...)
  without_y <- if (inherits(inputs[[1]], "formula")) c(inputs[[1]][-2], inputs[-1]) else inputs[1]
  fits <- withr::with_seed(
    1,
    list(
      pcr = pcr(..., ncomp = 1, scale = TRUE, validation = "CV"),
      ridge = ridge(..., lambda = 0.5),
      cv = cv.ridge(..., lambda = c(2, 0.5))
    )
  )
  if (!inherits(inputs[[1]], "formula") || !"." %in% all.vars(inputs[[1]])) {
    fits$pca <- do.call(pca, c(without_y, scale. = TRUE, rank. = 1))
  }
  c(
    lapply(fits, function(fit) c(predict(fit, newdata))),
    list(errors = c(fits$pcr$validation$PRESS, fits$cv$cvm))
  )
}

expect_same_results <- function(actual, expected) {
  for (name in intersect(names(actual), names(expected))) {
    expect_close(actual[[name]], expected[[name]])
  }
}

# The message is the same from every model that takes a response.
expect_refused <- function(pattern, ...) {
  for (model in list(pcr, ridge, cv.ridge)) {
    testthat::expect_error(model(...), pattern, fixed = TRUE)
  }
}

# The routes by which the core solves all the rows while `code` runs.
routes_taken <- function(code) {
  routes <- character()
  original <- run_core
  withr::defer(utils::assignInNamespace("run_core", original, "pcridge"))
  noting <- function(...) {
    results <- original(...)
    if (is.list(results)) {
      routes <<- union(routes, attr(results$path %||% results, "route"))
    }
    results
  }
  utils::assignInNamespace("run_core", noting, "pcridge")
  force(code)
  routes
}
