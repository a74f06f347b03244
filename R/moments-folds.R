# The folds of a summary, which must come out alike however its rows arrive.

part_folds <- function(design, count) {
  labels <- design$labels
  if (!is.null(labels$groups)) {
    if (!is.null(labels$foldid)) {
      refuse_folds("Give `foldid` or `groups`, not both: each decides the folds of `moments()`.")
    }
    groups <- kept_labels(design, labels$groups, "groups")
    distinct <- unique(groups)
    return(group_labels(hashed(label_text(distinct)), count)[match(groups, distinct)])
  }
  if (!is.null(labels$foldid)) {
    return(kept_labels(design, labels$foldid, "foldid"))
  }
  # As `cv.ridge()` draws them; a part with fewer rows than folds must not always fill the first.
  if (design$n < count) sample.int(count, design$n) else draw_foldid(count, design$n)
}

# Up to four groups for each fold are kept apart, under their `keys`, until a fit deals them out.
# More go straight to the folds that their keys give.
group_labels <- function(keys, count, settled = FALSE) {
  if (settled || length(keys) > 4L * count) {
    as.character(1L + keys %% count)
  } else {
    paste0("group", keys)
  }
}

are_groups <- function(moments) {
  !is.null(moments$blueprint$group_folds) & startsWith(as.character(names(moments$folds)), "group")
}

# The fold of each summary, in the order of `moments_design()`.
dealt_folds <- function(moments) {
  count <- length(moments$folds)
  rep_len(
    seq_len(if (any(are_groups(moments))) min(count, moments$blueprint$group_folds) else count),
    count
  )
}
