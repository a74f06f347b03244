# An estimate of the gain from 16 cores, which this machine need not have. The call runs on one
# thread while the core times each task of each parallel loop, and the tasks are then dealt to
# imagined cores. It leaves out contention for memory, so it is an upper estimate.
estimate_cores <- function(task, input, run, cores = 16L, waking = 1e-5) {
  run()
  loops <- vector("list", 1e5)
  count <- 0L
  old <- options(pcridge.time_loop = function(seconds) {
    count <<- count + 1L
    loops[[count]] <<- seconds
  })
  on.exit(options(old))
  invisible(gc())
  started <- Sys.time()
  run()
  total <- as.numeric(Sys.time()) - as.numeric(started)
  loops <- loops[seq_len(count)]
  work <- vapply(loops, sum, 0)
  deal <- function(seconds) {
    busy <- numeric(cores)
    for (one in seconds) {
      idlest <- which.min(busy)
      busy[idlest] <- busy[idlest] + one
    }
    max(busy) + waking
  }
  serial <- total - sum(work)
  row <- data.frame(
    task,
    input,
    seconds = total,
    serial_share = serial / total,
    tasks = sum(work) / sum(work / lengths(loops)),
    gain = total / (serial + sum(vapply(loops, deal, 0)))
  )
  cat(do.call(sprintf, c("%-26s %-22s %7.2f s %6.3f serial %6.1f tasks %5.1f times\n", row)))
  record("cores", row)
}

cat("\nThe share of time on one thread, the tasks in a typical loop, and the gain from 16 cores\n")
estimate_fits <- function(d, input, tasks) {
  calls <- list(
    cv.ridge = function() cv.ridge(d$x, d$y),
    "pcr, CV" = function() pcr(d$x, d$y, 20L, scale = TRUE, validation = "CV"),
    binomial = function() ridge(d$x, d$binomial, "binomial"),
    "binomial, CV" = function() cv.ridge(d$x, d$binomial, family = "binomial"),
    multinomial = function() ridge(d$x, d$multinomial, "multinomial"),
    "ridge, LOO" = function() ridge(d$x, d$y, validation = "LOO"),
    pca = function() pca(d$x, rank. = 20L)
  )
  for (task in tasks[grepl(settings$only, paste(tasks, input))]) {
    estimate_cores(task, input, calls[[task]])
  }
}
estimate_fits(factor_data(1e6, 100), "1,000,000 x 100", c("cv.ridge", "pcr, CV"))
estimate_fits(factor_data(1e5, 500), "100,000 x 500", c("cv.ridge", "pcr, CV", "pca"))
estimate_fits(factor_data(200, 2e5), "200 x 200,000", c("cv.ridge", "pcr, CV"))
estimate_fits(chain_data(2000L, 2000L), "chain 2,000 x 2,000", c("cv.ridge", "pcr, CV"))
estimate_fits(
  chain_data(10000L, 500L),
  "chain 10,000 x 500",
  c("binomial", "binomial, CV", "ridge, LOO")
)
estimate_fits(class_data(), "20 classes", "multinomial")
estimate_fits(genotype_data(), "genotypes", c("cv.ridge", "pca"))
estimate_fits(text_data(), "word counts", c("cv.ridge", "binomial", "pca"))
