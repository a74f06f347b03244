# Cox's model. The response is each row's status, and the design keeps its `times` beside that.
cox_family <- function(as_object, details) {
  on_weighted <- function(entry, otherwise) {
    function(y, links, weights) {
      kept <- weights > 0
      if (!any(kept)) {
        return(rep(otherwise, ncol(links)))
      }
      run_core(entry, take_rows(y, kept), weights[kept], take_rows(links, kept))
    }
  }
  new_family(
    "cox",
    FALSE,
    details = details,
    likelihood = list(name = "cox", efron = details$ties == "efron"),
    code = code_survival,
    measures = function() {
      list(
        deviance = new_measure(
          "Partial Likelihood Deviance",
          by_split = function(y, links, weights) {
            on_weighted(core_cox_deviances, 0)(y, links, weights) / sum(weights)
          },
          summed = TRUE
        ),
        C = new_measure(
          "C-index",
          by_split = on_weighted(core_concordances, 0.5),
          smooth = FALSE,
          needs_outcomes = TRUE,
          larger_is_better = TRUE
        )
      )
    },
    glm = function() structure(list(family = "cox", link = "log"), class = "family"),
    outcomes = function(design) shown_outcomes(design$y, design$weights, "event"),
    has_times = TRUE,
    # As in glmnet, folds of under ten rows are never scored on their own risk sets.
    is_grouped = function(design, draw, grouped) {
      grouped || length(draw$fold) < 10 * length(draw$weights)
    }
  )
}

refuse_for_times <- function(family, what) {
  if (family$has_times) {
    abort("A Cox fit has no %s. Use `assess()`, or `survival::survfit()` for its curves.", what)
  }
}
