# PCR for classes, counts, survival and any other likelihood. Its fits are kept as a ridge `path`
# whose `lambda` counts the components, from none.
fit_pcr_glm <- function(design, family, ncomp, steps, plan, trace) {
  if (family$has_times && !steps$centre) {
    abort("The Cox model takes the components of centred predictors. Remove `center = FALSE`.")
  }
  count <- check_ncomp(ncomp, design, plan$resampling$draws)
  spec <- c(family_spec(family), list(steps = steps))
  training <- ridge_training(design, spec)
  scorer <- new_scorer(design, plan$resampling, plan$rule)
  results <- run_core(
    core_likelihood_pcr,
    training$data,
    steps,
    count,
    scorer,
    family$likelihood,
    link_offset(training, family),
    trace = trace
  )
  pca <- results$components
  warn_of_constants(pca$scaling, design$names)
  check_rank(length(pca$singular_values), if (!is.null(ncomp)) count, "ncomp")
  warn_of_separation(results, design$y_name)
  path <- new_ridge(results$path, design, spec, training)
  kept <- seq_len(results$reached)
  labels <- component_labels(kept)
  projection <- shaped(pca$loadings[, kept], design$names, labels)
  fit <- list(
    ncomp = length(kept),
    scores = `class<-`(shaped(pca$scores[, kept], design$row_names, labels), "scores"),
    loadings = `class<-`(projection, "loadings"),
    projection = projection,
    Xvar = stats::setNames(pca$singular_values[kept]^2, labels),
    Xtotvar = pca$x_norm^2,
    scale = if (steps$scaled) column_divisors(pca$scaling, steps, design$names),
    path = path,
    validation = if (plan$method != "none") {
      component_validation(scorer$scores(), results$validated, path, design, plan)
    }
  )
  structure(c(fit, common_fields(design, pca$scaling)), class = "pcridge_pcr_glm")
}

warn_of_separation <- function(results, name) {
  cause <- "No finite fit exists with %s%s, which separate `%s` or reach the edge of its range."
  if (results$reached < length(results$components$singular_values)) {
    warn(
      c(cause, "The fits end at %s. `ridge()` has finite ones."),
      counted(results$reached + 1, "component"),
      "",
      name,
      results$reached
    )
  }
  if (results$validated < results$reached) {
    warn(
      c(cause, "The validation ends at %s."),
      counted(results$validated + 1, "component"),
      " of some training set",
      name,
      results$validated
    )
  }
}

# Models beyond the last that every training set could fit have no measure.
component_validation <- function(scores, validated, path, design, plan) {
  labels <- model_labels(path$lambda)
  beyond <- path$lambda > validated
  draw <- plan$resampling$draws[[1L]]
  scores$by_split[, beyond] <- NA
  scores$links[, rep(beyond, each = length(path$responses))] <- NA
  list(
    name = plan$name,
    cvm = stats::setNames(replace(scores$mean, beyond, NA), labels),
    cvsd = stats::setNames(replace(scores$se, beyond, NA), labels),
    ncomp = validated,
    pred = shaped(scores$links, design$row_names[draw$rows %||% TRUE], path$responses, labels),
    fold_errors = shaped(scores$by_split, NULL, labels),
    segments = segments_of(draw),
    rows = draw$rows,
    splits = draw$splits,
    repeats = length(plan$resampling$draws),
    groups = plan$resampling$groups,
    kinds = plan$resampling$kinds
  )
}

# As `held_out_rows()`.
held_out_components <- function(fit, ncomp, what) {
  validation <- validation_of(fit)
  data <- require_training(fit$path, what)$data
  check_components(ncomp, validation, "ncomp", least = 0L)
  links <- matrix(validation$pred[,, ncomp + 1L], nrow(validation$pred))
  tested_rows(cbind(data$y, data$times), data$weights, NULL, validation$rows, links)
}

# What `selectNcomp()` chooses from, for the models from none up to `ncomp`.
likelihood_curve <- function(fit, ncomp) {
  validation <- validation_of(fit)
  models <- seq_len(min(ncomp, validation$ncomp) + 1L)
  family <- family_of(fit$path)
  measure <- family$measures()[[names(validation$name)]]
  sign <- if (measure$larger_is_better) -1 else 1
  list(
    title = unname(validation$name),
    sign = sign,
    values = validation$cvm[models],
    se = function() validation$cvsd[models],
    # Those of the rows or, where the measure scores whole folds, of those.
    losses = function() {
      if (is.null(measure$losses)) {
        return(sign * fold_errors(fit)[, models, drop = FALSE])
      }
      rows <- held_out_components(fit, models - 1L, "held-out losses")
      losses <- rows$weights * measure$losses(rows$y, family$means(rows$links, ncol(rows$y)))
      take_rows(losses, rows$weights > 0)
    }
  )
}
