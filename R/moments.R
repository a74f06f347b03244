#' Summarise data that do not fit in memory
#'
#' Reduces rows, in one pass, to a summary whose size depends only on the columns and the folds.
#' Summaries merge exactly, in any order, with `c()`, and can be saved and added to later. [pcr()],
#' [ridge()], [cv.ridge()] and [pca()] take one in place of `x` and `y`, and give the fit to all the
#' rows, cross-validated on the summary's folds. Scores, residuals, leave-one-out and non-Gaussian
#' families need the rows themselves, and are refused.
#'
#' Each fold is kept as its mean and the triangular factor of its centred rows, which is as accurate
#' as the rows on ill-conditioned data. That takes `nfolds` times the square of the number of
#' columns. A fold of fewer rows than columns can reveal its rows.
#'
#' @section Parts:
#' With `read`, each element of `data` is read and summarised through the future package, so
#' `future::plan()` chooses where, and only summaries travel. Progress is reported through
#' progressr. Random folds follow from the seed under any plan. If a part fails, or its columns
#' differ from the others', the run stops and names it.
#'
#' Every part must code its rows alike. Declare factor levels in `xlev` unless each part has them
#' all. Terms that learn from the data, such as `poly()` and `scale()`, are refused, and so are such
#' `weights` and `subset`.
#'
#' @inheritParams pcr
#' @param formula Formula. One without a response serves only `pca()`.
#' @param data Data frame; or a `DBIResult` from `DBI::dbSendQuery()`, which is fetched to its end;
#'   or, with `read`, a vector or list of parts, such as file names.
#' @param nfolds Integer: the number of random folds.
#' @param foldid Vector: a label for each row's fold, in place of `nfolds`. Like `weights` and
#'   `subset`, it may be an expression in the columns, which is evaluated in each part.
#' @param xlev Named list: all the levels of each variable that is to be a factor.
#' @param read Function that takes one element of `data` and returns a data frame.
#' @param batch_size Integer: the rows to fetch from a database at a time.
#' @param ... For `c()`, summaries of the same formula. The first must be one; later ones may be
#'   `NULL`.
#' @return A list of class `"pcridge_moments"`.
#' @examples
#' first <- moments(R ~ ., data = crime[1:25, ], nfolds = 5)
#' both <- c(first, moments(R ~ ., data = crime[26:47, ], nfolds = 5))
#' both
#' summary(pcr(both, ncomp = 5, scale = TRUE, validation = "CV"))
#' coef(cv.ridge(both))
#' @export
moments <- function(
  formula,
  data,
  nfolds = 10L,
  foldid = NULL,
  weights = NULL,
  subset = NULL,
  na.action = getOption("na.action"),
  xlev = NULL,
  read = NULL,
  batch_size = 100000L
) {
  if (!inherits(formula, "formula")) {
    abort("`formula` must be a formula, but it is %s.", describe(formula))
  }
  recipe <- list(
    formula = formula,
    nfolds = check_count(nfolds, "nfolds"),
    xlev = xlev,
    na_action = na.action,
    expressions = list(
      foldid = substitute(foldid),
      weights = substitute(weights),
      subset = substitute(subset)
    )
  )
  summary <- if (!is.null(read)) {
    summarise_parts(data, match.fun(read), recipe)
  } else if (inherits(data, "DBIResult")) {
    summarise_query(data, check_count(batch_size, "batch_size"), recipe)
  } else {
    if (
      is.character(data) ||
        (is.list(data) && length(data) > 0L && all(vapply(data, is.data.frame, NA)))
    ) {
      abort(c(
        "`data` lists parts, so `read` must be the function that reads",
        "one, such as `read.csv` or `identity`."
      ))
    }
    data <- as_data(data)
    summarise_rows(data, recipe, row_arguments(names(recipe$expressions), formula, data))
  }
  summary %||% new_moments(NULL, list(), 0)
}

new_moments <- function(blueprint, folds, dropped) {
  structure(
    list(blueprint = blueprint, folds = folds, dropped = dropped, format_version = format_version),
    class = "pcridge_moments"
  )
}

summarise_rows <- function(data, recipe, extras) {
  if (length(data) == 0L || NROW(data[[1L]]) == 0L) {
    return(NULL)
  }
  design <- formula_design(recipe$formula, data, recipe$na_action, extras, recipe$xlev)
  if (design$n == 0L) {
    return(new_moments(NULL, list(), length(design$na_action)))
  }
  check_row_wise(design$blueprint$terms, data, recipe)
  y <- matrix(0, design$n, 0L)
  if (!is.null(design$y)) {
    design <- name_response(design, "mgaussian")
    y <- minus_offset(design)
  }
  labels <- if (is.null(extras$foldid)) {
    random_labels(recipe$nfolds, design$n)
  } else {
    kept_labels(design, extras$foldid)
  }
  data <- core_data(design, TRUE, y)
  distinct <- unique(labels)
  data$folds <- match(labels, distinct)
  folds <- split_summaries(run_core(core_summarise, data), data)
  names(folds) <- if (is.numeric(distinct)) {
    format(distinct, scientific = FALSE, trim = TRUE, drop0trailing = TRUE)
  } else {
    as.character(distinct)
  }
  blueprint <- c(design$blueprint, list(y_names = design$y_names, from_moments = TRUE))
  new_moments(blueprint, Filter(function(fold) fold$rows > 0, folds), length(design$na_action))
}

# As `cv.ridge()` draws them; a part with fewer rows than folds must not always fill the first ones.
random_labels <- function(count, n) if (n < count) sample.int(count, n) else draw_foldid(count, n)

split_summaries <- function(results, data) {
  size <- length(results$origin)
  totals <- rowsum(cbind(data$weights, data$weights > 0), data$folds)
  lapply(seq_len(nrow(totals)), function(k) {
    list(
      rows = totals[k, 2L],
      weight = totals[k, 1L],
      origin = c(results$origin),
      mean = results$means[, k],
      scatter = results$factors[, (k - 1L) * size + seq_len(size), drop = FALSE]
    )
  })
}

# A term learns from the data if it keeps what it learnt, or changes when rows are left out.
check_row_wise <- function(terms, data, recipe) {
  variables <- as.list(attr(terms, "variables"))[-1L]
  learnt <- !mapply(identical, variables, as.list(attr(terms, "predvars"))[-1L])
  computed <- Filter(is.call, c(variables[!learnt], recipe$expressions[c("weights", "subset")]))
  refused <- c(
    variables[learnt],
    Filter(function(term) !is_row_wise(term, data, environment(recipe$formula)), computed)
  )
  if (length(refused) > 0L) {
    abort(
      c(
        "%s depends on all the rows, which `moments()` never sees together. Use fixed constants",
        "in it, or `poly(raw = TRUE)`; the models scale for themselves."
      ),
      ticked(deparse1(refused[[1L]]))
    )
  }
}

is_row_wise <- function(term, data, env) {
  columns <- unclass(data)[intersect(variable_names(term), names(data))]
  if (length(columns) == 0L) {
    return(TRUE)
  }
  evaluate <- function(columns) suppressWarnings(eval(term, columns, env))
  whole <- evaluate(columns)
  same_on <- function(rows) {
    part <- tryCatch(evaluate(take_rows(columns, rows)), error = function(error) NULL)
    identical(as.character(part), as.character(take_rows(whole, rows)))
  }
  n <- NROW(whole)
  all(vapply(
    list(
      1L,
      n,
      seq_len(min(50L, ceiling(n / 2))),
      max(1L, n - 2L):n,
      seq(1L, n, length.out = min(n, 7L))
    ),
    same_on,
    NA
  ))
}

#' @export
nobs.pcridge_moments <- function(object, ...) sum(vapply(object$folds, `[[`, 0, "rows"))

#' @export
print.pcridge_moments <- function(x, ...) {
  cat(
    "Moments of ",
    counted(nobs(x), "row"),
    " in ",
    counted(length(x$folds), "fold"),
    ": ",
    counted(length(x$blueprint$names), "predictor"),
    " and ",
    counted(length(x$blueprint$y_names), "response"),
    ".\n",
    describe_dropped(x$dropped),
    sep = ""
  )
  invisible(x)
}
