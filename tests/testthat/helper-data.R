# Collinear predictors with unequal means and scales, and `q` noisy responses.
simulate_data <- function(n, p, q = 1, seed = 1) {
  withr::local_seed(seed)
  factors <- matrix(rnorm(n * 4), n) %*% matrix(rnorm(4 * p) / 1:4, 4)
  x <- t(t(factors + 0.4 * rnorm(n * p)) * runif(p, 0.5, 2) + rnorm(p))
  colnames(x) <- paste0("x", seq_len(p))
  y <- x %*% matrix(rnorm(p * q), p) / sqrt(p) + rnorm(n * q)
  list(
    x = x,
    y = drop(y),
    weights = runif(n, 0.2, 3),
    offset = rnorm(n),
    foldid = sample(rep_len(1:5, n))
  )
}

simulate_sparse <- function(n, p, density, seed = 1) {
  withr::local_seed(seed)
  x <- Matrix::rsparsematrix(n, p, density, rand.x = function(count) rexp(count))
  list(
    x = x,
    y = as.numeric(x %*% rnorm(p)) + rnorm(n),
    weights = runif(n, 0.2, 3),
    foldid = sample(rep_len(1:3, n))
  )
}

# A centred matrix with the given singular values, and its singular vectors.
with_spectrum <- function(n, p, d, seed = 1) {
  withr::local_seed(seed)
  u <- qr.Q(qr(cbind(1, matrix(rnorm(n * length(d)), n))))[, -1]
  v <- qr.Q(qr(matrix(rnorm(p * length(d)), p)))
  list(x = u %*% (d * t(v)), u = u, v = v, d = d)
}

# Each row of a table of options, as a list of arguments.
combinations <- function(...) {
  options <- list(...)
  picks <- expand.grid(lapply(options, seq_along))
  lapply(seq_len(nrow(picks)), function(i) {
    Map(function(values, j) values[[j]], options, picks[i, ])
  })
}

pls_data <- function(name) getExportedValue("pls", name)

# pls looks some helpers up in its caller's frame, where it would find ours.
call_pls <- function(name, ...) do.call(name, list(...), envir = asNamespace("pls"))

# glmnet, run to convergence; from version 5 its tolerance goes in `control`.
call_glmnet <- function(name, ...) {
  tight <- list(thresh = 1e-24, maxit = 1e7)
  if ("control" %in% names(formals(glmnet::glmnet))) {
    tight <- list(control = tight)
  }
  do.call(getExportedValue("glmnet", name), c(list(..., alpha = 0), tight))
}

# A dummy for each of many shops, beside an income in its own units, or a year and its square.
simulate_shops <- function(n, shops, beside) {
  withr::local_seed(8)
  shop <- sample.int(shops, n, TRUE)
  if (beside == "income") {
    numbers <- cbind(exp(10 + rnorm(n)))
    signal <- rnorm(shops)[shop] + numbers / 1e5
  } else {
    numbers <- outer(2009 + sample.int(11, n, TRUE), 1:2, `^`)
    signal <- (rnorm(shops)[shop] + (numbers[, 1] - 2015)^2) / 10
  }
  x <- cbind(Matrix::sparseMatrix(seq_len(n), shop, x = 1, dims = c(n, shops)), numbers)
  list(x = x, y = c(signal) + rnorm(n, sd = 0.3), foldid = sample(rep_len(1:3, n)))
}

# Each row holds two neighbouring columns, so that the spectrum is wide and has no clusters.
simulate_chain <- function(n, p) {
  withr::local_seed(9)
  first <- rep_len(seq_len(p - 1), n)
  x <- Matrix::sparseMatrix(rep(seq_len(n), 2), c(first, first + 1), x = rep(c(1, -1), each = n))
  list(x = x, y = as.numeric(x %*% cumsum(rnorm(p))) + rnorm(n))
}
