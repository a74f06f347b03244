#' Summarise a ridge regression
#'
#' Shows each penalty in both its units, with the effective degrees of freedom
#' \eqn{\sum d^2 / (d^2 + k)} plus the intercept and unpenalised columns. These are omitted for
#' classes and counts, when both the rows and the predictors number over 5,000, and for a reloaded
#' fit that was solved without its spectrum.
#'
#' @param object,x A fit from [ridge()] or [cv.ridge()]; for `print()`, also its summary.
#' @param digits Integer: the significant digits to print.
#' @param ... Not used.
#' @return `summary()` gives a list whose `table` is a data frame with a row for each penalty, or
#'   for the two that validation chose. Its columns are the fit's own `lambda`, the textbook `k`
#'   (and for a textbook fit `glmnet`'s equivalent), `df`, the percentage of `deviance` explained
#'   and, if validated, the `measure` and its `se`. A fit with `blocks` has their table too. REML
#'   gives the `variances` that the penalised predictors, or each block, and the errors add to a row
#'   of the mean weight, and the predictors' share of those, the `heritability`. Each predictor
#'   counts as its variance times that of its slope.
#' @examples
#' summary(ridge(R ~ ., data = crime, lambda = c(0, 1, 10, 100)))
#' summary(cv.ridge(R ~ ., data = crime))
#' @export
summary.pcridge_ridge <- function(object, digits = 4, ...) {
  refuse_unknown(...)
  path <- path_of(object)
  validated <- inherits(object, "pcridge_cv")
  shown <- if (validated) c(object$index) else seq_along(path$lambda)
  spec <- path$spec
  table <- data.frame(lambda = path$lambda[shown], k = path$lambda[shown])
  if (spec$units == "textbook") {
    table$glmnet <- table$k * spec$average_factor / glmnet_ratio(spec, path$weight, path$nulldev)
  } else {
    table$k <- table$lambda * path$penalty_ratio / spec$average_factor
  }
  table$df <- effective_df(path)[shown]
  table$deviance <- 100 * path$dev.ratio[shown]
  if (validated) {
    table[c("measure", "se")] <- list(object$cvm[shown], object$cvsd[shown])
    row.names(table) <- c("lambda.min", "lambda.1se")
  }
  structure(
    list(
      heading = c(
        describe_path(path),
        describe_dropped(path$dropped),
        if (validated) describe_validation(object)
      ),
      table = table,
      blocks = with_block_df(object),
      variances = if (!is.null(object$reml)) variance_table(object),
      heritability = if (!is.null(object$reml)) {
        heritability(sum(object$reml$spreads) * object$reml$slope_variances, object$reml$variances)
      },
      ending = if (validated) describe_grid_end(object) else training_caveat,
      digits = digits
    ),
    class = "pcridge_ridge_summary"
  )
}

#' @export
summary.pcridge_cv <- summary.pcridge_ridge

# NULL where the spectrum is not to be had.
effective_df <- function(path) {
  if (!is.null(path$effective_df) || !family_of(path)$linear) {
    return(path$effective_df)
  }
  if (has_spectrum(path)) {
    freedom <- solve_ridge(path$spec, training_of(path), path$lambda, freedom = TRUE)$freedom
    freedom$rank - freedom$removed
  }
}

#' @rdname summary.pcridge_ridge
#' @export
print.pcridge_ridge_summary <- function(x, digits = x$digits, ...) {
  refuse_unknown(..., .accepted = printing_arguments)
  most_rows <- 12L
  table <- x$table
  shown <- unique(round(seq(1L, nrow(table), length.out = min(nrow(table), most_rows))))
  names(table)[names(table) == "deviance"] <- "%dev"
  cat(x$heading, "\n", sep = "")
  print_figures(table[shown, ], digits)
  if (nrow(table) > most_rows) {
    cat("(", most_rows, " of ", nrow(table), " penalties)\n", sep = "")
  }
  units <- if (is.null(table$glmnet)) {
    "lambda is in glmnet's units; k is the textbook penalty.\n"
  } else {
    "lambda is the textbook penalty k; glmnet is the same in glmnet's units.\n"
  }
  cat(units)
  print_blocks(x$blocks, digits, is.null(x$variances))
  if (!is.null(x$variances)) {
    cat("\nVariance components:\n")
    print_figures(utils::head(x$variances, most_rows), digits, row.names = FALSE)
    if (length(x$heritability) == 1L) {
      cat(
        "Share explained by the predictors (heritability):",
        format(x$heritability, digits = digits),
        "\n"
      )
    }
  }
  cat(x$ending, sep = "")
  invisible(x)
}

#' @rdname summary.pcridge_ridge
#' @export
print.pcridge_ridge <- function(x, digits = 4, ...) {
  refuse_unknown(..., .accepted = printing_arguments)
  cat(describe_path(x))
  print_call(x$call)
  cat("\n")
  print_figures(
    data.frame(`%Dev` = round(100 * x$dev.ratio, 2L), Lambda = x$lambda, check.names = FALSE),
    digits
  )
  invisible(x)
}

#' @rdname summary.pcridge_ridge
#' @export
print.pcridge_cv <- function(x, digits = 4, ...) {
  refuse_unknown(..., .accepted = printing_arguments)
  cat(describe_path(x$glmnet.fit), describe_validation(x), sep = "")
  print_call(x$call)
  cat("\n")
  index <- x$index[, 1L]
  print_figures(
    data.frame(Lambda = x$lambda[index], Index = index, Measure = x$cvm[index], SE = x$cvsd[index]),
    digits
  )
  print_blocks(x$blocks, digits, is.null(x$reml))
  cat(describe_grid_end(x))
  invisible(x)
}

print_blocks <- function(blocks, digits, by_error) {
  if (is.null(blocks)) {
    return(invisible())
  }
  cat("\nBlocks, at lambda.min:\n")
  print_figures(Filter(Negate(anyNA), blocks), digits, row.names = FALSE)
  if (by_error) {
    cat(
      "This measure tuned the blocks, so it is optimistic. `compare_models()` nests the tuning.\n"
    )
  }
}

# Each figure gets its own significant digits, since a column spans many magnitudes.
print_figures <- function(table, digits, ...) {
  table[] <- lapply(table, function(column) vapply(column, format, "", digits = digits))
  print(table, ...)
}

describe_path <- function(path) {
  paste0(
    "Ridge regression (",
    path$family,
    ") on ",
    counted(path$nobs, "row"),
    " and ",
    counted(path$dim[1L], "predictor"),
    ".\n"
  )
}

describe_validation <- function(cv) {
  validation <- cv$validation
  how <- if (isTRUE(validation$by_splits)) {
    paste("validation on", counted(validation$folds, "split"))
  } else {
    switch(
      validation$method,
      CV = paste0(
        toString(c(validation$kinds, paste0(validation$folds, "-fold cross-validation"))),
        describe_repeats(validation$repeats)
      ),
      LOO = paste0(
        "leave-one-",
        if (length(validation$kinds) > 0L) "group-",
        "out cross-validation"
      ),
      GCV = "generalised cross-validation",
      REML = "REML"
    )
  }
  paste0("Measure: ", cv$name, ", by ", how, ".\n")
}

describe_grid_end <- function(cv) {
  if (!is.null(cv$reml)) {
    return(describe_boundary(cv$lambda.min))
  }
  count <- length(cv$lambda)
  end <- match(cv$index[1L], c(1L, count))
  if (count == 1L || is.na(end) || cv$lambda.min == 0 || isTRUE(cv$validation$searched)) {
    return(NULL)
  }
  sprintf(
    "The best penalty is at the %s end of the grid. A %s one may be better: widen `lambda`.\n",
    c("upper", "lower")[end],
    c("larger", "smaller")[end]
  )
}
