heading("Other shapes and spectra")
inputs <- list(
  "2,000 x 2,000" = function() factor_data(2000L, 2000L, seed = 2L),
  "1,000,000 x 20" = function() factor_data(1e6, 20L, seed = 2L),
  "3,000 x 300" = function() factor_data(3000L, 300L, seed = 2L),
  "50 x 100,000" = function() factor_data(50L, 1e5, seed = 2L),
  "flat 3,000 x 300" = function() spectrum_data(3000L, 300L, 1),
  "steep 3,000 x 300" = function() spectrum_data(3000L, 300L, 1e3),
  "singular 3,000 x 300" = function() spectrum_data(3000L, 300L, 1e6),
  "singular 100 x 5,000" = function() spectrum_data(100L, 5000L, 1e5),
  "gasoline" = gasoline_data
)
for (input in names(inputs)) {
  d <- inputs[[input]]()
  race_cv_ridge(d, input)
  race_pcr(d, input, "pcr, CV", validation = "CV")
  race_pca(d, input)
  race_ridge(d, input, lambda = NULL)
  race_cv_ridge(d, input, lambda = NULL)
  race_pcr(d, input, "pcr, defaults", ncomp = NULL, scale = FALSE)
}

heading("Default arguments on the standard workload")
for (shape in list(
  c(47L, 13L),
  c(5000L, 100L),
  c(10000L, 500L),
  c(1000L, 1000L),
  c(200L, 20000L)
)) {
  d <- factor_data(shape[1L], shape[2L], seed = 3L)
  input <- shape_label(d$x)
  race_ridge(d, input, lambda = NULL)
  race_cv_ridge(d, input, lambda = NULL)
  race_pcr(d, input, "pcr, defaults", ncomp = NULL, scale = FALSE)
  race_pcr(d, input, "pcr, CV, defaults", ncomp = NULL, scale = FALSE, validation = "CV")
  race_pca(d, input, rank = NULL)
  race_family(d, input, "binomial", lambda = NULL)
}
d <- sparse_data(20000L, 5000L, 0.01)
input <- "sparse 20,000 x 5,000"
race_ridge(d, input, lambda = NULL, check = check_gradient(d, d$y))
race_family(d, input, "binomial")
race(
  "pca",
  input,
  function() pca(d$x, rank. = 20L),
  list(svds = function() RSpectra::svds(d$x, 20L, opts = list(center = TRUE))),
  check_eigenvectors(d)
)
