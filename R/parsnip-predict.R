# Predictions in parsnip's shapes. The model that `predict()` was asked for travels as
# `object$chosen`.

prediction_modules <- function(model, mode) {
  by_components <- model == "pcr_reg"
  rows <- c(
    list(object = quote(object$fit), newdata = quote(new_data)),
    if (by_components) {
      list(ncomp = quote(min(object$chosen, object$fit$ncomp)))
    } else {
      list(s = quote(object$chosen))
    }
  )
  module <- function(post, ...) {
    list(pre = NULL, post = post, func = c(fun = "predict"), args = c(rows, list(...)))
  }
  points <- function(type) module(engine_result(type), type = own_type(type))
  interval <- function(kind) {
    module(
      engine_intervals,
      type = "response",
      interval = kind,
      level = quote(level),
      se.fit = TRUE
    )
  }
  types <- point_types(mode)
  modules <- c(lapply(stats::setNames(nm = types), points), list(raw = module(NULL)))
  if (!by_components || mode == "regression") {
    modules$conf_int <- interval("confidence")
  }
  if (model != "poisson_reg" && mode == "regression") {
    modules$pred_int <- interval("prediction")
    modules$pred_int$post <- function(result, object) engine_intervals(result, object, "pred_int")
  }
  modules
}

point_types <- function(mode) if (mode == "regression") "numeric" else c("class", "prob")

own_type <- function(type) if (type == "class") "class" else "response"

engine_result <- function(type) {
  force(type)
  function(result, object) {
    columns <- engine_columns(side_by_side(result), object, type)
    if (is.null(names(columns))) columns[[1L]][, 1L] else list2DF(lapply(columns, c))
  }
}

# A matrix of rows by models for each column that parsnip gives. A lone one has no name.
engine_columns <- function(predicted, object, type) {
  if (type == "prob") {
    return(class_shares(object$fit, predicted, object$lvl))
  }
  responses <- if (type == "numeric") responses_of(object$fit)
  if (length(responses) > 1L) {
    stats::setNames(by_response(predicted, length(responses)), responses)
  } else {
    list(predicted)
  }
}

suffixed <- function(stem, columns) {
  if (is.null(names(columns))) stem else paste0(stem, "_", names(columns))
}

engine_intervals <- function(result, object, kind = "conf_int") {
  layers <- array(result$fit, c(nrow(result$fit), 3L, length(responses_of(object$fit))))
  type <- if (is.null(object$lvl)) "numeric" else "prob"
  ends <- lapply(2:3, function(end) {
    engine_columns(side_by_side(layers[, end, , drop = FALSE]), object, type)
  })
  columns <- c(rbind(Map(pmin, ends[[1L]], ends[[2L]]), Map(pmax, ends[[1L]], ends[[2L]])))
  names(columns) <- rbind(suffixed(".pred_lower", ends[[1L]]), suffixed(".pred_upper", ends[[1L]]))
  if (isTRUE(object$spec$method$pred[[kind]]$extras$std_error)) {
    errors <- engine_columns(cbind(result$se.fit), object, "numeric")
    columns[suffixed(".std_error", errors)] <- errors
  }
  tibble::as_tibble(lapply(columns, c))
}

predict_chosen <- function(object, new_data, type, opts, chosen, ...) {
  refuse_offset(object)
  own <- names(opts) %in% c("s", "ncomp")
  object$chosen <- unlist(opts[own], use.names = FALSE) %||% chosen
  # A saved fit holds those of the version that made it.
  object$spec$method$pred <- prediction_modules(class(object$spec)[1L], object$spec$mode)
  parsnip::predict.model_fit(object, new_data, type, opts[!own], ...)
}

refuse_offset <- function(object) {
  if (!is.null(attr(object$preproc$terms, "offset"))) {
    abort("parsnip leaves `offset()` out of this engine's fit. Call `ridge()` or `pcr()` itself.")
  }
}

#' @rawNamespace S3method(predict, "_pcridge_ridge")
predict._pcridge_ridge <- function(
  object,
  new_data,
  type = NULL,
  opts = list(),
  penalty = NULL,
  ...
) {
  penalty <- penalty %||% object$fit$lambda
  if (length(penalty) != 1L && !identical(type, "raw")) {
    abort("The engine needs one `penalty` to predict. For several, use `multi_predict()`.")
  }
  predict_chosen(object, new_data, type, opts, penalty, ...)
}

#' @rawNamespace S3method(predict, "_pcridge_pcr")
#' @rawNamespace S3method(predict, "_pcridge_pcr_glm", predict._pcridge_pcr)
predict._pcridge_pcr <- function(
  object,
  new_data,
  type = NULL,
  opts = list(),
  num_comp = NULL,
  ...
) {
  num_comp <- check_count(num_comp %||% object$fit$ncomp, "num_comp", least = 0L)
  predict_chosen(object, new_data, type, opts, fitted_components(object, num_comp), ...)
}

# A fit may have ended short of the components that it was asked for. Its last stands for those.
fitted_components <- function(object, num_comp) {
  asked <- max(object$fit$ncomp, rlang::eval_tidy(object$spec$args$num_comp))
  pmin(check_components(num_comp, list(ncomp = asked), "num_comp", least = 0L), object$fit$ncomp)
}

#' @rawNamespace S3method(parsnip::multi_predict, "_pcridge_ridge")
multi_predict._pcridge_ridge <- function(object, new_data, type = NULL, penalty = NULL, ...) {
  refuse_unknown(...)
  penalty <- sort(penalty %||% object$fit$lambda)
  predict_grid(object, new_data, type, list(penalty = penalty), penalty)
}

#' @rawNamespace S3method(parsnip::multi_predict, "_pcridge_pcr")
#' @rawNamespace S3method(parsnip::multi_predict, "_pcridge_pcr_glm", multi_predict._pcridge_pcr)
multi_predict._pcridge_pcr <- function(object, new_data, type = NULL, num_comp = NULL, ...) {
  refuse_unknown(...)
  num_comp <- sort(num_comp %||% each_model(object$fit$ncomp))
  predict_grid(
    object,
    new_data,
    type,
    list(num_comp = num_comp),
    fitted_components(object, num_comp)
  )
}

# For each row, a table of the `grid` beside what its `models` predict.
predict_grid <- function(object, new_data, type, grid, models) {
  refuse_offset(object)
  types <- point_types(object$spec$mode)
  type <- check_choice(type %||% types, types, "type")
  newx <- parsnip::prepare_data(object, new_data)
  columns <- engine_columns(predict_models(object$fit, newx, models, own_type(type)), object, type)
  names(columns) <- suffixed(if (type == "class") ".pred_class" else ".pred", columns)
  by_row <- lapply(seq_len(nrow(newx)), function(i) {
    values <- lapply(columns, function(column) {
      if (type == "class") factor(column[i, ], object$lvl) else column[i, ]
    })
    tibble::new_tibble(c(grid, values), nrow = length(models))
  })
  tibble::tibble(.pred = by_row)
}
