# Folds that are dealt out. The units of the deal are the groups or, without any, the rows.

leave_one_out <- function(design, groups) {
  fold <- groups %||% seq_len(design$n)
  segments <- if (is.null(groups)) as.list(fold) else fac2seg(fold)
  new_draw(design, fold, "groups", structure(segments, type = "leave-one-out"))
}

deal_draws <- function(design, request, groups, as_pls, outcomes, find_fault) {
  units <- if (is.null(groups)) design$n else max(groups)
  count <- fold_count(design, request, units, if (is.null(groups)) "row" else "group")
  type <- request$segment.type %||% "random"
  strata <- if (!is.null(request$stratify)) {
    find_strata(kept_labels(design, request$stratify, "stratify"), groups, count)
  }
  deal <- function(strata) {
    if (type == "random" && (!as_pls || !is.null(strata))) {
      fold <- draw_foldid(count, units, strata)[groups %||% TRUE]
      return(new_draw(design, fold, "nfolds", if (as_pls) structure(fac2seg(fold), type = type)))
    }
    segments <- cvsegments(units, count, type = type, stratify = strata)
    if (!is.null(groups)) {
      members <- fac2seg(groups)
      segments[] <- lapply(segments, function(chosen) unlist(members[chosen]))
    }
    new_draw(design, segments_to_foldid(segments), "segments", segments)
  }
  lapply(seq_len(request$repeats %||% 1L), function(i) {
    draw <- deal(strata)
    if (type != "random" || is.null(find_fault(draw))) {
      return(draw)
    }
    rarest <- rarest_outcome(if (is.null(groups)) outcomes else rowsum(outcomes + 0, groups) > 0)
    deal(rarest * max(strata, 1L) + (strata %||% 0L))
  })
}

fold_count <- function(design, request, units, unit) {
  count <- requested_count(request)
  if (!is.null(request$length.seg)) {
    size <- check_count(request$length.seg, "length.seg", class = "pcridge_error_folds")
    count <- ceiling(design$n / size)
    if (count > units) {
      refuse_folds(
        "`length.seg` makes %s folds, but there are only %s.",
        count,
        counted(units, unit)
      )
    }
  }
  if (units < 2L) {
    refuse_folds("Cross-validation needs at least 2 groups, but `groups` gives 1.")
  }
  if (isTRUE(count > units)) {
    refuse_folds("`%s` is %s, but there are only %s.", names(count), count, counted(units, unit))
  }
  unname(count) %||% min(10L, units)
}

# glmnet's folds. With strata, each is shuffled and then dealt where the one before left off.
draw_foldid <- function(count, n, strata = NULL) {
  if (is.null(strata)) {
    return(rep_len(seq_len(count), n)[sample.int(n)])
  }
  replace(integer(n), order(strata, sample.int(n)), rep_len(seq_len(count), n))
}

# Each unit's stratum, as a number from 1.
find_strata <- function(values, groups, count) {
  if (!is.factor(values) && is.numeric(unclass(values)) && length(unique(values)) > 10L) {
    values <- as.double(values)
    if (!is.null(groups)) {
      values <- c(rowsum(values, groups)) / tabulate(groups)
    }
    bins <- if (length(values) >= 20L * count) 20L else 4L
    breaks <- stats::quantile(values, seq_len(bins - 1L) / bins, names = FALSE, type = 1L)
    return(1L + findInterval(values, breaks, left.open = TRUE))
  }
  strata <- as.integer(factor(values))
  if (is.null(groups)) {
    return(strata)
  }
  rarest_first <- order(tabulate(strata)[strata], strata)
  strata[rarest_first][match(seq_len(max(groups)), groups[rarest_first])]
}

# The place, in order of rarity, of the rarest outcome that each unit shows; zero if it shows none.
rarest_outcome <- function(shown) {
  shown <- shown[, order(colSums(shown)), drop = FALSE]
  max.col(shown, "first") * (rowSums(shown) > 0)
}
