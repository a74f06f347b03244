# Naive references: a dense SVD of each training set, and Newton's method. None uses the package.

oracle_moments <- function(x, w, center, divisor) {
  means <- colSums(w * x) / sum(w)
  centred <- sweep(x, 2, means)
  list(center = means * center, sd = sqrt(colSums(w * centred^2) / divisor))
}

oracle_svd <- function(z, most_rank, size = NULL) {
  s <- svd(z)
  kept <- s$d > max(s$d[1], size) * 1e-14 * sqrt(max(dim(z))) & seq_along(s$d) <= most_rank
  list(d = s$d[kept], u = s$u[, kept, drop = FALSE], v = s$v[, kept, drop = FALSE])
}

# Intercept and slopes (rows) for each response within each number of components (columns).
oracle_pcr <- function(x, y, ncomp, scale = FALSE, center = TRUE, weights = NULL) {
  y <- as.matrix(y)
  w <- if (is.null(weights)) rep(1, nrow(x)) else weights
  moments <- oracle_moments(x, w, center, sum(w) - 1)
  multiplier <- if (scale) ifelse(moments$sd > 1e-14 * colMeans(abs(x)), 1 / moments$sd, 0) else 1
  y_center <- oracle_moments(y, w, center, 1)$center
  s <- oracle_svd(sqrt(w) * t(t(sweep(x, 2, moments$center)) * multiplier), sum(w > 0) - center)
  gains <- crossprod(s$u, sqrt(w) * sweep(y, 2, y_center)) / s$d
  do.call(
    cbind,
    lapply(seq_len(ncomp), function(a) {
      used <- seq_len(min(a, length(s$d)))
      slopes <- multiplier * s$v[, used, drop = FALSE] %*% gains[used, , drop = FALSE]
      rbind(y_center - moments$center %*% slopes, slopes)
    })
  )
}

# Each column's penalty v s^2: Inf if it is left out, 0 if it is free.
oracle_penalties <- function(
  x,
  w,
  standardize,
  intercept,
  penalty.factor,
  exclude,
  rescale = TRUE
) {
  factors <- if (is.null(penalty.factor)) rep(1, ncol(x)) else penalty.factor
  dropped <- is.infinite(factors) | seq_len(ncol(x)) %in% exclude
  factors[dropped] <- 1
  sd <- oracle_moments(x, w, TRUE, sum(w))$sd
  constant <- apply(x[w > 0, , drop = FALSE], 2, function(v) all(v == v[1]))
  penalties <- factors /
    (if (rescale) mean(factors) else 1) *
    if (standardize) ifelse(constant, 0, sd^2) else 1
  replace(penalties, dropped | (constant & (intercept | colSums(w * abs(x)) == 0)), Inf)
}

oracle_ridge <- function(
  x,
  y,
  lambda,
  weights = NULL,
  offset = NULL,
  standardize = TRUE,
  intercept = TRUE,
  penalty.factor = NULL,
  exclude = NULL,
  lambda.units = "glmnet"
) {
  y <- as.matrix(y) - if (is.null(offset)) 0 else offset
  w <- if (is.null(weights)) rep(1, nrow(x)) else weights
  penalties <- oracle_penalties(
    x,
    w,
    standardize,
    intercept,
    penalty.factor,
    exclude,
    lambda.units == "glmnet"
  )
  x_center <- oracle_moments(x, w, intercept, 1)$center
  y_center <- oracle_moments(y, w, intercept, 1)$center
  x <- sqrt(w) * sweep(x, 2, x_center)
  y <- sqrt(w) * sweep(y, 2, y_center)
  y_spread <- if (ncol(y) == 1) sqrt(sum(y^2) / sum(w)) else 1
  k <- if (lambda.units == "textbook") lambda else lambda * sum(w) / y_spread
  free <- qr(x[, penalties == 0, drop = FALSE])
  penalised <- which(penalties > 0 & is.finite(penalties))
  z <- t(t(x[, penalised, drop = FALSE]) / sqrt(penalties[penalised]))
  s <- oracle_svd(qr.resid(free, z), sum(w > 0) - intercept - free$rank, max(abs(z)))
  do.call(
    cbind,
    lapply(k, function(k) {
      slopes <- matrix(0, ncol(x), ncol(y))
      slopes[penalised, ] <- s$v %*%
        (s$d / (s$d^2 + k) * crossprod(s$u, qr.resid(free, y))) /
        sqrt(penalties[penalised])
      slopes[penalties == 0, ] <- qr.coef(free, y - x %*% slopes)
      rbind(y_center - x_center %*% slopes, slopes)
    })
  )
}

# Held-out predictions from a refit for each fold. Row-wise arguments are subset with the rows.
oracle_cv <- function(oracle, x, y, foldid, ..., weights = NULL, offset = NULL) {
  y <- as.matrix(y)
  predictions <- NULL
  for (fold in unique(foldid)) {
    out <- foldid == fold
    kept <- if (is.null(offset)) y else y - offset
    fit <- oracle(x[!out, , drop = FALSE], kept[!out, , drop = FALSE], ..., weights = weights[!out])
    if (is.null(predictions)) {
      predictions <- matrix(0, nrow(x), ncol(fit))
    }
    predictions[out, ] <- cbind(1, x[out, , drop = FALSE]) %*% fit
  }
  predictions + if (is.null(offset)) 0 else c(offset)
}

# The Newton step that remains at `coefficients` (intercept first; one column a class), relative to
# them. `y` holds shares of classes, or counts.
oracle_glm_error <- function(
  coefficients,
  x,
  y,
  family,
  lambda,
  weights = rep(1, nrow(x)),
  offset = 0,
  standardize = TRUE,
  intercept = TRUE,
  penalty.factor = NULL
) {
  penalties <- c(
    if (intercept) 0 else Inf,
    oracle_penalties(x, weights, standardize, intercept, penalty.factor, NULL)
  )
  fitted <- is.finite(penalties)
  stopifnot(coefficients[!fitted, ] == 0)
  x <- cbind(1, x)[, fitted, drop = FALSE]
  b <- coefficients[fitted, , drop = FALSE]
  k <- sum(weights) * lambda * penalties[fitted]
  eta <- x %*% b + offset
  mu <- switch(family, binomial = plogis(eta), poisson = exp(eta), exp(eta) / rowSums(exp(eta)))
  classes <- seq_len(ncol(b))
  # 1 - mu, and so mu - y, without the cancellation that nearly certain rows would suffer.
  rest <- switch(family, binomial = plogis(-eta), multinomial = mu %*% (1 - diag(ncol(b))))
  residuals <- if (family == "poisson") mu - y else mu * (1 - y) - y * rest
  hessian <- do.call(
    rbind,
    lapply(classes, function(i) {
      do.call(
        cbind,
        lapply(classes, function(j) {
          variance <- mu[, i] * ((i == j) - (family != "poisson") * mu[, j])
          # The last term removes the multinomial's null direction.
          crossprod(x, weights * variance * x) +
            diag(k * (i == j) + (ncol(b) > 1) * (k == 0), ncol(x))
        })
      )
    })
  )
  step <- solve(hessian, c(crossprod(x, weights * residuals) + k * b), tol = 0)
  sqrt(sum(step^2) / sum(b^2))
}

# A binomial ridge fit by Newton's method, in the layout of the other oracles.
oracle_binomial <- function(x, y, lambda, weights = NULL, standardize = TRUE) {
  w <- if (is.null(weights)) rep(1, nrow(x)) else weights
  penalties <- c(0, oracle_penalties(x, w, standardize, TRUE, NULL, NULL))
  x <- cbind(1, x)
  vapply(
    lambda,
    function(lambda) {
      k <- sum(w) * lambda * penalties
      b <- numeric(ncol(x))
      for (step in 1:25) {
        mu <- plogis(drop(x %*% b))
        b <- b -
          solve(crossprod(x, w * mu * (1 - mu) * x) + diag(k), crossprod(x, w * (mu - y)) + k * b)
      }
      c(b)
    },
    numeric(ncol(x))
  )
}

# The predictions of each test set in turn, from a refit to its training rows, repeats and all.
oracle_splits <- function(oracle, x, y, splits, ..., weights = NULL) {
  do.call(
    rbind,
    lapply(splits, function(split) {
      fit <- oracle(
        x[split$train, , drop = FALSE],
        if (is.matrix(y)) y[split$train, ] else y[split$train],
        ...,
        weights = weights[split$train]
      )
      cbind(1, x[split$test, , drop = FALSE]) %*% fit
    })
  )
}

# Sparse ridge in textbook units, by a Cholesky factorisation and iterative refinement.
oracle_sparse_ridge <- function(x, y, k, standardize) {
  n <- nrow(x)
  means <- Matrix::colMeans(x)
  # Centring a full column changes only the intercept, and spares the decomposition its digits.
  taken <- means * (diff(x@p) == n)
  x <- x - Matrix::Matrix(1, n, 1, sparse = TRUE) %*% Matrix::Matrix(taken, 1, sparse = TRUE)
  sd <- sqrt(pmax(Matrix::colMeans(x^2) - (means - taken)^2, 0))
  roots <- sqrt(k) * if (standardize) replace(sd, sd == 0, 1) else rep(1, ncol(x))
  stacked <- rbind(cbind(1, x), cbind(0, Matrix::Diagonal(x = roots)))
  factor <- Matrix::Cholesky(Matrix::crossprod(stacked))
  b <- numeric(ncol(stacked))
  for (round in 1:5) {
    residuals <- c(y, numeric(ncol(x))) - stacked %*% b
    b <- b + as.numeric(Matrix::solve(factor, Matrix::crossprod(stacked, residuals)))
  }
  c(b[1] - sum(taken * b[-1]), b[-1])
}
