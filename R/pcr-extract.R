#' Parts of a fit
#'
#' These read fits from [pcr()] and from pls. `scores()`, `loadings()` and `explvar()` also read
#' those of [pca()], [stats::prcomp()] and [stats::princomp()].
#'
#' @param object A fit. For `explvar()` and `compnames()`, also its scores or loadings.
#' @param estimate String: the scores of the `"train"` rows, of the same rows when held out
#'   (`"CV"`), or of a `"test"` set.
#' @param newdata Data frame or matrix: the test set.
#' @param comps Integer vector: the components, by default all.
#' @param explvar Logical: add each component's explained variance to its name?
#' @param intercept Logical: put `"(Intercept)"` first?
#' @param ... Not used.
#' @return `scores()`, `loadings()` and `Yloadings()` give a matrix with a column for each
#'   component, which `plot()` can draw. `explvar()` gives the percentage of the variance of the
#'   predictors in each component. The others give character vectors.
#' @examples
#' fit <- pcr(R ~ ., ncomp = 3, data = crime, scale = TRUE)
#' head(scores(fit))
#' loadings(fit)
#' compnames(fit, explvar = TRUE)
#' @export
scores <- function(
  object,
  estimate = if (is.null(newdata)) "train" else "test",
  newdata = NULL,
  ...
) {
  refuse_unknown(...)
  estimate <- check_choice(estimate, c("train", "CV", "test"), "estimate")
  if (estimate == "test") {
    if (is.null(newdata)) {
      abort("The \"test\" estimate needs `newdata`.")
    }
    values <- if (is_pcr(object)) {
      predict(object, newdata, type = "scores")
    } else {
      predict(object, newdata)
    }
  } else {
    refuse_without_rows(object, "scores")
    values <- if (inherits(object, "prcomp")) object[["x"]] else object$scores
    if (estimate == "CV") {
      if (!inherits(object, "pcridge_pcr")) {
        abort("Held-out scores need a fit from `pcridge::pcr()`.")
      }
      values <- held_out_scores(object, parent.frame())
    }
    if (is.null(values)) {
      abort("`object` has no scores.")
    }
    values <- restore_rows(unclass(values), if (is_pcr(object)) object$na.action)
  }
  structure(values, class = c("pcridge_scores", "scores"), explvar = explvar(object))
}

#' @rdname scores
#' @export
loadings <- function(object, ...) {
  refuse_unknown(...)
  values <- if (inherits(object, "prcomp")) object$rotation else object$loadings
  if (is.null(values)) {
    abort("`object` has no loadings.")
  }
  structure(values, class = c("pcridge_loadings", "loadings"), explvar = explvar(object))
}

#' @rdname scores
#' @export
Yloadings <- function(object) object$Yloadings

#' @rdname scores
#' @export
explvar <- function(object) {
  if (is.matrix(object)) {
    attr(object, "explvar")
  } else if (is_pcr(object)) {
    100 * object$Xvar / object$Xtotvar
  } else if (!is.null(object$sdev)) {
    held <- if (inherits(object, "pcridge_pca")) component_sdev(object) else object$sdev
    100 * held^2 / (object$total_variance %||% sum(object$sdev^2))
  }
}

#' @rdname scores
#' @export
compnames <- function(object, comps = NULL, explvar = FALSE, ...) {
  refuse_unknown(...)
  names <- colnames(if (is.matrix(object)) object else loadings(object))
  comps <- comps %||% seq_along(names)
  shares <- if (explvar) explvar(object)[comps]
  if (is.null(shares)) {
    return(names[comps])
  }
  paste0(names[comps], " (", format(shares, digits = 2L, trim = TRUE), " %)")
}

#' @rdname scores
#' @export
prednames <- function(object, intercept = FALSE) {
  c(if (intercept) "(Intercept)", rownames(object$loadings))
}

#' @rdname scores
#' @export
respnames <- function(object) object$path$responses %||% dimnames(object$coefficients)[[2L]]

#' @export
print.pcridge_scores <- function(x, ...) {
  refuse_unknown(..., .accepted = printing_arguments)
  print(x[,, drop = FALSE], ...)
  invisible(x)
}

is_pcr <- function(object) inherits(object, c("mvr", "pcridge_pcr_glm"))

check_mvr <- function(object) {
  refuse_pcr_glm(object)
  check_format(if (is.list(object)) object)
  if (!inherits(object, "mvr")) {
    abort("`object` must be a fit from `pcr()`, but it is %s.", describe(object))
  }
}

validation_of <- function(object) {
  object$validation %||%
    abort("`object` is not cross-validated. Fit it with `validation = \"CV\"` or \"LOO\".")
}

# The responses of the rows that were fitted.
observed <- function(object) {
  refuse_without_rows(object, "the observed responses")
  matrix(
    object$fitted.values[,, 1L] + object$residuals[,, 1L],
    nrow(object$residuals),
    dimnames = dimnames(object$residuals)[1:2]
  )
}

# Our fits store these; pls's have them in their residuals.
training_sums <- function(object) {
  object$training %||%
    list(
      errors = colSums(object$residuals^2),
      weight = nrow(object$residuals),
      total = total_squares(observed(object), NULL)
    )
}
