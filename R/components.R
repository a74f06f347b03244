# What PCR and PCA share: their scaling, and the number and names of their components.

scaling_steps <- function(scale, center, design, name, divisor) {
  if (!is.numeric(scale)) {
    scaled <- check_flag(scale, name)
    return(list(
      centre = center,
      divisor = if (scaled) divisor else "none",
      factor = rep(1, design$p),
      scaled = scaled
    ))
  }
  scale <- check_non_negative(by_predictor(scale, design, name), name)
  if (any(scale == 0)) {
    abort("`%s` is 0 for %s.", name, ticked(design$names[scale == 0]))
  }
  list(centre = center, divisor = "none", factor = 1 / scale, scaled = TRUE)
}

check_rank <- function(rank, asked, name) {
  if (rank == 0L) {
    abort("Every predictor is constant, so there are no components.")
  }
  if (isTRUE(rank < asked)) {
    warn(
      "`%s` is %s, but the predictors have rank %s, so only %s exist.",
      name,
      asked,
      rank,
      counted(rank, "component")
    )
  }
}

# What each predictor was divided by.
column_divisors <- function(scaling, steps, names) {
  stats::setNames(scaling$deviation / steps$factor, names)
}

component_labels <- function(comps) paste("Comp", comps, recycle0 = TRUE)

model_labels <- function(ncomp) paste(ncomp, "comps")

# The centred, scaled new rows times `slopes`, plus `means`.
project <- function(object, new, slopes, means, scale = object$scale) {
  slopes <- c(slopes) / (scale %||% 1)
  dim(slopes) <- c(length(object$origin), length(slopes) / length(object$origin))
  predict_linear(new, object$origin, slopes, means - c(object$centre %*% slopes))
}

new_scores <- function(object, new, comps) {
  scores <- project(object, new, object$projection[, comps, drop = FALSE], 0)
  shaped(scores, new$row_names, component_labels(comps))
}

# A likelihood may have no finite fit but the null one.
each_model <- function(ncomp) seq(min(1L, ncomp), ncomp)

# Weights that sum to one or less are shares, not counts. The allowance for rounding is that of
# the core's `variance_divisor()`.
sample_divisor <- function(weight, count) {
  weight - ifelse(weight > 1 + sqrt(.Machine$double.eps), 1, weight / count)
}

# The variance of each component's scores.
component_variances <- function(fit) {
  if (inherits(fit, "prcomp")) {
    return(component_sdev(fit)^2)
  }
  if (inherits(fit, "princomp")) {
    return(fit$sdev^2)
  }
  fit$Xvar /
    ((fit$path %||% training_sums(fit))$weight * (1 - 1 / (fit$nobs %||% nrow(fit$scores))))
}
