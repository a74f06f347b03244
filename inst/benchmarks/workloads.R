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

# Each column is 0.9 of the one before, as in spectra and lagged series.
chained <- function(n, p) {
  x <- matrix(rnorm(n * p, sd = sqrt(0.19)), n)
  x[, 1L] <- rnorm(n)
  for (j in seq_len(p - 1L)) {
    x[, j + 1L] <- x[, j + 1L] + 0.9 * x[, j]
  }
  x
}

chain_data <- function(n, p) {
  set.seed(5L)
  with_outcomes(chained(n, p))
}

# Integer counts of an allele in two linked chromosomes.
genotype_data <- function(n = 1800L, p = 10000L) {
  set.seed(6L)
  frequency <- runif(p, 0.05, 0.5)
  chromosome <- function() sweep(chained(n, p), 2L, qnorm(frequency), `<`)
  x <- chromosome() + chromosome()
  list(x = x, y = c(scale(x %*% rnorm(p))) + rnorm(n), foldid = sample(rep_len(1:10, n)))
}

# Words drawn by Zipf's law. Counts are `damped` by their logarithm, and then words of one row go.
text_data <- function(n = 11000L, words = 60000L, length = 120L, damped = TRUE, noise = 1 / 3) {
  set.seed(7L)
  drawn <- sample.int(words, n * length, TRUE, 1 / (10 + seq_len(words)))
  x <- Matrix::sparseMatrix(rep(seq_len(n), each = length), drawn, x = 1, dims = c(n, words))
  if (damped) {
    x <- log1p(x[, diff(x@p) > 1L])
  }
  signal <- c(scale(as.numeric(x %*% rnorm(ncol(x))))) / noise
  list(
    x = x,
    y = signal + rnorm(n),
    binomial = rbinom(n, 1L, plogis(signal)),
    foldid = sample(rep_len(1:10, n))
  )
}

# A dummy for each of many shops, beside an income in its own units, or a year and its square.
shop_data <- function(n, shops, beside) {
  set.seed(8L)
  shop <- sample.int(shops, n, TRUE)
  if (beside == "income") {
    numbers <- cbind(income = exp(10 + rnorm(n)))
    signal <- rnorm(shops)[shop] + numbers / 1e5
  } else {
    numbers <- outer(2009 + sample.int(11L, n, TRUE), 1:2, `^`)
    signal <- (rnorm(shops)[shop] + (numbers[, 1L] - 2015)^2) / 10
  }
  x <- cbind(Matrix::sparseMatrix(seq_len(n), shop, x = 1, dims = c(n, shops)), numbers)
  list(x = x, y = c(signal) + rnorm(n, sd = 0.3), foldid = sample(rep_len(1:10, n)))
}

class_data <- function(n = 4000L, p = 200L, classes = 20L) {
  set.seed(9L)
  x <- chained(n, p)
  evidence <- x[, round(seq(1, p, length.out = classes))] + rnorm(n * classes)
  list(x = x, multinomial = factor(max.col(evidence, "first")))
}

# Voxels or traits, from pure noise to strong signal. They are drawn in parts, to spare memory.
response_data <- function(n = 2000L, p = 500L, q = 5000L) {
  set.seed(10L)
  x <- chained(n, p)
  signals <- x %*% matrix(rnorm(p * 1000L), p)
  y <- matrix(0, n, q)
  for (part in split(seq_len(q), (seq_len(q) - 1L) %/% 1000L)) {
    strengths <- rep(runif(length(part), 0, 0.05), each = n)
    y[, part] <- signals[, seq_along(part)] * strengths + rnorm(n * length(part))
  }
  list(x = x, y = y, foldid = sample(rep_len(1:5, n)))
}

# Five blocks of the columns of `x`, from strong signal to none.
block_data <- function(x) {
  blocks <- sort(rep_len(1:5, ncol(x)))
  signal <- 1.5 * c(scale(as.numeric(x %*% (rnorm(ncol(x)) * c(2, 1, 0.3, 0.1, 0)[blocks]))))
  list(
    x = x,
    blocks = blocks,
    gaussian = signal + rnorm(nrow(x)),
    binomial = rbinom(nrow(x), 1L, plogis(signal)),
    foldid = sample(rep_len(1:10, nrow(x)))
  )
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
