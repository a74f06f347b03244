# Calls `entry` of the C++ core with the user's settings and, if the call runs long, a progress bar.
run_core <- function(entry, ..., trace = FALSE) {
  bar <- if (trace) new_progress_bar()
  on.exit(if (!is.null(bar)) close(bar))
  polls <- 0L
  # The core polls about twenty times a second.
  progress <- function(done) {
    polls <<- polls + 1L
    if (is.null(bar) && polls > 40L && interactive()) {
      bar <<- new_progress_bar()
    }
    if (!is.null(bar)) utils::setTxtProgressBar(bar, done)
  }
  settings <- core_settings(progress)
  # Only R's own thread may call R.
  if ("pcridge_calls_r" %in% unlist(lapply(list(...), oldClass))) {
    settings$threads <- function() 1L
  }
  results <- entry(..., settings)
  if (is.list(results) && !is.null(results$failure)) {
    abort("%s", results$failure, class = "pcridge_error_core")
  }
  if (!is.null(bar)) {
    utils::setTxtProgressBar(bar, 1)
  }
  results
}

new_progress_bar <- function() utils::txtProgressBar(style = 3L, file = stderr())

# Holds what R is about to allocate to the core's limit.
check_memory <- function(doubles, purpose) {
  if (doubles > 1e5) run_core(core_require_memory, doubles, purpose)
}

core_settings <- function(progress) {
  threads <- getOption("pcridge.threads")
  if (!is.null(threads)) {
    threads <- check_count(threads, "options(pcridge.threads)")
  }
  memory <- getOption("pcridge.memory")
  bits <- getOption("pcridge.vector_bits")
  list(
    threads = function() threads %||% thread_share(),
    # Zero stands for the machine's memory, or this process's share if that is less.
    memory = if (is.null(memory)) {
      0
    } else {
      check_non_negative(memory, "options(pcridge.memory)", FALSE)[1L]
    },
    memory_share = machine$memory,
    vector_bits = if (is.null(bits)) 512L else check_count(bits, "options(pcridge.vector_bits)"),
    progress = progress,
    time_loop = getOption("pcridge.time_loop") # For the benchmark's estimate of many cores.
  )
}

# What the core reads of a design. This is also where the values of `x` are checked, since the
# survey has to read them all.
core_data <- function(design, centre, y = design$y) {
  frame <- run_core(core_survey, design$x, centre)
  if (anyNA(frame$unit)) {
    refuse_column(design, which(is.na(frame$unit))[1L], design$x_name)
  }
  removed <- if (centre) design$x_origin
  if (!is.null(removed)) {
    # A fit stores the sum of the two, which must not round.
    frame$origin <- (frame$origin + removed) - removed
  }
  data <- list(
    x = design$x,
    frame = frame,
    y = y,
    weights = design$weights %||% rep(1, NROW(y)),
    removed = removed %||% numeric()
  )
  data$times <- design$times
  data
}

warn_of_constants <- function(scaling, names) {
  if (length(scaling$constant) == 0L) {
    return(invisible())
  }
  constant <- scaling$constant[!names[scaling$constant] %in% "(Intercept)"]
  if (length(constant) > 0L) {
    labels <- ifelse(
      nzchar(names[constant]),
      paste0("`", names[constant], "`"),
      paste("column", constant)
    )
    warn("Constant in `x`, and so given no weight: %s.", enumerate(labels))
  }
}

# (x - origin) slopes + at_origin, with NA for each row that holds one.
predict_linear <- function(new, origin, slopes, at_origin) {
  predictions <- run_core(core_predict, new$x, origin, slopes, at_origin)
  if (length(slopes) > 0L && !is.finite(sum(predictions[, 1L]))) {
    predictions[incomplete_rows(new, predictions[, 1L]), ] <- NA_real_
  }
  predictions
}

# The new rows whose `results` are not finite. An infinite predictor is an error.
incomplete_rows <- function(new, results) {
  incomplete <- which(!is.finite(results))
  infinite <- which(is.infinite(as_dense_matrix(take_rows(new$x, incomplete))), arr.ind = TRUE)
  if (nrow(infinite) > 0L) {
    refuse_column(new, infinite[1L, 2L], new$x_name, is.infinite)
  }
  incomplete
}
