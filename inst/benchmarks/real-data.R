heading("Sparse data that need a low penalty")
race_low_penalty <- function(input, draw, standardize, check = check_sparse(d, standardize)) {
  if (!grepl(settings$only, paste("cv.ridge, defaults", input))) {
    return(invisible())
  }
  d <- eval(draw)
  ours <- bquote(
    suppressWarnings(pcridge::cv.ridge(d$x, d$y, foldid = d$foldid, standardize = .(standardize)))
  )
  same <- list(lambda = eval(ours)$lambda, foldid = d$foldid, standardize = standardize)
  peer <- function() do.call(glmnet::cv.glmnet, c(list(d$x, d$y, alpha = 0), same))
  peers <- list(cv.glmnet = function() at_most(30, peer))
  race("cv.ridge, defaults", input, function() eval(ours), peers, check, 1)
  if (file.exists("/proc/self/status")) {
    bytes <- in_new_process(bquote({
      d <- .(draw)
      .(ours)
      resident_bytes("VmHWM")
    }))
    report(paste0("cv.ridge, defaults, ", input, ": the whole process"), bytes / 1e9, "GB")
  }
}
race_low_penalty("dummies, year and year^2", quote(shop_data(40000L, 11000L, "years")), TRUE)
race_low_penalty("dummies and income", quote(shop_data(96000L, 12000L, "income")), FALSE)
words <- quote(text_data(40000L, 11000L, 10L, FALSE))
d <- eval(words)
race_low_penalty("raw counts of words", words, FALSE, check_gradient(d, d$y, FALSE))

heading("Default arguments on data like users'")
race_classes <- function(d, input, family, target, ..., check = check_family(d, d[[family]])) {
  race(
    paste0(family, ", defaults"),
    input,
    function() ridge(d$x, d[[family]], family, ...),
    list(glmnet = function() glmnet::glmnet(d$x, d[[family]], family, alpha = 0, ...)),
    check,
    target
  )
}
for (case in list(c(5000L, 100L, 15L), c(10000L, 500L, 15L), c(1000L, 1000L, 5L))) {
  d <- chain_data(case[1L], case[2L])
  race(
    "binomial, CV, defaults",
    paste("chain", shape_label(d$x)),
    function() cv.ridge(d$x, d$binomial, family = "binomial"),
    list(cv.glmnet = function() glmnet::cv.glmnet(d$x, d$binomial, family = "binomial", alpha = 0)),
    check_family(d, d$binomial),
    case[3L]
  )
}
race_cv_ridge(d, paste("chain", shape_label(d$x)), lambda = NULL, target = 8)
d <- class_data()
race_classes(d, "20 classes", "multinomial", 3, check = check_gradient(d, d$multinomial))
d <- genotypes <- genotype_data()
race_cv_ridge(d, "genotypes", lambda = NULL, target = 12, check = check_gradient(d, d$y))
d <- text_data()
race_cv_ridge(d, "word counts", lambda = NULL, target = 25, check = check_gradient(d, d$y))
race_classes(d, "word counts", "binomial", 2, check = check_gradient(d, d$binomial))
race_classes(
  d,
  "word counts, unscaled",
  "binomial",
  2,
  standardize = FALSE,
  check = check_gradient(d, d$binomial, FALSE)
)
race_components <- function(d, input, count) {
  race(
    paste("pca,", count, "components"),
    input,
    function() pca(d$x, rank. = count),
    list(svds = function() RSpectra::svds(d$x, count, opts = list(center = TRUE))),
    check_eigenvectors(d)
  )
}
race_components(d, "word counts", 50L)
race_components(genotypes, "genotypes", 10L)

heading("Leave-one-out with rescaling")
for (shape in list(c(5000, 100), c(100000, 100), c(10000, 500), c(1000, 1000), c(200, 20000))) {
  d <- chain_data(shape[1L], shape[2L])
  input <- paste("chain", shape_label(d$x))
  race(
    "ridge, LOO, defaults",
    input,
    function() ridge(d$x, d$y, validation = "LOO"),
    list(unscaled = function() ridge(d$x, d$y, validation = "LOO", standardize = FALSE)),
    check_ridge(d),
    1 / 8
  )
  # With two rows in one fold, every fold is refitted.
  race(
    "pcr, LOO",
    input,
    function() pcr(d$x, d$y, 20L, scale = TRUE, validation = "LOO"),
    list(refits = function() pcr(d$x, d$y, 20L, scale = TRUE, foldid = c(1L, seq_along(d$y[-1L])))),
    check_pcr(d, TRUE),
    5
  )
}
