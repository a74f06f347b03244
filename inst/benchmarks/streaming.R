cat("\nStreaming generated rows of 100 columns\n")
figures <- in_new_process(bquote({
  rows <- 100000L
  pool <- factor_data(rows, 100L)$x
  slopes <- rnorm(100L) / 10
  generating <- 0
  # Drawing every number afresh would take far longer than fitting, so each part mixes two
  # shuffles of one pool, and draws its own noise.
  read <- function(part) {
    started <- proc.time()[["elapsed"]]
    order <- sample.int(rows)
    x <- lapply(seq_len(100L), function(j) pool[, j] + pool[order, j])
    y <- Reduce(function(sum, j) sum + slopes[j] * x[[j]], seq_len(100L), rnorm(rows))
    generating <<- generating + proc.time()[["elapsed"]] - started
    list2DF(setNames(c(list(y), x), c("y", paste0("x", seq_len(100L)))))
  }
  per_second <- function(parts, run) {
    generating <<- 0
    parts * rows / (system.time(run(parts))[["elapsed"]] - generating)
  }
  ours <- per_second(400L, function(parts) {
    total <- NULL
    for (part in seq_len(parts)) {
      total <- c(pcridge::moments(y ~ ., read(part)), total)
    }
    cv <<- pcridge::cv.ridge(total)
  })
  peak <- resident_bytes("VmHWM")
  # The noise has unit variance, and 40 million rows pin the slopes down.
  stopifnot(
    nobs(cv) == 4e7,
    abs(min(cv$cvm) - 1) < 2e-3,
    max(abs(coef(cv, s = 0)[-1L] - slopes)) < 2e-3
  )
  formula <- reformulate(paste0("x", seq_len(100L)), "y")
  theirs <- per_second(10L, function(parts) {
    fit <- biglm::biglm(formula, read(1L))
    for (part in seq_len(parts)[-1L]) {
      fit <- update(fit, read(part))
    }
  })
  c(ours, theirs, peak)
}))
report("moments() and cv.ridge() on 40 million rows", figures[1L] / 1e6, "million rows/s")
report("biglm() on 1 million rows, without validation", figures[2L] / 1e6, "million rows/s")
report("peak memory of the process", figures[3L] / 1e9, "GB")

if (nzchar(system.file(package = "arrow"))) {
  folder <- tempfile()
  dir.create(folder)
  # Ten row groups of a million rows, in one file.
  in_new_process(bquote({
    rows <- list2DF(c(list(y = numeric(1e6)), as.data.frame(matrix(rnorm(5e7), 1e6))))
    rows$y <- rows$V1 - rows$V50
    table <- do.call(arrow::concat_tables, rep(list(arrow::arrow_table(rows)), 10L))
    file <- file.path(.(folder), "rows.parquet")
    arrow::write_parquet(table, file, 1e6, compression = "uncompressed", use_dictionary = FALSE)
    NULL
  }))
  figures <- in_new_process(bquote({
    seconds <- system.time(total <- pcridge::moments(y ~ ., arrow::open_dataset(.(folder))))
    slopes <- coef(pcridge::ridge(total, lambda = 0))
    stopifnot(nobs(total) == 1e7, max(abs(slopes - c(0, 1, numeric(48L), -1))) < 1e-8)
    c(seconds[["elapsed"]], resident_bytes("VmHWM"))
  }))
  size <- sum(file.size(dir(folder, full.names = TRUE)))
  unlink(folder, TRUE)
  report(sprintf("moments() of a Parquet data set of %.1f GB", size / 1e9), figures[1L], "s")
  report("peak memory of that process", figures[2L] / 1e9, "GB")
}
