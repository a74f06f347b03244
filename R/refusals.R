# Generics that mean nothing for these fits, and whose default methods would give junk.
refused_generics <- c(
  "vcov",
  "confint",
  "sigma",
  "df.residual",
  "logLik",
  "model.matrix",
  "model.frame",
  "biplot",
  "hatvalues",
  "rstandard",
  "cooks.distance",
  "pls::RMSEP",
  "pls::MSEP",
  "pls::R2"
)

#' @evalNamespace paste0("S3method(", refused_generics, ", pcridge_responses, refuse_per_response)")
refuse_per_response <- function(...) {
  if (inherits(..1, "pcridge_responses")) {
    abort(c(
      "This needs a fit with one path, but `per_response` gives each response its own penalty.",
      "`summary()` has their errors; for the rest, fit one response alone."
    ))
  }
}

#' @evalNamespace paste0("S3method(", refused_generics, ", pcridge_pcr_glm, refuse_pcr_glm)")
refuse_pcr_glm <- function(...) {
  if (inherits(..1, "pcridge_pcr_glm")) {
    abort(c(
      "This needs a PCR of numbers, but the fit has a `family`. `summary()` and `assess()` have",
      "its measures; for inference, give its `scores()` to `glm()`."
    ))
  }
}

#' @rawNamespace S3method(biplot, pcridge_ridge, refuse_biplot)
#' @rawNamespace S3method(biplot, pcridge_cv, refuse_biplot)
refuse_biplot <- function(x, ...) {
  abort("A biplot shows components, but a ridge fit has none. Use `pcr()` or `pca()`.")
}
