# Any number of numeric responses. PCR's are these too.
numbers_family <- function(as_object = FALSE, details = NULL) {
  new_family(
    "mgaussian",
    as_object,
    code = function(y, name, rows, classes = NULL) list(y = code_numbers(y, name, rows)),
    measures = number_measures,
    glm = stats::gaussian,
    linear = TRUE,
    several = TRUE,
    gradient_size = function(gradient) sqrt(max(rowSums(gradient^2)))
  )
}

gaussian_family <- function(as_object, details = NULL) {
  new_family(
    "gaussian",
    as_object,
    code = function(y, name, rows, classes = NULL) list(y = code_number(y, name, rows, "gaussian")),
    measures = number_measures,
    glm = stats::gaussian,
    linear = TRUE,
    units = if (as_object) "per_weight" else "per_spread"
  )
}

poisson_family <- function(as_object, details = NULL) {
  new_family(
    "poisson",
    as_object,
    code = function(y, name, rows, classes = NULL) {
      y <- code_number(y, name, rows, "poisson")
      check_counts(y, name, rows)
      list(y = y)
    },
    measures = function() count_measures("Poisson Deviance", list(name = "poisson")),
    glm = stats::poisson,
    outcomes = function(design) shown_outcomes(design$y, design$weights, "positive count")
  )
}

count_measures <- function(label, likelihood) {
  list(deviance = core_deviance(label, likelihood), mse = squared_error(), mae = absolute_error())
}

number_measures <- function() {
  list(
    mse = squared_error(squared = TRUE),
    deviance = squared_error("Mean-squared Error", squared = TRUE),
    mae = absolute_error()
  )
}

code_numbers <- function(y, name, rows) {
  if (is.factor(y)) {
    check_not_numbers(y, name)
    abort(
      c(
        "`%s` is a factor, but this model needs numbers. For classes, use",
        "`family = \"binomial\"` or \"multinomial\"."
      ),
      name
    )
  }
  y <- as_numeric_matrix(y, name, NROW(y), rows)
  # Squared errors must be representable.
  size <- max(-min(y), y)
  if (size > 1e152 || (size > 0 && size < 1e-152)) {
    abort(
      "`%s` reaches %s, but its size must lie between 1e-152 and 1e152. Rescale it.",
      name,
      format(size, digits = 2L)
    )
  }
  y
}

code_number <- function(y, name, rows, family) {
  y <- code_numbers(y, name, rows)
  if (ncol(y) != 1L) {
    abort(
      c(
        "`%s` has %s, but `family = \"%s\"` takes one. For several",
        "numeric responses, use \"mgaussian\"."
      ),
      name,
      counted(ncol(y), "column"),
      family
    )
  }
  y
}
