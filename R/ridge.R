#' Ridge regression
#'
#' Fits a path of ridge regressions, for numbers, classes, counts or survival. The arguments and
#' the result are those of `glmnet(alpha = 0)` and `cv.glmnet(alpha = 0)`, and the same seed draws
#' the same folds. The fits are exact, and [coef()][coef.pcridge_ridge()] and `predict()` solve any
#' other penalty exactly too. A saved fit holds no rows: see [drop_data()].
#'
#' @section The penalty:
#' Each fit minimises
#' \deqn{\mathrm{deviance} + k \sum_j v_j s_j^2 \beta_j^2,}{deviance + k sum(v s^2 beta^2),}
#' where the Gaussian deviance is the weighted residual sum of squares, \eqn{s_j} is the standard
#' deviation of column \eqn{j} (or 1 without `standardize`), and \eqn{v} is `penalty.factor`.
#' Standard deviations divide by the total weight \eqn{W}.
#'
#' In glmnet's units \eqn{k = W \lambda}, except that `family = "gaussian"` also divides by the
#' standard deviation of the response; each fold uses its own. The factors \eqn{v} are rescaled to
#' average 1. In textbook units \eqn{k = \lambda} in every fold, as in `MASS::lm.ridge()`, and the
#' factors are as given. At `lambda = 0` the fit is unpenalised, and of minimum norm if the
#' predictors are collinear.
#'
#' The default grid runs from a nearly null fit down to where the fit stops changing. For classes
#' and counts it ends sooner if the fit is about to saturate, at 99.9% of the deviance or, for large
#' counts, more; or if it has clearly come to overfit a fifth of the rows, set aside to see.
#' Validation adds penalties while its errors point beyond an end, or between two neighbours.
#'
#' @section Blocks:
#' With `blocks`, each block's penalty is searched continuously, for the least validated deviance
#' or by REML, and may be infinite. The result is the ordinary fit with those relative penalties,
#' which it keeps as `penalty.factor`; `type.measure` then picks among their multiples. Its `blocks`
#' table has each one's `lambda` and effective degrees of freedom at `lambda.min`; on large sparse
#' or square data only `summary()` works out the latter, which takes longer. The errors that
#' tuned several penalties are optimistic: [compare_models()] gives honest ones. Leaving out single
#' rows of a numeric response, the search keeps the scaling of all the rows.
#'
#' @section REML:
#' The scaled slopes are taken as random, with variance \eqn{\sigma^2 / k}, and the intercept and
#' the predictors with a `penalty.factor` of zero as fixed effects. Weights are precisions, as in
#' `lm()`. `lambda.min` is the exact optimum, and is added to the grid; it may be 0 or `Inf`.
#' [summary()][summary.pcridge_ridge()] gives the variance components. For the estimates of
#' `rrBLUP::mixed.solve(y, Z = x)`, set `standardize = FALSE`.
#'
#' @inheritParams pcr
#' @param formula Formula, such as `y ~ .`. It may have matrix and `offset()` terms; `- 1` drops
#'   the intercept.
#' @param x Numeric matrix, data frame, sparse matrix or [moments()]: the predictors. Factors are
#'   coded as in a formula.
#' @param y The response: a numeric vector or matrix; or, for classes, a factor or a matrix with
#'   one column of counts or proportions for each class. The second of two classes is modelled,
#'   except that `binomial()`, as in `glm()`, models the first of two columns. Either takes a vector
#'   of proportions, with the trials as `weights`. Survival times come from `Surv()`.
#' @param family String: `"gaussian"`, `"mgaussian"` (the default for several responses),
#'   `"binomial"`, `"multinomial"`, `"poisson"` or [`"cox"`][cox] (the default for survival times).
#'   Or any family object that `glm()` takes, such as `Gamma("log")` or `binomial("probit")`. One
#'   with a link or variance of its own is called from the core, on one thread.
#' @param offset Numeric vector or matrix: a known part of the linear predictor.
#' @param alpha Number: 0. Use glmnet for the lasso and the elastic net.
#' @param nlambda Integer: the length of the default grid, before validation adds to it.
#' @param lambda.min.ratio Number: if given, the grid is glmnet's, down to this share of its top.
#' @param lambda Numeric vector: the penalties, which are sorted downwards.
#' @param standardize Logical: penalise the slopes of standardised predictors? Coefficients are
#'   reported in the original units either way.
#' @param intercept Logical: fit an unpenalised intercept?
#' @param exclude Integer, logical or character vector: predictors, or terms, whose slopes stay
#'   zero. Or a function of `x`, `y` and `weights` that gives those, which is applied afresh to
#'   each training set.
#' @param penalty.factor Numeric vector: each predictor's relative penalty. Zero leaves it
#'   unpenalised and `Inf` excludes it. Names are matched to predictors, or to terms, which cover
#'   all their columns.
#' @param lambda.units String: `"glmnet"` or `"textbook"`.
#' @param validation String: `"none"`, `"CV"` or `"LOO"` (leave out one row, or one of the `groups`,
#'   at a time). For numeric responses also `"REML"`, or `"GCV"`: the training error over
#'   \eqn{(1 - df / n)^2}, with the intercept counted in \eqn{df}. Asking for folds in any way, for
#'   `blocks` or for `per_response` makes `"CV"` the default. See [resampling].
#' @param nfolds Integer: the number of folds, by default 10 or the number of rows or `groups` if
#'   smaller.
#' @param type.measure String: the loss to validate. `"deviance"` (the default, which is `"mse"` for
#'   numeric responses), `"mse"`, `"mae"`, for classes `"class"`, for two classes `"auc"`, and for
#'   survival the concordance `"C"`.
#' @param grouped Logical: take the standard error over folds, not over rows? Folds of fewer than
#'   three rows are never grouped.
#' @param keep Logical: keep the held-out linear predictors `fit.preval` and the `foldid`? With
#'   `splits` they are those of each test set in turn, whose `rows` are kept too.
#' @param repeats Integer: how often to cross-validate, on new random folds. Errors are averaged;
#'   what `keep` keeps is from the first time.
#' @param keep_data Logical: save the rows with the fit, so that it can do everything when reloaded?
#' @param per_response Logical: choose a penalty for each numeric response? See [per_response].
#' @param blocks Vector: a label for each predictor, or each term, matched by name if it has names.
#'   Or a list with the predictors or terms of each block. Each block gets its own penalty.
#' @param df Numeric vector: fit the penalties that give these effective degrees of freedom, with
#'   the intercept and any unpenalised predictors counted.
#' @param lower.limits,upper.limits Numeric vector: limits on the slopes, in their original units.
#'   Give one for all, one for each, or some by the names of predictors or terms. A fit with limits
#'   has no [inference], and at `lambda = 0` is any one of the best.
#' @param standardize.response Logical: count several responses equally in `dev.ratio` and in
#'   glmnet's grid? Their slopes are the same either way.
#' @param cox.ties String: the rule for tied deaths, `"breslow"`, as in glmnet, or `"efron"`, as in
#'   `coxph()`.
#' @param alignment,parallel,gamma,relax Only hold their places in glmnet's order of arguments.
#' @param trace.it Logical: show a progress bar? Long interactive fits show one anyway.
#' @param ... The arguments of `ridge()`'s default method. Those that
#'   only steer glmnet's iteration (`thresh`, `maxit`, `control`, `type.gaussian`,
#'   `type.logistic`, `type.multinomial`) are accepted and have no effect. Any other is an error.
#' @return Without validation, a list of class `"pcridge_ridge"` with the penalties `lambda`, the
#'   intercepts `a0`, the matrix of slopes `beta` (a list of them for several responses or
#'   classes), `dev.ratio`, `nulldev`, `nobs` and the standard deviations `scale`.
#'
#'   With validation, a list of class `"pcridge_cv"` with `lambda`, the mean loss `cvm`, its
#'   standard error `cvsd` (zero for GCV and REML), `cvup`, `cvlo`, the best penalty `lambda.min`,
#'   the largest within one standard error of it `lambda.1se`, their `index`, and the path itself as
#'   `glmnet.fit`.
#' @seealso [coef.pcridge_ridge()], [summary.pcridge_ridge()], [plot.pcridge_ridge()], [RMSEP()]
#' @examples
#' path <- ridge(R ~ ., data = crime)
#' plot(path, label = TRUE)
#'
#' cv <- cv.ridge(R ~ ., data = crime)
#' summary(cv)
#' coef(cv, s = "lambda.min")
#'
#' summary(ridge(R ~ ., data = crime, validation = "REML"))
#' cv.ridge(R ~ Ex0 + Ex1 + Age + Ed, crime, blocks = c("police", "police", "age", "ed"))
#'
#' southern <- cv.ridge(S ~ ., data = crime, family = "binomial", type.measure = "class")
#' predict(southern, crime[1:3, ], type = "response")
#' @export
ridge <- function(...) UseMethod("ridge", first_input(...))

#' @rdname ridge
#' @export
ridge.formula <- function(
  formula,
  data = NULL,
  subset = NULL,
  na.action = getOption("na.action"),
  weights = NULL,
  offset = NULL,
  intercept = NULL,
  foldid = NULL,
  ...,
  groups = NULL,
  stratify = NULL,
  per_response = FALSE
) {
  design <- method_design(
    formula,
    data,
    if (check_flag(per_response, "per_response")) sparing_gaps(na.action) else na.action,
    c("subset", "weights", "offset", label_arguments)
  )
  fit <- ridge.default(design, intercept = intercept, per_response = per_response, ...)
  with_call(fit, user_call(match.call(), sys.call(-1L), "ridge"))
}

#' @rdname ridge
#' @export
ridge.default <- function(
  x,
  y = NULL,
  family = NULL,
  weights = NULL,
  offset = NULL,
  alpha = 0,
  nlambda = 100L,
  lambda.min.ratio = NULL,
  lambda = NULL,
  standardize = TRUE,
  intercept = NULL,
  exclude = NULL,
  penalty.factor = NULL,
  lambda.units = c("glmnet", "textbook"),
  validation = c("none", "CV", "LOO", "GCV", "REML"),
  nfolds = NULL,
  foldid = NULL,
  type.measure = "default",
  grouped = TRUE,
  keep = FALSE,
  repeats = 1L,
  trace.it = FALSE,
  lower.limits = -Inf,
  upper.limits = Inf,
  ...,
  segments = NULL,
  segment.type = "random",
  length.seg = NULL,
  groups = NULL,
  nrep = 1L,
  stratify = NULL,
  splits = NULL,
  keep_data = FALSE,
  per_response = FALSE,
  blocks = NULL,
  df = NULL,
  standardize.response = FALSE,
  cox.ties = c("breslow", "efron")
) {
  intercept <- check_flag(intercept %||% has_intercept(x), "intercept")
  design <- any_design(x, y, weights, offset, intercept)
  check_glmnet_arguments(alpha, design$p, ...)
  per_response <- check_flag(per_response, "per_response")
  family <- as_family(family, if (!per_response) design$y, cox.ties)
  if (!family$linear) {
    refuse_without_rows(design, paste0("a fit with `family = \"", family$label, "\"`"))
  }
  filter <- if (is.function(exclude)) new_filter(exclude, design, y)
  design <- (if (per_response) with_each_response else with_response)(design, family)
  penalties <- penalty_factors(penalty.factor, if (is.null(filter)) exclude, design)
  extras <- list(
    limits = slope_limits(lower.limits, upper.limits, design),
    standardize_response = check_flag(standardize.response, "standardize.response") && family$linear
  )
  spec_with <- function(factors) {
    c(new_ridge_spec(family, lambda.units, factors, intercept, standardize), extras)
  }
  request <- fold_request(c("none", "CV", "LOO", "GCV", "REML"))
  request$method <- request$method %||% if (per_response || !is.null(blocks)) "CV"
  check_compatible(c(
    lambda = !is.null(lambda),
    lambda.min.ratio = !is.null(lambda.min.ratio) && is.null(lambda),
    df = !is.null(df),
    blocks = !is.null(blocks),
    per_response = per_response,
    "lower.limits` or `upper.limits" = !is.null(extras$limits),
    "validation = \"REML\"" = identical(request$method, "REML"),
    "exclude = function" = !is.null(filter)
  ))
  plan <- validation_plan(design, family, request, type.measure, grouped, keep)
  if (!is.null(filter)) {
    filtered <- function(rows) replace(penalties, filter(rows), Inf)
    plan <- with_filtered_draws(plan, function(rows) spec_with(filtered(rows))$steps$factor)
    penalties <- filtered(seq_len(design$n))
  }
  grid <- list(lambda = given_penalties(lambda), nlambda = check_count(nlambda, "nlambda"))
  trace <- isTRUE(trace.it > 0)
  fit <- if (per_response) {
    fit_per_response(design, spec_with(penalties), grid, plan, trace)
  } else if (!is.null(blocks)) {
    fit_blocks(design, spec_with, penalties, block_labels(blocks, design), grid, plan, trace)
  } else {
    spec <- spec_with(penalties)
    training <- ridge_training(design, spec, plan)
    grid$lambda <- find_grid(design, spec, training, grid, lambda.min.ratio, df)
    fit_ridge(design, spec, training, grid, plan, trace)
  }
  fit <- with_rows_held(fit, check_flag(keep_data, "keep_data"))
  with_call(fit, user_call(match.call(), sys.call(-1L), "ridge"))
}

#' @rdname ridge
#' @export
cv.ridge <- function(...) UseMethod("cv.ridge", first_input(...))

#' @rdname ridge
#' @export
cv.ridge.formula <- function(formula, data = NULL, ..., validation = "CV") {
  fit <- ridge.formula(formula, data, ..., validation = validation)
  with_call(fit, user_call(match.call(), sys.call(-1L), "cv.ridge"))
}

#' @rdname ridge
#' @export
cv.ridge.default <- function(
  x,
  y = NULL,
  weights = NULL,
  offset = NULL,
  lambda = NULL,
  type.measure = "default",
  nfolds = NULL,
  foldid = NULL,
  alignment = "lambda",
  grouped = TRUE,
  keep = FALSE,
  parallel = FALSE,
  gamma = 1,
  relax = FALSE,
  trace.it = FALSE,
  ...,
  validation = "CV"
) {
  fit <- ridge.default(
    x,
    y,
    weights = weights,
    offset = offset,
    lambda = lambda,
    type.measure = type.measure,
    nfolds = nfolds,
    foldid = foldid,
    alignment = alignment,
    grouped = grouped,
    keep = keep,
    gamma = gamma,
    relax = relax,
    trace.it = trace.it,
    ...,
    validation = validation
  )
  with_call(fit, user_call(match.call(), sys.call(-1L), "cv.ridge"))
}

has_intercept <- function(x) {
  !(is_design(x) || inherits(x, "pcridge_moments")) ||
    !identical(attr(x$blueprint$terms, "intercept"), 0L)
}
