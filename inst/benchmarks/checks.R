# Each gives the relative error of a timed result against the tests' naive oracles. Validation is
# checked by refitting its first fold.

some_of <- function(count) unique(round(seq(1, count, length.out = 4L)))

first_fold_error <- function(fit, d, held_out, refit, at, weights = NULL) {
  y <- as.matrix(d$y)
  coefficients <- refit(
    d$x[!held_out, , drop = FALSE],
    y[!held_out, , drop = FALSE],
    weights[!held_out]
  )
  squares <- (cbind(1, d$x[held_out, , drop = FALSE]) %*% coefficients - c(y[held_out, ]))^2
  means <- apply(squares, 2L, weighted.mean, (weights %||% rep(1, nrow(y)))[held_out])
  relative_error(fold_errors(fit)[1L, at], colSums(matrix(means, ncol(y))))
}

`%||%` <- function(value, otherwise) if (is.null(value)) otherwise else value

check_ridge <- function(d, weights = NULL, ...) {
  function(fit) {
    path <- fit$glmnet.fit %||% fit
    at <- some_of(length(path$lambda))
    refit <- function(x, y, weights) oracle_ridge(x, y, path$lambda[at], weights = weights, ...)
    held_out <- if (identical(fit$validation$method, "LOO")) {
      seq_len(nrow(d$x)) == 1L
    } else {
      d$foldid == 1L
    }
    max(
      relative_error(ridge_coefficients(path, path$lambda[at]), refit(d$x, d$y, weights)),
      if (!is.null(fit$fold_errors)) first_fold_error(fit, d, held_out, refit, at, weights)
    )
  }
}

check_pcr <- function(d, scale) {
  function(fit) {
    refit <- function(x, y, weights) oracle_pcr(x, y, fit$ncomp, scale)
    held_out <- seq_len(nrow(d$x)) %in% fit$validation$segments[[1L]]
    max(
      relative_error(pcr_coefficients(fit), refit(d$x, d$y)),
      if (any(held_out)) first_fold_error(fit, d, held_out, refit, seq_len(fit$ncomp))
    )
  }
}

check_pca <- function(d) {
  function(fit) {
    kept <- seq_len(ncol(fit$rotation))
    reference <- prcomp(d$x, rank. = ncol(fit$rotation))
    max(
      relative_error(fit$sdev[kept], reference$sdev[kept]),
      relative_error(abs(fit$x), abs(reference$x))
    )
  }
}

# For problems too large to decompose. The objective's curvature is at least k, so the standardised
# slopes are within |gradient| / k of the optimum.
check_gradient <- function(d, y, standardize = TRUE) {
  function(fit) {
    path <- fit$glmnet.fit %||% fit
    shares <- if (is.factor(y)) model.matrix(~ y - 1) else y
    means <- Matrix::colMeans(d$x)
    sd <- if (standardize) sqrt(Matrix::colMeans(d$x^2) - means^2) else 1
    max(vapply(
      path$lambda[some_of(length(path$lambda))],
      function(lambda) {
        b <- ridge_coefficients(path, lambda)
        eta <- sweep(as.matrix(d$x %*% b[-1L, ]), 2L, b[1L, ], `+`)
        fitted <- switch(
          path$family,
          gaussian = eta,
          binomial = plogis(eta),
          poisson = exp(eta),
          multinomial = exp(eta) / rowSums(exp(eta))
        )
        k <- nrow(eta) * lambda / if (path$family == "gaussian") sqrt(mean((y - mean(y))^2)) else 1
        residuals <- fitted - shares
        gradient <- (as.matrix(Matrix::crossprod(d$x, residuals)) -
          outer(means, colSums(residuals))) /
          sd +
          k * sd * b[-1L, ]
        max(sqrt(sum(gradient^2) / sum((k * sd * b[-1L, ])^2)), abs(colMeans(residuals)))
      },
      0
    ))
  }
}

# The remaining Newton step where the Hessian is small enough to solve, and otherwise its bound.
check_family <- function(d, y) {
  if (ncol(d$x) > 1000L) {
    return(check_gradient(d, y))
  }
  function(fit) {
    path <- fit$glmnet.fit %||% fit
    shares <- if (is.factor(y)) model.matrix(~ y - 1) else y
    max(vapply(
      range(path$lambda),
      function(lambda) {
        oracle_glm_error(ridge_coefficients(path, lambda), d$x, shares, path$family, lambda)
      },
      0
    ))
  }
}

# Against a sparse Cholesky factorisation, at the least penalty, the chosen one and a large one.
check_sparse <- function(d, standardize) {
  function(fit) {
    lambda <- c(min(fit$lambda), fit$lambda.min, fit$lambda[10L])
    k <- lambda * nrow(d$x) / sqrt(mean((d$y - mean(d$y))^2))
    expected <- lapply(k, oracle_sparse_ridge, x = d$x, y = d$y, standardize = standardize)
    relative_error(coef(fit, s = lambda), do.call(cbind, expected))
  }
}

# Each loading vector is an eigenvector of the covariance.
check_eigenvectors <- function(d) {
  function(fit) {
    relative_error(
      as.matrix(Matrix::crossprod(d$x, fit$x)) / (nrow(d$x) - 1),
      t(t(fit$rotation) * fit$sdev[seq_len(ncol(fit$x))]^2)
    )
  }
}
