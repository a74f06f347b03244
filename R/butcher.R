# The methods for butcher and vip, which ?pcr_reg describes.

#' @evalNamespace paste0("S3method(butcher::axe_data, ", fit_classes, ", axe_rows)")
#' @evalNamespace paste0("S3method(butcher::axe_fitted, ", fit_classes, ", axe_rows)")
axe_rows <- function(x, verbose = FALSE, ...) {
  refuse_unknown(...)
  drop_data(x)
}

#' @rawNamespace S3method(vip::vi_model, pcridge_ridge, ridge_importance)
#' @rawNamespace S3method(vip::vi_model, pcridge_cv, ridge_importance)
ridge_importance <- function(object, lambda = s, ..., s = NULL) {
  refuse_unknown(...)
  least <- if (!inherits(object, "pcridge_cv")) min(object$lambda)
  importance_table(spread_slopes(object, one_penalty(object, lambda %||% least)))
}

#' @rawNamespace S3method(vip::vi_model, pcridge_pcr, pcr_importance)
#' @rawNamespace S3method(vip::vi_model, pcridge_pcr_glm, pcr_importance)
pcr_importance <- function(object, ncomp = object$ncomp, ...) {
  refuse_unknown(...)
  importance_table(spread_slopes(object, check_models(check_count(ncomp, "ncomp", 0L), object)))
}

#' @rawNamespace S3method(vip::vi_model, pcridge_responses, responses_importance)
responses_importance <- function(object, lambda = s, ..., s = "lambda.1se") {
  refuse_unknown(...)
  importance_table(coef(object, lambda)[-1L, , drop = FALSE] * object$spread)
}

importance_table <- function(slopes) {
  table <- tibble::tibble(Variable = rownames(slopes), Importance = unname(sqrt(rowSums(slopes^2))))
  if (ncol(slopes) == 1L) {
    table$Sign <- ifelse(c(slopes) > 0, "POS", "NEG")
  }
  structure(table, type = "coefficient", class = c("vi", class(table)))
}
