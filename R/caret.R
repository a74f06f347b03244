#' Models for caret
#'
#' Model lists for `caret::train(method = )`. Each resample is fitted once, and that fit answers for
#' the whole tuning grid. `caret_pcr()` tunes `ncomp`, and `caret_ridge()` tunes `lambda`, in
#' glmnet's units. Both classify if the response is a factor. Further arguments of `train()`, such
#' as `scale = TRUE`, go to [pcr()] or [ridge()]. `varImp()` gives the size of each slope for one
#' standard deviation of its predictor, and `trainControl(trim = TRUE)` applies [drop_data()].
#'
#' @seealso [pcr_reg()] for tidymodels.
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
    parameter = "ncomp",
    simplest_first = identity,
    grid = function(x, y, len, search) {
      # Resamples have fewer distinct rows than the data.
      most <- max(1L, min(ncol(x), nrow(x) %/% 2L))
      if (search == "grid") seq_len(min(len, most)) else sample.int(most, min(len, most))
    },
    fit = function(x, y, weights, value, family = family_name_for(y), ...) {
      pcr(x, y, ncomp = value, weights = weights, family = family, ...)
    },
    # A fit may end short of the components that it was asked for.
    fitted = function(fit, values) pmin(values, fit$ncomp)
  )
}

#' @rdname caret_pcr
#' @export
caret_ridge <- function() {
  caret_model(
    label = "Ridge Regression",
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
    fitted = function(fit, values) values
  )
}

# `fitted` gives a fit's own models for some values of the parameter.
caret_model <- function(label, parameter, simplest_first, grid, fit, fitted) {
  # caret wants the fit's own result alone, or first in a list with those of the `submodels`.
  for_each_model <- function(fit, newdata, submodels, type, results) {
    models <- fitted(fit, c(fit[[parameter]], submodels[[parameter]]))
    found <- lapply(seq_along(models), results(predict_models(fit, newdata, models, type)))
    if (is.null(submodels)) found[[1L]] else found
  }
  as_grid <- function(values) stats::setNames(data.frame(values), parameter)
  list(
    label = label,
    library = "pcridge",
    type = c("Regression", "Classification"),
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
      type <- if (is.null(classes_of(modelFit))) "response" else "class"
      for_each_model(modelFit, newdata, submodels, type, function(values) function(m) values[, m])
    },
    prob = function(modelFit, newdata, submodels = NULL) {
      for_each_model(modelFit, newdata, submodels, "response", function(means) {
        shares <- class_shares(modelFit, means, modelFit$obsLevels %||% classes_of(modelFit))
        function(m) list2DF(lapply(shares, function(share) share[, m]))
      })
    },
    levels = function(x) classes_of(x),
    varImp = function(object, ...) {
      refuse_unknown(...)
      sizes <- abs(spread_slopes(object, object[[parameter]]))
      if (ncol(sizes) == 1L) {
        colnames(sizes) <- "Overall"
      }
      as.data.frame(sizes, row.names = make.unique(rownames(sizes)))
    },
    trim = function(x) drop_data(x),
    sort = function(x) x[order(simplest_first(x[[parameter]])), , drop = FALSE]
  )
}
