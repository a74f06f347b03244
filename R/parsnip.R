# Runs when parsnip is loaded, before or after this package.
register_engines <- function() {
  if ("pcridge" %in% parsnip::get_from_env("linear_reg")$engine) {
    return(invisible())
  }
  register_engine("linear_reg", "regression", list(), "numeric")
  register_engine("logistic_reg", "classification", list(family = "binomial"), c("class", "prob"))
}

register_engine <- function(model, mode, defaults, types) {
  parsnip::set_model_engine(model, mode, "pcridge")
  parsnip::set_dependency(model, "pcridge", "pcridge", mode = mode)
  parsnip::set_model_arg(
    model,
    "pcridge",
    "penalty",
    "lambda",
    list(pkg = "dials", fun = "penalty"),
    TRUE
  )
  parsnip::set_model_arg(
    model,
    "pcridge",
    "mixture",
    "alpha",
    list(pkg = "dials", fun = "mixture"),
    FALSE
  )
  parsnip::set_fit(
    model,
    mode,
    "pcridge",
    list(
      interface = "matrix",
      protect = c("x", "y", "weights"),
      func = c(pkg = "pcridge", fun = "ridge"),
      defaults = defaults
    )
  )
  parsnip::set_encoding(
    model,
    mode,
    "pcridge",
    list(
      predictor_indicators = "traditional",
      compute_intercept = TRUE,
      remove_intercept = TRUE,
      allow_sparse_x = TRUE
    )
  )
  for (type in types) {
    parsnip::set_pred(
      model,
      mode,
      "pcridge",
      type,
      list(
        pre = check_one_penalty,
        post = engine_result(type),
        func = c(fun = "predict"),
        args = list(
          object = quote(object$fit),
          newx = quote(new_data),
          type = if (type == "class") "class" else "response"
        )
      )
    )
  }
}

check_one_penalty <- function(new_data, object) {
  if (inherits(object$fit, "pcridge_ridge") && length(object$fit$lambda) != 1L) {
    abort(
      "The \"pcridge\" engine needs one `penalty` to predict. For several, use `multi_predict()`."
    )
  }
  new_data
}

engine_result <- function(type) {
  force(type)
  function(result, object) {
    columns <- engine_columns(result, object, type)
    if (length(columns) == 1L && type != "prob") {
      columns[[1L]][, 1L]
    } else {
      list2DF(lapply(columns, c))
    }
  }
}

# A matrix of rows by penalties for each column that parsnip gives. A level that no training row had
# gets no probability.
engine_columns <- function(predicted, object, type) {
  fit <- path_of(object$fit)
  q <- if (type == "class") 1L else length(fit$responses)
  columns <- by_response(matrix(predicted, nrow(predicted)), q)
  if (type != "prob") {
    return(stats::setNames(columns, if (q > 1L) fit$responses))
  }
  if (q == 1L) {
    columns <- list(1 - columns[[1L]], columns[[1L]])
  }
  columns <- c(columns, list(0 * columns[[1L]]))
  stats::setNames(columns[match(object$lvl, fit$classnames, length(columns))], object$lvl)
}

#' @rawNamespace S3method(parsnip::multi_predict, "_pcridge_ridge")
multi_predict._pcridge_ridge <- function(object, new_data, type = NULL, penalty = NULL, ...) {
  refuse_unknown(...)
  types <- if (object$spec$mode == "regression") "numeric" else c("class", "prob")
  type <- check_choice(type %||% types, types, "type")
  penalty <- sort(penalty %||% object$fit$lambda)
  newx <- parsnip::prepare_data(object, new_data)
  predicted <- predict(
    object$fit,
    newx,
    s = penalty,
    type = if (type == "class") "class" else "response"
  )
  columns <- engine_columns(predicted, object, type)
  names(columns) <- paste(
    c(".pred", ".pred_class")[1L + (type == "class")],
    names(columns),
    sep = if (is.null(names(columns))) "" else "_"
  )
  by_row <- lapply(seq_len(nrow(predicted)), function(i) {
    values <- lapply(columns, function(column) {
      if (type == "class") factor(column[i, ], object$lvl) else column[i, ]
    })
    tibble::new_tibble(c(list(penalty = penalty), values), nrow = length(penalty))
  })
  tibble::tibble(.pred = by_row)
}
