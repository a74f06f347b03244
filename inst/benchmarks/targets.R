# The speed-ups that the package is designed to reach.
targets <- read.table(
  header = TRUE,
  text = "
       n      p  cv_ridge  pcr_cv  ridge  pcr  binomial
      47     13        25       5      1    1         1
    5000    100        60      60      6   15         3
  100000    100        60      80     10   15         3
   10000    500       100      50     20   15         4
    1000   1000        12      15      3    5         2
     200  20000        30      40     10   20        20
"
)

heading("The standard workload")
for (i in seq_len(nrow(targets))) {
  target <- targets[i, ]
  d <- factor_data(target$n, target$p)
  input <- shape_label(d$x)
  race_cv_ridge(d, input, target = target$cv_ridge)
  race_pcr(d, input, "pcr, CV", target$pcr_cv, validation = "CV")
  race_ridge(d, input, target = target$ridge)
  race_pcr(d, input, "pcr", target$pcr)
  race_family(d, input, "binomial", target$binomial)
  if (i > 1L) {
    race_pca(d, input)
  }
  if (target$n %in% c(5000L, 200L)) {
    for (family in c("multinomial", "poisson")) {
      race_family(d, input, family)
    }
  }
}

heading("Leave-one-out and sparse data")
race_pcr(
  factor_data(1000L, 100L),
  "1,000 x 100",
  "pcr, LOO, unscaled",
  300,
  scale = FALSE,
  validation = "LOO"
)
race_pcr(gasoline_data(), "gasoline", "pcr, LOO, unscaled", 50, scale = FALSE, validation = "LOO")
race_pcr(gasoline_data(), "gasoline", "pcr, LOO", 10, validation = "LOO")
d <- sparse_data(20000L, 5000L, 0.01)
race_ridge(d, "sparse 20,000 x 5,000", target = 5, check = check_gradient(d, d$y))
race_cv_ridge(d, "sparse 20,000 x 5,000", target = 10, check = check_gradient(d, d$y))
