# What REML says of the variances. A fit's `reml` has, for each response, the `variances` of its
# errors and the `slope_variances` of its scaled slopes; and for each block its `spreads`.

# The variance of each penalised column of Z.
scaled_variances <- function(scaling, steps) {
  scale <- scaling[["scale"]] %||% scaling$deviation
  ifelse(is.finite(steps$factor), (scaling$spread * steps$factor / scale)^2, 0)
}

# Weights scale the errors' variance, so it is given for a row of the mean weight.
new_reml <- function(found, scaling, steps, design) {
  list(
    variances = found$variances * weighted_rows(design) / total_weight(design),
    slope_variances = found$slope_variances,
    spreads = sum(scaled_variances(scaling, steps))
  )
}

score_reml <- function(path, results, design) {
  found <- results$reml
  list(
    mean = found$criterion,
    se = numeric(length(found$criterion)),
    best = match(found$lambda, path$lambda),
    reml = new_reml(found, path, path$spec$steps, design)
  )
}

heritability <- function(explained, residual) {
  ifelse(explained > 0, explained / (explained + residual), 0)
}

# A row for the predictors, or each block of them, and one for the errors; for each response.
variance_table <- function(cv) {
  reml <- cv$reml
  variances <- rbind(outer(reml$spreads, reml$slope_variances), reml$variances)
  keys <- list(
    component = c(cv$blocks$block %||% "predictors", "residual"),
    response = cv$glmnet.fit$responses
  )
  table <- long_table(variances, keys, "variance")
  table$share <- c(scale_columns(variances, 1 / pmax(colSums(variances), .Machine$double.xmin)))
  table
}

describe_boundary <- function(lambda) {
  c(
    if (lambda == Inf) {
      "The optimum is at infinity: the predictors' variance is estimated as zero.\n"
    },
    if (lambda == 0) "The optimum is at zero: the residual variance is estimated as zero.\n"
  )
}
