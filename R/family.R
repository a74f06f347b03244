# All that differs between kinds of response. Only the family-*.R files know any by name.
#   name, as_object,  what a fit keeps, to find its family again: was it given as `binomial()`, and
#   details           with what options?
#   code              (y, name, rows, classes) -> `y` as a matrix, and any `classes`, `totals` and
#                     `times`
#   measures          () -> those of `type.measure`, the default first
#   glm               () -> the family as stats has it
#   outcomes          (design) -> which rows (down) show each outcome that a training set needs
#   is_grouped        (design, draw, grouped) -> are whole folds scored, rather than rows?
#   linear            is it fitted by least squares? If not, the core has its `likelihood`
#   several           has a fit a list of slopes, with one matrix for each `column` of y?
#   has_times         is it fitted to survival times, and so without means or an intercept?
#   has_edge          may its link give invalid means, against which a fit can come up?
#   edge_mean         the mean at which the valid ones end, if that is where the link is zero
#   has_dispersion    is that estimated, rather than one?
#   units             what glmnet's `lambda` means to the core
#   gradient_size     how glmnet measures the gradient from which it starts its sequence
new_family <- function(
  name,
  as_object,
  code,
  measures,
  glm,
  label = name,
  details = NULL,
  outcomes = function(design) no_outcomes,
  is_grouped = groups_rows,
  linear = FALSE,
  likelihood = if (!linear) list(name = name),
  several = FALSE,
  column = "response",
  has_times = FALSE,
  has_edge = FALSE,
  edge_mean = NULL,
  has_dispersion = linear,
  units = "per_weight",
  gradient_size = function(gradient) max(abs(gradient))
) {
  list(
    name = name,
    as_object = as_object,
    code = code,
    measures = measures,
    glm = glm,
    label = label,
    details = details,
    outcomes = outcomes,
    is_grouped = is_grouped,
    linear = linear,
    likelihood = likelihood,
    several = several,
    column = column,
    has_times = has_times,
    has_edge = has_edge,
    edge_mean = edge_mean,
    has_dispersion = has_dispersion,
    units = units,
    gradient_size = gradient_size,
    means = if (linear) {
      function(links, q) links
    } else {
      function(links, q) likelihood_means(likelihood, links, q)
    }
  )
}

no_outcomes <- matrix(TRUE, 0L, 0L)

# Each family's constructor and, if stats has an object for it, that one's link.
known_families <- function() {
  list(
    gaussian = list(new = gaussian_family, link = "identity"),
    mgaussian = list(new = numbers_family),
    binomial = list(new = binomial_family, link = "logit"),
    multinomial = list(new = multinomial_family),
    poisson = list(new = poisson_family, link = "log"),
    cox = list(new = cox_family),
    glm = list(new = glm_family)
  )
}

# Without a `family`, the response `y` decides. `ties` are for survival times.
as_family <- function(family, y, ties = NULL) {
  known <- known_families()
  if (is.function(family)) {
    family <- family()
  }
  as_object <- inherits(family, "family")
  name <- if (as_object) {
    if (identical(known[[family$family]]$link, family$link)) family$family else "glm"
  } else {
    usual <- if (is_survival(y)) {
      "cox"
    } else if (NCOL(y) > 1L) {
      "mgaussian"
    } else {
      "gaussian"
    }
    check_choice(family %||% usual, setdiff(names(known), "glm"), "family")
  }
  ties <- check_choice(ties %||% "breslow", c("breslow", "efron"), "cox.ties")
  details <- switch(name, glm = glm_details(family, NROW(y)), cox = list(ties = ties))
  known[[name]]$new(as_object, details)
}

family_spec <- function(family) {
  list(family = family$name, as_object = family$as_object, details = family$details)
}

spec_family <- function(spec) known_families()[[spec$family]]$new(spec$as_object, spec$details)

family_of <- function(path) spec_family(path$spec)

likelihood_means <- function(likelihood, links, q) {
  means <- run_core(core_means, likelihood, links, q)
  if (anyNA(links)) replace(means, is.na(links), NA) else means
}

# For packages in which the type of the response chooses the model.
family_name_for <- function(y) {
  if (!is.factor(y)) {
    "gaussian"
  } else if (nlevels(droplevels(y)) > 2L) {
    "multinomial"
  } else {
    "binomial"
  }
}
