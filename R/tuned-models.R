# What caret, parsnip and vip ask of any fit. Its `models` are penalties or numbers of components.

is_by_components <- function(fit) inherits(fit, c("pcridge_pcr", "pcridge_pcr_glm"))

# A PCR with a family keeps its models in a path, and a PCR of numbers stands for its own.
models_of <- function(fit) fit$path %||% path_of(fit)

classes_of <- function(fit) models_of(fit)$classnames

responses_of <- function(fit) models_of(fit)$responses %||% respnames(fit)

# The means, in the core's layout, or the classes, with a column for each model.
predict_models <- function(fit, newdata, models, type = "response") {
  predicted <- if (is_by_components(fit)) {
    predict(fit, newdata, ncomp = models, type = type)
  } else {
    predict(fit, newdata, s = models, type = type)
  }
  side_by_side(predicted)
}

side_by_side <- function(layers) matrix(layers, nrow(layers), prod(dim(layers)[-1L]))

# A matrix of rows by models for each of the `levels`, from the `means`. A level that no training
# row had gets no probability.
class_shares <- function(fit, means, levels = classes_of(fit)) {
  shares <- by_response(means, length(responses_of(fit)))
  if (length(shares) == 1L) {
    shares <- list(1 - means, means)
  }
  shares <- c(shares, list(0 * shares[[1L]]))
  stats::setNames(shares[match(levels, classes_of(fit), length(shares))], levels)
}

# One model's slopes for a standard deviation of each predictor, with a column for each response.
spread_slopes <- function(fit, model) {
  path <- models_of(fit)
  slopes <- if (inherits(fit, "pcridge_pcr")) {
    coef(fit, model, units = "original")
  } else {
    fits_at(path, model)$slopes
  }
  shaped(c(slopes) * path$spread, path$blueprint$names, responses_of(fit))
}
