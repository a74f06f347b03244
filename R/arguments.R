# Reads only the names, so that a misspelt argument is never evaluated.
refuse_unknown <- function(..., .accepted = character()) {
  if (...length() == 0L) {
    return(invisible())
  }
  given <- names(substitute(list(...)))[-1L] %||% character(...length())
  if (!all(nzchar(given))) {
    abort("There is an unnamed argument too many. Name the arguments.")
  }
  refuse_names(given, .accepted)
}

refuse_names <- function(given, accepted) {
  unknown <- given[is.na(pmatch(given, accepted, duplicates.ok = TRUE))]
  if (length(unknown) == 0L) {
    return(invisible())
  }
  advice <- names(Filter(function(names) any(unknown %in% names), peers_arguments))
  abort(
    "Unknown argument %s. %s",
    ticked(unknown),
    if (length(advice) > 0L) {
      paste(advice, collapse = " ")
    } else {
      "Check its spelling against the help page."
    }
  )
}

# What to say of arguments that are right in a peer, or in another function here.
peers_arguments <- local({
  advice <- function(text, ...) stats::setNames(list(c(...)), paste(text, collapse = " "))
  c(
    advice(
      "Scaling is `scale` in `pcr()`, `scale.` in `pca()` and `standardize` in `ridge()`.",
      "scale",
      "scale.",
      "standardize",
      "cor",
      "scale.unit"
    ),
    advice(
      "Centring is `center` in `pcr()` and `pca()`, and `intercept` in `ridge()`.",
      "center",
      "intercept"
    ),
    advice(
      "Components are counted by `ncomp` in PCR and `rank.` in `pca()`; ridge has none.",
      "ncomp",
      "rank.",
      "k",
      "nv",
      "nu",
      "ncp",
      "num_comp"
    ),
    advice(
      "Penalties are `lambda` in `ridge()`, and `s` in the methods of its fit; PCR has `ncomp`.",
      "lambda",
      "s",
      "penalty"
    ),
    advice(
      "New rows are `newdata`, or for a ridge fit also `newx`.",
      "newx",
      "newdata",
      "new_data"
    ),
    advice(
      "Give `data`, `subset` and `na.action` when fitting a formula.",
      "data",
      "subset",
      "na.action"
    ),
    advice("Progress is `trace` in `pcr()` and `trace.it` in `ridge()`.", "trace", "trace.it"),
    advice("To keep no rows in a fit, use `drop_data()`.", "stripped", "model"),
    advice("`pca()` keeps its scores by `retx`.", "scores"),
    advice(
      "`pca()` takes rows, or `moments()` of them, which may be weighted.",
      "covmat",
      "weights",
      "row.w"
    ),
    advice("Set contrasts on the factor itself, with `contrasts()` or `C()`.", "contrasts"),
    advice(
      "It is for PLS or the lasso: use pls or glmnet for those.",
      "Y.add",
      "gamma",
      "relax",
      "alpha"
    ),
    advice("Set threads with `options(pcridge.threads)`.", "parallel"),
    advice(
      "Only `ridge()` has it.",
      "lower.limits",
      "upper.limits",
      "penalty.factor",
      "exclude",
      "keep",
      "grouped"
    ),
    advice(
      "Folds take `groups`, `stratify`, `nfolds` and `splits`.",
      "group",
      "strata",
      "v",
      "folds",
      "resamples"
    ),
    advice(
      "Residuals and fitted values are on the response's scale; `predict()` has other types.",
      "type"
    ),
    advice("Every coefficient is given, on the scale of the link.", "complete", "exponentiate"),
    advice("`loadings()` gives them.", "loadings"),
    advice("Put `offset()` in the formula.", "offset"),
    advice(
      "Only `coef()`, `predict()` and `deviance()` of a ridge fit take its rows again.",
      "x",
      "y",
      "exact"
    ),
    advice("Only `pcr()` has it.", "jackknife"),
    advice("Inside `coxph()`, write `survival::ridge()`.", "theta"),
    advice("Tied deaths follow `cox.ties`.", "ties"),
    advice(
      c(
        "`predict()` takes `interval`, `level` and `se.fit`;",
        "`tidy()` takes `conf.int` and `conf.level`."
      ),
      "interval",
      "se.fit",
      "level",
      "conf.int",
      "conf.level"
    )
  )
})

# R passes these to the method of each element when it prints a list.
printing_arguments <- c(
  "digits",
  "quote",
  "na.print",
  "print.gap",
  "right",
  "max",
  "width",
  "useSource"
)

# `values` in the order of the predictors. Names are those of predictors, or of terms, which cover
# all their columns. Without a `default`, each needs a value.
by_predictor <- function(values, design, name, default = NULL) {
  given <- names(values) %||% unlist(Filter(function(names) length(names) > 1L, dimnames(values)))
  wanted <- design$names
  in_place <- length(given) == design$p && all(given == wanted | !nzchar(given))
  if (is.null(given) || in_place || (!design$named && !any(given %in% wanted))) {
    check_length(length(values), design$p, name, "predictor")
    return(values)
  }
  if (!all(nzchar(given))) {
    abort(
      "`%s` names some of its values, and not in the predictors' order. Name all or none.",
      name
    )
  }
  given <- make.unique(given)
  terms <- design$blueprint$term_columns
  place <- match(make.unique(wanted), given)
  for (term in intersect(given, names(terms))) {
    place[terms[[term]][is.na(place[terms[[term]]])]] <- match(term, given)
  }
  unknown <- setdiff(given, c(make.unique(wanted), names(terms)))
  if (length(unknown) > 0L) {
    abort("`%s` names %s, but the predictors are %s.", name, ticked(unknown), ticked(wanted))
  }
  if (anyNA(place) && is.null(default)) {
    abort("`%s` has no value for %s.", name, ticked(wanted[is.na(place)]))
  }
  replace(unname(values[place]), is.na(place), default %||% NA)
}

# The columns of `values` in the order of the responses or classes, if they have their names.
by_response_name <- function(values, names, name) {
  given <- colnames(values)
  if (length(given) < 2L || anyDuplicated(given) > 0L || !any(given %in% names)) {
    return(values)
  }
  if (!setequal(given, names)) {
    abort("`%s` names %s, but the fit has %s.", name, ticked(given), ticked(names))
  }
  values[, names, drop = FALSE]
}

refuse_unused <- function(value, name, reason) {
  if (!is.null(value)) abort("`%s` is not used %s.", name, reason)
}
