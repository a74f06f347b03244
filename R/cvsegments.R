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
    refuse_folds("`nrep` is %s, which does not divide the %s rows.", nrep, n)
  }
  sets <- n %/% nrep
  k <- if (is.null(length.seg)) {
    check_count(k, "k")
  } else {
    ceiling(n / check_count(length.seg, "length.seg"))
  }
  if (k > sets) {
    refuse_folds(
      "There cannot be %s segments in %s.",
      k,
      counted(sets, if (nrep > 1L) "set" else "row")
    )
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
    refuse_folds("`stratify` is missing at position %s.", which(is.na(stratify))[1L])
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
    refuse_folds("`%s` must list row numbers from 1 to %s.", name, n)
  }
  times <- tabulate(rows, n)
  if (any(times > 1L)) {
    refuse_folds("`%s` repeats row %s.", name, enumerate(which(times > 1L)))
  }
  if (any(times == 0L)) refuse_folds("`%s` omits row %s.", name, enumerate(which(times == 0L)))
}
