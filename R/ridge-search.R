# A default grid must hold the best penalty. This validates again, on more penalties, for as long as
# the errors say that a better one lies beyond an end or between two neighbours.
search_grid <- function(cv, fit_at, measure) {
  most_rounds <- 8L
  for (round in seq_len(most_rounds)) {
    more <- promising_penalties(
      cv$lambda,
      if (measure$larger_is_better) -cv$cvm else cv$cvm,
      measure$smooth
    )
    if (length(more) == 0L) {
      break
    }
    # The search also ends where no fit can be found.
    wider <- tryCatch(
      fit_at(sort(c(cv$lambda, more), decreasing = TRUE)),
      pcridge_error_core = function(error) NULL
    )
    if (is.null(wider)) {
      return(cv)
    }
    cv <- wider
  }
  cv$validation$searched <- TRUE
  cv
}

promising_penalties <- function(lambda, loss, smooth) {
  least_gain <- 2e-3
  count <- length(lambda)
  best <- which.min(loss)
  if (count < 3L || length(best) == 0L) {
    return(NULL)
  }
  loss <- loss / max(abs(loss[best]), .Machine$double.xmin)
  worthwhile <- function(gain) isTRUE(gain > least_gain)
  if (best %in% c(1L, count)) {
    # Onwards by two factors of ten, if the last one gained anything. Near its limit a fit's error
    # moves in proportion to the penalty, or to its inverse, so that the next would gain a tenth.
    ratio <- lambda[best] / lambda[if (best == 1L) 2L else count - 1L]
    steps <- ceiling(log(10) / abs(log(ratio)))
    earlier <- if (best == 1L) min(1L + steps, count) else max(count - steps, 1L)
    return(
      if (worthwhile((loss[earlier] - loss[best]) / 3)) {
        lambda[best] * ratio^seq_len(min(2L * steps, count))
      }
    )
  }
  # The lowest point of the parabola through the best three.
  around <- best + -1:1
  places <- log(lambda[around] / lambda[best])[-2L]
  rises <- (loss[around] - loss[best])[-2L] / places
  curvature <- diff(rises) / diff(places)
  slope <- rises[1L] - curvature * places[1L]
  if (smooth && count >= 20L && worthwhile(slope^2 / (4 * curvature))) {
    lambda[best] * exp(places / 2)
  }
}

# A training set may reach the edge of its link's means at a larger penalty than all the rows do. A
# grid that the user did not give then ends sooner. `grid_of()` gives the one that all the rows get.
fit_reachable <- function(fit_at, lambda, grid_of) {
  tryCatch(fit_at(lambda), pcridge_error_core = function(error) {
    lambda <- grid_of()
    for (share in 9:3 / 10) {
      fit <- tryCatch(
        fit_at(utils::head(lambda, ceiling(share * length(lambda)))),
        pcridge_error_core = function(error) NULL
      )
      if (!is.null(fit)) {
        return(fit)
      }
    }
    stop(error)
  })
}
