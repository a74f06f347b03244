library(testthat)
library(pcridge)

test_check("pcridge")
