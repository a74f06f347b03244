# Installs the checkout in a temporary library, and runs inst/benchmarks/run.R with its options.
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
root <- dirname(dirname(normalizePath(gsub("~+~", " ", script, fixed = TRUE))))
source(file.path(root, "tools", "setup.R"))

install_missing(c("withr", "pls", "glmnet", "RSpectra"))
if (!"--quick" %in% commandArgs()) {
  install_missing(c("biglm", "cvLM", "rrBLUP"))
}
install_checkout(root)
setwd(root)
source(file.path("inst", "benchmarks", "run.R"))
