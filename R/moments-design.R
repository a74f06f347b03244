# The design of any input. Moments are moved to their origin if the model will be `centred`.
any_design <- function(x, y, weights, offset, centred) {
  if (!inherits(x, "pcridge_moments")) {
    return(as_design(x, y, weights, offset))
  }
  if (!is.null(y) || !is.null(weights) || !is.null(offset)) {
    abort("Moments already hold the response, weights and offset. Name the other arguments.")
  }
  moments_design(x, centred)
}

# A fold with weight W, mean m and factor R has the same moments as the rows m + c R and m - c R,
# with equal weights. Every Gaussian model depends on the data only through those, so it is fitted
# to these few rows exactly as to the real ones.
moments_design <- function(moments, centred) {
  check_format(moments)
  if (length(moments$folds) == 0L) {
    abort("These moments summarise no rows.")
  }
  labels <- names(moments$folds)
  folds <- moments$folds[order(suppressWarnings(as.numeric(labels)), labels)]
  origin <- folds[[1L]]$origin * centred
  rows <- lapply(folds, function(fold) {
    spread <- sqrt(nrow(fold$scatter) / fold$weight) * fold$scatter
    rbind(spread, -spread) + rep(fold$mean + (fold$origin - origin), each = 2L * nrow(spread))
  })
  sizes <- vapply(rows, nrow, 0L)
  rows <- do.call(rbind, rows)
  blueprint <- moments$blueprint
  x <- seq_along(blueprint$names)
  has_response <- length(blueprint$y_names) > 0L
  new_design(
    list(
      x = rows[, x, drop = FALSE],
      names = blueprint$names,
      named = blueprint$named,
      n = nrow(rows),
      p = length(x),
      blueprint = blueprint
    ),
    y = if (has_response) shaped(rows[, -x], NULL, blueprint$y_names),
    weights = rep(vapply(folds, `[[`, 0, "weight", USE.NAMES = FALSE) / sizes, sizes),
    moments = list(
      nobs = nobs(moments),
      dropped = moments$dropped,
      log_weights = sum(vapply(folds, function(fold) sum(fold$log_weights %||% NA), 0)),
      x_origin = origin[x],
      y_origin = origin[-x],
      foldid = rep(dealt_folds(moments), sizes),
      fold_sizes = c(rowsum(vapply(folds, `[[`, 0, "rows"), dealt_folds(moments))),
      counts_groups = any(are_groups(moments))
    )
  )
}
