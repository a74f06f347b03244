# This process's share of the machine.

machine <- new.env(parent = emptyenv())

thread_variables <- c(
  "OMP_NUM_THREADS",
  "SLURM_CPUS_PER_TASK",
  "SLURM_CPUS_ON_NODE",
  "_R_CHECK_LIMIT_CORES_"
)

# Counting takes longer than a small fit, so the answer is kept for a few seconds, or until a
# setting that scripts commonly change has changed.
thread_share <- function() {
  kept_seconds <- 10
  key <- list(
    Sys.getpid(),
    getOption("mc.cores"),
    Sys.getenv(thread_variables, names = FALSE),
    unclass(Sys.time()) %/% kept_seconds
  )
  if (!identical(key, machine$threads_key)) {
    machine$threads <- count_threads()
    machine$threads_key <- key
  }
  machine$threads
}

# parallelly knows affinity, cgroups, job schedulers and `mc.cores`, which future's workers set.
count_threads <- function(command = commandArgs()) {
  is_worker <- any(grepl("parallel:::.workRSOCK|mirai::daemon\\(", command))
  if (is_worker || parallelly::isForkedChild()) {
    return(1L)
  }
  # The first of a list is for the outermost level. parallelly may read Slurm's only once.
  asked <- Sys.getenv(c("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK"))
  asked <- strtoi(sub(",.*", "", trimws(asked)), 10L)
  as.integer(min(parallelly::availableCores(), asked[asked > 0L], na.rm = TRUE))
}

# The least memory limit of the process's control group and those above it, in either version.
cgroup_memory <- function(membership = "/proc/self/cgroup", root = "/sys/fs/cgroup") {
  lines <- if (file.exists(membership)) readLines(membership)
  limits <- function(controller, folder, file) {
    prefix <- paste0("^[0-9]+:", controller, ":")
    groups <- unlist(strsplit(
      sub(prefix, "", grep(prefix, lines, value = TRUE)),
      "/",
      fixed = TRUE
    ))
    files <- file.path(Reduce(file.path, groups, folder, accumulate = TRUE), file)
    unlist(lapply(files[file.access(files, 4L) == 0L], readLines))
  }
  found <- c(
    limits("", root, "memory.max"),
    limits("memory", file.path(root, "memory"), "memory.limit_in_bytes")
  )
  min(as.numeric(grep("^[0-9]+$", found, value = TRUE)), Inf)
}

# The user's options, for another process to work under.
own_options <- function() {
  names <- c("pcridge.threads", "pcridge.memory", "pcridge.vector_bits")
  lapply(stats::setNames(nm = names), getOption)
}
