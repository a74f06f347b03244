grid <- 10^seq(3, -1, length = 100)

with_outcomes <- function(x) {
  signal <- as.numeric(x %*% rnorm(ncol(x))) / sqrt(ncol(x))
  y <- signal + rnorm(nrow(x))
  unit <- signal / sd(signal)
  list(
    x = x,
    y = y,
    binomial = rbinom(nrow(x), 1L, plogis(signal)),
    poisson = rpois(nrow(x), exp(unit / 2)),
    multinomial = cut(rank(y), 4L),
    foldid = sample(rep_len(1:10, nrow(x)))
  )
}

# X = F W + 0.3 E, with 20 factors of falling strength.
factor_data <- function(n, p, seed = 1L) {
  set.seed(seed)
  with_outcomes(
    matrix(rnorm(n * 20), n) %*% (matrix(rnorm(20 * p), 20L) / 1:20) + 0.3 * rnorm(n * p)
  )
}

# Singular values that fall evenly, on a log scale, by the factor `condition`.
spectrum_data <- function(n, p, condition) {
  set.seed(1L)
  rank <- min(n, p)
  basis <- t(qr.Q(qr(matrix(rnorm(p * rank), p))))
  with_outcomes(matrix(rnorm(n * rank), n) %*% (condition^-seq(0, 1, length.out = rank) * basis))
}

sparse_data <- function(n, p, density) {
  set.seed(1L)
  with_outcomes(Matrix::rsparsematrix(n, p, density))
}

gasoline_data <- function() {
  list(x = unclass(pls::gasoline$NIR), y = pls::gasoline$octane, foldid = rep_len(1:10, 60L))
}

# Linux's record of this process's resident memory, in bytes: "VmRSS" now, "VmHWM" at its peak.
resident_bytes <- function(field) {
  1024 * as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
}

# How far `run()` raises the peak, beyond its result.
extra_bytes <- function(run, result_bytes) {
  invisible(gc())
  cat("5", file = "/proc/self/clear_refs")
  before <- resident_bytes("VmRSS")
  result <- run()
  resident_bytes("VmHWM") - before - result_bytes(result)
}
