#' pcridge: fast, exact principal components and ridge regression
#'
#' [pcr()] follows `pls::pcr()`, [ridge()] and [cv.ridge()] follow `glmnet(alpha = 0)`, and [pca()]
#' follows [stats::prcomp()]. Start with `vignette("pcridge")`.
#'
#' @section Options:
#' * `pcridge.threads`: the number of threads. By default it is the process's share of the cores,
#'   as [parallelly::availableCores()] finds it from CPU affinity, container quotas, job schedulers
#'   and `mc.cores`; at most `OMP_NUM_THREADS`; and one in a worker of future, mirai or parallel.
#'   `OMP_THREAD_LIMIT` caps even the option. Results are the same, bit for bit, for any number.
#' * `pcridge.memory`: the size in bytes above which a result or work matrix is refused, by default
#'   the machine's memory, or on Linux the limit of the container or job if that is less.
#' * `pcridge.vector_bits`: the widest vector instructions to use where the processor has them: 512
#'   (AVX-512, the default), 256 (AVX2) or 128. They change results only by rounding.
#'
#' @section Shared names:
#' pls has functions of the same names as [pcr()] and its companions. Each package's functions read
#' the other's fits, so only `pcr` itself needs `pcridge::` when pls is attached later.
#' `survival::ridge()`, `caret::R2()` and `caret::compare_models()` are unrelated to the functions
#' of those names here; write the package's name when both are attached.
#'
#' @section Errors:
#' Errors have the class `"pcridge_error"` and warnings `"pcridge_warning"`. Folds that cannot be
#' used add `"pcridge_error_folds"`, a question that needs rows which the fit lacks
#' `"pcridge_error_rows"`, and a fit that is too large or does not exist `"pcridge_error_core"`.
#'
#' @section Saved fits:
#' Fits and [moments()] are lists with a `format_version`, and later releases read them. A saved
#' ridge fit holds no rows. PCR and PCA fits do, as pls's and `prcomp()`'s do, even with
#' `model = FALSE`: see [drop_data()].
#'
#' @useDynLib pcridge, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom stats biplot coef deviance fitted formula getCall model.frame model.matrix nobs
#' @importFrom stats predict residuals vcov AIC BIC confint cooks.distance df.residual family
#' @importFrom stats hatvalues logLik rstandard sigma update
#' @keywords internal
"_PACKAGE"

.onLoad <- function(libname, pkgname) {
  machine$memory <- cgroup_memory()
  setHook(packageEvent("parsnip", "onLoad"), function(...) register_engines())
  if (isNamespaceLoaded("parsnip")) register_engines()
}
