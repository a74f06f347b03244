check_measure <- function(measure, family) {
  choices <- c(
    "default",
    "deviance",
    "mse",
    "mae",
    switch(family, binomial = c("class", "auc"), multinomial = "class")
  )
  measure <- check_choice(measure, choices, "type.measure")
  if (measure != "default") {
    measure
  } else if (is_gaussian(family)) {
    "mse"
  } else {
    "deviance"
  }
}

measure_name <- function(measure, family) {
  deviance <- switch(
    family,
    binomial = "Binomial Deviance",
    multinomial = "Multinomial Deviance",
    poisson = "Poisson Deviance",
    "Mean-squared Error"
  )
  c(
    deviance = deviance,
    mse = "Mean-Squared Error",
    mae = "Mean Absolute Error",
    class = "Misclassification Error",
    auc = "AUC"
  )[measure]
}

# Here and below, a matrix of fits has one column for each response within each penalty.
mean_response <- function(links, path) {
  switch(
    path$family,
    binomial = 1 / (1 + exp(-links)),
    poisson = exp(links),
    multinomial = softmax(links, length(path$responses)),
    links
  )
}

softmax <- function(links, q) {
  penalty <- rep(seq_len(ncol(links) / q), each = q)
  largest <- Reduce(pmax, by_response(links, q))
  odds <- exp(links - largest[, penalty, drop = FALSE])
  odds / Reduce(`+`, by_response(odds, q))[, penalty, drop = FALSE]
}

by_response <- function(fits, q) {
  lapply(seq_len(q), function(r) fits[, seq(r, ncol(fits), by = q), drop = FALSE])
}

# The number of the most likely class, for each row and penalty.
likeliest_class <- function(means, q) {
  if (q == 1L) {
    return(1L + (means > 0.5))
  }
  matrix(max.col(do.call(cbind, lapply(by_response(means, q), c)), "first"), nrow(means))
}

# The loss of each row at each penalty.
row_losses <- function(plan, family, y, means) {
  q <- ncol(y)
  if (plan$measure == "class") {
    shares <- if (q == 1L) cbind(1 - y, y) else y
    return(1 - matrix(shares[cbind(seq_len(nrow(y)), c(likeliest_class(means, q)))], nrow(y)))
  }
  y <- c(y)
  if (plan$measure == "deviance" && !is_gaussian(family)) {
    return(sum_responses(unit_deviances(family, y, means), q))
  }
  # glmnet counts the error in both classes, unless it is given a family object.
  classes <- if (family == "binomial" && !plan$is_object) 2 else 1
  classes * sum_responses(if (plan$measure == "mae") abs(means - y) else (means - y)^2, q)
}

unit_deviances <- function(family, y, means) {
  divergence <- function(y, means) y * (log(pmax(y, .Machine$double.xmin)) - log(means))
  if (family == "poisson") {
    logged <- pmin(pmax(means, .Machine$double.xmin), .Machine$double.xmax)
    return(2 * (divergence(y, logged) - (y - means)))
  }
  # As in glmnet, so that one confident mistake cannot decide the penalty.
  means <- pmin(pmax(means, 1e-5), 1 - 1e-5)
  2 * (divergence(y, means) + if (family == "binomial") divergence(1 - y, 1 - means) else 0)
}

fold_auc <- function(links, y, weights, foldid) {
  by_fold <- lapply(split(seq_along(foldid), foldid), function(rows) {
    positive <- weights[rows] * y[rows]
    negative <- weights[rows] - positive
    if (xor(sum(positive) == 0, sum(negative) == 0)) {
      abort(
        c(
          "`type.measure = \"auc\"` needs both classes in every fold, but fold %s has one.",
          "Use fewer folds, a stratified `foldid`, or \"deviance\"."
        ),
        foldid[rows[1L]]
      )
    }
    apply(links[rows, , drop = FALSE], 2L, area_under_curve, positive, negative)
  })
  do.call(rbind, by_fold)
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
