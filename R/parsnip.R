# Runs when parsnip is loaded, before or after this package.
register_engines <- function() {
  if ("pcridge" %in% parsnip::get_from_env("linear_reg")$engine) {
    return(invisible())
  }
  register_engine("linear_reg", "regression", "gaussian", "numeric")
  register_engine("logistic_reg", "classification", "binomial", c("class", "prob"))
}

register_engine <- function(model, mode, family, types) {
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
      defaults = list(family = family)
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
    values <- unname(result[, 1L])
    if (type == "prob") stats::setNames(data.frame(1 - values, values), object$lvl) else values
  }
}

#' @rawNamespace S3method(parsnip::multi_predict, "_pcridge_ridge")
multi_predict._pcridge_ridge <- function(object, new_data, type = NULL, penalty = NULL, ...) {
  type <- type %||% if (object$spec$mode == "regression") "numeric" else "class"
  type <- check_choice(type, c("numeric", "class", "prob"), "type")
  penalty <- sort(penalty %||% object$fit$lambda)
  newx <- parsnip::prepare_data(object, new_data)
  predicted <- unname(predict(
    object$fit,
    newx,
    s = penalty,
    type = if (type == "class") "class" else "response"
  ))
  by_row <- lapply(seq_len(nrow(predicted)), function(i) {
    values <- predicted[i, ]
    columns <- switch(
      type,
      numeric = list(.pred = values),
      class = list(.pred_class = factor(values, object$lvl)),
      prob = stats::setNames(list(1 - values, values), paste0(".pred_", object$lvl))
    )
    tibble::new_tibble(c(list(penalty = penalty), columns), nrow = length(penalty))
  })
  tibble::tibble(.pred = by_row)
}
