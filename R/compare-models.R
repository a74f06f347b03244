#' Compare models on rows that neither fitted nor tuned them
#'
#' Scores the mean, least squares, PCR and ridge on the same outer folds. Within each training set,
#' PCR chooses its components (possibly none) and ridge its penalty by the least error in a further
#' cross-validation. Least squares is of minimum norm when the predictors are collinear. The terms
#' of a formula are computed once, on all the rows.
#'
#' @inheritParams ridge
#' @param x Numeric matrix, data frame or sparse matrix: the predictors. For `plot()`, a result of
#'   `compare_models()`.
#' @param y Numeric vector: the response.
#' @param scale Logical: standardise the predictors, in each training set?
#' @param ncomp Integer: the most components that PCR considers.
#' @param ... With a formula, the arguments of the default method. For `plot()`, graphical
#'   parameters.
#' @return A data frame with a row for each `model`: its held-out `rmse`, the standard error `se` of
#'   that from its spread over the folds, and `r2`, one minus its squared error over the variance
#'   of the response.
#' @examples
#' set.seed(1)
#' comparison <- compare_models(R ~ ., data = crime)
#' comparison
#' plot(comparison)
#' @export
compare_models <- function(...) UseMethod("compare_models", first_input(...))

#' @rdname compare_models
#' @export
compare_models.formula <- function(
  formula,
  data = NULL,
  subset = NULL,
  na.action = getOption("na.action"),
  weights = NULL,
  foldid = NULL,
  ...
) {
  design <- method_design(formula, data, na.action, c("subset", "weights", "foldid"))
  compare_models.default(design, foldid = design$given_foldid, ...)
}

#' @rdname compare_models
#' @export
compare_models.default <- function(
  x,
  y = NULL,
  weights = NULL,
  nfolds = NULL,
  foldid = NULL,
  scale = TRUE,
  ncomp = 100L,
  ...
) {
  refuse_unknown(...)
  design <- any_design(x, y, weights, NULL, TRUE)
  refuse_without_rows(design, "nested cross-validation")
  design <- with_response(design, "gaussian")
  design[c("y", "offset")] <- list(minus_offset(design), NULL)
  weights <- core_data(design, TRUE)$weights
  foldid <- find_foldid(design, nfolds, foldid)
  fold_weights <- weigh_folds(design, foldid, "foldid")
  errors <- t(vapply(
    seq_along(fold_weights),
    function(k) {
      held_out <- subset_design(design, foldid == k)
      predicted <- tuned_predictions(
        subset_design(design, foldid != k),
        held_out,
        check_flag(scale, "scale"),
        check_count(ncomp, "ncomp")
      )
      colSums(weights[foldid == k] * (predicted - c(held_out$y))^2) / fold_weights[k]
    },
    numeric(4L)
  ))
  mse <- mean_and_error(errors, fold_weights)
  rmse <- unname(sqrt(mse$mean))
  structure(
    data.frame(
      model = c("mean", "least squares", "PCR", "ridge"),
      rmse = rmse,
      se = ifelse(rmse > 0, unname(mse$se) / (2 * rmse), 0),
      r2 = explained_share(rmse^2, unname(total_squares(design$y, weights)) / sum(weights))
    ),
    class = c("pcridge_comparison", "data.frame")
  )
}

# Columns that are constant in a training set, and components that it cannot support, are expected.
tuned_predictions <- function(training, held_out, scale, ncomp) {
  ncomp <- min(ncomp, training$p, weighted_rows(training) - 1L)
  components <- suppressWarnings(pcr.default(
    training,
    ncomp = ncomp,
    scale = scale,
    validation = "CV",
    model = FALSE
  ))
  cv <- suppressWarnings(ridge.default(
    training,
    standardize = scale,
    intercept = TRUE,
    foldid = segments_to_foldid(components$validation$segments),
    validation = "CV"
  ))
  size <- which.min(MSEP(components, "CV")$val) - 1L
  by_components <- project(
    components,
    held_out,
    model_slopes(components, c(0L, size)),
    components$Ymeans
  )
  by_penalty <- links_of(cv$glmnet.fit, held_out, c(0, cv$lambda.min), NULL)
  cbind(by_components, by_penalty)[, c(1L, 3L, 2L, 4L), drop = FALSE]
}

#' @rdname compare_models
#' @export
plot.pcridge_comparison <- function(x, ...) {
  at <- rev(seq_len(nrow(x)))
  old <- graphics::par(mar = c(4, 7, 3, 1) + 0.1)
  on.exit(graphics::par(old))
  draw(
    graphics::plot,
    list(
      x = x$rmse,
      y = at,
      xlim = range(x$rmse - x$se, x$rmse + x$se),
      ylim = c(0.5, nrow(x) + 0.5),
      yaxt = "n",
      ylab = "",
      xlab = "held-out RMSE, with one standard error",
      pch = 19L,
      col = series_colours(1L)
    ),
    ...
  )
  graphics::segments(x$rmse - x$se, at, x$rmse + x$se, at, col = series_colours(1L))
  graphics::abline(v = x$rmse[x$model == "mean"], col = guide_colour, lty = 3L)
  graphics::axis(2L, at, x$model, las = 1L)
  invisible(x)
}
