# The most rows or predictors, whichever are fewer, for which the whole spectrum is computed.
largest_spectrum <- 5000L

# How a ridge fit is validated: the `method`, the `resampling`, and the scorer's `rule`.
validation_plan <- function(design, family, request, type_measure, grouped, keep, by_pcr = FALSE) {
  measures <- family$measures()
  choices <- unique(c("default", "deviance", names(measures)))
  name <- sub("default", names(measures)[1L], check_choice(type_measure, choices, "type.measure"))
  measure <- measures[[name]]
  if (length(grouped) > 1L || is.function(grouped)) {
    abort("`grouped` must be TRUE or FALSE. To keep rows together, give `groups`.")
  }
  grouped <- check_flag(grouped, "grouped")
  keep <- check_flag(keep, "keep")
  resampling <- new_resampling(
    design,
    request,
    by_pcr,
    family$outcomes(design),
    measure$needs_outcomes
  )
  method <- resampling$method
  is_by_row <- method == "LOO" && is.null(resampling$groups) && !by_pcr
  if (method %in% without_folds || is_by_row) {
    check_spectrum_size(design, paste0("validation = \"", method, "\""))
  }
  check_without_folds(method, measure, keep)
  asked_grouped <- grouped
  if (length(resampling$draws) > 0L) {
    grouped <- family$is_grouped(design, resampling$draws[[1L]], grouped)
    if (keep || !grouped || !measure$squared) {
      refuse_without_rows(design, "`keep`, \"mae\" and ungrouped errors")
    }
  }
  list(
    method = method,
    resampling = resampling,
    rule = new_rule(family, measure, grouped, if (keep) "predictions"),
    asked_grouped = asked_grouped,
    name = if (method == "REML") {
      c(REML = "Negative Restricted Log-Likelihood")
    } else {
      stats::setNames(measure$label, name)
    }
  )
}

check_without_folds <- function(method, measure, keep) {
  if (method %in% without_folds && (!measure$squared || keep)) {
    abort(
      c(
        "`validation = \"%s\"` %s of a numeric response,",
        "and has no predictions to `keep`. Use \"CV\" or \"LOO\"."
      ),
      method,
      if (method == "GCV") "estimates only the squared error" else "is the normal likelihood"
    )
  }
}

no_plan <- list(method = "none", resampling = no_resampling)

# Is the standard error taken over the splits? Where each has one row, that is the same.
groups_rows <- function(design, draw, grouped) {
  count <- length(draw$weights)
  tested <- design$moments$nobs %||% length(draw$fold)
  if (tested > count && tested < 3L * count) {
    refuse_without_rows(design, "standard errors from folds of under 3 rows")
  }
  tested == count || (grouped && count > 1L && tested >= 3L * count)
}

check_spectrum_size <- function(design, argument) {
  if (min(design$n, design$p) > largest_spectrum) {
    abort(
      c(
        "`%s` allows at most %s rows or predictors, whichever",
        "are fewer, but there are %s and %s. Use \"CV\"."
      ),
      argument,
      largest_spectrum,
      design$n,
      design$p
    )
  }
}

score_gcv <- function(path, freedom) {
  residual_df <- (path$nobs - freedom$rank) + freedom$removed
  errors <- path$errors * rep((path$nobs / residual_df)^2, each = nrow(path$errors))
  errors[, residual_df <= 0] <- Inf
  list(mean = colSums(errors) / path$weight, se = numeric(ncol(errors)), errors = errors)
}

new_cv <- function(path, design, plan, scores) {
  cvm <- scores$mean
  cvsd <- scores$se
  loss <- if (plan$rule$measure$larger_is_better) -cvm else cvm
  best <- which.min(loss)
  index <- rep(scores$best, 2L) %||% c(best, which(loss <= loss[best] + cvsd[best])[1L])
  labels <- penalty_labels(path, NULL)
  draw <- first_draw(plan$resampling)$draws[[1L]]
  kept <- !is.null(scores$links)
  structure(
    list(
      lambda = path$lambda,
      cvm = cvm,
      cvsd = cvsd,
      cvup = cvm + cvsd,
      cvlo = cvm - cvsd,
      nzero = stats::setNames(path$df, labels),
      name = plan$name,
      glmnet.fit = path,
      fit.preval = if (kept) {
        shape_predictions(scores$links, path, design$row_names[draw$rows %||% TRUE], labels)
      },
      foldid = if (kept) draw$fold,
      rows = if (kept) draw$rows,
      lambda.min = path$lambda[index[1L]],
      lambda.1se = path$lambda[index[2L]],
      index = matrix(index, dimnames = list(c("min", "1se"), "Lambda")),
      fold_errors = if (!is.null(draw)) shaped(scores$by_split, NULL, labels),
      validation = c(
        describe_plan(plan, design),
        list(
          errors = if (!is.null(scores$errors)) matrix(scores$errors, ncol = length(cvm)),
          total = tested_squares(design, draw)
        )
      ),
      reml = scores$reml,
      terms = path$terms,
      format_version = format_version
    ),
    class = "pcridge_cv"
  )
}

describe_plan <- function(plan, design) {
  draw <- first_draw(plan$resampling)$draws[[1L]]
  list(
    method = plan$method,
    folds = sum(draw$weights > 0),
    least_fold = if (!is.null(draw)) min(design$moments$fold_sizes %||% tabulate(draw$fold)),
    repeats = max(1L, length(plan$resampling$draws)),
    kinds = plan$resampling$kinds,
    by_splits = !is.null(draw$splits)
  )
}
