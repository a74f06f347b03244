# Fails unless two outputs of the driver agree to 1e-8.
read_results <- function(file) strsplit(trimws(readLines(file)), " ", fixed = TRUE)
results <- lapply(commandArgs(trailingOnly = TRUE), read_results)
stopifnot(length(results[[1L]]) > 2L, identical(lengths(results[[1L]]), lengths(results[[2L]])))
errors <- mapply(
  function(expected, found) {
    expected <- as.numeric(expected[-1L])
    max(abs(as.numeric(found[-1L]) - expected)) / max(abs(expected), .Machine$double.xmin)
  },
  results[[1L]],
  results[[2L]]
)
cat(length(errors), "results, whose largest relative difference is", signif(max(errors), 2L), "\n")
stopifnot(errors <= 1e-8)
