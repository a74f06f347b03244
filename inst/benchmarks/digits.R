cat("\nCorrect digits of the slopes, on 300 x 30 matrices with known singular values\n")
digits <- do.call(
  rbind,
  lapply(10^c(2, 4, 6, 8, 10, 12), function(condition) {
    made <- with_spectrum(300L, 30L, condition^-seq(0, 1, length.out = 30L))
    x <- made$x
    y <- drop(made$u %*% (sqrt(made$d) * cos(1:30)))
    truth <- function(k) made$v %*% (crossprod(made$u, y) * made$d / (made$d^2 + k))
    correct <- function(slopes, k) round(max(0, -log10(relative_error(slopes, truth(k)))), 1L)
    k <- 1 / condition
    lambda <- k * sqrt(mean(y^2)) / 300
    data.frame(
      condition,
      pcr = correct(coef(pcr(x, y)), 0),
      pls = correct(coef(pls::pcr(y ~ x)), 0),
      ridge = correct(ridge(x, y, lambda = lambda, standardize = FALSE)$beta, k),
      svd = correct(oracle_ridge(x, y, lambda, standardize = FALSE)[-1L], k),
      glmnet = correct(
        as.matrix(glmnet::glmnet(x, y, alpha = 0, lambda = lambda, standardize = FALSE)$beta),
        k
      )
    )
  })
)
print(digits, row.names = FALSE)
record("digits", digits)
