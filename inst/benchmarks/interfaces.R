heading("Options")
d <- factor_data(5000L, 100L, seed = 4L)
input <- shape_label(d$x)
weights <- runif(5000L)
race_cv_ridge(
  d,
  input,
  check = check_ridge(d, weights),
  task = "cv.ridge, weights",
  weights = weights
)
race_cv_ridge(d, input, task = "cv.ridge, keep", keep = TRUE)
race_cv_ridge(
  modifyList(d, list(foldid = rep_len(1:100, 5000L))),
  input,
  task = "cv.ridge, 100 folds"
)
race_pcr(d, input, "pcr, 100 folds", validation = "CV", segments = 100L)
race_pcr(d, input, "pcr, jackknife", validation = "CV", jackknife = TRUE)
several <- modifyList(d, list(y = d$y + matrix(rnorm(5000 * 20), 5000L)))
race_cv_ridge(several, input, task = "cv.ridge, 20 responses", family = "mgaussian")
race_pcr(several, input, "pcr, CV, 20 responses", validation = "CV")
race(
  "binomial, CV",
  input,
  function() cv.ridge(d$x, d$binomial, family = "binomial", lambda = grid),
  list(cv.glmnet = function() {
    glmnet::cv.glmnet(d$x, d$binomial, family = "binomial", alpha = 0, lambda = grid)
  }),
  check_family(d, d$binomial)
)
race(
  "ridge, GCV",
  input,
  function() ridge(d$x, d$y, lambda = grid, lambda.units = "textbook", validation = "GCV"),
  list(lm.ridge = function() MASS::lm.ridge(d$y ~ d$x, lambda = grid)),
  check_ridge(d, lambda.units = "textbook")
)
if (requireNamespace("cvLM", quietly = TRUE)) {
  frame <- data.frame(y = d$y, d$x)
  race(
    "ridge, LOO, unscaled",
    input,
    function() {
      ridge(
        y ~ .,
        frame,
        lambda = 100:1,
        lambda.units = "textbook",
        standardize = FALSE,
        validation = "LOO"
      )
    },
    list(cvLM = function() {
      cvLM::grid.search(y ~ ., frame, K = 5000L, max.lambda = 100, precision = 1)
    }),
    check_ridge(d, lambda.units = "textbook", standardize = FALSE)
  )
}

heading("Interfaces, beside our own matrix call")
for (shape in list(c(5000L, 100L), c(100000L, 100L), c(200L, 20000L))) {
  d <- factor_data(shape[1L], shape[2L], seed = 4L)
  frame <- data.frame(y = d$y, d$x)
  columns <- frame[-1L]
  by_matrix <- list(matrix = function() cv.ridge(d$x, d$y, lambda = grid, foldid = d$foldid))
  race(
    "cv.ridge, formula",
    shape_label(d$x),
    function() cv.ridge(y ~ ., frame, lambda = grid, foldid = d$foldid),
    by_matrix,
    check_ridge(d),
    target = 0.5
  )
  race(
    "cv.ridge, data frame",
    shape_label(d$x),
    function() cv.ridge(columns, d$y, lambda = grid, foldid = d$foldid),
    by_matrix,
    check_ridge(d),
    target = 0.5
  )
}

heading("Using a fit")
d <- factor_data(1e6, 20L, seed = 4L)
rows <- seq_len(5000L)
training <- list(x = d$x[rows, ], y = d$y[rows])
ours <- list(
  ridge = ridge(training$x, training$y, lambda = grid),
  pcr = pcr(training$x, training$y, scale = TRUE, validation = "CV")
)
theirs <- list(
  ridge = glmnet::glmnet(training$x, training$y, alpha = 0, lambda = grid),
  pcr = pls::pcr(
    y ~ x,
    data = data.frame(y = training$y, x = I(training$x)),
    scale = TRUE,
    validation = "CV"
  )
)
exact <- list(
  ridge = oracle_ridge(training$x, training$y, 0.5),
  pcr = oracle_pcr(training$x, training$y, 5L, TRUE)[, 5L]
)
for (new in list(d$x[1L, , drop = FALSE], d$x)) {
  race(
    "predict, ridge",
    shape_label(new),
    function() predict(ours$ridge, new, s = 0.5),
    list(glmnet = function() predict(theirs$ridge, new, s = 0.5)),
    function(found) relative_error(found, cbind(1, new) %*% exact$ridge)
  )
  race(
    "predict, pcr",
    shape_label(new),
    function() predict(ours$pcr, new, ncomp = 5L),
    list(pls = function() predict(theirs$pcr, new, ncomp = 5L)),
    function(found) relative_error(found, cbind(1, new) %*% exact$pcr)
  )
}
race(
  "coef at a new s",
  "5,000 x 20",
  function() coef(ours$ridge, s = 0.5),
  list(glmnet = function() coef(theirs$ridge, s = 0.5)),
  function(found) relative_error(found, exact$ridge)
)
race(
  "summary, pcr",
  "5,000 x 20",
  function() capture.output(summary(ours$pcr)),
  list(pls = function() capture.output(summary(theirs$pcr))),
  function(found) relative_error(summary(ours$pcr)$variance[1L, ], cumsum(pls::explvar(theirs$pcr)))
)
attach_in_new_process <- function(package) {
  function() in_new_process(bquote(suppressMessages(require(.(package), character.only = TRUE))))
}
race(
  "start R, library()",
  "",
  attach_in_new_process("pcridge"),
  list(glmnet = attach_in_new_process("glmnet")),
  function(attached) as.numeric(!attached)
)
