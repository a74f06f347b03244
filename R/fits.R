# What the fitted objects of every model share.

# The fields that every fit has.
common_fields <- function(design, scaling) {
  list(
    nobs = weighted_rows(design),
    na.action = design$selection$na_action,
    dropped = design$moments$dropped %||% length(design$selection$na_action),
    log_weights = if (has_rows(design)) log_weights(design$weights) else design$moments$log_weights,
    blueprint = design$blueprint,
    origin = scaling$origin,
    centre = scaling$centre,
    spread = scaling$spread,
    format_version = format_version
  )
}

# What the weights add to twice the log-likelihood of numbers.
log_weights <- function(weights) sum(log(as.double(weights[weights > 0])))

# The call of a method as the user would repeat it. A formula in it leaves its environment behind.
user_call <- function(call, generic_call, name) {
  call[[1L]] <- as.name(name)
  if (!identical(generic_call[[1L]], call[[1L]])) {
    call[[1L]] <- call("::", quote(pcridge), call[[1L]])
  }
  if (inherits(call$formula, "formula")) {
    attributes(call$formula) <- NULL
  }
  call
}

# A ridge fit's call goes without any values that `do.call()` put in it, until `update()` asks.
with_call <- function(fit, call) {
  if (!inherits(fit, c("pcridge_ridge", "pcridge_cv", "pcridge_responses"))) {
    return(`$<-`(fit, "call", call))
  }
  held <- held_by(path_of(fit))
  held$call <- call
  fit$call <- without_values(call)
  if (inherits(fit, "pcridge_cv")) {
    fit$glmnet.fit$call <- fit$call
  }
  fit
}

#' @export
getCall.pcridge_ridge <- function(x, ...) {
  refuse_unknown(...)
  held_by(path_of(x))$call %||% x$call
}

#' @export
getCall.pcridge_cv <- getCall.pcridge_ridge

refuse_without_rows <- function(object, what) {
  if (isTRUE(object$blueprint$from_moments)) {
    refuse_rows("Only the rows themselves can give %s, and `moments()` does not keep them.", what)
  }
  if (isTRUE(object$stripped)) {
    refuse_rows(
      "Only the rows can give %s, and `drop_data()` has removed them. Use the whole fit.",
      what
    )
  }
}

refuse_rows <- function(...) abort(..., class = "pcridge_error_rows")

# Gives back, as NA, the rows that `na.exclude` took from the first dimension.
restore_rows <- function(values, na_action) {
  if (!inherits(na_action, "exclude")) {
    return(values)
  }
  rows <- stats::naresid(na_action, stats::setNames(seq_len(nrow(values)), rownames(values)))
  array(
    matrix(values, nrow(values))[rows, ],
    c(length(rows), dim(values)[-1L]),
    c(list(names(rows)), dimnames(values)[-1L])
  )
}

# An array with the given names for each dimension, of which the first may be NULL. R shares the
# values with the original, rather than copying them.
shaped <- function(values, ...) {
  dimnames <- list(...)
  dim <- lengths(dimnames)
  if (dim[1L] == 0L) {
    dim[1L] <- length(values) / prod(dim[-1L])
  }
  `attributes<-`(values, list(dim = dim, dimnames = dimnames))
}

plus_offset <- function(values, offset) if (is.null(offset)) values else values + c(offset)

# A matrix of fits has one column for each response within each penalty or number of components.
by_response <- function(fits, q) {
  lapply(seq_len(q), function(r) fits[, seq(r, ncol(fits), by = q), drop = FALSE])
}

model_columns <- function(models, q) rep((models - 1L) * q, each = q) + seq_len(q)

sum_responses <- function(fits, q) {
  if (q == 1L) fits else unname(t(rowsum(t(fits), rep(seq_len(ncol(fits) / q), each = q))))
}

#' @export
nobs.pcridge_ridge <- function(object, ...) {
  refuse_unknown(..., .accepted = "use.fallback")
  path_of(object)$nobs
}

#' @export
nobs.pcridge_cv <- nobs.pcridge_ridge

#' @export
nobs.pcridge_pcr <- nobs.pcridge_ridge

#' @export
nobs.pcridge_pca <- nobs.pcridge_ridge

scale_columns <- function(values, factors) values * rep(factors, each = nrow(values))

fit_classes <- paste0("pcridge_", c("pcr", "pcr_glm", "pca", "ridge", "cv", "responses"))
