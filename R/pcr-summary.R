#' Summarise a principal components regression
#'
#' @param object,x A fit from [pcr()]; for `print()`, also its summary.
#' @param what String: `"all"`, `"validation"` or `"training"`.
#' @param digits Integer: the significant digits to print.
#' @param print.gap Integer: the spaces between columns.
#' @param ... Not used.
#' @return `summary()` gives a list that prints in pls's layout. Its `validation` is the
#'   cross-validated [RMSEP()], and its `variance` the percentage of the predictors and of each
#'   response that the components explain.
#' @examples
#' fit <- pcr(R ~ ., data = crime, scale = TRUE, validation = "LOO")
#' print(summary(fit), digits = 2)
#' @export
summary.pcridge_pcr <- function(
  object,
  what = c("all", "validation", "training"),
  digits = 4,
  print.gap = 2,
  ...
) {
  refuse_unknown(...)
  what <- check_choice(what, c("all", "validation", "training"), "what")
  validated <- what == "validation" || (what == "all" && !is.null(object$validation))
  variance <- rbind(
    X = cumsum(explvar(object)),
    100 * explained_share(object$training$errors, object$training$total)
  )
  colnames(variance) <- model_labels(seq_len(object$ncomp))
  structure(
    list(
      size = c(object$nobs, dim(object$coefficients)),
      dropped = object$dropped,
      folds = if (!is.null(object$validation)) describe_segments(object$validation),
      validation = if (validated) {
        RMSEP(object, estimate = c("CV", if (!is.null(object$validation$adj)) "adjCV"))
      },
      variance = if (what != "validation") variance,
      digits = digits,
      print.gap = print.gap
    ),
    class = "pcridge_pcr_summary"
  )
}

#' @rdname summary.pcridge_pcr
#' @export
print.pcridge_pcr_summary <- function(x, digits = x$digits, print.gap = x$print.gap, ...) {
  refuse_unknown(..., .accepted = printing_arguments)
  size <- format(x$size, scientific = FALSE, trim = TRUE)
  cat(
    "Data: \tX dimension: ",
    size[1L],
    " ",
    size[2L],
    " \n\tY dimension: ",
    size[1L],
    " ",
    size[3L],
    "\n",
    describe_dropped(x$dropped),
    "Fit method: svdpc\nNumber of components considered: ",
    size[4L],
    "\n",
    sep = ""
  )
  if (!is.null(x$validation)) {
    cat("\nVALIDATION: RMSEP\n", x$folds, sep = "")
    print(x$validation, digits = digits, print.gap = print.gap)
  }
  if (!is.null(x$variance)) {
    cat(if (!is.null(x$validation)) "\n", "TRAINING: % variance explained\n", sep = "")
    print(x$variance, digits = digits, print.gap = print.gap)
  }
  if (is.null(x$folds)) {
    cat(training_caveat)
  }
  invisible(x)
}

#' @rdname summary.pcridge_pcr
#' @export
print.pcridge_pcr <- function(x, ...) {
  refuse_unknown(..., .accepted = printing_arguments)
  cat(
    "Principal component regression with ",
    counted(x$ncomp, "component"),
    ".\n",
    if (!is.null(x$validation)) describe_segments(x$validation),
    sep = ""
  )
  print_call(x$call)
  invisible(x)
}

training_caveat <- "These are training figures; use `validation = \"CV\"` to judge prediction.\n"

describe_segments <- function(validation) {
  paste0(
    "Cross-validated using ",
    length(validation$segments),
    " ",
    toString(c(attr(validation$segments, "type"), validation$kinds)),
    if (is.null(validation$splits)) " segments" else " splits",
    describe_repeats(validation$repeats),
    ".\n"
  )
}

describe_repeats <- function(repeats) {
  if (isTRUE(repeats > 1L)) paste0(", drawn ", repeats, " times")
}

describe_dropped <- function(count) {
  if (count > 0L) paste0("(", counted(count, "row"), " with missing values dropped)\n")
}

# A call made by `do.call()` holds the data themselves.
print_call <- function(call) cat("Call:", deparse(call, nlines = 5L), sep = "\n")
