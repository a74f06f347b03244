# Line coverage of the R and the C++ code under the tests. Fails if either is under 90%.
# Tests skip where a suggested package is absent: `tools/test.R --integrations` installs them.
#   Rscript tools/coverage.R
source(file.path("tools", "setup.R"))
install_missing(c("covr", "testthat", "withr", "pls", "glmnet", "Rcpp", "RcppEigen", "parallelly"))
use_all_cores()
Sys.setenv(NOT_CRAN = "true")
# Unoptimised Eigen would make the tests take hours.
options(covr.flags = c(CXX17FLAGS = "-O1 --coverage", LDFLAGS = "--coverage"))
# gcov reads only its own compiler's counts, and conda's R has a compiler apart from the system's.
compiler <- system2(file.path(R.home("bin"), "R"), c("CMD", "config", "CXX17"), stdout = TRUE)
options(covr.gcov = sub("[^-]*[+][+]", "gcov", compiler))

copy <- new_folder()
untar(build_checkout("."), exdir = copy)
lines <- covr::tally_coverage(covr::package_coverage(
  file.path(copy, "pcridge"),
  line_exclusions = list("R/RcppExports.R", "src/RcppExports.cpp")
))
share <- function(by) round(100 * tapply(lines$value > 0, by, mean), 1L)
print(head(sort(share(lines$filename)), 12L))
print(by_language <- share(ifelse(startsWith(lines$filename, "R/"), "R", "C++")))
quit(status = any(by_language <= 90))
