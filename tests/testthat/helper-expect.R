# The largest relative error of any column, taking `actual` in the shape of `expected`.
relative_error <- function(actual, expected) {
  stopifnot(length(actual) == length(expected), length(expected) > 0)
  expected <- matrix(as.numeric(expected), NROW(expected))
  size <- pmax(apply(abs(expected), 2, max), .Machine$double.xmin)
  max(apply(abs(as.numeric(actual) - expected), 2, max) / size)
}

expect_close <- function(actual, expected, tolerance = 1e-8) {
  label <- paste("the relative error of", deparse1(substitute(actual)))
  testthat::expect_lte(relative_error(actual, expected), tolerance, label = label)
}

expect_close_up_to_sign <- function(actual, expected, tolerance = 1e-8) {
  signs <- sign(colSums(unclass(actual) * unclass(expected)))
  expect_close(sweep(unclass(actual), 2, signs, `*`), expected, tolerance)
}

# Every call in the braces must signal a condition of `class`. The messages are pinned in a layout
# of our own, since testthat's differs between its versions.
expect_pinned <- function(calls, class = "pcridge_error") {
  frame <- parent.frame()
  calls <- substitute(calls)
  calls <- if (identical(calls[[1]], quote(`{`))) as.list(calls)[-1] else list(calls)
  messages <- vapply(
    calls,
    function(call) {
      conditionMessage(testthat::expect_condition(eval(call, frame), class = class))
    },
    ""
  )
  testthat::expect_snapshot_output(writeLines(paste0(
    vapply(calls, deparse1, ""),
    "\n  ",
    messages
  )))
}

# In the oracles' layout.
pcr_coefficients <- function(fit, ncomp = seq_len(fit$ncomp)) {
  values <- coef(fit, ncomp = ncomp, intercept = TRUE, units = "original")
  matrix(values, nrow(values))
}

ridge_coefficients <- function(fit, s = NULL) {
  values <- coef(fit, s = s)
  if (is.list(values)) matrix(do.call(rbind, values), nrow(values[[1]])) else values
}

# Runs lines of R in a new process, and gives what they print.
run_in_new_process <- function(...) {
  testthat::skip_if(length(dir(system.file("libs", package = "pcridge"))) == 0, "not installed")
  script <- withr::local_tempfile(lines = c(...), fileext = ".R")
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = "")
  system2(
    file.path(R.home("bin"), "Rscript"),
    c("--vanilla", shQuote(script)),
    stdout = TRUE,
    stderr = TRUE
  )
}

local_null_device <- function(frame = parent.frame()) {
  grDevices::pdf(NULL)
  withr::defer(grDevices::dev.off(), frame)
}

# Sparse draws leave some columns empty.
with_constants <- function(code) {
  withCallingHandlers(code, warning = function(warning) {
    if (startsWith(conditionMessage(warning), "Constant in")) invokeRestart("muffleWarning")
  })
}

threads_used <- function(...) run_core(core_threads)

# For tests of so much arithmetic that an emulated processor takes many minutes over each.
skip_if_emulated <- function() {
  testthat::skip_if(Sys.getenv("PCRIDGE_EMULATED") == "true", "too slow under emulation")
}
