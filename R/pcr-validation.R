pcr_scorer <- function(design, resampling, jackknife) {
  jackknife <- check_flag(jackknife, "jackknife")
  if (length(resampling$draws) == 0L) {
    return(no_scorer)
  }
  splits <- resampling$draws[[1L]]$splits
  if (jackknife) {
    refuse_for_splits(splits, "The jackknife")
  }
  keep <- c(if (has_rows(design)) "predictions", if (jackknife) "slopes")
  new_scorer(design, resampling, new_rule(keep = keep, adjusted = is.null(splits)))
}

# pls's `validation` list, for a fit of ours or of pls.
new_validation <- function(fit, design, resampling, scores) {
  labels <- dimnames(fit$coefficients)
  draw <- resampling$draws[[1L]]
  weight <- total_weight(design)
  by_model <- function(values) shaped(values, labels[[2L]], labels[[3L]])
  segments <- segments_of(draw)
  validation <- list(
    method = "CV", # For leave-one-out too, as pls's functions expect.
    pred = if (has_rows(design)) {
      shaped(scores$links, rownames(fit$scores)[draw$rows %||% TRUE], labels[[2L]], labels[[3L]])
    },
    coefficients = if (!is.null(scores$slopes)) {
      shaped(
        scores$slopes,
        labels[[1L]],
        labels[[2L]],
        labels[[3L]],
        paste("Seg", seq_along(segments))
      )
    },
    gammas = NULL,
    PRESS0 = NULL,
    PRESS = by_model(scores$errors),
    adj = if (!is.null(scores$overall)) by_model(scores$overall / weight^2),
    segments = segments,
    ncomp = fit$ncomp,
    repeats = length(resampling$draws),
    fold_errors = shaped(scores$by_split, NULL, labels[[3L]]),
    groups = resampling$groups,
    kinds = resampling$kinds
  )
  null <- if (is.null(draw$splits)) {
    null_by_formula(fit, design)
  } else {
    null_on_splits(fit, design, draw)
  }
  validation[names(null)] <- null
  names(validation$PRESS0) <- labels[[2L]]
  validation
}

# pls gives the mean's leave-one-out error, whatever the folds. Weights that sum to less than the
# number of rows are shares, not counts.
null_by_formula <- function(fit, design) {
  count <- max(total_weight(design), weighted_rows(design))
  list(PRESS0 = training_sums(fit)$total * (count / (count - 1))^2)
}

null_on_splits <- function(fit, design, draw) {
  means <- training_means(draw, minus_offset(design), design$weights) * !isFALSE(fit$center)
  rule <- new_rule(grouped = FALSE, keep = "predictions")
  scores <- score_draw(list(predictions = means), draw, design, rule, TRUE)
  list(
    PRESS0 = scores$errors,
    pred0 = scores$links,
    total = tested_squares(design, draw),
    rows = draw$rows,
    splits = draw$splits
  )
}
