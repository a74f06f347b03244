summarise_part <- function(data, recipe) {
  if (length(data) == 0L) {
    return(NULL)
  }
  data <- as_data(data, "read()")
  enclosure <- environment(recipe$formula)
  # Whatever the workspace holds for each row belongs to other data.
  variables <- as.list(attr(lay_out_terms(recipe$formula, data)$terms, "variables"))[-1L]
  for (used in lapply(c(variables, recipe$expressions), variable_names)) {
    if (!any(used %in% names(data))) refuse_absent(used, data)
  }
  extras <- lapply(recipe$expressions, evaluate_row_argument, data, enclosure)
  if (!is.null(extras$subset) && !is.logical(extras$subset)) {
    abort("`subset` must be a condition on the columns: row numbers would count within each part.")
  }
  summarise_rows(data, recipe, extras[lengths(extras) > 0L])
}

refuse_absent <- function(names, data) {
  if (length(names) > 0L) {
    abort("The data lack %s.%s", ticked(names), describe_lone_column(data, "data"))
  }
}

naming_part <- function(label, code) {
  tryCatch(code, error = function(error) {
    kinds <- grep("^pcridge_error_", class(error), value = TRUE)
    abort("In %s: %s", label, conditionMessage(error), class = kinds)
  })
}

# Keeps one future for each worker under way, and merges in the parts' own order, so that neither
# the result nor the memory depends on which worker is faster.
summarise_parts <- function(parts, read, recipe) {
  require_package("future", "Reading parts")
  if (is.data.frame(parts)) {
    abort("With `read`, `data` must list the parts, but it is a data frame.")
  }
  labels <- paste(
    "part",
    if (is.character(parts)) paste0("\"", parts, "\"") else names(parts) %||% seq_along(parts)
  )
  seeds <- sample.int(.Machine$integer.max, length(parts))
  report <- if (requireNamespace("progressr", quietly = TRUE)) {
    progressr::progressor(length(parts))
  } else {
    invisible
  }
  recipe <- portable_recipe(recipe)
  ahead <- min(future::nbrOfWorkers(), 64L)
  futures <- vector("list", length(parts))
  summary <- NULL
  for (step in seq_len(length(parts) + ahead)) {
    due <- step - ahead
    if (due >= 1L) {
      summary <- naming_part(labels[due], merge_moments(summary, future::value(futures[[due]])))
      futures[due] <- list(NULL)
      report()
    }
    if (step <= length(parts)) {
      futures[[step]] <- naming_part(
        labels[step],
        start_part(parts[[step]], read, recipe, seeds[step])
      )
    }
  }
  summary
}

start_part <- function(part, read, recipe, seed) {
  summarise <- summarise_under
  settings <- own_options()
  future::future(summarise(settings, read(part), recipe), seed = seed, packages = recipe$packages)
}

summarise_under <- function(settings, data, recipe) {
  old <- options(settings)
  on.exit(options(old))
  summarise_part(data, recipe)
}

# Workers get the objects that the formula and the row expressions use, not their environment.
portable_recipe <- function(recipe) {
  used <- as.call(c(quote(list), as.list(recipe$formula)[-1L], recipe$expressions))
  found <- future::getGlobalsAndPackages(used, environment(recipe$formula))
  environment(recipe$formula) <- list2env(as.list(found$globals), parent = globalenv())
  recipe$packages <- found$packages
  recipe
}
