# The one scorer of held-out predictions. A rule has the `family` and the `measure`; says whether
# the standard error is `grouped`, or taken over splits rather than rows; and says what else to
# `keep` of the first draw: its "predictions" and each fold's "slopes". The core also sums the
# errors of each fold's fit on all rows if they are to be `adjusted`.
new_rule <- function(
  family = numbers_family(),
  measure = family$measures()[[1L]],
  grouped = TRUE,
  keep = character(),
  adjusted = FALSE
) {
  list(
    family = family,
    measure = measure,
    grouped = grouped,
    keep = keep,
    adjusted = adjusted,
    from_sums = measure$summed && grouped
  )
}

# What the core needs to validate: the `draws`, and the function that will `score` each in turn.
# Afterwards, `scores()` combines them.
new_scorer <- function(design, resampling, rule) {
  draws <- resampling$draws
  scored <- list()
  list(
    draws = lapply(seq_along(draws), function(i) {
      core_draw(
        draws[[i]],
        predictions = !rule$from_sums || (i == 1L && "predictions" %in% rule$keep),
        errors = rule$from_sums,
        overall_errors = rule$adjusted,
        slopes = i == 1L && "slopes" %in% rule$keep
      )
    }),
    score = function(found) {
      i <- length(scored) + 1L
      scored[[i]] <<- score_draw(found, draws[[i]], design, rule, i == 1L)
    },
    scores = function() combine_scores(scored)
  )
}

core_draw <- function(draw, predictions, errors = FALSE, overall_errors = FALSE, slopes = FALSE) {
  splits <- core_splits(draw)
  list(
    labels = if (length(splits) == 0L) draw$fold,
    splits = splits,
    predictions = predictions,
    errors = errors,
    overall_errors = overall_errors,
    slopes = slopes
  )
}

no_scorer <- list(draws = list(), score = NULL)

# `found` has the `predictions` without the offset, or each split's squared `errors`. Gives the
# `mean` loss and its `se`, the losses `by_split`, and each response's squared `errors`, scaled to
# the weight of all the rows.
score_draw <- function(found, draw, design, rule, first) {
  at_rows <- function(values) if (is.null(draw$rows)) values else take_rows(values, draw$rows)
  links <- in_draw_order(found$predictions, draw)
  links <- plus_offset(links, if (!is.null(links)) at_rows(design$offset))
  by_row <- NULL
  if (rule$from_sums) {
    errors <- colSums(found$errors)
    by_split <- sum_responses(found$errors, ncol(design$y)) / draw$weights
  } else {
    check_memory(4 * length(links), "the held-out predictions and their losses")
    y <- at_rows(design$y)
    weights <- at_rows(design$weights %||% rep(1, design$n))
    means <- rule$family$means(links, ncol(y))
    errors <- colSums(weights * (means - c(y))^2)
    if (is.null(rule$measure$losses)) {
      y <- cbind(y, at_rows(design$times))
      by_split <- do.call(
        rbind,
        lapply(split(seq_along(weights), draw$fold), function(rows) {
          rule$measure$by_split(take_rows(y, rows), links[rows, , drop = FALSE], weights[rows])
        })
      )
    } else {
      by_row <- rule$measure$losses(y, means)
      by_split <- rowsum(weights * by_row, draw$fold) / draw$weights
    }
  }
  c(
    if (rule$grouped || is.null(by_row)) {
      average_rows(by_split, draw$weights)
    } else {
      average_rows(by_row, weights)
    },
    list(
      by_split = unname(by_split[draw$weights > 0, , drop = FALSE]),
      errors = errors * (total_weight(design) / sum(draw$weights)),
      overall = if (rule$adjusted) colSums(draw$weights * found$overall_errors),
      links = if (first && "predictions" %in% rule$keep) links,
      slopes = found$slopes
    )
  )
}

# The weighted mean of each column of `losses`, and its standard error.
average_rows <- function(losses, weights) run_core(core_average, losses, as.double(weights))

combine_scores <- function(scored) {
  combined <- scored[[1L]]
  for (name in c("mean", "se", "errors", if (!is.null(combined$overall)) "overall")) {
    combined[[name]] <- Reduce(`+`, lapply(scored, `[[`, name)) / length(scored)
  }
  combined$by_split <- do.call(rbind, lapply(scored, `[[`, "by_split"))
  combined
}

# For splits, the test rows' squares about their own mean, scaled as the errors are.
tested_squares <- function(design, draw) {
  if (!is.null(draw$splits)) {
    squares <- total_squares(take_rows(minus_offset(design), draw$rows), design$weights[draw$rows])
    squares * (total_weight(design) / sum(draw$weights))
  }
}

#' The error in each fold
#'
#' The mean loss of each model in each held-out fold, from which the textbook estimate and its
#' standard error follow. With `repeats`, the folds of all repeats are stacked.
#'
#' @param object A cross-validated fit from [pcr()] or [cv.ridge()].
#' @return A numeric matrix with a row for each fold and a column for each number of components or
#'   penalty. It holds mean squared errors, summed over responses, or for ridge the `type.measure`.
#' @examples
#' fit <- pcr(R ~ ., data = crime, scale = TRUE, validation = "CV", repeats = 3)
#' errors <- fold_errors(fit)
#' colMeans(errors)
#' apply(errors, 2, sd) / sqrt(10)
#' @export
fold_errors <- function(object) {
  refuse_per_response(object)
  if (inherits(object, c("mvr", "pcridge_pcr_glm"))) {
    errors <- object$validation$fold_errors
  } else {
    errors <- object$fold_errors %||% held_by(path_of(object))$fold_errors
  }
  if (is.null(errors) && isFALSE(object$validation$method %in% without_folds)) {
    refuse_without_rows(object, "the errors of such small folds")
    if (inherits(object, "pcridge_cv")) {
      refuse_reloaded(path_of(object), "the errors of such small folds", FALSE)
    }
  }
  errors %||% abort("`object` has no folds. Fit it with `validation = \"CV\"` or \"LOO\".")
}

# The splits that the core is given. Folds with their own factors share nothing, and become splits.
core_splits <- function(draw) {
  if (is.null(draw$factors)) {
    return(as.list(draw$splits))
  }
  Map(
    function(k, factor) c(split_of(draw, k), list(factor = factor)),
    seq_along(draw$factors),
    draw$factors
  )
}

# Their predictions then come one fold after another.
in_draw_order <- function(predictions, draw) {
  if (is.null(draw$factors) || is.null(predictions)) {
    return(predictions)
  }
  take_rows(predictions, order(order(draw$fold)))
}
