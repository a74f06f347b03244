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
#' @section Streams:
#' A database query, a dbplyr table, or an Arrow data set, table or reader is read `batch_size` rows
#' at a time. Only the columns that the call names are taken from a table or data set.
#'
#' A Parquet data set takes the memory of one row group. Arrow itself reads other formats, and dplyr
#' queries, gigabytes ahead, so filter a large data set with `subset`. DuckDB first copies the
#' columns to a temporary table, which goes to disk beyond its `memory_limit`.
#'
#' @section Coding:
#' Every part or batch must code its rows alike. Declare factor levels in `xlev` unless each part
#' has them all. Terms that learn from the data, such as `poly()` and `scale()`, are refused, and so
#' are such `weights` and `subset`.
#'
#' @inheritParams pcr
#' @param formula Formula, all of whose variables are columns of the data. One without a response
#'   serves only `pca()`.
#' @param data Data frame; or a `DBIResult` from `DBI::dbSendQuery()`, a dbplyr table, or an Arrow
#'   data set, table or reader; or, with `read`, a vector or list of parts, such as file names.
#' @param x,y The predictors and the numeric response, as in [ridge()]. Without `y`, the summary
#'   serves only `pca()`.
#' @param subset Logical or integer vector: the rows to use. For parts and streams, a condition on
#'   the columns.
#' @param nfolds Integer: the number of random folds.
#' @param foldid Vector: a label for each row's fold, in place of `nfolds`. Like `weights` and
#'   `subset`, it may be an expression in the columns, which is evaluated in each part.
#' @param groups Vector, or expression in the columns: rows with the same label share a fold, in
#'   whichever parts or calls they come. The labels alone decide the folds. Up to four groups a fold
#'   are summarised apart and dealt evenly; more are spread as if at random.
#' @param xlev Named list: all the levels of each variable that is to be a factor.
#' @param read Function that takes one element of `data` and returns a data frame.
#' @param batch_size Integer: the rows to read from a stream at a time.
#' @param ... For `c()`, summaries of the same formula. The first must be one; later ones may be
#'   `NULL`. Otherwise, the arguments of the method.
#' @return A list of class `"pcridge_moments"`.
#' @examples
#' first <- moments(R ~ ., data = crime[1:25, ], nfolds = 5)
#' both <- c(first, moments(R ~ ., data = crime[26:47, ], nfolds = 5))
#' both
#' summary(pcr(both, ncomp = 5, scale = TRUE, validation = "CV"))
#' coef(cv.ridge(both))
#' moments(as.matrix(crime[c("Age", "Ed", "X")]), crime$R)
#' @export
moments <- function(...) UseMethod("moments", first_input(...))

#' @rdname moments
#' @export
moments.formula <- function(
  formula,
  data,
  nfolds = 10L,
  foldid = NULL,
  weights = NULL,
  subset = NULL,
  na.action = getOption("na.action"),
  xlev = NULL,
  read = NULL,
  batch_size = 100000L,
  groups = NULL,
  ...
) {
  refuse_unknown(...)
  recipe <- list(
    formula = formula,
    nfolds = check_count(nfolds, "nfolds"),
    nfolds_given = !missing(nfolds),
    xlev = xlev,
    na_action = na.action,
    expressions = list(
      foldid = substitute(foldid),
      groups = substitute(groups),
      weights = substitute(weights),
      subset = substitute(subset)
    )
  )
  summary <- if (!is.null(read)) {
    summarise_parts(data, match.fun(read), recipe)
  } else if (is_stream(data)) {
    summarise_stream(data, check_count(batch_size, "batch_size"), recipe)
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
    summarise_rows(
      data,
      recipe,
      row_arguments(names(recipe$expressions), environment(formula), data)
    )
  }
  summary %||% new_moments(NULL, list(), 0)
}

#' @rdname moments
#' @export
moments.default <- function(
  x,
  y = NULL,
  nfolds = 10L,
  foldid = NULL,
  weights = NULL,
  groups = NULL,
  ...
) {
  refuse_unknown(...)
  design <- as_design(x, y, weights)
  design$labels <- Filter(Negate(is.null), list(foldid = foldid, groups = groups))
  summarise_design(design, check_count(nfolds, "nfolds"), !missing(nfolds))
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
    return(new_moments(NULL, list(), length(design$selection$na_action)))
  }
  refuse_absent(setdiff(design$blueprint$by_row, names(data)), data)
  check_row_wise(design$blueprint$terms, data, recipe)
  summarise_design(design, recipe$nfolds, recipe$nfolds_given)
}

summarise_design <- function(design, nfolds, nfolds_given) {
  y <- matrix(0, design$n, 0L)
  if (!is.null(design$y)) {
    design <- name_response(design, numbers_family())
    y <- minus_offset(design)
  }
  labels <- part_folds(design, nfolds)
  distinct <- unique(labels)
  foldid <- match(labels, distinct)
  rows <- core_data(design, TRUE, y)
  results <- run_core(core_summarise, rows, foldid)
  folds <- Map(
    function(fold, rows, logs) {
      c(list(rows = rows, log_weights = logs, origin = results$origin), fold)
    },
    results$folds,
    as.double(tabulate(foldid[rows$weights > 0], length(distinct))),
    if (is.null(design$weights)) 0 else vapply(split(design$weights, foldid), log_weights, 0)
  )
  names(folds) <- label_text(distinct)
  blueprint <- c(design$blueprint, list(y_names = design$y_names, from_moments = TRUE))
  if (!is.null(design$labels$groups)) {
    blueprint$group_folds <- nfolds
    blueprint$least_groups <- if (nfolds_given) nfolds
  }
  new_moments(
    blueprint,
    Filter(function(fold) fold$rows > 0, folds),
    length(design$selection$na_action)
  )
}

# A term learns from the data if it changes when rows are left out. One that also keeps what it
# learnt must keep the same in every part, which `c()` checks.
check_row_wise <- function(terms, data, recipe) {
  variables <- c(
    as.list(attr(terms, "variables"))[-1L],
    recipe$expressions[c("weights", "subset", "groups")]
  )
  refused <- Filter(
    function(term) is.call(term) && !is_row_wise(term, data, environment(recipe$formula)),
    variables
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

#' @export
nobs.pcridge_moments <- function(object, ...) {
  refuse_unknown(..., .accepted = "use.fallback")
  sum(vapply(object$folds, `[[`, 0, "rows"))
}

#' @export
print.pcridge_moments <- function(x, ...) {
  refuse_unknown(..., .accepted = printing_arguments)
  cat(
    "Moments of ",
    counted(nobs(x), "row"),
    " in ",
    counted(length(unique(dealt_folds(x))), "fold"),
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
