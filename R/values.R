# Values as people hold them: in classes that hide their meaning, as text, or in units.

# 64-bit integers become doubles, and a value that its class calls missing becomes NA.
plain_values <- function(values) {
  if (inherits(values, "integer64")) {
    require_package("bit64", "A column of 64-bit integers")
    shape <- attributes(values)[intersect(c("names", "dim", "dimnames"), names(attributes(values)))]
    return(`attributes<-`(as.double(values), shape))
  }
  if (inherits(values, "haven_labelled")) {
    if (inherits(values, "haven_labelled_spss")) {
      require_package("haven", "A column with SPSS's missing values")
    }
    return(replace(c(unclass(values)), is.na(values), NA))
  }
  if (inherits(values, "Timespan")) {
    return(as.difftime(as.numeric(values), units = "secs")) # Of lubridate.
  }
  values
}

# What terms and expressions see. Labels stay, for `haven::as_factor()`, and so do identifiers with
# more digits than a double holds.
for_terms <- function(values) {
  if (inherits(values, "integer64") && !has_many_digits(values)) {
    return(plain_values(values))
  }
  if (inherits(values, "haven_labelled_spss")) {
    values[is.na(plain_values(values))] <- NA
  }
  values
}

has_many_digits <- function(integers) {
  require_package("bit64", "A column of 64-bit integers")
  any(abs(integers) > 2^53, na.rm = TRUE)
}

# Applies `convert` to the columns of `data`, and to any of the `variables` that it leaves to
# `enclosure`.
plain_columns <- function(
  data,
  convert = plain_values,
  variables = character(),
  enclosure = emptyenv()
) {
  is_disguised <- function(values) inherits(values, c("integer64", "haven_labelled", "Timespan"))
  if (is.environment(data)) {
    enclosure <- data
  } else if (length(data) > 0L) {
    suspects <- which(!are_bare_numbers(data))
    for (j in suspects[vapply(unclass(data)[suspects], is_disguised, NA)]) {
      data[[j]] <- convert(data[[j]])
    }
    variables <- setdiff(variables, names(data))
  }
  outside <- Filter(
    is_disguised,
    mget(variables, enclosure, ifnotfound = list(NULL), inherits = TRUE)
  )
  if (length(outside) == 0L) {
    return(data)
  }
  outside <- lapply(outside, convert)
  if (is.environment(data)) list2env(outside, parent = data) else c(data, outside)
}

# Arrow's tables and file-backed matrices keep their values outside R.
refuse_environment <- function(value, name) {
  if (is.object(value) && is.environment(value)) {
    abort(
      c(
        "`%s` is of class %s, whose values are held outside R. Read it in, as with",
        "`as.data.frame()`, or give it to `moments()` with a formula."
      ),
      name,
      quoted(class(value)[1L])
    )
  }
}

# The unit of each column that counts time. Its numbers mean nothing without it.
time_units <- function(columns) {
  columns <- unclass(columns)[!are_bare_numbers(columns)]
  units <- lapply(columns, function(values) {
    if (inherits(values, c("difftime", "Timespan"))) {
      units(plain_values(values))
    } else if (inherits(values, c("Date", "POSIXct"))) {
      if (inherits(values, "Date")) "Date" else "POSIXct"
    }
  })
  units[lengths(units) > 0L]
}

describe_unit <- function(unit) {
  if (is.null(unit)) {
    "a plain number"
  } else if (unit %in% c("Date", "POSIXct")) {
    paste("a", unit)
  } else {
    paste("in", unit)
  }
}

# Converts the durations among `columns` to the fit's `units`, and refuses other kinds of time. A
# plain number is taken to be in the fit's units already.
in_fitted_units <- function(columns, units, used = names(columns)) {
  found <- if (!is.null(units)) time_units(columns)
  for (name in intersect(names(found), used)) {
    if (identical(found[[name]], units[[name]])) {
      next
    }
    if (is.null(units[[name]]) || any(c(found[[name]], units[[name]]) %in% c("Date", "POSIXct"))) {
      abort(
        "`%s` is %s, but was %s in the fit. Convert it.",
        name,
        describe_unit(found[[name]]),
        describe_unit(units[[name]])
      )
    }
    columns[[name]] <- as.difftime(
      as.double(plain_values(columns[[name]]), units = units[[name]]),
      units = units[[name]]
    )
  }
  columns
}

# Text that does not depend on the other labels, or on how the numbers among them are stored.
label_text <- function(labels) {
  if (is.double(labels) && !inherits(labels, "Date")) {
    labels <- as.double(labels)
    ifelse(labels == round(labels), sprintf("%.0f", labels + 0), sprintf("%.15g", labels))
  } else {
    text <- as.character(labels)
    short <- grep("^-?[0-9.]+e[+][0-9]+$", text)
    replace(text, short, label_text(as.numeric(text[short])))
  }
}

# As `match()`, where R may have written the same number as "1e+05" and as "100000".
match_levels <- function(text, levels) {
  codes <- match(text, levels)
  unmatched <- which(is.na(codes) & !is.na(text))
  replace(
    codes,
    unmatched,
    if (length(unmatched) > 0L) match(label_text(text[unmatched]), label_text(levels)) else 0L
  )
}

# Text that is mostly numbers, by its rows or by its values, would get a dummy variable for each.
check_not_numbers <- function(values, name) {
  text <- trimws(as.character(values[!is.na(values)]))
  distinct <- unique(text)
  plain <- !is.na(suppressWarnings(as.numeric(distinct)))
  numeric <- plain | grepl("^[-+]?[0-9][0-9.,' ]*([eE][-+]?[0-9]+)? ?%?$", distinct)
  blank <- grepl(
    "^([[:punct:]]*|#?n[/.]?[ad][.]?|null|none|missing|unknown)$",
    distinct,
    ignore.case = TRUE
  )
  mostly <- any(numeric) &&
    (mean(numeric[!blank]) > 0.5 || mean(numeric[match(text, distinct)]) > 0.5)
  # A factor of chromosomes, or of counts up to "12+", is meant as it is.
  codes <- !any(blank) && all(grepl("^[0-9]+$", distinct[numeric]))
  deliberate <- is.factor(values) &&
    (all(plain) || length(distinct) <= min(if (!codes) 10, length(text) / 2))
  if (mostly && !deliberate) {
    abort(
      c(
        "`%s` holds numbers stored as text, such as %s. Convert it to numbers (`dec` and",
        "`na.strings` help when reading a file), or with `factor()` if these are categories."
      ),
      name,
      quoted(c(distinct[!plain], distinct)[1L])
    )
  }
}

# Names and identifiers would get a dummy variable for nearly each row.
check_not_identifiers <- function(values, name) {
  least_distinct <- 5L
  counts <- tabulate(match(values, unique(values[!is.na(values)])))
  if (length(counts) >= least_distinct && 2 * sum(counts == 1L) > sum(counts)) {
    abort(
      c(
        "`%s` looks like names or identifiers: it has %s in %s. Leave it out or",
        "make it the row names, or use `factor()` if these are categories."
      ),
      name,
      counted(length(counts), "value"),
      counted(sum(counts), "row")
    )
  }
}

# A file that was read with the wrong separator has a single column.
describe_lone_column <- function(data, name) {
  if (is.data.frame(data) && length(data) == 1L && NCOL(data[[1L]]) == 1L) {
    fill_in(
      " `%s` has one column, %s. If it was read from a file, check the separator (`sep`).",
      name,
      ticked(names(data))
    )
  }
}

check_separated <- function(data, name) {
  hint <- describe_lone_column(data, name)
  if (
    !is.null(hint) && !is.numeric(data[[1L]]) && nrow(data) > 0L && all(grepl("[;\t|]", data[[1L]]))
  ) {
    abort("The values are not separated.%s", hint)
  }
}
