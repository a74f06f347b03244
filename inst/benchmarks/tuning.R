heading("A penalty for each response or block, and REML")
d <- response_data()
race(
  "per_response, 5 folds",
  "2,000 x 500, 5,000 responses",
  function() cv.ridge(d$x, d$y, per_response = TRUE, foldid = d$foldid),
  list(crossprod = function() crossprod(d$x, d$y)),
  function(fit) {
    errors <- vapply(
      some_of(ncol(d$y)),
      function(r) {
        lambda <- fit$lambda.1se[[r]]
        held_out <- oracle_cv(oracle_ridge, d$x, d$y[, r], d$foldid, lambda)
        max(
          relative_error(coef(fit)[, r], oracle_ridge(d$x, d$y[, r], lambda)),
          relative_error(fit$cvm[fit$index["1se", r], r], mean((held_out - d$y[, r])^2))
        )
      },
      0
    )
    max(errors)
  },
  1 / 12
)

d <- genotype_data()
race(
  "REML",
  "genotypes",
  function() ridge(d$x, d$y, validation = "REML"),
  list(mixed.solve = function() rrBLUP::mixed.solve(d$y, Z = d$x)),
  function(fit) {
    # At the optimum, the penalty's share of the penalised squares is that of the rows' freedom.
    at <- summary(fit)$table[1L, ]
    penalty <- at$k * sum(coef(fit, units = "scaled")[-1L]^2)
    share <- penalty / (penalty + deviance(fit, s = "lambda.min"))
    max(check_gradient(d, d$y)(fit), relative_error(share, (at$df - 1) / (nrow(d$x) - 1)))
  },
  4
)

race_blocks <- function(d, input, family) {
  tune <- function(...) cv.ridge(d$x, d[[family]], family = family, foldid = d$foldid, ...)
  # The tuned fit is an ordinary one to the columns that its factors rescale.
  check <- function(fit) {
    path <- fit$glmnet.fit
    b <- coef(fit, s = "lambda.min")
    eta <- as.numeric(d$x %*% b[-1L]) + b[1L]
    residuals <- (if (family == "gaussian") eta else plogis(eta)) - d[[family]]
    kept <- is.finite(fit$penalty.factor)
    roots <- path$scale * sqrt(summary(fit)$table$k[1L] * fit$penalty.factor)
    pull <- as.numeric(Matrix::crossprod(d$x, residuals - mean(residuals))) / roots
    sqrt(sum((pull + roots * b[-1L])[kept]^2) / sum((roots * b[-1L])[kept]^2))
  }
  race(
    paste0("5 blocks, ", family),
    input,
    function() tune(blocks = d$blocks),
    list(cv.ridge = tune),
    check,
    1 / 20
  )
}
for (shape in list(c(5000, 100), c(10000, 500), c(1000, 1000), c(200, 20000))) {
  d <- block_data(chain_data(shape[1L], shape[2L])$x)
  for (family in c("gaussian", "binomial")) {
    race_blocks(d, paste("chain", shape_label(d$x)), family)
  }
}
for (words in list(text_data(4000L, 20000L, 60L), text_data())) {
  d <- block_data(words$x)
  race_blocks(d, paste("words", shape_label(d$x)), "gaussian")
}
d <- block_data(sparse_data(20000L, 5000L, 0.01)$x)
race_blocks(d, "sparse 20,000 x 5,000", "gaussian")

if (file.exists("/proc/self/clear_refs") && grepl(settings$only, "per_response, memory")) {
  bytes <- in_new_process(quote({
    loadNamespace("pcridge")
    d <- response_data(q = 100000L)
    extra_bytes(
      function() pcridge::cv.ridge(d$x, d$y, per_response = TRUE, foldid = d$foldid),
      function(fit) as.numeric(object.size(fit))
    )
  }))
  report("per_response, 2,000 x 500 with 100,000 responses: memory", bytes / 1e9, "GB")
}
