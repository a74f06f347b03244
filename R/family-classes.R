# The response is each row's share of the second class. Another link or dispersion has its own
# `traits`.
binomial_family <- function(
  as_object,
  details = NULL,
  traits = list(name = "binomial", glm = stats::binomial)
) {
  # glmnet counts the error in both classes, unless it is given a family object.
  times <- if (as_object) 1 else 2
  shared <- list(
    as_object = as_object,
    code = function(y, name, rows, classes = NULL) {
      if (is.numeric(y) && NCOL(y) == 1L && !anyNA(y) && !is_whole(y) && all(y >= 0 & y <= 1)) {
        y <- cbind(`0` = 1 - c(y), `1` = c(y))
      } else if (as_object && NCOL(y) == 2L) {
        # As in `glm()`, successes come first.
        y <- `colnames<-`(y, class_names(y))[, 2:1, drop = FALSE]
      }
      coded <- code_classes(y, name, rows, classes, "binomial", most = 2L)
      coded$y <- coded$y[, 2L, drop = FALSE]
      coded
    },
    measures = function() {
      list(
        deviance = core_deviance("Binomial Deviance", list(name = "binomial")),
        mse = squared_error(times = times),
        mae = absolute_error(times),
        class = misclassification(),
        auc = auc()
      )
    },
    outcomes = function(design) shown_classes(cbind(1 - design$y, design$y), design)
  )
  do.call(new_family, c(traits, shared))
}

# The response is each row's share of each class.
multinomial_family <- function(as_object, details = NULL) {
  new_family(
    "multinomial",
    as_object,
    code = function(y, name, rows, classes = NULL) {
      code_classes(y, name, rows, classes, "multinomial")
    },
    measures = function() {
      list(
        deviance = core_deviance("Multinomial Deviance", list(name = "multinomial")),
        mse = squared_error(),
        mae = absolute_error(),
        class = misclassification()
      )
    },
    glm = multinomial_glm,
    outcomes = function(design) shown_classes(design$y, design),
    several = TRUE,
    column = "class"
  )
}

# stats has none. As in `binomial()`, `wt` includes the `n` trials of each row.
multinomial_glm <- function() {
  aic <- function(y, n, mu, wt, dev) {
    trials <- if (any(n > 1)) n else wt
    counts <- trials * y
    each <- lfactorial(trials) +
      rowSums(ifelse(counts > 0, counts * log(mu), 0) - lfactorial(counts))
    -2 * sum((wt / trials * each)[trials > 0])
  }
  structure(list(family = "multinomial", link = "logit", aic = aic), class = "family")
}

shown_classes <- function(shares, design) {
  shown_outcomes(shares, design$weights, paste0("class \"", design$classes, "\""))
}

code_classes <- function(y, name, rows, classes, family, most = Inf) {
  coded <- if (NCOL(y) > 1L) {
    code_class_counts(by_response_name(y, classes, name), name, rows)
  } else {
    code_labels(y, name, rows, classes)
  }
  count <- length(coded$classes)
  if (count < 2L || count > most) {
    abort(
      "`family = \"%s\"` needs %s2 classes, but `%s` has %s: %s.%s",
      family,
      if (most > 2L) "at least ",
      name,
      count,
      quoted(coded$classes),
      if (count > 2L) " Use \"multinomial\" for more."
    )
  }
  colnames(coded$y) <- coded$classes
  coded
}

code_class_counts <- function(y, name, rows) {
  y <- as_numeric_matrix(y, name, nrow(y), rows)
  check_counts(y, name, rows)
  totals <- rowSums(y)
  list(
    y = y / pmax(totals, .Machine$double.xmin),
    totals = totals,
    classes = class_names(y)
  )
}

class_names <- function(y) {
  labels <- colnames(y) %||% character(ncol(y))
  make.unique(ifelse(nzchar(labels), labels, as.character(seq_along(labels))))
}

code_labels <- function(y, name, rows, classes) {
  if (anyNA(y)) {
    refuse_values(y, ticked(name), rows, is.na)
  }
  if (is.numeric(y) && !is_whole(y)) {
    abort(
      c(
        "`%s` must hold classes, but it has values such as %s. Give",
        "proportions, from 0 to 1, as one column for each class."
      ),
      name,
      y[!y %in% round(y)][1L]
    )
  }
  if (is.null(classes)) {
    # As `factor()`, which would first turn every number into text.
    distinct <- y[!duplicated(c(y))]
    distinct <- distinct[order(distinct)]
    codes <- match(y, distinct)
    classes <- as.character(distinct)
  } else {
    codes <- as.integer(as_fitted_factor(y, classes, NULL, name))
  }
  check_memory(4 * length(codes) * as.double(length(classes)), "a column for each class")
  shares <- matrix(0, length(codes), length(classes))
  shares[cbind(seq_along(codes), codes)] <- 1
  list(y = shares, classes = classes)
}
