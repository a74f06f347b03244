#' Compare models on rows that neither fitted nor tuned them
#'
#' Scores the mean, least squares, PCR and ridge on the same outer folds. Within each training set,
#' PCR chooses its components (possibly none) and ridge its penalty by the least error in a further
#' cross-validation. Least squares is of minimum norm when the predictors are collinear. The terms
#' of a formula are computed once, on all the rows.
#'
#' The outer folds come from any way of [resampling]. The inner ones keep `groups` together. Without
#' `groups` they keep together the rows that your own folds or splits, if over two, never part.
#' Where every split's test rows follow its training rows, they are consecutive.
#'
#' @inheritParams ridge
#' @inheritParams pcr
#' @param validation String: `"CV"`, or `"LOO"` to leave out one row or group at a time.
#' @param repeats Integer: how often to compare, on new random folds. Errors are averaged.
#' @param x Numeric matrix, data frame or sparse matrix: the predictors. For `plot()`, a result of
#'   `compare_models()`.
#' @param y Numeric vector: the response, or what the `family` takes.
#' @param scale Logical: standardise the predictors, in each training set?
#' @param ncomp Integer: the most components that PCR considers.
#' @param blocks Vector or list, as in [ridge()]: adds a model with a penalty for each block, tuned
#'   afresh in each training set.
#' @param ... With a formula, the arguments of the default method. For `plot()`, graphical
#'   parameters.
#' @return A data frame with a row for each `model`: its held-out `rmse`, the standard error `se` of
#'   that from its spread over the folds, and `r2`, one minus its squared error over the variance
#'   of the response. With a `family` it has the mean `deviance`, and `r2` is the share of the
#'   mean's that the model removes. A model that has no finite fit has `NA`. Survival times
#'   are scored within each fold.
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
  ...,
  groups = NULL,
  stratify = NULL
) {
  design <- method_design(formula, data, na.action, c("subset", "weights", label_arguments))
  compare_models.default(design, ...)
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
  ...,
  validation = c("CV", "LOO"),
  segments = NULL,
  segment.type = "random",
  length.seg = NULL,
  groups = NULL,
  nrep = 1L,
  stratify = NULL,
  splits = NULL,
  repeats = 1L,
  blocks = NULL,
  family = NULL
) {
  refuse_unknown(...)
  design <- any_design(x, y, weights, NULL, TRUE)
  refuse_without_rows(design, "nested cross-validation")
  family <- as_family(family, if (is_survival(design$y)) design$y)
  design <- with_response(design, family)
  if (family$linear) {
    design[c("y", "offset")] <- list(minus_offset(design), NULL)
  }
  core_data(design, TRUE) # Reports a bad value by its place among the user's rows.
  request <- c(fold_request(c("CV", "LOO")), design$labels)
  request$method <- request$method %||% "CV"
  resampling <- new_resampling(
    design,
    request,
    outcomes = family$outcomes(design),
    tested = family$has_times
  )
  first <- resampling$draws[[1L]]
  inner <- inner_request(design, request, resampling)
  options <- list(
    family = if (family$as_object) family$glm() else family$name,
    scale = check_flag(scale, "scale"),
    ncomp = check_count(ncomp, "ncomp"),
    blocks = if (!is.null(blocks)) block_labels(blocks, design)
  )
  plain <- if (family$linear) "least squares" else "unpenalised"
  models <- c("mean", plain, "PCR", "ridge", if (!is.null(blocks)) "ridge by blocks")
  measure <- family$measures()[[1L]]
  measure$summed <- FALSE
  rule <- new_rule(family, measure, grouped = length(first$weights) > 1L)
  failed <- FALSE
  scorer <- new_scorer(design, resampling, rule)
  for (draw in resampling$draws) {
    predictions <- matrix(0, length(draw$fold), length(models) * ncol(design$y))
    for (k in seq_along(draw$weights)) {
      predictions[draw$fold == k, ] <- tuned_predictions(
        design,
        split_of(draw, k),
        inner,
        options
      )
    }
    failed <- failed | colSums(matrix(is.na(predictions), ncol = length(models))) > 0
    scorer$score(list(predictions = replace(predictions, is.na(predictions), 0)))
  }
  scores <- lapply(scorer$scores()[c("mean", "se")], replace, failed, NA)
  table <- if (family$linear) {
    total <- tested_squares(design, first) %||% total_squares(design$y, design$weights)
    rmse <- sqrt(scores$mean)
    r2 <- explained_share(rmse^2, total / total_weight(design))
    data.frame(rmse, se = ifelse(rmse > 0, scores$se / (2 * rmse), 0), r2)
  } else {
    data.frame(
      deviance = scores$mean,
      se = scores$se,
      r2 = explained_share(scores$mean, scores$mean[1L])
    )
  }
  structure(data.frame(model = models, table), class = c("pcridge_comparison", "data.frame"))
}

# What the inner folds take from the outer ones, with labels for all the rows.
inner_request <- function(design, request, resampling) {
  draw <- resampling$draws[[1L]]
  in_time <- vapply(draw$splits, function(split) max(split$train) < min(split$test), NA)
  in_time <- length(in_time) > 0L && all(in_time)
  list(
    groups = resampling$groups,
    alike = if (gives_folds(request) && !in_time && length(draw$weights) > 2L) {
      treated_alike(draw, design$n)
    },
    stratify = if (!is.null(request$stratify)) kept_labels(design, request$stratify, "stratify"),
    type = if (in_time) "consecutive" else request$segment.type %||% "random"
  )
}

# Rows that are on the same side of every split may be replicates, and get the same label.
treated_alike <- function(draw, n) {
  labels <- if (is.null(draw$splits)) draw$fold else integer(n)
  for (split in draw$splits) {
    sides <- 2 * labels + (tabulate(split$test, n) > 0L)
    labels <- match(sides, sides)
  }
  labels
}

# Columns that are constant in a training set, and components that it cannot support, are expected.
tuned_predictions <- function(design, split, inner, options) {
  training <- subset_design(design, split$train)
  held_out <- list(x = take_rows(design$x, split$test))
  rows <- unique(split$train)
  groups <- (inner$groups %||% inner$alike)[rows]
  if (length(unique(groups)) == 1L) {
    if (!is.null(inner$groups)) {
      refuse_folds("A training set has only one of the `groups`, but tuning needs two.")
    }
    groups <- NULL
  }
  components <- suppressWarnings(pcr.default(
    training,
    ncomp = min(options$ncomp, training$p, weighted_rows(training) - 1L),
    scale = options$scale,
    validation = "CV",
    segment.type = inner$type,
    groups = groups,
    stratify = inner$stratify[rows],
    model = FALSE,
    family = options$family
  ))
  tuned <- function(blocks) {
    suppressWarnings(ridge.default(
      training,
      family = options$family,
      standardize = options$scale,
      intercept = TRUE,
      segments = components$validation$segments,
      blocks = blocks
    ))
  }
  at_best <- function(cv) links_of(cv$glmnet.fit, held_out, cv$lambda.min, NULL)
  cv <- tuned(NULL)
  by_components <- component_links(components, held_out)
  unpenalised <- tryCatch(
    links_of(cv$glmnet.fit, held_out, 0, NULL),
    pcridge_error_core = function(error) NA * by_components(0L)
  )
  cbind(
    by_components(0L),
    unpenalised,
    by_components() * if (components$ncomp == 0L) NA else 1,
    at_best(cv),
    if (!is.null(options$blocks)) at_best(tuned(options$blocks))
  )
}

# A function that predicts the `new` rows, by default with the best number of components.
component_links <- function(fit, new) {
  if (inherits(fit, "pcridge_pcr_glm")) {
    return(function(size = which.min(fit$validation$cvm) - 1L) links_of(fit$path, new, size, NULL))
  }
  function(size = which.min(MSEP(fit, "CV")$val) - 1L) {
    project(fit, new, model_slopes(fit, size), fit$Ymeans)
  }
}

#' @rdname compare_models
#' @export
plot.pcridge_comparison <- function(x, ...) {
  loss <- x$rmse %||% x$deviance
  at <- rev(seq_len(nrow(x)))
  width <- max(graphics::strwidth(x$model, "inches")) + 1.5 * graphics::par("csi")
  old <- graphics::par(mai = replace(graphics::par("mai"), 2L, width))
  on.exit(graphics::par(old))
  draw(
    graphics::plot,
    list(
      x = loss,
      y = at,
      xlim = range(loss - x$se, loss + x$se, finite = TRUE),
      ylim = c(0.5, nrow(x) + 0.5),
      yaxt = "n",
      ylab = "",
      xlab = paste("held-out", if (is.null(x$rmse)) "deviance" else "RMSE", "and its SE"),
      pch = 19L,
      col = series_colours(1L)
    ),
    ...
  )
  graphics::segments(loss - x$se, at, loss + x$se, at, col = series_colours(1L))
  graphics::abline(v = loss[x$model == "mean"], col = guide_colour, lty = 3L)
  graphics::axis(2L, at, x$model, las = 1L)
  invisible(x)
}
