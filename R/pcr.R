#' Principal components regression
#'
#' Regresses one or several responses on the first 1, 2, ..., `ncomp` principal components of the
#' predictors, with optional cross-validation. The arguments and the result are those of
#' `pls::pcr()`, and the same seed draws the same segments.
#'
#' Every training set is centred, and scaled if `scale = TRUE`, afresh. Components stop at the rank
#' of the data, and each has its largest loading positive. Weights count rows: integer weights give
#' the fit to repeated rows.
#'
#' @param formula Formula, such as `y ~ .` or `octane ~ NIR`. It may have matrix terms, a matrix
#'   response and `offset()` terms.
#' @param ncomp Integer: the most components. By default, all that the data and the folds allow.
#' @param data Data frame, list or environment that holds the formula's variables.
#' @param subset Logical or integer vector: the rows to use. It may refer to columns of `data`.
#' @param na.action Function that treats rows with missing values, by default [na.omit()].
#' @param weights Numeric vector: a non-negative weight for each row.
#' @param offset Numeric vector or matrix: a known part of the response.
#' @param model Logical: keep the model frame in the fit? Its scores and residuals give back the
#'   data even so; [drop_data()] removes them.
#' @param x Numeric matrix, data frame, sparse matrix or [moments()]: the predictors. Factors are
#'   coded as in a formula. With a formula, a logical: keep the model matrix as `$x`?
#' @param y Numeric vector or matrix: the responses, or what the `family` takes. With a formula, a
#'   logical: keep them as `$y`?
#' @param scale Logical: divide each predictor by its standard deviation? Or a numeric vector of
#'   fixed divisors, matched by name if it has names.
#' @param center Logical: centre the predictors and the responses?
#' @param validation String: `"none"`, `"CV"` or `"LOO"` (leave out one row, or one of the `groups`,
#'   at a time). Asking for folds in any way makes `"CV"` the default. See [resampling].
#' @param segments Integer: the number of folds, by default 10 or the number of rows or `groups` if
#'   smaller. Or a list of each fold's row numbers, as from [cvsegments()].
#' @param segment.type String: `"random"`, `"consecutive"` or `"interleaved"`.
#' @param length.seg Integer: the rows in a fold. If given, it decides their number.
#' @param nfolds Integer: the number of folds, under glmnet's name.
#' @param foldid Vector: a label for each row's fold.
#' @param groups Vector: a label for each row. Rows with the same label are held out together.
#' @param nrep Integer: each `nrep` consecutive rows are replicates, and form one of the `groups`.
#' @param stratify Vector: a category or number for each row, which the folds are to balance.
#' @param splits List of `list(train =, test =)` row numbers, or an `rset` of the rsample package.
#' @param jackknife Logical: keep each fold's coefficients, for [jack.test()]?
#' @param repeats Integer: how often to cross-validate, on new random folds. Errors are averaged;
#'   the segments, predictions and jackknife are those of the first time.
#' @param method String: `"svdpc"`, pls's name for this model.
#' @param trace Logical: show a progress bar? Long interactive fits show one anyway.
#' @param family String or family object, as in [ridge()]. For any but numbers, see [pcr_glm].
#' @param type.measure String: with a `family`, the loss to validate, as in [ridge()].
#' @param cox.ties String: the rule for tied deaths, `"breslow"`, as in glmnet, or `"efron"`, as in
#'   `coxph()`.
#' @param ... With a formula, the arguments of the default method. Any other is an error.
#' @return A list of class `c("pcridge_pcr", "mvr")`. As in pls, `coefficients`, `fitted.values`
#'   and `residuals` are arrays with one slice for each number of components; there are also
#'   `scores`, `loadings`, `Yloadings`, `projection`, `Xmeans`, `Ymeans`, `Xvar`, `Xtotvar`, `scale`
#'   and `ncomp`. With validation, `validation` holds the held-out predictions `pred`, their sums
#'   of squared errors `PRESS`, and the `segments`.
#' @seealso [coef.pcridge_pcr()], [RMSEP()], [selectNcomp()], [plot.pcridge_pcr()], [scores()]
#' @examples
#' fit <- pcr(R ~ ., data = crime, scale = TRUE, validation = "CV")
#' summary(fit)
#' validationplot(fit, val.type = "MSEP")
#' predict(fit, crime[1:3, ], ncomp = 4)
#'
#' pcr(crime[-1], crime$R, ncomp = 4, scale = TRUE)
#' @export
pcr <- function(...) UseMethod("pcr", first_input(...))

#' @rdname pcr
#' @export
pcr.formula <- function(
  formula,
  ncomp = NULL,
  data = NULL,
  subset = NULL,
  na.action = getOption("na.action"),
  weights = NULL,
  offset = NULL,
  model = TRUE,
  x = FALSE,
  y = FALSE,
  ...,
  foldid = NULL,
  groups = NULL,
  stratify = NULL
) {
  if (is.list(ncomp)) {
    abort("The second argument is `ncomp`. Name the data: `data = `.")
  }
  design <- method_design(
    formula,
    data,
    na.action,
    c("subset", "weights", "offset", label_arguments)
  )
  fit <- pcr.default(design, ncomp = ncomp, model = model, ...)
  fit$call <- user_call(match.call(), sys.call(-1L), "pcr")
  if (check_flag(x, "x")) {
    fit$x <- named_matrix(design)
  }
  if (check_flag(y, "y")) {
    fit$y <- if (is.null(fit$path)) {
      shaped(as.double(design$y), design$row_names, respnames(fit))
    } else {
      design$y
    }
  }
  fit$terms <- if (is.null(design$blueprint$runs)) design$blueprint$terms
  fit
}

#' @rdname pcr
#' @export
pcr.pcridge_moments <- function(x, ncomp = NULL, ...) {
  with_call(pcr.default(x, ncomp = ncomp, ...), user_call(match.call(), sys.call(-1L), "pcr"))
}

#' @rdname pcr
#' @export
pcr.default <- function(
  x,
  y = NULL,
  ncomp = NULL,
  scale = FALSE,
  center = TRUE,
  validation = c("none", "CV", "LOO"),
  weights = NULL,
  offset = NULL,
  segments = NULL,
  segment.type = "random",
  length.seg = NULL,
  jackknife = FALSE,
  repeats = 1L,
  model = TRUE,
  method = "svdpc",
  trace = FALSE,
  ...,
  nfolds = NULL,
  foldid = NULL,
  groups = NULL,
  nrep = 1L,
  stratify = NULL,
  splits = NULL,
  family = NULL,
  type.measure = "default",
  cox.ties = c("breslow", "efron")
) {
  started <- proc.time()[[3L]]
  refuse_unknown(...)
  check_choice(method, "svdpc", "method")
  center <- check_flag(center, "center")
  design <- any_design(x, y, weights, offset, center)
  family <- as_family(family, design$y, cox.ties)
  request <- fold_request(c("none", "CV", "LOO"))
  if (!family$linear) {
    refuse_without_rows(design, paste0("a fit with `family = \"", family$label, "\"`"))
    refuse_unused(if (check_flag(jackknife, "jackknife")) TRUE, "jackknife", "with a `family`")
  } else {
    check_choice(type.measure, c("default", "deviance", "mse"), "type.measure")
  }
  design <- with_response(design, if (family$linear) numbers_family() else family)
  steps <- scaling_steps(scale, center, design, "scale", "sample")
  fit <- if (family$linear) {
    fit_pcr(
      design,
      ncomp,
      steps,
      new_resampling(design, request, as_pls = TRUE),
      jackknife,
      isTRUE(trace > 0)
    )
  } else {
    plan <- validation_plan(design, family, request, type.measure, TRUE, TRUE, by_pcr = TRUE)
    fit_pcr_glm(design, family, ncomp, steps, plan, isTRUE(trace > 0))
  }
  fit$call <- user_call(match.call(), sys.call(-1L), "pcr")
  if (check_flag(model, "model") && has_rows(design)) {
    fit$model <- design_frame(design)
  }
  fit$fit.time <- c(elapsed = proc.time()[[3L]] - started)
  fit
}

# Data that are fitted `again` have already had their warning of constant columns.
fit_pcr <- function(
  design,
  ncomp,
  steps,
  resampling = no_resampling,
  jackknife = FALSE,
  trace = FALSE,
  again = FALSE
) {
  count <- check_ncomp(ncomp, design, resampling$draws)
  data <- core_data(design, steps$centre, minus_offset(design))
  scorer <- pcr_scorer(design, resampling, jackknife)
  results <- run_core(core_pcr, data, steps, count, scorer, trace = trace)
  if (!again) {
    warn_of_constants(results$components$scaling, design$names)
  }
  check_rank(length(results$components$singular_values), if (!is.null(ncomp)) count, "ncomp")
  fit <- new_pcr(results, design, steps, total_squares(data$y, design$weights))
  if (length(resampling$draws) > 0L) {
    fit$validation <- new_validation(fit, design, resampling, scorer$scores())
  }
  fit
}

check_ncomp <- function(ncomp, design, draws = list()) {
  n <- weighted_rows(design)
  limit <- min(n - 1L, design$p)
  if (!is.null(ncomp) && check_count(ncomp, "ncomp") > limit) {
    abort(
      "`ncomp` is %s, but %s and %s allow at most %s.",
      ncomp,
      counted(n, "row"),
      counted(design$p, "predictor"),
      counted(limit, "component")
    )
  }
  training <- min(n, vapply(draws, `[[`, 0, "least_training"))
  if (training < 2L) {
    refuse_folds("A fold leaves only %s to fit. Use more folds.", counted(training, "row"))
  }
  if (!is.null(ncomp) && ncomp >= training) {
    warn(
      "`ncomp` is reduced to %s, the most that the %s rows of the smallest training set allow.",
      training - 1L,
      training
    )
  }
  min(ncomp %||% limit, training - 1L)
}

new_pcr <- function(results, design, steps, y_squares) {
  pca <- results$components
  ncomp <- length(pca$singular_values)
  components <- component_labels(seq_len(ncomp))
  models <- model_labels(seq_len(ncomp))
  names <- design$names
  responses <- design$y_names
  common <- common_fields(design, pca$scaling)
  scale <- column_divisors(pca$scaling, steps, names)
  projection <- shaped(pca$loadings, names, components)
  fit <- list(
    coefficients = shaped(results$coefficients, names, responses, models),
    loadings = `class<-`(projection, "loadings"),
    Yloadings = `class<-`(shaped(results$y_loadings, responses, components), "loadings"),
    projection = projection,
    Xmeans = (common$origin + common$centre) / scale,
    Ymeans = stats::setNames(pca$scaling$y_centre + (design$moments$y_origin %||% 0), responses),
    Xvar = stats::setNames(pca$singular_values^2, components),
    Xtotvar = pca$x_norm^2,
    ncomp = ncomp,
    method = "svdpc",
    steps = steps,
    center = steps$centre,
    scale = if (steps$scaled) scale,
    weights = if (has_rows(design)) design$weights,
    offset = if (has_rows(design)) design$offset,
    training = list(
      errors = shaped(results$errors, responses, models),
      total = y_squares,
      weight = total_weight(design)
    )
  )
  if (has_rows(design)) {
    fit$scores <- `class<-`(shaped(pca$scores, design$row_names, components), "scores")
    fit$fitted.values <- plus_offset(
      shaped(results$fitted, design$row_names, responses, models),
      fit$offset
    )
    fit$selection <- design$selection
    fit$residuals <- shaped(results$residuals, design$row_names, responses, models)
  }
  `class<-`(c(fit, common), c("pcridge_pcr", "mvr"))
}
