# All that differs between kinds of response. Only the family-*.R files know any by name.
#   name, as_object   what a fit keeps, to find its family again; was it given as `binomial()`?
#   code              (y, name, rows, classes) -> `y` as a matrix, and any `classes` and `totals`
#   measures          () -> those of `type.measure`, the default first
#   outcomes          (design) -> which rows (down) show each outcome that a training set needs
#   linear            is it fitted by least squares? If not, the core has its likelihood by `name`
#   several           has a fit a list of slopes, with one matrix for each `column` of y?
#   glm               () -> the family as stats has it
#   units             what glmnet's `lambda` means to the core
#   gradient_size     how glmnet measures the gradient from which it starts its sequence
new_family <- function(
  name,
  as_object,
  code,
  measures,
  glm,
  outcomes = function(design) matrix(TRUE, 0L, 0L),
  linear = FALSE,
  several = FALSE,
  column = "response",
  units = "per_weight",
  gradient_size = function(gradient) max(abs(gradient))
) {
  list(
    name = name,
    as_object = as_object,
    code = code,
    measures = measures,
    glm = glm,
    outcomes = outcomes,
    linear = linear,
    several = several,
    column = column,
    units = units,
    gradient_size = gradient_size,
    means = if (linear) {
      function(links, q) links
    } else {
      function(links, q) likelihood_means(name, links, q)
    },
    likelihood = if (!linear) name,
    solve = if (linear) solve_linear else function(...) solve_likelihood(name, ...)
  )
}

# Each family's constructor and, if stats has an object for it, the link that is implemented.
known_families <- function() {
  list(
    gaussian = list(new = gaussian_family, link = "identity"),
    mgaussian = list(new = numbers_family),
    binomial = list(new = binomial_family, link = "logit"),
    multinomial = list(new = multinomial_family),
    poisson = list(new = poisson_family, link = "log")
  )
}

as_family <- function(family, y) {
  known <- known_families()
  if (is.function(family)) {
    family <- family()
  }
  if (!inherits(family, "family")) {
    family <- family %||% if (NCOL(y) > 1L) "mgaussian" else "gaussian"
    return(known[[check_choice(family, names(known), "family")]]$new(FALSE))
  }
  if (!identical(known[[family$family]]$link, family$link)) {
    abort(
      c(
        "`family` is %s with the %s link, but only gaussian(), binomial() and",
        "poisson() with their default links are implemented."
      ),
      family$family,
      family$link
    )
  }
  known[[family$family]]$new(TRUE)
}

spec_family <- function(spec) known_families()[[spec$family]]$new(spec$as_object)

family_of <- function(path) spec_family(path$spec)

# For packages in which the type of the response chooses the model.
family_name_for <- function(y) {
  if (!is.factor(y)) {
    "gaussian"
  } else if (nlevels(y) == 2L) {
    "binomial"
  } else {
    "multinomial"
  }
}

solve_linear <- function(training, steps, request, scorer, trace) {
  found <- run_core(
    core_linear_ridge,
    training$data,
    steps,
    request,
    scorer,
    training$summary,
    trace = trace
  )
  results <- found$path
  results$summary <- found$summary
  from_y_origin(results, training$y_origin)
}

# The responses of moments are measured from an origin of their own.
from_y_origin <- function(fits, origin) {
  for (name in if (!is.null(origin)) c("at_origin", "intercepts")) {
    fits[[name]] <- fits[[name]] + origin
  }
  fits
}

solve_likelihood <- function(name, training, steps, request, scorer, trace) {
  offset <- link_offset(training, list(linear = FALSE))
  run_core(
    core_likelihood_ridge,
    training$data,
    steps,
    request,
    scorer,
    name,
    offset,
    trace = trace
  )
}

# Least squares has taken its offset from `y`.
link_offset <- function(training, family) {
  y <- training$data$y
  matrix((if (!family$linear) training$offset) %||% 0, nrow(y), ncol(y))
}

likelihood_means <- function(name, links, q) {
  means <- run_core(core_means, name, links, q)
  if (anyNA(links)) replace(means, is.na(links), NA) else means
}
