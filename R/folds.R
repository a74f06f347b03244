#' Segments for cross-validation
#'
#' Divides rows into segments. With the same seed they are those of `pls::cvsegments()`.
#'
#' @param N Integer: the number of rows.
#' @param k Integer: the number of segments.
#' @param length.seg Integer: the most rows in a segment. If given, it decides `k`.
#' @param nrep Integer: each `nrep` consecutive rows are replicates, and stay in one segment.
#' @param type String: `"random"`, `"consecutive"` or `"interleaved"`.
#' @param stratify Vector with the stratum of each row (or set of replicates), or a list of the
#'   strata's indices. Each stratum is spread evenly over the segments. As in pls, `"random"` then
#'   forms the same segments as `"interleaved"`.
#' @param fac Factor: a segment for each row.
#' @return A list of integer vectors. That of `cvsegments()` has the attributes `type` and
#'   `incomplete`, the number of segments that are shorter than the longest.
#' @examples
#' cvsegments(10, 3, type = "consecutive")
#' cvsegments(12, 3, nrep = 2, stratify = c(1, 1, 1, 2, 2, 2))
#' @export
cvsegments <- function(
  N,
  k,
  length.seg = NULL,
  nrep = 1,
  type = c("random", "consecutive", "interleaved"),
  stratify = NULL
) {
  type <- check_choice(type, c("random", "consecutive", "interleaved"), "type")
  n <- check_count(N, "N")
  nrep <- check_count(nrep, "nrep")
  if (n %% nrep != 0L) {
    abort("`nrep` is %s, which does not divide the %s rows.", nrep, n)
  }
  sets <- n %/% nrep
  k <- if (is.null(length.seg)) {
    check_count(k, "k")
  } else {
    ceiling(n / check_count(length.seg, "length.seg"))
  }
  if (k > sets) {
    abort("There cannot be %s segments in %s.", k, counted(sets, if (nrep > 1L) "set" else "row"))
  }
  segments <- deal(as_strata(stratify, sets), k, type)
  if (nrep > 1L) {
    segments <- lapply(segments, function(set) rep((set - 1L) * nrep, each = nrep) + seq_len(nrep))
  }
  attr(segments, "incomplete") <- (k - sets %% k) %% k
  `attr<-`(segments, "type", if (k == n) "leave-one-out" else type)
}

#' @rdname cvsegments
#' @export
fac2seg <- function(fac) unname(split(seq_along(fac), fac, drop = TRUE))

as_strata <- function(stratify, n) {
  if (is.null(stratify)) {
    return(list(seq_len(n)))
  }
  if (is.list(stratify)) {
    check_partition(stratify, n, "stratify")
    return(lapply(stratify, as.integer))
  }
  check_length(length(stratify), n, "stratify", "row or set of replicates")
  if (anyNA(stratify)) {
    abort("`stratify` is missing at position %s.", which(is.na(stratify))[1L])
  }
  split(seq_len(n), stratify, drop = TRUE)
}

# Deals the rows of one stratum after another to the segments in turn.
deal <- function(strata, k, type) {
  rows <- unlist(strata, use.names = FALSE)
  if (type == "random" && length(strata) == 1L) {
    rows <- rows[sample.int(length(rows))]
  }
  segment <- rep_len(seq_len(k), length(rows))
  if (type == "consecutive") {
    segment[rows] <- segment[order(rep(seq_along(strata), lengths(strata)), segment)]
    rows <- seq_along(rows)
  }
  attributes(segment) <- list(levels = numbered("V", k), class = "factor")
  split.default(rows, segment)
}

check_partition <- function(parts, n, name) {
  rows <- unlist(parts, use.names = FALSE)
  if (!is_whole(rows) || any(rows < 1 | rows > n)) {
    abort("`%s` must list row numbers from 1 to %s.", name, n)
  }
  times <- tabulate(rows, n)
  if (any(times > 1L)) {
    abort("`%s` repeats row %s.", name, enumerate(which(times > 1L)))
  }
  if (any(times == 0L)) abort("`%s` omits row %s.", name, enumerate(which(times == 0L)))
}

check_fold_count <- function(count, design, name) {
  count <- if (is.null(count)) min(10L, design$n) else check_count(count, name, least = 2L)
  if (count > design$n) {
    abort("`%s` is %s, but there are only %s rows.", name, count, design$n)
  }
  count
}

# Folds may be given for the user's rows, before `subset` or `na.action` dropped any. This finds
# each remaining row among `count` rows, or gives NULL if `count` matches no stage.
rows_among <- function(design, count) {
  if (count == design$n) {
    seq_len(count)
  } else if (count == length(design$subset_rows)) {
    match(design$rows, design$subset_rows)
  } else if (identical(count, design$n_given)) {
    design$rows
  }
}

# pls's segments. `count` is a number, a list, or NULL.
find_segments <- function(design, method, count, type, length_seg) {
  if (method == "LOO") {
    return(structure(as.list(seq_len(design$n)), type = "leave-one-out"))
  }
  if (!is.list(count)) {
    type <- check_choice(type, c("random", "consecutive", "interleaved"), "segment.type")
    if (is.null(length_seg)) {
      count <- check_fold_count(count, design, "segments")
    }
    return(cvsegments(design$n, count, length_seg, type = type))
  }
  listed <- unlist(count, use.names = FALSE)
  last <- if (is_whole(listed)) as.integer(max(listed, 0L)) else 0L
  kept <- rows_among(design, last)
  check_partition(count, if (is.null(kept)) design$n_given %||% design$n else last, "segments")
  segments <- lapply(count, as.integer)
  if (last != design$n) {
    segments <- lapply(segments, function(rows) which(kept %in% rows))
  }
  structure(
    segments[lengths(segments) > 0L],
    incomplete = attr(count, "incomplete"),
    type = attr(count, "type") %||% "user supplied"
  )
}

segments_to_foldid <- function(segments) {
  foldid <- integer(sum(lengths(segments)))
  foldid[unlist(segments, use.names = FALSE)] <- rep(seq_along(segments), lengths(segments))
  foldid
}

draw_foldid <- function(count, n) rep_len(seq_len(count), n)[sample.int(n)]

# glmnet's folds, numbered from 1.
find_foldid <- function(design, nfolds, foldid) {
  if (is.null(foldid)) {
    return(draw_foldid(check_fold_count(nfolds, design, "nfolds"), design$n))
  }
  foldid <- kept_labels(design, foldid)
  match(foldid, sort(unique(foldid)))
}

kept_labels <- function(design, foldid) {
  if (is.data.frame(foldid) && length(foldid) == 1L) {
    foldid <- foldid[[1L]]
  }
  if (!is.atomic(foldid)) {
    abort("`foldid` must be a vector, but it is %s.", describe(foldid))
  }
  kept <- rows_among(design, length(foldid))
  if (is.null(kept)) {
    check_length(length(foldid), design$n_given %||% design$n, "foldid", "row")
  }
  if (anyNA(foldid[kept])) {
    abort("`foldid` is missing in row %s.", kept[is.na(foldid[kept])][1L])
  }
  foldid[kept]
}

# The total weight of each fold. Every training set must have something to learn from.
weigh_folds <- function(design, foldid, name) {
  weights <- if (is.null(design$weights)) tabulate(foldid) else c(rowsum(design$weights, foldid))
  if (sum(weights > 0) < 2L) {
    abort(
      "Cross-validation needs at least 2 folds%s, but `%s` gives 1.",
      if (!is.null(design$weights)) " with weight",
      name
    )
  }
  weights
}

check_repeats <- function(repeats, random) {
  repeats <- check_count(repeats, "repeats")
  if (repeats > 1L && !random) {
    abort(
      c(
        "`repeats` is %s, but only random folds can be drawn again. Use",
        "`validation = \"CV\"` without fixed folds."
      ),
      repeats
    )
  }
  repeats
}

#' The error in each fold
#'
#' The mean loss of each model in each held-out fold, from which the textbook estimate and its
#' standard error follow. With `repeats`, the folds of all repeats are stacked.
#'
#' @param object A cross-validated fit from [pcr()] or [cv.ridge()].
#' @return A numeric matrix with a row for each fold and a column for each number of components or
#'   penalty. It holds mean squared errors, summed over responses, or for ridge the `type.measure`.
#' @examples
#' fit <- pcr(R ~ ., data = crime, scale = TRUE, validation = "CV", repeats = 3)
#' errors <- fold_errors(fit)
#' colMeans(errors)
#' apply(errors, 2, sd) / sqrt(10)
#' @export
fold_errors <- function(object) {
  errors <- if (inherits(object, "mvr")) object$validation$fold_errors else object$fold_errors
  errors %||% abort("`object` has no folds. Fit it with `validation = \"CV\"` or \"LOO\".")
}

# Sums the columns of each fit over its `q` responses.
sum_responses <- function(values, q) {
  if (q == 1L) values else t(rowsum(t(values), rep(seq_len(ncol(values) / q), each = q)))
}
