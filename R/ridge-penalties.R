# A path's fits at any penalties: stored, solved from the rows, or interpolated.

# The `slopes`, values `at_origin`, `intercepts` and deviances (`errors`), in the core's layout.
fits_at <- function(path, lambda) {
  if (all(lambda %in% path$lambda)) {
    return(stored_fits(path, match(lambda, path$lambda)))
  }
  training <- training_of(path)
  grid <- sort(unique(lambda), decreasing = TRUE)
  fits <- if (is.null(training)) {
    interpolated_fits(path, grid)
  } else {
    solved_fits(path, training, grid)
  }
  columns <- model_columns(match(lambda, grid), length(path$responses))
  list(
    slopes = fits$slopes[, columns, drop = FALSE],
    at_origin = fits$at_origin[columns],
    intercepts = fits$intercepts[columns],
    errors = matrix(fits$errors, ncol = length(grid))[, match(lambda, grid)]
  )
}

stored_fits <- function(path, found) {
  slopes <- if (is.list(path$beta)) {
    matrix(do.call(rbind, lapply(path$beta, function(b) b[, found, drop = FALSE])), path$dim[1L])
  } else if (identical(found, seq_along(path$lambda))) {
    path$beta
  } else {
    path$beta[, found, drop = FALSE]
  }
  list(
    slopes = slopes,
    at_origin = c(path$at_origin[, found]),
    intercepts = c(matrix(path$a0, length(path$responses))[, found]),
    errors = path$errors[, found]
  )
}

solved_fits <- function(path, training, lambda) {
  solved <- solve_ridge(path$spec, training, lambda)
  list(
    slopes = solved$slopes,
    at_origin = at_origin_of(solved, solved$scaling$origin, path$origin)$at_origin,
    intercepts = solved$intercepts,
    errors = solved$deviances
  )
}

interpolated_fits <- function(path, lambda) {
  fits <- lapply(lambda, function(s) {
    if (s %in% path$lambda) stored_fits(path, match(s, path$lambda)) else interpolate(path, s)
  })
  fields <- lapply(stats::setNames(nm = names(fits[[1L]])), function(name) {
    unlist(lapply(fits, `[[`, name), use.names = FALSE)
  })
  fields$slopes <- matrix(fields$slopes, path$dim[1L])
  fields
}

# A path is smooth in log(lambda). Polynomials go through ever more of the nearest penalties, and
# the changes that the last two made estimate the error. The one with the least estimate is taken.
interpolate <- function(path, s) {
  most_nodes <- 20L
  tolerance <- 5e-9
  nodes <- which(is.finite(log(path$lambda)) & !duplicated(path$lambda))
  # A path bends wherever a slope meets a limit.
  if (
    !is.null(path$spec$limits) ||
      length(nodes) < 4L ||
      s < min(path$lambda[nodes]) ||
      s > max(path$lambda[nodes])
  ) {
    refuse_reloaded(path, paste0("`s = ", format(s), "`"), TRUE)
  }
  nodes <- utils::head(nodes[order(abs(log(path$lambda[nodes] / s)))], most_nodes)
  weights <- lagrange_weights(log(path$lambda[nodes] / s))
  changes <- weights[, -1L] - weights[, -length(nodes)]
  known <- lapply(stored_fits(path, nodes), matrix, ncol = length(nodes))
  # Each field is judged beside its own size, and the intercepts also beside the fit's spread.
  scaled <- known$slopes * path$spread
  size <- function(values) max(abs(values[, 1L]))
  relative <- function(values, least = 0) {
    apply(abs(values %*% changes), 2L, max) / max(size(values), least, .Machine$double.xmin)
  }
  steps <- pmax(
    relative(known$slopes),
    relative(scaled),
    relative(known$at_origin, size(scaled)),
    relative(known$errors, 1e-3 * path$nulldev)
  )
  estimates <- pmax(steps[-1L], steps[-length(steps)])
  if (min(estimates) > tolerance) {
    refuse_reloaded(
      path,
      paste0("`s = ", format(s), "`, where the penalties are too far apart to interpolate"),
      TRUE
    )
  }
  lapply(known, `%*%`, weights[, which.min(estimates) + 2L])
}

# Column k gives the value at zero of the polynomial through the first k places.
lagrange_weights <- function(places) {
  weights <- diag(0, length(places))
  weights[1L, 1L] <- 1
  for (k in seq_along(places)[-1L]) {
    earlier <- seq_len(k - 1L)
    weights[earlier, k] <- weights[earlier, k - 1L] * places[k] / (places[k] - places[earlier])
    weights[k, k] <- prod(places[earlier] / (places[earlier] - places[k]))
  }
  weights
}

# By default a validated fit's `lambda.1se`, and any other's whole path.
default_penalties <- function(object, s) {
  find_penalties(object, s %||% if (inherits(object, "pcridge_cv")) "lambda.1se")
}

one_penalty <- function(object, s) {
  lambda <- default_penalties(object, s)
  if (length(lambda) != 1L) {
    abort("This needs one penalty, but has %s. Choose it with `s`.", length(lambda))
  }
  unname(lambda)
}
