#' Principal components analysis
#'
#' The arguments and the result are those of [stats::prcomp()]. With `rank.`, only those loadings
#' and scores are computed. Components stop at the rank of the data, and each has its largest
#' loading positive.
#'
#' `sdev` is as long as `prcomp()`'s, with zeros beyond the rank. When both the rows and the columns
#' number over 500, those beyond `rank.` are `NA` unless they cost little to find.
#'
#' @param formula Formula without a response, such as `~ .`.
#' @param x Numeric matrix, data frame, sparse matrix or [moments()].
#' @param retx Logical: keep the scores?
#' @param center Logical: centre the columns? Or, for dense data, a numeric vector to subtract.
#'   Like `scale.`, it is matched by name if it has names.
#' @param scale. Logical: scale the columns to unit variance? Or a numeric vector of divisors.
#' @param tol Number: omit components whose standard deviation is at most `tol` times the first's.
#' @param rank. Integer: the most components.
#' @param object A result of `pca()`.
#' @inheritParams pcr
#' @inheritParams coef.pcridge_pcr
#' @return A list of class `c("pcridge_pca", "prcomp")` with the components' standard deviations
#'   `sdev`, loadings `rotation` and scores `x`, the `center` and `scale` used, and the data's
#'   `total_variance`, of which `summary()` gives shares. `predict()` gives scores.
#' @examples
#' components <- pca(crime[-1], scale. = TRUE, rank. = 4)
#' summary(components)
#' biplot(components)
#' predict(components, crime[1:2, ])
#' @export
pca <- function(...) UseMethod("pca", first_input(...))

#' @rdname pca
#' @export
pca.formula <- function(
  formula,
  data = NULL,
  subset = NULL,
  na.action = getOption("na.action"),
  ...
) {
  if (length(formula) > 2L) {
    abort("`formula` must have no response, as in `~ a + b`.")
  }
  design <- method_design(formula, data, na.action, "subset")
  fit <- pca.default(design, ...)
  fit$call <- user_call(match.call(), sys.call(-1L), "pca")
  fit
}

#' @rdname pca
#' @export
pca.default <- function(
  x,
  retx = TRUE,
  center = TRUE,
  scale. = FALSE,
  tol = NULL,
  rank. = NULL,
  ...
) {
  refuse_unknown(...)
  centred <- !is.numeric(center) && check_flag(center, "center")
  design <- any_design(x, NULL, NULL, NULL, centred)
  check_enough_rows(design)
  if (is.numeric(center)) {
    design <- with_fixed_centre(design, center)
  }
  steps <- scaling_steps(scale., centred, design, "scale.", "root_mean_square")
  most <- min(weighted_rows(design) - centred, design$p)
  count <- if (is.null(rank.)) most else min(check_count(rank., "rank."), most)
  with_scores <- check_flag(retx, "retx") && has_rows(design)
  data <- core_data(design, centred, matrix(0, design$n, 0L))
  results <- run_core(core_pca, data, steps, count, with_scores)
  warn_of_constants(results$scaling, design$names)
  check_rank(ncol(results$loadings), if (!is.null(rank.)) count, "rank.")
  fit <- new_pca(results, design, steps, with_scores, !isFALSE(center))
  if (has_rows(design)) {
    # For the limits of `outlier_distances()`. As with ridge, the rows are not saved.
    held <- list(
      rows = list(data = data, steps = steps),
      row_names = design$row_names,
      x_origin = design$x_origin
    )
    fit$held <- new_handle(list2env(held, parent = emptyenv()))
  }
  if (is.null(tol)) fit else keep_components(fit, check_non_negative(tol, "tol")[1L])
}

with_fixed_centre <- function(design, center) {
  if (isS4(design$x) && is.null(design$blueprint$terms)) {
    abort("A numeric `center` would fill in sparse `x`. Use TRUE or FALSE.")
  }
  center <- by_predictor(center, design, "center")
  design$x_origin <- c(as_numeric_matrix(center, "center", design$p))
  design$x <- as_dense_matrix(design$x) - rep(design$x_origin, each = design$n)
  design
}

new_pca <- function(results, design, steps, with_scores, centred) {
  labels <- numbered("PC", ncol(results$loadings))
  names <- if (design$named) design$names
  common <- common_fields(design, results$scaling)
  if (!steps$centre) {
    common$origin <- common$origin + (design$x_origin %||% 0) # A fixed centre.
  }
  values <- rep(if (results$complete) 0 else NA, min(common$nobs, design$p))
  found <- seq_len(min(length(values), length(results$singular_values)))
  values[found] <- results$singular_values[found]
  weight <- total_weight(design)
  root <- sqrt(sample_divisor(weight, common$nobs))
  scores <- if (with_scores) shaped(results$scores, design$row_names, labels)
  `class<-`(
    c(
      list(
        sdev = values / root,
        rotation = shaped(results$loadings, names, labels),
        center = if (centred) stats::setNames(common$origin + common$centre, names) else FALSE,
        scale = if (steps$scaled) column_divisors(results$scaling, steps, names) else FALSE,
        x = restore_rows(scores, common$na.action),
        total_variance = (results$x_norm / root)^2
      ),
      common
    ),
    c("pcridge_pca", "prcomp")
  )
}

# Those of the components that the fit holds.
component_sdev <- function(fit) fit$sdev[seq_len(ncol(fit$rotation))]

keep_components <- function(fit, tol) {
  if (tol >= 1) {
    abort("`tol` is %s, which would drop every component. It must be below 1.", tol)
  }
  kept <- component_sdev(fit) > tol * fit$sdev[1L]
  fit$rotation <- fit$rotation[, kept, drop = FALSE]
  fit["x"] <- list(fit[["x"]][, kept, drop = FALSE])
  fit
}

#' @rdname pca
#' @export
predict.pcridge_pca <- function(object, newdata = NULL, ...) {
  refuse_unknown(...)
  if (is.null(newdata)) {
    refuse_without_rows(object, "scores")
    return(
      object[["x"]] %||% abort("The scores were not kept. Give `newdata`, or use `retx = TRUE`.")
    )
  }
  new <- new_predictors(object, newdata, "newdata")
  scale <- if (!isFALSE(object$scale)) object$scale
  shaped(project(object, new, object$rotation, 0, scale), new$row_names, colnames(object$rotation))
}

#' @rdname pca
#' @export
summary.pcridge_pca <- function(object, ...) {
  refuse_unknown(...)
  shares <- object$sdev^2 / object$total_variance
  object$importance <- rbind(
    `Standard deviation` = object$sdev,
    `Proportion of Variance` = round(shares, 5L),
    `Cumulative Proportion` = round(cumsum(shares), 5L)
  )
  colnames(object$importance) <- c(
    colnames(object$rotation),
    character(length(shares) - ncol(object$rotation))
  )
  class(object) <- "summary.prcomp"
  object
}

#' @export
print.pcridge_pca <- function(x, print.x = FALSE, ...) {
  refuse_unknown(..., .accepted = printing_arguments)
  shown <- x
  shown$sdev <- x$sdev[!is.na(x$sdev)]
  print(`class<-`(shown, "prcomp"), print.x = print.x, ...)
  invisible(x)
}
