# A measure has the `losses` of each row from the responses and their fitted means, or else it
# scores a whole test set at once from its links, `by_split`. That `needs_outcomes`: each must be in
# every test set. One that is `summed` by the core needs no predictions, as the `squared` error
# does not. One that is not `smooth` moves in steps as the penalty changes.
new_measure <- function(
  label,
  losses = NULL,
  by_split = NULL,
  squared = FALSE,
  summed = squared,
  smooth = TRUE,
  needs_outcomes = FALSE,
  larger_is_better = FALSE
) {
  list(
    label = label,
    losses = losses,
    by_split = by_split,
    squared = squared,
    summed = summed,
    smooth = smooth,
    needs_outcomes = needs_outcomes,
    larger_is_better = larger_is_better
  )
}

# Each row's error counts `times`.
squared_error <- function(label = "Mean-Squared Error", times = 1, squared = FALSE) {
  losses <- function(y, means) times * sum_responses((means - c(y))^2, ncol(y))
  new_measure(label, losses, squared = squared)
}

absolute_error <- function(times = 1) {
  losses <- function(y, means) times * sum_responses(abs(means - c(y)), ncol(y))
  new_measure("Mean Absolute Error", losses)
}

core_deviance <- function(label, likelihood) {
  new_measure(label, function(y, means) run_core(core_deviances, likelihood, y, means))
}

misclassification <- function() {
  new_measure("Misclassification Error", smooth = FALSE, losses = function(y, means) {
    shares <- if (ncol(y) == 1L) cbind(1 - y, y) else y
    1 - matrix(shares[cbind(seq_len(nrow(y)), c(likeliest_class(means, ncol(y))))], nrow(y))
  })
}

# The number of the most likely class, for each row and penalty.
likeliest_class <- function(means, q) {
  if (q == 1L) {
    return(1L + (means > 0.5))
  }
  matrix(max.col(do.call(cbind, lapply(by_response(means, q), c)), "first"), nrow(means))
}

auc <- function() {
  by_split <- function(y, links, weights) {
    apply(links, 2L, area_under_curve, weights * c(y), weights * (1 - c(y)))
  }
  new_measure(
    "AUC",
    by_split = by_split,
    smooth = FALSE,
    needs_outcomes = TRUE,
    larger_is_better = TRUE
  )
}

# The chance that a positive row scores above a negative one, with ties counting half.
area_under_curve <- function(scores, positive, negative) {
  order <- order(scores)
  sorted <- scores[order]
  below <- c(0, cumsum(negative[order]))
  beaten <- (below[findInterval(sorted, sorted, left.open = TRUE) + 1L] +
    below[findInterval(sorted, sorted) + 1L]) /
    2
  sum(positive[order] * beaten) / (sum(positive) * sum(negative))
}
