#' Prediction error
#'
#' The mean squared error of prediction, its root, and \eqn{R^2 = 1 - SSE/SST}, for each number of
#' components or each penalty. A test set's SST is about its own mean. For classes and counts the
#' errors are those of the fitted probabilities and means.
#'
#' `"adjCV"`, for PCR, corrects cross-validation for its smaller training sets: it adds the training
#' error, and subtracts the mean error that the folds' fits make on all the rows.
#'
#' @param object A fit from [pcr()], [ridge()] or [cv.ridge()], or from pls.
#' @param estimate Character vector of `"train"`, `"CV"`, `"adjCV"` and `"test"`, or `"all"`. By
#'   default the test set if there is one, else cross-validation, else the training rows.
#' @param newdata Data frame or matrix: a test set.
#' @param ncomp Integer vector: the numbers of components, by default all.
#' @param comps Integer vector: the components of one model, in place of `ncomp`.
#' @param intercept Logical: include the model without components? By default, unless `comps`.
#' @param newy Vector or matrix: the test set's response, for a fit without a formula.
#' @param newoffset Numeric vector or matrix: the test set's offset, if the fit had an `offset`.
#' @param s Numeric vector or string: the penalties of a ridge fit, by default all.
#' @param ... For `MSEP()` and `RMSEP()`, the arguments of `mvrValstats()`.
#' @return A list with `val`, an array of estimates by responses by models; `type`; and `comps` or
#'   `lambda`. It has `print()`, `as.data.frame()` and [plot()][validationplot()] methods.
#'   `mvrValstats()` gives the sums behind it: `SSE`, `SST` and `nobj`.
#' @examples
#' fit <- pcr(R ~ ., data = crime[1:35, ], scale = TRUE, validation = "LOO")
#' RMSEP(fit, estimate = "all", newdata = crime[36:47, ], ncomp = 1:5)
#'
#' cv <- cv.ridge(R ~ ., data = crime[1:35, ])
#' R2(cv, newdata = crime[36:47, ], s = "lambda.min")
#' @export
RMSEP <- function(object, ...) {
  errors <- MSEP(object, ...)
  errors$val <- sqrt(pmax(errors$val, 0))
  errors$type <- "RMSEP"
  errors
}

#' @rdname RMSEP
#' @export
MSEP <- function(object, estimate = NULL, newdata = NULL, ...) {
  estimate <- choose_estimates(object, estimate, newdata, adjusted = inherits(object, "mvr"))
  sums <- mvrValstats(object, estimate, newdata, ...)
  new_prediction_error(sums$SSE / sums$nobj, "MSEP", sums)
}

#' @rdname RMSEP
#' @export
R2 <- function(object, estimate = NULL, newdata = NULL, ...) {
  estimate <- choose_estimates(object, estimate, newdata, adjusted = FALSE)
  sums <- mvrValstats(object, estimate, newdata, ...)
  new_prediction_error(explained_share(sums$SSE, c(sums$SST)), "R2", sums)
}

#' @rawNamespace S3method(pls::RMSEP, pcridge_pcr, RMSEP)
#' @rawNamespace S3method(pls::RMSEP, pcridge_ridge, RMSEP)
#' @rawNamespace S3method(pls::RMSEP, pcridge_cv, RMSEP)
#' @rawNamespace S3method(pls::MSEP, pcridge_pcr, MSEP)
#' @rawNamespace S3method(pls::MSEP, pcridge_ridge, MSEP)
#' @rawNamespace S3method(pls::MSEP, pcridge_cv, MSEP)
#' @rawNamespace S3method(pls::R2, pcridge_pcr, R2)
#' @rawNamespace S3method(pls::R2, pcridge_ridge, R2)
#' @rawNamespace S3method(pls::R2, pcridge_cv, R2)
NULL

choose_estimates <- function(object, estimate, newdata, adjusted) {
  refuse_per_response(object)
  refuse_pcr_glm(object)
  if (!inherits(object, c("mvr", "pcridge_ridge", "pcridge_cv"))) {
    abort(
      "`object` must be a fit from `pcr()`, `ridge()` or `cv.ridge()`, but it is %s.",
      describe(object)
    )
  }
  crossed <- c("CV", if (adjusted) "adjCV")
  partitioned <- is.null(object$validation$splits)
  possible <- list(
    train = "train",
    crossed = if (!is.null(object$validation)) crossed[c(TRUE, if (adjusted) partitioned)],
    test = if (!is.null(newdata)) "test"
  )
  if (is.null(estimate)) {
    return(possible$test %||% possible$crossed %||% "train")
  }
  estimate <- check_choice(estimate, c("all", "train", crossed, "test"), "estimate", several = TRUE)
  if ("all" %in% estimate) unlist(possible, use.names = FALSE) else estimate
}

#' @rdname RMSEP
#' @export
mvrValstats <- function(
  object,
  estimate,
  newdata = NULL,
  ncomp = NULL,
  comps = NULL,
  intercept = is.null(comps),
  newy = NULL,
  newoffset = NULL,
  s = NULL,
  ...
) {
  refuse_unknown(..., .accepted = "se")
  if ("test" %in% estimate && is.null(newdata)) {
    abort("The \"test\" estimate needs `newdata`.")
  }
  if (is.null(newdata)) {
    refuse_unused(newy, "newy", "without `newdata`")
    refuse_unused(newoffset, "newoffset", "without `newdata`")
  }
  test <- list(data = newdata, y = newy, offset = newoffset)
  source <- if (inherits(object, "mvr")) {
    if (!is.null(s)) {
      abort("`s` is for ridge fits. Choose components with `ncomp`.")
    }
    pcr_errors(object, ncomp, comps, intercept, test)
  } else {
    if (!is.null(c(ncomp, comps))) {
      abort("`ncomp` and `comps` are for PCR. Choose penalties with `s`.")
    }
    ridge_errors(object, s, test)
  }
  sums <- lapply(estimate, source$sums)
  labels <- list(estimate = estimate, response = source$responses, model = source$models)
  by_estimate <- function(name) do.call(rbind, lapply(sums, function(sum) c(sum[[name]])))
  c(
    list(
      SSE = array(by_estimate("errors"), unname(lengths(labels)), labels),
      SST = array(by_estimate("total"), unname(lengths(labels[1:2])), labels[1:2]),
      nobj = stats::setNames(c(by_estimate("weight")), estimate)
    ),
    source$axis
  )
}

new_prediction_error <- function(values, type, sums) {
  axis <- sums[intersect(c("comps", "cumulative", "lambda"), names(sums))]
  structure(c(list(val = values, type = type), axis), class = c("pcridge_estimates", "mvrVal"))
}

#' @export
as.data.frame.pcridge_estimates <- function(x, row.names = NULL, optional = FALSE, ...) {
  refuse_unknown(..., .accepted = "stringsAsFactors")
  models <- if (is.null(x$lambda)) {
    list(comps = utils::tail(x$comps, dim(x$val)[3L]))
  } else {
    x["lambda"]
  }
  table <- expand.grid(
    c(dimnames(x$val)[1:2], models),
    KEEP.OUT.ATTRS = FALSE,
    stringsAsFactors = FALSE
  )
  `row.names<-`(cbind(table, validation = c(x$val)), row.names)
}

#' @export
print.pcridge_estimates <- function(x, digits = 4, print.gap = 2, ...) {
  refuse_unknown(..., .accepted = printing_arguments)
  most_penalties <- 6L
  labels <- dimnames(x$val)
  count <- length(labels$model)
  is_cut <- length(x$lambda) > 2L * most_penalties
  for (r in seq_along(labels$response)) {
    if (length(labels$response) > 1L) {
      cat("\nResponse:", labels$response[r], "\n")
    }
    table <- matrix(x$val[, r, ], length(labels$estimate), dimnames = unname(labels[-2L]))
    if (is_cut) {
      best <- apply(if (x$type == "R2") -table else table, 1L, which.min)
      shown <- c(round(seq(1L, count, length.out = most_penalties)), unlist(best))
      table <- table[, sort(unique(shown)), drop = FALSE]
    }
    print(table, digits = digits, print.gap = print.gap, ...)
  }
  if (is_cut) {
    cat("(Some of ", count, " penalties, with the best. `as.data.frame()` has all.)\n", sep = "")
  }
  invisible(x)
}
