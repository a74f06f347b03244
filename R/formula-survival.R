# What a formula for survival times has beside its predictors: strata, and the coding of events.

is_call_to <- function(code, names) {
  is.call(code) && sub("^survival::", "", deparse1(code[[1L]])) %in% names
}

called_in <- function(code, names) intersect(names, setdiff(all.names(code), all.vars(code)))

# The `formula` without its `strata`, if its response is survival times.
survival_parts <- function(formula, data) {
  is_surv <- length(formula) == 3L &&
    (is_call_to(formula[[2L]], "Surv") ||
      (length(called_in(formula, c("strata", "cluster", "frailty"))) > 0L &&
        is_survival(eval(formula[[2L]], data, environment(formula)))))
  if (!is_surv) {
    return(list(formula = formula))
  }
  parts <- without_strata(formula[[3L]])
  check_survival_terms(parts$terms)
  formula[[3L]] <- parts$terms
  named <- if ("." %in% all.vars(formula)) {
    intersect(as.character(Filter(is.name, strata_arguments(parts$strata))), names(data))
  }
  for (name in setdiff(named, all.vars(formula))) {
    formula[[3L]] <- call("-", formula[[3L]], as.name(name))
  }
  list(formula = formula, strata = parts$strata)
}

# The `strata` that `terms` add, and the other `terms`, which are NULL if there are none.
without_strata <- function(terms) {
  if (is_call_to(terms, "strata")) {
    return(list(strata = list(terms)))
  }
  if (is_call_to(terms, "(")) {
    inner <- without_strata(terms[[2L]])
    return(list(terms = if (!is.null(inner$terms)) call("(", inner$terms), strata = inner$strata))
  }
  if (!is_call_to(terms, c("+", "-")) || length(terms) < 3L) {
    return(list(terms = terms))
  }
  left <- without_strata(terms[[2L]])
  right <- if (is_call_to(terms, "+")) without_strata(terms[[3L]])
  others <- if (is.null(right)) {
    call("-", left$terms %||% 1, terms[[3L]])
  } else {
    Reduce(function(first, second) call("+", first, second), c(left$terms, right$terms))
  }
  list(terms = others, strata = c(left$strata, right$strata))
}

strata_arguments <- function(strata) unlist(lapply(strata, function(call) as.list(call)[-1L]))

check_survival_terms <- function(terms) {
  if (is.null(terms)) {
    abort("The formula has strata, but no predictors.")
  }
  advice <- c(
    strata = "cannot be part of an interaction. Write `x:factor(g) + strata(g)`",
    cluster = "is not implemented. To hold rows out together, give `groups`",
    frailty = "is not implemented. Add the factor, and give it one of the `blocks`",
    tt = "is not implemented. Cut the follow-up into start-stop rows",
    pspline = "is not implemented. Use `splines::ns()`"
  )
  for (name in called_in(terms, names(advice))) {
    abort("`%s()` %s.", name, advice[[name]])
  }
}

# The `frame` with any survival times as a plain matrix, and what the `blueprint` keeps of them.
with_plain_survival <- function(frame, parts, data) {
  formula <- parts$formula
  if (length(formula) < 3L || !is.object(frame[[1L]]) || !is_survival(frame[[1L]])) {
    return(list(frame = frame))
  }
  strata <- lapply(parts$strata, evaluate_strata, data, environment(formula))
  frame[[1L]] <- plain_survival(frame[[1L]], names(frame)[1L], strata)
  events <- given_events(formula[[2L]], data, environment(formula))
  blueprint <- list(
    strata_calls = parts$strata,
    strata_levels = levels(frame[[1L]]),
    strata_learn = !all(vapply(
      strata_arguments(parts$strata),
      is_row_wise,
      NA,
      data,
      environment(formula)
    )),
    event_is_two = is.numeric(events) && any(events == 2, na.rm = TRUE)
  )
  list(frame = frame, blueprint = blueprint)
}

given_events <- function(response, data, enclosure) {
  if (is_call_to(response, "Surv")) {
    arguments <- match.call(survival::Surv, response)
    plain_values(eval(arguments$event %||% arguments$time2, data, enclosure))
  }
}

# The survival times of new rows. `Surv()` guesses whether 1 or 2 marks an event, and would take
# rows that are all censored for deaths.
new_survival <- function(y, blueprint, newdata, by_formula) {
  strata <- if (!is.null(blueprint$strata_calls)) strata_in(blueprint, newdata)
  y <- plain_survival(y, "newy", strata)
  if (!is.null(blueprint$strata_levels) && is.null(levels(y))) {
    abort("The fit has strata, so `newy` needs them too, from `glmnet::stratifySurv()`.")
  }
  if (by_formula && isTRUE(blueprint$event_is_two)) {
    terms <- blueprint$terms
    events <- given_events(terms[[2L]], as_data(newdata), environment(terms))
    if (!all(events %in% c(1, 2, NA))) {
      abort("The fit's events were coded 2, and the rest 1, but `newdata` has other codes.")
    }
    y[, "status"] <- events - 1
  }
  if (!any(y[, "status"] == 1, na.rm = TRUE)) {
    abort("The new rows have no event, so a Cox fit cannot be scored on them.")
  }
  y
}

strata_in <- function(blueprint, newdata) {
  newdata <- as_data(newdata, "newdata")
  if (isTRUE(blueprint$strata_learn)) {
    abort("The fit's strata depend on all its rows, so new rows have none. Fit with fixed cuts.")
  }
  used <- intersect(all.vars(as.expression(blueprint$strata_calls)), blueprint$by_row)
  require_variables(used, newdata, "newdata")
  lapply(blueprint$strata_calls, evaluate_strata, newdata, environment(blueprint$terms))
}

# Labels that do not depend on which other rows are there, as those of `strata()` do by padding.
evaluate_strata <- function(call, data, enclosure) {
  label <- function(..., na.group = FALSE, shortlabel, sep) {
    variables <- if (is.list(..1)) ..1 else list(...)
    stratum_of(lapply(variables, function(values) {
      values <- plain_values(values)
      if (na.group) replace(as.character(values), is.na(values), "NA") else values
    }))
  }
  eval(`[[<-`(call, 1L, label), data, enclosure)
}
