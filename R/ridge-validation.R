# The most rows or predictors, whichever are fewer, for which the whole spectrum is computed.
largest_spectrum <- 5000L

validation_plan <- function(
  design,
  model,
  method,
  nfolds,
  foldid,
  measure,
  grouped,
  keep,
  repeats
) {
  method <- check_choice(method, c("none", "CV", "LOO", "GCV"), "validation")
  repeats <- check_repeats(repeats, method == "CV" && is.null(foldid) && is.null(design$foldid))
  if (method == "none") {
    return(list(method = method, by_row = FALSE))
  }
  plan <- list(
    method = method,
    measure = check_measure(measure, model$family),
    keep = check_flag(keep, "keep"),
    is_object = model$is_object,
    by_row = FALSE
  )
  check_spectrum_size(design, method)
  if (method == "GCV") {
    if (!is_gaussian(model$family) || plan$measure == "mae" || plan$keep) {
      abort(c(
        "`validation = \"GCV\"` estimates only the squared error of a numeric response,",
        "and has no predictions to `keep`. Use \"CV\" or \"LOO\"."
      ))
    }
    return(plan)
  }
  plan$draws <- lapply(seq_len(repeats), function(i) {
    draw_folds(design, model$family, method, nfolds, foldid)
  })
  with_grouping(plan, design, model$family, check_flag(grouped, "grouped"))
}

# Is the standard error taken over folds, and does the loss need each row's prediction?
with_grouping <- function(plan, design, family, grouped) {
  folds <- length(plan$draws[[1L]]$weights)
  n <- design$observations %||% design$n
  plan$grouped <- plan$measure == "auc" ||
    folds == n ||
    (grouped && n >= 3L * folds)
  plan$by_row <- plan$keep || !plan$grouped || !is_gaussian(family) || plan$measure == "mae"
  if (plan$by_row) {
    refuse_without_rows(
      design,
      if (n < 3L * folds) {
        "standard errors from folds of under 3 rows"
      } else {
        "`keep`, \"mae\" and ungrouped errors"
      }
    )
  }
  plan
}

check_spectrum_size <- function(design, method) {
  if (method != "CV" && min(design$n, design$p) > largest_spectrum) {
    abort(
      c(
        "`validation = \"%s\"` allows at most %s rows or predictors, whichever",
        "are fewer, but there are %s and %s. Use \"CV\"."
      ),
      method,
      largest_spectrum,
      design$n,
      design$p
    )
  }
}

draw_folds <- function(design, family, method, nfolds, foldid) {
  labels <- if (!is.null(design$foldid)) {
    check_stored_folds(design, method, nfolds %||% foldid)
    design$foldid
  } else if (method == "LOO") {
    seq_len(design$n)
  } else {
    find_foldid(design, nfolds, foldid)
  }
  weights <- weigh_folds(design, labels, "foldid")
  if (!is_gaussian(family)) {
    check_outcomes(design, family, labels)
  }
  list(foldid = labels, weights = weights)
}

# The weighted mean of each column of `losses`, and its standard error.
mean_and_error <- function(losses, weights) {
  lapply(run_core(core_average, losses, as.double(weights)), c)
}

# One repeat's `mean` loss and `se`, its losses `by_fold`, and each response's squared `errors`.
score_folds <- function(results, draw, plan, path, design) {
  q <- length(path$responses)
  if (!plan$by_row) {
    by_fold <- sum_responses(results$fold_errors, q) / draw$weights
    return(c(
      mean_and_error(by_fold, draw$weights),
      list(
        by_fold = by_fold[draw$weights > 0, , drop = FALSE],
        errors = colSums(results$fold_errors)
      )
    ))
  }
  weights <- path$training$data$weights
  links <- plus_offset(results$predictions, design$offset)
  means <- mean_response(links, path)
  if (plan$measure == "auc") {
    by_fold <- fold_auc(links, design$y, weights, draw$foldid)
  } else {
    losses <- row_losses(plan, path$family, design$y, means)
    by_fold <- rowsum(weights * losses, draw$foldid) / draw$weights
  }
  c(
    if (plan$grouped) mean_and_error(by_fold, draw$weights) else mean_and_error(losses, weights),
    list(
      by_fold = by_fold[draw$weights > 0, , drop = FALSE],
      errors = colSums(weights * (means - c(design$y))^2),
      links = if (plan$keep) links
    )
  )
}

score_gcv <- function(path, results) {
  n <- path$nobs
  shares <- shrinkage(results, path$lambda * path$penalty_ratio)
  # n - df, written so that it cannot cancel.
  residual_df <- n - c(results$unpenalised_rank) - nrow(shares) + colSums(shares)
  errors <- path$errors * rep((n / residual_df)^2, each = nrow(path$errors))
  errors[, residual_df <= 0] <- Inf
  list(
    mean = colSums(errors) / sum(path$training$data$weights),
    se = numeric(ncol(errors)),
    errors = errors
  )
}

# k / (d^2 + k), for each singular value (rows) and textbook penalty (columns).
shrinkage <- function(results, k) {
  shares <- 1 / (1 + outer(c(results$singular_values), sqrt(k), `/`)^2)
  replace(shares, is.nan(shares), 1)
}

new_cv <- function(path, plan, scores) {
  average <- function(name) Reduce(`+`, lapply(scores, `[[`, name)) / length(scores)
  cvm <- average("mean")
  cvsd <- average("se")
  loss <- if (plan$measure == "auc") -cvm else cvm
  best <- which.min(loss)
  index <- c(best, which(loss <= loss[best] + cvsd[best])[1L])
  labels <- penalty_labels(path, NULL)
  by_fold <- do.call(rbind, lapply(scores, `[[`, "by_fold"))
  structure(
    list(
      lambda = path$lambda,
      cvm = cvm,
      cvsd = cvsd,
      cvup = cvm + cvsd,
      cvlo = cvm - cvsd,
      nzero = stats::setNames(path$df, labels),
      name = measure_name(plan$measure, path$family),
      glmnet.fit = path,
      fit.preval = if (plan$keep) {
        shape_predictions(scores[[1L]]$links, path, path$training$row_names, labels)
      },
      foldid = if (plan$keep) plan$draws[[1L]]$foldid,
      lambda.min = path$lambda[index[1L]],
      lambda.1se = path$lambda[index[2L]],
      index = matrix(index, dimnames = list(c("min", "1se"), "Lambda")),
      fold_errors = if (!is.null(by_fold)) shaped(by_fold, NULL, labels),
      validation = list(
        method = plan$method,
        folds = nrow(scores[[1L]]$by_fold),
        repeats = length(scores),
        errors = matrix(average("errors"), ncol = length(cvm))
      ),
      terms = path$terms,
      format_version = format_version
    ),
    class = "pcridge_cv"
  )
}
