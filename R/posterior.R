# One model of a fit, and how sure it is. With C its coefficients' covariance over the dispersion,
# and v = (1, x - origin) for a row, v'C v is the sum of the squares of v' root, plus what the
# `complement` adds. So no matrix is ever as large as the predictors squared.
#   at_origin, slopes   the estimates in the user's units, with a column for each response or class
#   roots               one for all numeric responses, or else one for each class
#   complement          for directions that the rows do not span: see `complement_of()`
#   df, residual_df     the effective degrees of freedom, and what they leave of the rows
#   t_df                those of the t distribution for intervals
#   dispersion          for each response
new_posterior <- function(
  fit,
  estimates,
  roots,
  df,
  residual_df,
  deviance,
  family,
  complement = NULL,
  t_df = residual_df,
  pearson = deviance
) {
  dispersion <- if (residual_df > 0) pearson / residual_df else NaN * pearson
  list(
    fit = fit,
    family = family,
    responses = responses_of(fit),
    at_origin = estimates$at_origin,
    intercepts = estimates$intercepts,
    slopes = estimates$slopes,
    roots = roots,
    complement = complement,
    df = df,
    residual_df = residual_df,
    t_df = if (family$has_dispersion) t_df else Inf,
    deviance = deviance,
    dispersion = if (family$has_dispersion) dispersion else rep(1, ncol(estimates$slopes))
  )
}

# The model that `ncomp` or `s` picks, whichever the fit has.
posterior_of <- function(object, ...) {
  if (inherits(object, "pcridge_pcr")) pcr_posterior(object, ...) else ridge_posterior(object, ...)
}

# Least squares on the scores, taken as fixed.
pcr_posterior <- function(object, ncomp = object$ncomp, ...) {
  refuse_unknown(...)
  check_format(object)
  ncomp <- check_components(check_count(ncomp, "ncomp", least = 0L), object, "ncomp", least = 0L)
  used <- seq_len(ncomp)
  scale <- object$scale %||% 1
  slopes <- matrix(model_slopes(object, ncomp), length(object$origin)) / scale
  whitened <- scale_columns(object$projection[, used, drop = FALSE] / scale, object$Xvar[used]^-0.5)
  estimates <- list(
    slopes = slopes,
    at_origin = object$Ymeans - c(object$centre %*% slopes),
    intercepts = c(coef(object, ncomp, intercept = TRUE)[1L, , 1L])
  )
  training <- object$training
  errors <- if (ncomp > 0L) {
    training$errors[, ncomp]
  } else {
    training$errors[, 1L] + object$Yloadings[, 1L]^2 * object$Xvar[[1L]]
  }
  df <- ncomp + object$center
  root <- with_intercept(whitened, object, object$center, training$weight)
  posterior <- new_posterior(
    object,
    estimates,
    list(root),
    df,
    object$nobs - df,
    unname(errors),
    numbers_family()
  )
  c(posterior, list(ncomp = ncomp))
}

# Puts their values at the origin above slopes on the centred predictors, and the intercept first.
with_intercept <- function(slopes, fit, centred, weight) {
  cbind(
    if (centred) c(weight^-0.5, numeric(nrow(slopes))),
    rbind(-c(fit$centre %*% slopes), slopes)
  )
}

# The part of a posterior that needs no spectrum.
ridge_estimates <- function(object, s) {
  lambda <- one_penalty(object, s)
  path <- path_of(object)
  c(
    list(fit = path, family = family_of(path), responses = path$responses, lambda = lambda),
    fits_at(path, lambda)[c("slopes", "at_origin")]
  )
}

# The penalty is a normal prior on the slopes, so C = (X'W X + S)^-1.
ridge_posterior <- function(object, s = NULL, ...) {
  lambda <- one_penalty(object, s)
  path <- with_given_rows(path_of(object), ...)
  spectrum <- spectrum_of(path)
  fits <- fits_at(path, lambda)
  k <- lambda * path$penalty_ratio
  centred <- path$spec$steps$centre
  free <- ncol(spectrum$free)
  # Orthogonal under the weights. Each is divided by its norm, with the penalty counted in.
  sizes <- c(rep(1, free), sqrt(spectrum$values^2 + k))
  basis <- with_intercept(scale_columns(spectrum$slopes, 1 / sizes), path, centred, path$weight)
  removed <- c(numeric(centred + free), 1 / (1 + spectrum$values^2 / k))
  family <- family_of(path)
  complement <- complement_of(spectrum, path, k)
  posterior <- if (family$linear) {
    unspanned <- path$nobs - length(removed)
    residual_df <- unspanned + sum(removed)
    # A fit that nearly interpolates leaves almost no degrees of freedom, yet every component's
    # residual still tells of the noise. Satterthwaite's count says how much.
    spread_df <- if (residual_df > 0) residual_df^2 / (unspanned + sum(removed^2)) else 0
    new_posterior(
      path,
      fits,
      list(basis),
      path$nobs - residual_df,
      residual_df,
      c(fits$errors),
      family,
      complement,
      max(residual_df, spread_df / 2)
    )
  } else {
    curved <- curved_roots(path, lambda, basis, removed)
    new_posterior(
      path,
      fits,
      curved$roots,
      curved$df,
      path$nobs - curved$df,
      sum(fits$errors),
      family,
      complement,
      pearson = curved$pearson
    )
  }
  c(posterior, list(lambda = lambda))
}

# The decomposition of a path's rows, which is kept with them once it has been asked for.
spectrum_of <- function(path) {
  held <- held_by(path)
  if (!is.null(held$spectrum)) {
    return(held$spectrum)
  }
  refuse_for_times(family_of(path), "intervals or degrees of freedom")
  if (!is.null(path$spec$limits)) {
    abort("A fit with limits on its slopes has no intervals or degrees of freedom.")
  }
  training <- training_of(path)
  if (is.null(training)) {
    refuse_reloaded(path, "intervals and degrees of freedom", TRUE)
  }
  if (!has_spectrum(path)) {
    abort(
      "Intervals and degrees of freedom allow at most %s rows or predictors, whichever are fewer.",
      largest_spectrum
    )
  }
  spectrum <- run_core(core_spectrum, training$data, path$spec$steps, training$summary)
  components <- spectrum$multiplier * spectrum$loadings
  if (ncol(spectrum$free) > 0L) {
    components <- components - spectrum$free %*% crossprod(spectrum$overlap, spectrum$loadings)
  }
  spectrum$slopes <- cbind(spectrum$free, components)
  held$spectrum <- spectrum
  spectrum
}

has_spectrum <- function(path) {
  training <- training_of(path)
  is_plain <- is.null(path$spec$limits) && !family_of(path)$has_times
  is_plain && !is.null(training) && min(nrow(training$data$y), path$dim[1L]) <= largest_spectrum
}

# The rows say nothing of the slopes in directions that they do not span, where the prior's
# `variance` remains. A row's share in those is what the components leave of it.
complement_of <- function(spectrum, path, k) {
  if (k > 0 && length(spectrum$values) < sum(spectrum$multiplier > 0)) {
    list(
      origin = path$origin,
      centre = path$centre,
      multiplier = spectrum$multiplier,
      slopes = spectrum$slopes,
      loadings = cbind(spectrum$overlap, spectrum$loadings),
      free = seq_len(ncol(spectrum$free)),
      variance = 1 / k
    )
  }
}

# For classes and counts the rows are weighted by their curvature, so the `basis` is no longer
# orthogonal. `penalties` are those of its columns.
curved_roots <- function(path, lambda, basis, penalties) {
  data <- training_of(path)$data
  links <- training_links(path, lambda)
  classes <- ncol(links)
  size <- ncol(basis)
  check_memory(4 * (size * classes)^2 + 3 * length(links) * size, "the curvature of the likelihood")
  scores <- root_scores(data, path$origin, basis)
  block <- function(weights) {
    predict_linear(
      list(x = t(scores)),
      numeric(nrow(scores)),
      data$weights * weights * scores,
      numeric(size)
    )
  }
  places <- split(seq_len(size * classes), rep(seq_len(classes), each = size))
  if (classes == 1L) {
    glm <- family_of(path)$glm()
    means <- glm$linkinv(c(links))
    pearson <- sum(data$weights * (data$y - means)^2 / glm$variance(means))
    hessian <- block(glm$mu.eta(c(links))^2 / glm$variance(means))
  } else {
    shares <- to_means(links, path)
    # A change common to all the classes has no curvature, so it is given some, and then taken out.
    hessian <- kronecker(matrix(1 / classes, classes, classes), diag(size))
    for (k in seq_len(classes)) {
      for (l in k:classes) {
        hessian[places[[k]], places[[l]]] <- hessian[places[[k]], places[[l]]] +
          block(shares[, k] * ((k == l) - shares[, l]))
      }
    }
  }
  diag(hessian) <- diag(hessian) + penalties
  inverse <- backsolve(chol(hessian), diag(nrow(hessian)))
  parts <- lapply(places, function(place) inverse[place, , drop = FALSE])
  if (classes > 1L) {
    parts <- lapply(parts, `-`, Reduce(`+`, parts) / classes)
  }
  shrunk <- sum(vapply(parts, function(part) sum(penalties * part^2), 0))
  list(
    roots = lapply(unname(parts), function(part) {
      predict_linear(list(x = basis), numeric(size), part, numeric(ncol(part)))
    }),
    df = size * max(classes - 1L, 1L) - shrunk,
    pearson = if (classes == 1L) pearson else NaN
  )
}

root_scores <- function(new, origin, root) {
  predict_linear(new, origin, root[-1L, , drop = FALSE], root[1L, ])
}
