# What fits and moments store is versioned. Format 2 rearranged a ridge path; other objects only
# gained fields that their methods can do without.
format_version <- 2L

check_format <- function(object) {
  if (any(object$format_version > format_version)) {
    abort(
      "This object was saved by a newer pcridge, in format %s. Upgrade pcridge to use it.",
      object$format_version
    )
  }
}

in_current_format <- function(object) {
  check_format(object)
  if (inherits(object, "pcridge_ridge") && object$format_version == 1L) {
    object <- ridge_from_format_1(object)
  }
  object
}

ridge_from_format_1 <- function(path) {
  old <- path$training
  by_spread <- as_family(path$family, NULL)$units == "per_spread"
  path$spec <- list(
    family = path$family,
    as_object = by_spread && old$units == "per_weight",
    units = if (by_spread && !old$units %in% c("per_weight", "textbook")) {
      "per_spread"
    } else {
      old$units
    },
    average_factor = 1, # Its textbook penalties go with rescaled factors.
    steps = old$steps
  )
  path$training <- list(
    data = old$data,
    offset = old$offset,
    observations = old$observations,
    row_names = old$row_names,
    x_origin = old$x_shift,
    y_origin = old$y_shift,
    summary = old$summary,
    na_action = path$na.action
  )
  path$at_origin <- path$levels
  path$levels <- NULL
  path$weight <- sum(old$data$weights)
  path$total <- total_squares(old$data$y, old$data$weights)
  path$spread <- path$scale
  path$format_version <- 2L
  path
}

# In format 1 the origin is a value of each column. The mean takes its place.
with_mean_origin <- function(fit) {
  moved <- (fit$origin + fit$centre) - fit$origin
  if (!is.null(fit$at_origin)) {
    fit$at_origin <- fit$at_origin +
      c(crossprod(moved, stored_fits(fit, seq_along(fit$lambda))$slopes))
  }
  fit[c("origin", "centre")] <- list(fit$origin + moved, fit$centre - moved)
  fit
}

# Format 1 has only the weights themselves, and its moments not even those.
fitted_log_weights <- function(fit) {
  if (!is.null(fit$log_weights) || isTRUE(fit$blueprint$from_moments) || isTRUE(fit$stripped)) {
    return(fit$log_weights %||% NA_real_)
  }
  log_weights(fit[["weights"]] %||% fit$training$data$weights)
}
