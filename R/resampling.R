#' Ways to validate
#'
#' [pcr()], [ridge()], [cv.ridge()], [crossval()] and [compare_models()] take the same arguments.
#' Each training set is centred, scaled and fitted afresh.
#'
#' | To hold out | Give |
#' | --- | --- |
#' | random folds | `nfolds` or `segments` as a count, and `repeats` to draw them again |
#' | blocks of rows | the same, with `segment.type = "consecutive"` |
#' | your own folds | `foldid`, a label for each row, or `segments`, a list of row numbers |
#' | replicates, patients or sites together | `groups`, or `nrep` for consecutive replicates |
#' | one row or one group at a time | `validation = "LOO"` |
#' | folds that are alike in a class or a number | `stratify` |
#' | the future, a validation set or the bootstrap's unused rows | `splits` |
#'
#' In a formula call `foldid`, `groups` and `stratify` may name columns of `data`, and follow
#' `subset`. A missing group or stratum makes its row incomplete. Leave such a column out of the
#' predictors, as in `y ~ . - patient`. As in pls, `segments` that number just the remaining rows
#' count among those. Two ways of asking that disagree are an error.
#'
#' @section Random folds:
#' The same seed draws the folds of pls for PCR, and those of glmnet otherwise. With `groups`, the
#' folds get equal numbers of groups. `stratify` balances categories, and a number with over ten
#' values by its quartiles or, if there are enough rows, by its twentieths. A group counts as its
#' mean, or as the rarest category in it.
#'
#' Every training set needs each class, and `type.measure = "auc"` needs both in each test set too.
#' Random folds that fail in this are drawn again, stratified by the response.
#'
#' @section Splits:
#' The row numbers are those of the data as given, and rows that `subset` or `na.action` drop leave
#' every split. A repeated row counts each time. The error is the weighted mean over all test
#' predictions, and the final model is fitted to all the rows. With one split, the standard error is
#' taken over its test rows, or is zero for `"auc"`.
#'
#' Held-out predictions come one test set after another, with their `rows`. PCR's `PRESS` is scaled
#' to the weight of all the rows. `"adjCV"`, the jackknife and held-out scores need every row to be
#' held out once, and are refused.
#' @examples
#' set.seed(1)
#' region <- rep(1:12, length.out = 47)
#' cv.ridge(R ~ ., data = crime, groups = region, stratify = R, nfolds = 4)
#' RMSEP(pcr(R ~ ., ncomp = 4, data = crime, groups = region, validation = "LOO"))
#'
#' rolling <- lapply(c(30, 35, 40), function(end) list(train = 1:end, test = end + 1:5))
#' cv.ridge(R ~ ., data = crime, splits = rolling)
#' @name resampling
NULL

refuse_folds <- function(...) abort(..., class = "pcridge_error_folds")

fold_arguments <- c("nfolds", "segments", "length.seg", "foldid", "splits", "groups", "stratify")

without_validation <- function(call) {
  call[
    !names(call) %in%
      c(fold_arguments, "validation", "segment.type", "nrep", "repeats", "jackknife")
  ]
}

# The arguments of the calling function that ask for folds, without those left at their defaults,
# and the `method` among its choices for `validation`.
fold_request <- function(methods, caller = parent.frame()) {
  request <- mget(fold_arguments, caller)
  request <- request[!vapply(request, is.null, NA)]
  type <- check_choice(
    caller$segment.type,
    c("random", "consecutive", "interleaved"),
    "segment.type"
  )
  request$segment.type <- if (type != "random") type
  for (name in c("nrep", "repeats")) {
    count <- if (identical(caller[[name]], 1L)) 1L else check_count(caller[[name]], name)
    request[[name]] <- if (count > 1L) count
  }
  if (!identical(caller$validation, methods)) {
    request$method <- check_choice(caller$validation, methods, "validation")
  }
  request
}

# The folds of `request`, and of the design's own labels: one of `draws` for each repeat. `outcomes`
# are those that every training set needs, and every test set too if `tested`.
new_resampling <- function(design, request, as_pls = FALSE, outcomes = NULL, tested = FALSE) {
  request[names(design$labels)] <- design$labels
  asked <- names(request)[names(request) != "method"]
  method <- request$method %||% if (length(asked) > 0L) "CV" else "none"
  if (method == "none") {
    return(no_resampling)
  }
  if (length(asked) > 0L) {
    check_request(method, asked, request)
  }
  if (method %in% without_folds) {
    return(list(method = method, draws = list()))
  }
  if (!has_rows(design)) {
    return(list(method = method, draws = list(stored_draw(design, method, request))))
  }
  groups <- find_groups(design, request)
  find_fault <- function(draw) outcome_fault(draw, design, outcomes, tested)
  draws <- if (method == "LOO") {
    list(leave_one_out(design, groups))
  } else if (gives_folds(request)) {
    list(given_draw(design, request, groups))
  } else {
    deal_draws(design, request, groups, as_pls, outcomes, find_fault)
  }
  for (draw in draws) {
    fault <- find_fault(draw)
    if (!is.null(fault)) refuse_folds("%s", fault)
  }
  list(
    method = method,
    draws = draws,
    groups = groups,
    kinds = c(if (!is.null(groups)) "grouped", if (!is.null(request$stratify)) "stratified")
  )
}

without_folds <- c("GCV", "REML")

no_resampling <- list(method = "none", draws = list())

gives_folds <- function(request) {
  is.list(request$segments) || !is.null(request$foldid) || !is.null(request$splits)
}

check_request <- function(method, asked, request) {
  if (
    !is.null(request$repeats) &&
      (method != "CV" || gives_folds(request) || !is.null(request$segment.type))
  ) {
    refuse_folds(
      c(
        "`repeats` is %s, but only random folds can be drawn again. Use",
        "`validation = \"CV\"` without fixed folds."
      ),
      request$repeats
    )
  }
  if (method %in% without_folds) {
    refuse_folds(
      "`validation = \"%s\"` holds no rows out, so it cannot use %s.",
      method,
      ticked(asked)
    )
  }
  unused <- asked[!asked %in% c("groups", "nrep")]
  if (method == "LOO" && length(unused) > 0L) {
    refuse_folds(
      c(
        "`validation = \"LOO\"` makes its own folds, so it cannot use %s. To leave out one",
        "group of rows at a time, give `groups`; for other folds, use \"CV\"."
      ),
      ticked(unused)
    )
  }
  dealing <- asked[asked %in% c("stratify", "segment.type", "length.seg")]
  if (gives_folds(request) && length(dealing) > 0L) {
    refuse_folds(
      "The folds are given, so %s cannot shape them. Give one or the other.",
      ticked(dealing)
    )
  }
}

# One round of validation. Test prediction i belongs to split `fold[i]`. In a partition it is that
# of row i, and `segments` may list the folds as pls would; otherwise it is that of `rows[i]`.
new_draw <- function(design, fold, name, segments = NULL, splits = NULL) {
  rows <- unlist(lapply(splits, `[[`, "test"))
  weights <- design$weights[rows %||% TRUE]
  draw <- list(
    fold = fold,
    rows = rows,
    splits = splits,
    segments = segments,
    weights = if (is.null(weights)) tabulate(fold) else c(rowsum(weights, fold))
  )
  if (is.null(splits)) {
    if (sum(draw$weights > 0) < 2L) {
      refuse_folds(
        "Cross-validation needs at least 2 folds%s, but `%s` gives 1.",
        if (!is.null(weights)) " with weight",
        name
      )
    }
    sizes <- design$moments$fold_sizes %||%
      tabulate(if (is.null(weights)) fold else fold[weights > 0])
    draw$least_training <- weighted_rows(design) - max(sizes)
  } else {
    draw$least_training <- min(vapply(
      splits,
      function(split) length(weighted(design, unique(split$train))),
      0
    ))
  }
  draw
}

# Those of `rows` that have weight.
weighted <- function(design, rows) {
  if (is.null(design$weights)) rows else rows[design$weights[rows] > 0]
}

# The `train` and `test` rows of split `k`.
split_of <- function(draw, k) {
  draw$splits[[k]] %||% list(train = which(draw$fold != k), test = which(draw$fold == k))
}

segments_of <- function(draw) {
  draw$segments %||%
    structure(unname(split(draw$rows %||% seq_along(draw$fold), draw$fold)), type = "user supplied")
}

segments_to_foldid <- function(segments) {
  foldid <- integer(sum(lengths(segments)))
  foldid[unlist(segments, use.names = FALSE)] <- rep(seq_along(segments), lengths(segments))
  foldid
}

# The weighted mean of `values` in each training set, for each test prediction.
training_means <- function(draw, values, weights) {
  weights <- weights %||% rep(1, nrow(values))
  means <- lapply(draw$splits, function(split) {
    crossprod(weights[split$train], values[split$train, , drop = FALSE]) / sum(weights[split$train])
  })
  unname(do.call(rbind, means))[draw$fold, , drop = FALSE]
}

# Why the draw cannot serve the `outcomes`, or NULL if it can.
outcome_fault <- function(draw, design, outcomes, tested) {
  if (length(outcomes) == 0L) {
    return(NULL)
  }
  in_test <- rowsum(take_rows(outcomes, draw$rows %||% TRUE) + 0, draw$fold)
  in_training <- if (is.null(draw$splits)) {
    rep(colSums(in_test), each = nrow(in_test)) - in_test
  } else {
    do.call(rbind, lapply(draw$splits, function(split) colSums(take_rows(outcomes, split$train))))
  }
  lacking <- which(in_training == 0, arr.ind = TRUE)
  if (nrow(lacking) > 0L) {
    outcome <- lacking[1L, 2L]
    return(
      if (is.null(draw$splits)) {
        fill_in(
          c(
            "In `%s`, every %s (%s) is in one fold, so the fit without that fold has none.",
            "Spread them with `foldid`, or merge rare classes."
          ),
          design$y_name,
          colnames(outcomes)[outcome],
          counted(sum(outcomes[, outcome]), "row")
        )
      } else {
        fill_in("Split %s has no %s to learn from.", lacking[1L, 1L], colnames(outcomes)[outcome])
      }
    )
  }
  lacking <- which(in_test == 0 & draw$weights > 0, arr.ind = TRUE)
  if (tested && nrow(lacking) > 0L) {
    fill_in(
      c(
        "The measure cannot score fold %s, which has no %s (%s in all). Use fewer folds,",
        "`stratify`, or another `type.measure` where there is one."
      ),
      min(lacking[, 1L]),
      colnames(outcomes)[lacking[which.min(lacking[, 1L]), 2L]],
      counted(sum(outcomes[, lacking[which.min(lacking[, 1L]), 2L]]), "row")
    )
  }
}

refuse_for_splits <- function(splits, what) {
  if (!is.null(splits)) {
    refuse_folds("%s cannot come from `splits`: every row must be held out exactly once.", what)
  }
}
