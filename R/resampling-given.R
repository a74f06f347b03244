# Folds and labels that the user gives, moved to the rows that remain in the design.

# A column of a frame, the cells of several, or the name of a column of `data`.
as_labels <- function(labels, data = NULL) {
  refuse_rsample(labels)
  if (is.character(labels) && length(labels) == 1L && labels %in% names(data)) {
    labels <- data[[labels]]
  }
  if (is.data.frame(labels)) {
    return(
      if (length(labels) == 1L) {
        as_labels(labels[[1L]])
      } else {
        interaction(lapply(labels, as_labels), drop = TRUE, sep = "\r")
      }
    )
  }
  if (inherits(labels, "integer64") && has_many_digits(labels)) {
    as.character(labels)
  } else {
    plain_values(labels)
  }
}

refuse_rsample <- function(value) {
  if (inherits(value, c("rset", "rsplit"))) refuse_folds("Give an rsample object as `splits`.")
}

# Folds may be given for the user's rows, or for those that `subset` or `na.action` left. This finds
# each remaining row among `count` rows, or gives NULL if `count` matches no stage.
rows_among <- function(design, count) {
  selection <- design$selection
  if (count == selection$given) {
    selection$kept %||% seq_len(count)
  } else if (count == design$n) {
    seq_len(count)
  } else if (count == length(selection$chosen)) {
    match(selection$kept, selection$chosen)
  }
}

kept_labels <- function(design, labels, name) {
  labels <- as_labels(labels)
  if (!is.atomic(labels) || NCOL(labels) > 1L) {
    refuse_folds("`%s` must be a vector, but it is %s.", name, describe(labels))
  }
  kept <- rows_among(design, length(labels))
  if (is.null(kept)) {
    check_length(length(labels), design$selection$given, name, "row", "pcridge_error_folds")
  }
  labels <- labels[kept]
  if (anyNA(labels)) {
    refuse_folds("`%s` is missing in row %s.", name, kept[is.na(labels)][1L])
  }
  labels
}

# Each row's group, numbered in order of appearance, or NULL.
find_groups <- function(design, request) {
  groups <- if (!is.null(request$groups)) kept_labels(design, request$groups, "groups")
  if (!is.null(request$nrep)) {
    if (!is.null(groups)) {
      refuse_folds("Give `groups` or `nrep`, not both: each says which rows stay together.")
    }
    # Replicates are counted before incomplete rows are dropped.
    count <- length(design$selection$chosen %||% seq_len(design$selection$given))
    if (count %% request$nrep != 0L) {
      refuse_folds("`nrep` is %s, which does not divide the %s rows.", request$nrep, count)
    }
    groups <- (setdiff(seq_len(count), design$selection$na_action) - 1L) %/% request$nrep
  }
  if (!is.null(groups)) match(groups, unique(groups))
}

given_draw <- function(design, request, groups) {
  draws <- list(
    foldid = if (!is.null(request$foldid)) labelled_draw(design, request$foldid),
    segments = if (is.list(request$segments)) listed_draw(design, request$segments),
    splits = if (!is.null(request$splits)) split_draw(design, request$splits)
  )
  draws <- draws[lengths(draws) > 0L]
  draw <- draws[[1L]]
  # Two partitions agree if their folds pair off, whatever their labels.
  canonical <- function(draw) list(match(draw$fold, unique(draw$fold)), draw$splits)
  if (length(draws) > 1L && length(unique(lapply(draws, canonical))) > 1L) {
    refuse_folds("%s give different folds. Give only one of them.", ticked(names(draws)))
  }
  count <- requested_count(request)
  if (!is.null(count) && count != length(draw$weights)) {
    refuse_folds(
      "`%s` is %s, but `%s` gives %s.",
      names(count),
      count,
      names(draws)[1L],
      counted(length(draw$weights), "fold")
    )
  }
  if (!is.null(groups)) {
    check_groups_together(draw, design, groups, names(draws)[1L])
  }
  draw
}

# The number of folds, named by its argument, or NULL.
requested_count <- function(request) {
  counts <- request[names(request) %in% c("nfolds", if (!is.list(request$segments)) "segments")]
  if (length(counts) == 0L) {
    return(NULL)
  }
  counts <- vapply(
    names(counts),
    function(name) check_count(counts[[name]], name, 2L, "pcridge_error_folds"),
    0L
  )
  if (length(unique(counts)) > 1L) {
    refuse_folds(
      "`nfolds` is %s, but `segments` is %s. Give only one of them.",
      counts[["nfolds"]],
      counts[["segments"]]
    )
  }
  counts[1L]
}

labelled_draw <- function(design, foldid) {
  foldid <- kept_labels(design, foldid, "foldid")
  new_draw(design, match(foldid, sort(unique(foldid))), "foldid")
}

# As in pls, row numbers that run to the number of remaining rows are those of the remaining rows.
listed_draw <- function(design, listed) {
  refuse_rsample(listed)
  rows <- unlist(listed, use.names = FALSE)
  last <- if (is_whole(rows)) max(rows, 0L) else 0L
  kept <- if (last == design$n) seq_len(last) else rows_among(design, last)
  check_partition(listed, if (is.null(kept)) design$selection$given else last, "segments")
  if (any(lengths(listed) == 0L)) {
    refuse_folds("Fold %s of `segments` is empty.", which(lengths(listed) == 0L)[1L])
  }
  segments <- lapply(listed, as.integer)
  if (last != design$n) {
    segments <- lapply(segments, function(rows) which(kept %in% rows))
  }
  segments <- structure(
    segments[lengths(segments) > 0L],
    incomplete = attr(listed, "incomplete"),
    type = attr(listed, "type") %||% "user supplied"
  )
  new_draw(design, segments_to_foldid(segments), "segments", segments)
}

split_draw <- function(design, splits) {
  splits <- listed_splits(splits, design)
  kept <- design$selection$kept
  # A row may have been dropped, or chosen more than once.
  places <- if (!is.null(kept)) {
    split(seq_along(kept), factor(kept, seq_len(design$selection$given)))
  }
  splits <- lapply(seq_along(splits), function(k) {
    sides <- lapply(c(train = "train", test = "test"), function(side) {
      rows <- check_side(splits[[k]], side, k, design$selection$given)
      if (!is.null(places)) {
        rows <- unlist(places[rows], use.names = FALSE)
      }
      if (length(weighted(design, rows)) == 0L) {
        refuse_folds(
          "In `splits`, the `%s` side of split %s has no complete row with weight.",
          side,
          k
        )
      }
      rows
    })
    sides$train <- sort(sides$train)
    sides
  })
  sizes <- vapply(splits, function(split) length(split$test), 0L)
  new_draw(design, rep(seq_along(splits), sizes), "splits", splits = splits)
}

listed_splits <- function(splits, design) {
  n <- design$selection$given
  if (inherits(splits, c("rset", "rsplit"))) {
    require_package("rsample", "An rsample object in `splits`")
    splits <- if (inherits(splits, "rset")) splits$splits else list(splits)
    if (length(splits) > 0L && nrow(splits[[1L]]$data) == n) {
      check_row_order(splits[[1L]]$data, design, "`splits` was made from")
    }
    return(lapply(splits, function(split) {
      if (nrow(split$data) != n) {
        refuse_folds("`splits` was made from %s rows, but the data have %s.", nrow(split$data), n)
      }
      list(
        train = as.integer(split, data = "analysis"),
        test = as.integer(split, data = "assessment")
      )
    }))
  }
  if (!is.list(splits) || length(splits) == 0L) {
    refuse_folds(
      "`splits` must be a list of `list(train =, test =)`, or an rsample `rset`, but it is %s.",
      describe(splits)
    )
  }
  if (setequal(names(splits), c("train", "test"))) list(splits) else splits
}

# Row numbers and labels that come from other `data` must be in the order of the design's. Columns
# may have been transformed since, so only the same values in another order show that they are not.
check_row_order <- function(data, design, source) {
  shared <- utils::head(which(design$names %in% names(data)), 3L)
  ours <- c(
    as.list(design$frame)[intersect(names(design$frame), names(data))],
    stats::setNames(lapply(shared, take_columns, x = design$x), design$names[shared])
  )
  for (name in names(ours)) {
    own <- c(as_dense_matrix(ours[[name]]))
    theirs <- c(as.matrix(take_rows(data[[name]], design$selection$kept %||% TRUE)))
    same <- function(a, b) length(a) == length(b) && isTRUE(all(a == b))
    if (!same(own, theirs) && same(sort(own), sort(theirs))) {
      refuse_folds("%s data whose rows are in another order, as `%s` shows.", source, name)
    }
  }
}

check_side <- function(split, side, k, n) {
  if (!is.list(split) || !side %in% names(split)) {
    refuse_folds("Split %s of `splits` must be `list(train =, test =)`, but has no `%s`.", k, side)
  }
  rows <- split[[side]]
  if (length(rows) == 0L) {
    refuse_folds("In `splits`, the `%s` side of split %s is empty.", side, k)
  }
  if (!is_whole(rows) || min(rows) < 1 || max(rows) > n) {
    refuse_folds(
      "In `splits`, the `%s` side of split %s must hold row numbers from 1 to %s, but has %s.",
      side,
      k,
      n,
      describe(if (is.numeric(rows)) rows[!rows %in% seq_len(n)][1L] else rows[1L])
    )
  }
  as.integer(rows)
}

check_groups_together <- function(draw, design, groups, name) {
  parted <- if (is.null(draw$splits)) {
    which(draw$fold != draw$fold[match(groups, groups)])
  } else {
    unlist(lapply(draw$splits, function(split) {
      split$test[groups[split$test] %in% groups[split$train]]
    }))
  }
  if (length(parted) > 0L) {
    refuse_folds(
      "`%s` puts the group of row %s on both sides of a split, but `groups` keeps it together.",
      name,
      design$selection$kept[parted[1L]] %||% parted[1L]
    )
  }
}

# Moments have the folds that they were summarised in.
stored_draw <- function(design, method, request) {
  if (method == "LOO") {
    refuse_without_rows(design, "leave-one-out validation")
  }
  count <- length(design$moments$fold_sizes)
  if (isTRUE(count < design$blueprint$least_groups) && design$moments$counts_groups) {
    refuse_folds(
      "`nfolds` is %s, but these moments have only %s.",
      design$blueprint$least_groups,
      counted(count, "group")
    )
  }
  others <- setdiff(
    names(request),
    c("method", "nfolds", if (!is.list(request$segments)) "segments")
  )
  if (length(others) > 0L || any(requested_count(request) != count)) {
    refuse_folds("These moments have %s. Choose the folds in `moments()`.", counted(count, "fold"))
  }
  segments <- structure(vector("list", count), type = "stored")
  new_draw(design, design$moments$foldid, "moments()", segments)
}
