cv_seconds <- function(d, threads = NULL) {
  old <- options(pcridge.threads = threads)
  on.exit(options(old))
  c(
    cv.ridge = time_call(function() cv.ridge(d$x, d$y, lambda = grid), settings$budget)$seconds,
    pcr = time_call(
      function() pcr(d$x, d$y, 20L, scale = TRUE, validation = "CV"),
      settings$budget
    )$seconds
  )
}

report_ratio <- function(what, ratios) {
  for (model in names(ratios)) {
    report(paste0(what, ": ", model), ratios[[model]], "times")
  }
}

cat("\nThreads and growth, with 10-fold cross-validation\n")
for (shape in list(c(1e6, 100), c(100000, 500), c(200, 200000))) {
  d <- factor_data(shape[1L], shape[2L])
  large <- cv_seconds(d)
  report_ratio(
    paste("two threads over one,", shape_label(d$x)),
    cv_seconds(d, 1L) / cv_seconds(d, 2L)
  )
  tenth <- if (shape[2L] == 100) shape / c(10, 1) else shape / c(1, 10)
  report_ratio(
    paste("ten times the", if (shape[2L] == 100) "rows," else "columns,", "to", shape_label(d$x)),
    large / cv_seconds(factor_data(tenth[1L], tenth[2L]))
  )
}

d <- factor_data(2000, 100)
by_responses <- lapply(c(100, 1000), function(q) {
  cv_seconds(list(x = d$x, y = d$y + matrix(rnorm(2000 * q), 2000L)))
})
report_ratio("ten times the responses, to 1,000", by_responses[[2L]] / by_responses[[1L]])

cat("\nThe tall reduction\n")
d <- factor_data(100000, 500)
square <- matrix(rnorm(2000^2), 2000L)
report(
  "a whole ridge() call on 100,000 x 500, counting n p^2",
  1e5 * 500^2 / 1e9 / time_call(function() ridge(d$x, d$y, lambda = 1), settings$budget)$seconds,
  "GFLOP/s"
)
report(
  "this BLAS's product of two 2,000 x 2,000 matrices",
  2 * 2000^3 / 1e9 / time_call(function() square %*% square, settings$budget)$seconds,
  "GFLOP/s"
)

if (file.exists("/proc/self/clear_refs")) {
  cat("\nPeak memory beyond the input and the result\n")
  calls <- alist(
    cv.ridge = pcridge::cv.ridge(d$x, d$y, lambda = grid),
    pcr = pcridge::pcr(d$x, d$y, 20L, scale = TRUE, validation = "CV"),
    binomial = pcridge::ridge(d$x, d$binomial, "binomial", lambda = grid)
  )
  for (shape in list(c(2e5, 100), c(2e6, 100), c(2e5, 1000))) {
    for (model in names(calls)[if (shape[1L] * shape[2L] > 2e7) 1:2 else 1:3]) {
      share <- in_new_process(bquote({
        loadNamespace("pcridge")
        d <- factor_data(.(shape[1L]), .(shape[2L]))
        # A PCR fit refers to `x` without copying it.
        extra_bytes(function() .(calls[[model]]), function(fit) {
          as.numeric(object.size(fit) - object.size(d$x) * .(model == "pcr"))
        }) /
          as.numeric(object.size(d$x))
      }))
      report(
        paste0(
          model,
          ", ",
          paste(format(shape, big.mark = ",", scientific = FALSE, trim = TRUE), collapse = " x ")
        ),
        share,
        "of x"
      )
    }
  }
  share <- in_new_process(quote({
    loadNamespace("pcridge")
    d <- genotype_data(2e5, 200L)
    extra_bytes(function() pcridge::cv.ridge(d$x, d$y), function(fit) {
      as.numeric(object.size(fit))
    }) /
      as.numeric(object.size(d$x))
  }))
  report("cv.ridge, integers, 200,000 x 200", share, "of x")
  figures <- in_new_process(quote({
    d <- sparse_data(2e5, 5e4, 5e-4)
    c(system.time(pcridge::cv.ridge(d$x, d$y))[["elapsed"]], resident_bytes("VmHWM") / 1e9)
  }))
  report("cv.ridge, defaults, sparse 200,000 x 50,000: time", figures[1L], "seconds")
  report("cv.ridge, defaults, sparse 200,000 x 50,000: the whole process", figures[2L], "GB")
}
