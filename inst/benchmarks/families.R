heading("Survival, other families and limits")

# `slopes_of` gives the loss's slope in each linear predictor. As in `check_gradient()`, the penalty's
# curvature bounds the error. A slope at its `lower` limit may have a gradient that points outwards.
check_scores <- function(x, slopes_of, lower = -Inf) {
  function(fit) {
    errors <- vapply(
      fit$lambda[some_of(length(fit$lambda))],
      function(lambda) {
        b <- utils::tail(c(coef(fit, s = lambda)), ncol(x))
        residuals <- slopes_of(c(predict(fit, x, s = lambda)))
        pull <- lambda * fit$penalty_ratio * fit$scale * b
        gradient <- c(crossprod(x, residuals - mean(residuals))) / fit$scale + pull
        gradient[b == lower] <- pmin(gradient[b == lower], 0)
        sqrt(sum(gradient^2) / sum(pull^2))
      },
      0
    )
    max(errors)
  }
}

race_model <- function(task, d, y, family, slopes_of, target, lower = -Inf) {
  race(
    task,
    paste("chain", shape_label(d$x)),
    function() ridge(d$x, y, family, lower.limits = lower),
    list(glmnet = function() {
      suppressWarnings(glmnet::glmnet(d$x, y, family, alpha = 0, lower.limits = lower))
    }),
    check_scores(d$x, slopes_of, lower),
    target
  )
}

for (case in list(c(5000, 100, 4), c(200, 20000, 20))) {
  d <- chain_data(case[1L], case[2L])
  signal <- c(scale(d$y))
  times <- cbind(time = rexp(case[1L], exp(signal)), status = rbinom(case[1L], 1L, 0.7))
  # No times are tied.
  cox_slopes <- function(eta) {
    order <- order(times[, "time"])
    risks <- exp(eta[order] - max(eta))
    died <- times[order, "status"]
    (risks * cumsum(died / rev(cumsum(rev(risks)))) - died)[order(order)]
  }
  race_model("Cox, defaults", d, times, "cox", cox_slopes, case[3L])
  if (case[1L] > case[2L]) {
    amounts <- rgamma(case[1L], 2, 2 / exp(signal / 2))
    race_model(
      "Gamma, log link, defaults",
      d,
      amounts,
      Gamma("log"),
      function(eta) 1 - amounts / exp(eta),
      10
    )
  }
  race_model("non-negative, defaults", d, d$y, "gaussian", function(eta) eta - d$y, 2, 0)
  misses <- function(eta) plogis(eta) - d$binomial
  race_model("non-negative binomial, defaults", d, d$binomial, "binomial", misses, 2, 0)
}
