#' Models for caret
#'
#' Model lists for `caret::train(method = )`. Each resample is fitted once, and that fit answers for
#' the whole tuning grid. `caret_pcr()` tunes `ncomp`. `caret_ridge()` tunes `lambda`, in glmnet's
#' units, and classifies if the response is a factor. Further arguments of `train()`, such as
#' `scale = TRUE`, go to [pcr()] or [ridge()]. `varImp()` gives the size of each slope for one
#' standard deviation of its predictor, and `trainControl(trim = TRUE)` applies [drop_data()].
#'
#' For tidymodels, pcridge adds the engine `"pcridge"` to `parsnip::linear_reg()` and
#' `parsnip::logistic_reg()`, with `penalty` as `lambda`. It too answers a grid from one fit.
#'
#' @return A list in the form of `caret::getModelInfo()`.
#' @examplesIf requireNamespace("caret", quietly = TRUE)
#' \donttest{
#' tuned <- caret::train(R ~ ., data = crime, method = caret_pcr(), scale = TRUE, tuneLength = 6,
#'                       trControl = caret::trainControl("cv", number = 5))
#' pcridge::R2(tuned$finalModel)
#' }
#' @export
caret_pcr <- function() {
  caret_model(
    label = "Principal Components Regression",
    type = "Regression",
    parameter = "ncomp",
    simplest_first = identity,
    grid = function(x, y, len, search) {
      # Resamples have fewer distinct rows than the data.
      most <- max(1L, min(ncol(x), nrow(x) %/% 2L))
      if (search == "grid") seq_len(min(len, most)) else sample.int(most, min(len, most))
    },
    fit = function(x, y, weights, value, ...) {
      pcr(x, y, ncomp = value, weights = weights, ...)
    },
    predict = function(fit, newdata, values) {
      matrix(predict(fit, newdata, ncomp = pmin(values, fit$ncomp)), ncol = length(values))
    },
    slopes = function(fit) {
      matrix(coef(fit, units = "original"), dimnames = list(prednames(fit), NULL))
    }
  )
}

#' @rdname caret_pcr
#' @export
caret_ridge <- function() {
  model <- caret_model(
    label = "Ridge Regression",
    type = c("Regression", "Classification"),
    parameter = "lambda",
    simplest_first = `-`,
    grid = function(x, y, len, search) {
      lambda <- ridge(x, y, family = family_name_for(y))$lambda
      at <- if (search == "grid") {
        round(seq(1, length(lambda), length.out = len + 2L))[1L + seq_len(len)]
      } else {
        sample.int(length(lambda), len, TRUE)
      }
      unique(lambda[at])
    },
    fit = function(x, y, weights, value, family = family_name_for(y), ...) {
      ridge(x, y, family = family, weights = weights, lambda = value, ...)
    },
    predict = function(fit, newdata, values) {
      predict(fit, newdata, s = values, type = if (is.null(fit$classnames)) "response" else "class")
    },
    slopes = function(fit) {
      `dimnames<-`(
        fits_at(path_of(fit), fit$lambda)$slopes,
        list(fit$blueprint$names, fit$responses)
      )
    }
  )
  model$prob <- function(modelFit, newdata, submodels = NULL) {
    shares <- class_shares(modelFit, newdata, c(modelFit$lambda, submodels$lambda))
    if (is.null(submodels)) shares[[1L]] else shares
  }
  model$levels <- function(x) x$classnames
  model
}

# `predict` gives a column for each of the parameter's `values`.
caret_model <- function(label, type, parameter, simplest_first, grid, fit, predict, slopes) {
  as_grid <- function(values) stats::setNames(data.frame(values), parameter)
  list(
    label = label,
    library = "pcridge",
    type = type,
    parameters = data.frame(parameter = parameter, class = "numeric", label = parameter),
    grid = function(x, y, len = 3L, search = "grid") as_grid(grid(x, y, len, search)),
    loop = function(grid) {
      values <- sort(grid[[parameter]], decreasing = TRUE)
      list(loop = as_grid(values[1L]), submodels = list(as_grid(values[-1L])))
    },
    fit = function(x, y, wts, param, lev, last, classProbs, ...) {
      fit(x, y, wts, param[[parameter]], ...)
    },
    predict = function(modelFit, newdata, submodels = NULL) {
      predicted <- predict(modelFit, newdata, c(modelFit[[parameter]], submodels[[parameter]]))
      if (is.null(submodels)) {
        predicted[, 1L]
      } else {
        lapply(seq_len(ncol(predicted)), function(j) predicted[, j])
      }
    },
    prob = NULL,
    varImp = function(object, ...) {
      refuse_unknown(...)
      sizes <- abs(slopes(object)) * object$spread
      if (ncol(sizes) == 1L) {
        colnames(sizes) <- "Overall"
      }
      as.data.frame(sizes, row.names = make.unique(rownames(sizes)))
    },
    trim = function(x) drop_data(x),
    sort = function(x) x[order(simplest_first(x[[parameter]])), , drop = FALSE]
  )
}

# For each penalty, a data frame with each class's probability.
class_shares <- function(fit, newdata, lambda) {
  means <- predict(fit, newdata, s = lambda, type = "response")
  lapply(seq_along(lambda), function(l) {
    shares <- if (is.matrix(means)) {
      cbind(1 - means[, l], means[, l])
    } else {
      matrix(means[,, l], nrow(means))
    }
    stats::setNames(as.data.frame(unname(shares)), fit$classnames)
  })
}
