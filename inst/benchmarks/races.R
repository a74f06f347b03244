# Each function times one kind of call beside its peers. A NULL `lambda` or `ncomp` is the default.

race_ridge <- function(d, input, lambda = grid, target = 2, check = check_ridge(d)) {
  race(
    paste0("ridge", if (is.null(lambda)) ", defaults"),
    input,
    function() ridge(d$x, d$y, lambda = lambda),
    list(glmnet = function() glmnet::glmnet(d$x, d$y, alpha = 0, lambda = lambda)),
    check,
    target
  )
}

race_cv_ridge <- function(
  d,
  input,
  lambda = grid,
  target = 2,
  check = check_ridge(d),
  task = "cv.ridge",
  ...
) {
  race(
    paste0(task, if (is.null(lambda)) ", defaults"),
    input,
    function() cv.ridge(d$x, d$y, lambda = lambda, foldid = d$foldid, ...),
    list(cv.glmnet = function() {
      glmnet::cv.glmnet(d$x, d$y, alpha = 0, lambda = lambda, foldid = d$foldid, ...)
    }),
    check,
    target
  )
}

race_pcr <- function(d, input, task, target = 2, ncomp = min(20L, ncol(d$x)), scale = TRUE, ...) {
  frame <- list(x = d$x, y = d$y)
  peer <- c(list(y ~ x), ncomp, list(data = quote(frame), scale = scale, ...))
  race(
    task,
    input,
    function() pcr(d$x, d$y, ncomp, scale = scale, ...),
    list(pls = function() do.call(pls::pcr, peer)),
    check_pcr(d, scale),
    target
  )
}

race_family <- function(d, input, family, target = 2, lambda = grid) {
  y <- d[[family]]
  race(
    paste0(family, if (is.null(lambda)) ", defaults"),
    input,
    function() ridge(d$x, y, family, lambda = lambda),
    list(glmnet = function() glmnet::glmnet(d$x, y, family, alpha = 0, lambda = lambda)),
    check_family(d, y),
    target
  )
}

race_pca <- function(d, input, rank = 20L) {
  peers <- list(prcomp = function() prcomp(d$x, rank. = rank))
  if (isTRUE(rank < min(dim(d$x)))) {
    peers$svds <- function() RSpectra::svds(d$x, rank, opts = list(center = TRUE))
  }
  race(
    paste0("pca", if (is.null(rank)) ", defaults"),
    input,
    function() pca(d$x, rank. = rank),
    peers,
    check_pca(d)
  )
}
