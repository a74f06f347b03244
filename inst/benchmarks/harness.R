# The median seconds of `run()`, over as many calls as fit in `budget`, and its last value. The
# first call may load and compile code, so it counts only if it is too slow to repeat.
time_call <- function(run, budget) {
  # OpenBLAS's threads keep spinning for a moment after the call before.
  Sys.sleep(0.1)
  invisible(gc())
  seconds <- numeric()
  while (sum(seconds) < 4 * budget && (sum(seconds[-1L]) < budget || length(seconds) < 4L)) {
    started <- Sys.time()
    value <- run()
    seconds <- c(seconds, as.numeric(Sys.time()) - as.numeric(started))
  }
  list(seconds = median(if (length(seconds) > 1L) seconds[-1L] else seconds), value = value)
}

# Stops a peer after so many seconds, where processes can be forked.
at_most <- function(seconds, run) {
  if (.Platform$OS.type != "unix") {
    return(run())
  }
  job <- parallel::mcparallel(is.null(run()))
  if (is.null(parallel::mccollect(job, wait = FALSE, timeout = seconds))) {
    tools::pskill(job$pid)
    suppressWarnings(parallel::mccollect(job))
  }
}

# One row of the table. `peers` are named functions, of which the fastest counts. `check` takes our
# result and gives its relative error against an oracle.
race <- function(task, input, ours, peers, check, target = 2) {
  if (!grepl(settings$only, paste(task, input))) {
    return(invisible())
  }
  timed <- time_call(ours, settings$budget)
  error <- check(timed$value)
  if (!isTRUE(error <= 1e-8)) {
    stop(task, " on ", input, " is wrong: its relative error is ", error)
  }
  timed$value <- NULL
  peer <- vapply(peers, function(run) time_call(run, settings$budget)$seconds, 0)
  # Where the peer takes under 2 ms, matching it is enough.
  if (min(peer) < 0.002) {
    target <- min(target, 1)
  }
  row <- data.frame(
    section = current$section,
    task,
    input,
    seconds = timed$seconds,
    peer = names(which.min(peer)),
    peer_seconds = min(peer),
    ratio = min(peer) / timed$seconds,
    target,
    error
  )
  cat(sprintf(
    "%-30s %-24s %9.5f %-10s %9.4f %7.3g %6.3g %s %8.0e\n",
    task,
    input,
    row$seconds,
    row$peer,
    row$peer_seconds,
    row$ratio,
    target,
    if (row$ratio >= target) "met   " else "MISSED",
    error
  ))
  record("speed", row)
}

tables <- new.env()
current <- new.env()

record <- function(name, row) tables[[name]] <- rbind(tables[[name]], row)

report <- function(what, value, unit) {
  cat(sprintf("%-64s %10.2f %s\n", what, value, unit))
  record("scaling", data.frame(what, value, unit))
}

heading <- function(title) {
  current$section <- title
  cat(sprintf(
    "\n%-55s %9s %-10s %9s %7s %6s %15s\n",
    title,
    "seconds",
    "peer",
    "seconds",
    "ratio",
    "target",
    "error"
  ))
}

describe_machine <- function() {
  about <- if (file.exists("/proc/cpuinfo")) readLines("/proc/cpuinfo")
  processor <- grep("^model name", about, value = TRUE)
  flags <- c("AVX-512" = "avx512dq", AVX2 = "avx2")
  peers <- intersect(
    c("pls", "glmnet", "MASS", "RSpectra", "cvLM", "biglm", "rrBLUP"),
    rownames(installed.packages())
  )
  c(
    processor = sub(".*: ", "", c(processor, Sys.info()[["machine"]])[1L]),
    instructions = c(names(Filter(function(flag) any(grepl(flag, about)), flags)), "128-bit")[1L],
    cores = parallel::detectCores(),
    R = format(getRversion()),
    BLAS = basename(extSoftVersion()[["BLAS"]]),
    vapply(peers, function(name) format(packageVersion(name)), "")
  )
}

shape_label <- function(x) paste(format(dim(x), big.mark = ",", trim = TRUE), collapse = " x ")

# Runs `code` in a new R process that has the workloads, and gives its value.
in_new_process <- function(code) {
  files <- tempfile(fileext = c(".R", ".rds"))
  writeLines(
    deparse(bquote({
      source(.(file.path(settings$folder, "workloads.R")))
      saveRDS(.(code), .(files[2L]))
    })),
    files[1L]
  )
  stopifnot(system2(file.path(R.home("bin"), "Rscript"), shQuote(files[1L])) == 0L)
  readRDS(files[2L])
}
