# Shared by the scripts beside this one. Nothing here needs root or pandoc, or writes to the
# checkout.

# The first library that the user may write to, made if there is none.
user_library <- function() {
  writable <- .libPaths()[file.access(.libPaths(), 2L) == 0L]
  if (length(writable) > 0L) {
    return(writable[1L])
  }
  personal <- path.expand(strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1L]][1L])
  dir.create(personal, recursive = TRUE, showWarnings = FALSE)
  use_library(personal)
}

# Puts `folder` first, for this process and those that it starts.
use_library <- function(folder) {
  .libPaths(c(folder, .libPaths()))
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  folder
}

use_all_cores <- function() {
  if (!nzchar(Sys.getenv("MAKEFLAGS"))) {
    Sys.setenv(MAKEFLAGS = paste0("-j", min(8L, parallel::detectCores(), na.rm = TRUE)))
  }
}

# Installs only what is absent, or older than DESCRIPTION allows.
install_missing <- function(packages) {
  least <- c(Rcpp = "1.0.10", testthat = "3.1.5")
  lacks <- function(name) {
    !nzchar(system.file(package = name)) ||
      (name %in% names(least) && packageVersion(name) < least[[name]])
  }
  wanted <- Filter(lacks, packages)
  if (length(wanted) == 0L) {
    return(invisible())
  }
  if (is.null(getOption("repos")) || "@CRAN@" %in% getOption("repos")) {
    chooseCRANmirror(ind = 1L, local.only = TRUE)
  }
  use_all_cores()
  # testthat needs fs, which needs the system's libuv headers, or cmake to build its own.
  if (nzchar(Sys.which("cmake"))) {
    Sys.setenv(USE_BUNDLED_LIBUV = "1")
  }
  message("Installing ", toString(wanted))
  logs <- new_folder()
  install.packages(wanted, lib = user_library(), quiet = TRUE, keep_outputs = logs)
  failed <- Filter(lacks, wanted)
  if (length(failed) > 0L) {
    stop_with_logs(paste("Could not install", toString(failed)), dir(logs, full.names = TRUE))
  }
}

# Every package in DESCRIPTION that does not come with R.
declared_packages <- function(root) {
  fields <- read.dcf(file.path(root, "DESCRIPTION"), c("Imports", "LinkingTo", "Suggests"))
  names <- trimws(sub("[(].*", "", unlist(strsplit(fields, ","))))
  setdiff(names, rownames(installed.packages(priority = "base")))
}

stop_with_logs <- function(what, logs) {
  writeLines(as.character(unlist(lapply(logs, readLines))), stderr())
  stop(what, ".", call. = FALSE)
}

# Shows one line for the step, and R's output only if it fails.
run_r <- function(step, ...) {
  message(step)
  log <- tempfile()
  if (system2(file.path(R.home("bin"), "R"), c(...), stdout = log, stderr = log) != 0L) {
    stop_with_logs(paste("R", paste(...), "failed"), log)
  }
}

# Builds the checkout at `root` elsewhere, without vignettes, and gives the tarball.
build_checkout <- function(root) {
  root <- normalizePath(root)
  old <- setwd(new_folder())
  on.exit(setwd(old))
  run_r("Building pcridge", "CMD", "build", "--no-build-vignettes", "--no-manual", shQuote(root))
  normalizePath(Sys.glob("pcridge_*.tar.gz"))
}

install_checkout <- function(root, library = use_library(new_folder())) {
  install_missing(c("Rcpp", "RcppEigen", "parallelly", "codetools"))
  use_all_cores()
  tarball <- build_checkout(root)
  run_r(
    "Compiling and installing it, which takes a few minutes",
    "CMD",
    "INSTALL",
    paste0("--library=", shQuote(library)),
    shQuote(tarball)
  )
}

new_folder <- function() {
  folder <- tempfile("pcridge")
  dir.create(folder)
  folder
}

# Runs a copy of the tests against the installed package, and fails if any does.
run_tests <- function(root, filter = NULL) {
  copy <- new_folder()
  file.copy(file.path(root, "tests", "testthat"), copy, recursive = TRUE)
  Sys.setenv(NOT_CRAN = "true")
  results <- as.data.frame(testthat::test_dir(
    file.path(copy, "testthat"),
    filter = filter,
    reporter = "summary",
    stop_on_failure = FALSE,
    package = "pcridge",
    load_package = "installed"
  ))
  failed <- sum(results$failed) + sum(results$error) + sum(results$warning)
  cat(
    sum(results$passed),
    " passed, ",
    failed,
    " failed, ",
    sum(results$skipped),
    " skipped\n",
    sep = ""
  )
  if (failed > 0L) quit(status = 1L)
}
