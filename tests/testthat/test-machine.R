local_whole_machine <- function(frame = parent.frame()) {
  withr::local_options(pcridge.threads = NULL, mc.cores = NULL, .local_envir = frame)
  names <- c(thread_variables, "OMP_THREAD_LIMIT")
  withr::local_envvar(stats::setNames(rep(NA, length(names)), names), .local_envir = frame)
}

test_that("the default threads are the process's share, and follow changes to it", {
  local_whole_machine()
  all <- threads_used()
  expect_equal(all, unname(parallelly::availableCores()))
  expect_identical(withr::with_options(list(mc.cores = 1L), threads_used()), 1)
  for (setting in list(
    c(OMP_NUM_THREADS = "1"),
    c(OMP_NUM_THREADS = " 1,4"),
    c(SLURM_CPUS_PER_TASK = "1")
  )) {
    expect_identical(withr::with_envvar(setting, threads_used()), 1)
  }
  for (ignored in c("0", "many")) {
    expect_identical(withr::with_envvar(c(OMP_NUM_THREADS = ignored), threads_used()), all)
  }
  expect_identical(withr::with_options(list(mc.cores = 1L, pcridge.threads = 3), threads_used()), 3)
  expect_identical(count_threads(c("R", "-e", "mirai::daemon(\"ipc://a\")")), 1L)
})

test_that("counting the cores leaves the generator alone", {
  local_whole_machine()
  output <- run_in_new_process(
    "set.seed(1); seed <- .Random.seed; invisible(pcridge:::thread_share())",
    "cat(identical(seed, .Random.seed))"
  )
  expect_identical(output, "TRUE")
})

test_that("the environment caps even the option", {
  withr::local_options(pcridge.threads = 5)
  threads <- function(openmp, check) {
    withr::local_envvar(OMP_THREAD_LIMIT = openmp, `_R_CHECK_LIMIT_CORES_` = check)
    threads_used()
  }
  expect_identical(threads(NA, NA), 5)
  expect_identical(threads("1", NA), 1)
  expect_identical(threads("3", "FALSE"), 3)
  expect_identical(threads("many", "TRUE"), 2)
})

test_that("a forked child that loads the package itself takes one thread", {
  skip_on_os("windows")
  local_whole_machine()
  output <- run_in_new_process(
    "used <- function(i) pcridge:::run_core(pcridge:::core_threads)",
    "cat(unlist(parallel::mclapply(1:2, used, mc.cores = 2)))"
  )
  expect_identical(output, "1 1")
})

test_that("workers take one thread, and those of `moments()` the user's options", {
  skip_on_cran()
  skip_if_not_installed("future")
  local_whole_machine()
  output <- run_in_new_process(
    "future::plan('multisession', workers = 2)",
    "used <- function() pcridge:::run_core(pcridge:::core_threads)",
    "read <- function(i) data.frame(x = i + 1:9, y = sin(1:9) * getOption('pcridge.memory'))",
    "cat(future::value(future::future(used())), '')",
    "options(pcridge.memory = 1e9)",
    "cat(nobs(pcridge::moments(y ~ x, 1:2, read = read)), '')",
    "cat(future::value(future::future(is.null(getOption('pcridge.memory')))))"
  )
  expect_identical(output, "1 18 TRUE")
})

test_that("the memory limit is the least of the control groups above the process", {
  root <- withr::local_tempdir()
  limit <- function(groups, ...) {
    unlink(dir(root, full.names = TRUE), recursive = TRUE)
    files <- c(membership = paste(groups, collapse = "\n"), ...)
    for (name in names(files)) {
      dir.create(dirname(file.path(root, name)), showWarnings = FALSE, recursive = TRUE)
      writeLines(files[[name]], file.path(root, name))
    }
    cgroup_memory(file.path(root, "membership"), root)
  }
  expect_identical(
    limit("0::/job/step", "job/memory.max" = "4000", "job/step/memory.max" = "max"),
    4000
  )
  # A container sees its own group as the root.
  expect_identical(limit("0::/docker/a", "memory.max" = "5000"), 5000)
  expect_identical(
    limit(
      c("5:cpu:/b", "4:memory:/a", "0::/"),
      "memory/memory.limit_in_bytes" = "9223372036854771712",
      "memory/a/memory.limit_in_bytes" = "6000",
      "memory/b/memory.limit_in_bytes" = "1"
    ),
    6000
  )
  expect_identical(limit("0::/"), Inf)
  expect_identical(cgroup_memory(file.path(root, "none"), file.path(root, "none")), Inf)

  found <- machine$memory
  withr::defer(machine$memory <- found)
  machine$memory <- 1e6
  expect_error(pcr(diag(400), 1:400), "the memory limit is 0.001 GB")
})

test_that("a time limit gives an error, and leaves R usable", {
  skip_on_cran()
  d <- simulate_data(20000, 30)
  validated <- pcr(d$x, d$y, 4, foldid = d$foldid)
  within_limit <- function(code) {
    setTimeLimit(elapsed = 0.5)
    on.exit(setTimeLimit())
    tryCatch(code, error = conditionMessage)
  }
  # Unlimited, these would run for hours.
  expect_match(within_limit(ridge(d$x, d$y > 0, "binomial", validation = "LOO")), "time limit")
  expect_match(within_limit(selectNcomp(validated, nperm = 1e8)), "time limit")
  expect_identical(pcr(d$x, d$y, 4, foldid = d$foldid)$validation, validated$validation)
})
