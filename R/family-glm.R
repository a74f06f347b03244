# Any family object that `glm()` takes. `details` has the `object`, and its `likelihood` if the core
# knows its link and variance.
glm_family <- function(as_object, details) {
  object <- details$object
  likelihood <- details$likelihood %||% foreign_likelihood(object)
  traits <- list(
    name = "glm",
    label = paste0(object$family, ", ", object$link, " link"),
    details = details,
    likelihood = likelihood,
    glm = function() object,
    has_edge = !isTRUE(details$likelihood$link != "power"),
    edge_mean = edge_mean_of(details$likelihood),
    has_dispersion = is.na(
      object$dispersion %||% if (object$family %in% c("binomial", "poisson")) 1 else NA
    )
  )
  if (has_shares(object)) {
    return(binomial_family(TRUE, traits = traits))
  }
  do.call(
    new_family,
    c(
      traits,
      list(
        as_object = TRUE,
        code = function(y, name, rows, classes = NULL) {
          list(
            y = check_range(
              code_number(y, name, rows, object$family),
              object,
              details$likelihood,
              name,
              rows
            )
          )
        },
        measures = function() count_measures("GLM Deviance", likelihood),
        outcomes = function(design) {
          counts <- isTRUE(object$variance(0) == 0)
          if (counts) shown_outcomes(design$y, design$weights, "positive value") else no_outcomes
        }
      )
    )
  )
}

edge_mean_of <- function(likelihood) {
  power <- if (identical(likelihood$link, "power")) likelihood$link_power
  if (is.null(power) || (likelihood$variance == "power" && likelihood$parameter == 0)) {
    NULL
  } else if (power != 0) {
    0^(1 / power)
  } else if (likelihood$variance == "binomial") {
    1
  }
}

# Its functions keep only what they use, since they are saved with the fit.
glm_details <- function(object, n) {
  if (inherits(object, "extended.family")) {
    abort("`family` is mgcv's %s, which estimates more than a `glm()` family can.", object$family)
  }
  needed <- c("linkfun", "linkinv", "mu.eta", "variance", "dev.resids")
  lacking <- needed[!vapply(object[needed], is.function, NA)]
  if (length(lacking) > 0L) {
    abort("`family` lacks %s, which a family object needs.", ticked(lacking))
  }
  object$simulate <- NULL
  object[] <- lapply(object, detach_value, n, new.env())
  link <- known_link(object)
  variance <- known_variance(object)
  list(
    object = object,
    likelihood = if (!is.null(link) && !is.null(variance)) c(list(name = "glm"), link, variance)
  )
}

# A family is known by what its functions give, since its names may be those of one that it changed.
gives <- function(given, expected, at) {
  found <- tryCatch(suppressWarnings(given(at)), error = function(error) NULL)
  length(found) == length(at) && isTRUE(all(abs(found / expected(at) - 1) < 1e-11))
}

has_shares <- function(object) gives(object$variance, function(mu) mu * (1 - mu), c(0.01, 0.4, 0.9))

known_link <- function(object) {
  at <- c(0.01, 0.4, 1.5, 3)
  for (name in c("logit", "probit", "cloglog", "cauchit")) {
    if (gives(object$linkinv, stats::make.link(name)$linkinv, c(-at, at))) {
      return(list(link = name, link_power = 0))
    }
  }
  if (gives(object$linkinv, exp, c(-at, at, 30))) {
    return(list(link = "power", link_power = 0))
  }
  power <- signif(suppressWarnings(log(object$linkfun(0.5))) / log(0.5), 14L)
  if (gives(object$linkinv, function(eta) eta^(1 / power), c(at, 1e3))) {
    list(link = "power", link_power = power)
  }
}

known_variance <- function(object) {
  at <- c(0.01, 0.4, 3, 1e3, 1e6)
  power <- signif(log(object$variance(0.5)) / log(0.5), 14L)
  theta <- 1e12 / (object$variance(1e6) - 1e6)
  if (has_shares(object)) {
    list(variance = "binomial", parameter = 0)
  } else if (gives(object$variance, function(mu) mu^power, at) && (power == 0 || power >= 1)) {
    list(variance = "power", parameter = power)
  } else if (isTRUE(theta > 0) && gives(object$variance, function(mu) mu + mu^2 / theta, at)) {
    list(variance = "negative binomial", parameter = theta)
  }
}

check_range <- function(y, object, likelihood, name, rows) {
  if (is.null(likelihood)) {
    check_by_family(y, object, name)
    return(y)
  }
  power <- if (likelihood$variance == "power") likelihood$parameter else 1
  at <- which(if (power >= 2) y <= 0 else y < 0 & power > 0)[1L]
  if (!is.na(at)) {
    abort(
      "`%s` must be %s for the %s family, but it is %s in row %s.",
      name,
      if (power >= 2) "positive" else "non-negative",
      object$family,
      y[at],
      rows[at] %||% at
    )
  }
  y
}

check_by_family <- function(y, object, name) {
  n <- length(y)
  given <- list(
    y = c(y),
    nobs = n,
    weights = rep(1, n),
    start = 0,
    etastart = NULL,
    mustart = NULL,
    family = object
  )
  tryCatch(eval(object$initialize, given, asNamespace("stats")), error = function(error) {
    abort("`%s` does not suit the %s family: %s", name, object$family, conditionMessage(error))
  })
}

# What the core calls, for the functions that it does not have.
foreign_likelihood <- function(object) {
  is_valid <- function(check, values) is.null(check) || isTRUE(check(values))
  deviances <- function(y, means) suppressWarnings(object$dev.resids(y, means, rep(1, length(y))))
  slopes <- function(y, eta) {
    means <- object$linkinv(eta)
    suppressWarnings((means - y) * object$mu.eta(eta) / object$variance(means))
  }
  functions <- list(
    differentiate = function(y, eta) {
      means <- if (all(is.finite(eta)) && is_valid(object$valideta, eta)) object$linkinv(eta)
      valid <- !is.null(means) && is_valid(object$validmu, means)
      matrix(if (valid) c(deviances(y, means) / 2, slopes(y, eta)) else NaN, length(y), 2L)
    },
    # As in the core, a row's own curvature has a floor in its expected one.
    curvatures = function(y, eta) {
      step <- 1e-5 * (abs(eta) + 1e-2 * mean(abs(eta))) + 1e-200
      own <- (slopes(y, eta + step) - slopes(y, eta - step)) / (2 * step)
      expected <- object$mu.eta(eta)^2 / object$variance(object$linkinv(eta))
      ifelse(is.finite(own) & min(step) > 1e-100, pmax(own, expected / 100), expected)
    },
    means = function(eta) rep_len(as.double(object$linkinv(eta)), length(eta)),
    deviances = function(y, means) {
      values <- rep_len(as.double(deviances(y, means)), length(y))
      replace(values, is.na(values), Inf)
    },
    link = function(mean) {
      link <- as.double(suppressWarnings(object$linkfun(mean)))[1L]
      scale <- abs(mean / object$mu.eta(link))[1L]
      c(link, if (isTRUE(scale > 0 && scale < Inf)) scale else 1)
    }
  )
  structure(
    c(list(name = "foreign", has_classes = has_shares(object)), functions),
    class = "pcridge_calls_r"
  )
}

# As `logLik.glm()` counts it. The `aic` of these families has counted it already.
likelihood_has_scale <- function(object) {
  object$family %in% c("gaussian", "Gamma", "inverse.gaussian")
}
