# Installs the checkout in a temporary library, and runs the tests whose file names match PATTERN.
# With --integrations it first installs every package that pcridge works with, so none is skipped.
#   Rscript tools/test.R [--integrations] [PATTERN]
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
root <- dirname(dirname(normalizePath(gsub("~+~", " ", script, fixed = TRUE))))
source(file.path(root, "tools", "setup.R"))

arguments <- commandArgs(trailingOnly = TRUE)
install_missing(c("testthat", "withr", "pls", "glmnet"))
if ("--integrations" %in% arguments) {
  install_missing(declared_packages(root))
}
install_checkout(root)
pattern <- setdiff(arguments, "--integrations")
run_tests(root, if (length(pattern) > 0L) pattern)
