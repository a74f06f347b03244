# Each test has its own seed, so that its random folds depend on no test or package before it.
test_that <- function(desc, code) {
  withr::local_seed(1)
  call <- sys.call()
  call[[1L]] <- quote(testthat::test_that)
  eval.parent(call)
}
