# Variances from a posterior, without its dispersion.

# Of the linear predictors of rows: a column for each root. Fitted rows are `spanned` by the data.
row_variances <- function(posterior, new, spanned = FALSE) {
  squares <- lapply(posterior$roots, function(root) {
    run_core(core_row_squares, new$x, posterior$fit$origin, root[-1L, , drop = FALSE], root[1L, ])
  })
  variances <- do.call(cbind, squares) +
    own_share(posterior) * complement_variances(posterior, new, spanned)
  replace(variances, is.na(variances), NA)
}

complement_variances <- function(posterior, new, spanned = FALSE) {
  complement <- posterior$complement
  if (is.null(complement) || spanned) {
    return(0)
  }
  complement$variance * run_core(core_row_parts, new$x, complement)$q
}

# Several classes' coefficients sum to zero, which takes this much from the prior of each.
own_share <- function(posterior) {
  classes <- length(posterior$roots)
  if (classes > 1L) 1 - 1 / classes else 1
}

# Of the intercept and the slopes: a column for each root.
coefficient_variances <- function(posterior) {
  p <- nrow(posterior$slopes)
  slopes <- lapply(posterior$roots, function(root) rowSums(root[-1L, , drop = FALSE]^2))
  complement <- posterior$complement
  unspanned <- 0
  if (!is.null(complement)) {
    parts <- complement_parts(complement)
    unspanned <- complement$multiplier^2 +
      rowSums((parts$free %*% crossprod(parts$overlap)) * parts$free) -
      rowSums(parts$components^2)
    unspanned <- own_share(posterior) * complement$variance * pmax(unspanned, 0)
  }
  rbind(row_variances(posterior, list(x = matrix(0, 1L, p))), do.call(cbind, slopes) + unspanned)
}

complement_parts <- function(complement) {
  is_free <- seq_len(ncol(complement$slopes)) %in% complement$free
  list(
    free = complement$slopes[, is_free, drop = FALSE],
    overlap = complement$loadings[, is_free, drop = FALSE],
    components = complement$slopes[, !is_free, drop = FALSE]
  )
}

# Of the intercept and the slopes of each root in turn.
coefficient_covariances <- function(posterior) {
  fit <- posterior$fit
  classes <- length(posterior$roots)
  check_memory(4 * (classes * (length(fit$origin) + 1))^2, "the covariances")
  at_zero <- function(root) {
    root[1L, ] <- root[1L, ] - fit$origin %*% root[-1L, , drop = FALSE]
    root
  }
  covariances <- tcrossprod(do.call(rbind, lapply(posterior$roots, at_zero)))
  complement <- posterior$complement
  if (is.null(complement)) {
    return(covariances)
  }
  # The slopes that the prior's own coordinates give, less their part among the components.
  parts <- complement_parts(complement)
  mixed <- tcrossprod(complement$multiplier * parts$overlap, parts$free)
  slopes <- parts$free %*%
    tcrossprod(crossprod(parts$overlap), parts$free) -
    mixed -
    t(mixed) -
    tcrossprod(parts$components)
  diag(slopes) <- diag(slopes) + complement$multiplier^2
  means <- fit$origin + fit$centre
  with_means <- -c(slopes %*% means)
  unspanned <- rbind(c(-sum(means * with_means), with_means), cbind(with_means, slopes))
  covariances + complement$variance * kronecker(diag(classes) - (classes > 1L) / classes, unspanned)
}
