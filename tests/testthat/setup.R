# Random folds are the same in every run.
withr::local_seed(1, testthat::teardown_env())
