#' Diagnose collinearity
#'
#' Finds the most correlated pairs of predictors, their variance inflation factors, the condition
#' indices of the standardised predictors, and any exact dependencies. With at least as many
#' predictors as rows, dependencies are unavoidable; they are then counted, not listed.
#'
#' @inheritParams pcr
#' @param formula Formula. Its response, if any, is ignored.
#' @param x Numeric matrix, data frame, sparse matrix or [moments()]: the predictors. For `print()`
#'   and `plot()`, a result of `collinearity()`.
#' @param pairs Integer: how many of the most correlated pairs to keep.
#' @param digits Integer: the significant digits to print.
#' @param ... With a formula, `pairs`. For `plot()`, graphical parameters.
#' @return A list of class `"pcridge_collinearity"`:
#'   * `pairs`: a data frame of `first`, `second` and their `correlation`.
#'   * `vif`: \eqn{1 / (1 - R^2)} for each predictor on the others; `Inf` if they determine it, and
#'     `NA` if it is constant.
#'   * `condition_indices`: the largest singular value over each, up to the `rank`.
#'   * `dependencies`: for each redundant predictor, its slopes on the earlier ones that determine
#'     it.
#'   * `correlations`: those of up to 40 predictors, which `plot()` draws.
#' @examples
#' found <- collinearity(R ~ ., data = crime)
#' found
#' plot(found)
#' @export
collinearity <- function(...) UseMethod("collinearity", first_input(...))

#' @rdname collinearity
#' @export
collinearity.formula <- function(
  formula,
  data = NULL,
  subset = NULL,
  na.action = getOption("na.action"),
  ...
) {
  design <- method_design(formula, data, na.action, "subset")
  collinearity.default(design, ...)
}

#' @rdname collinearity
#' @export
collinearity.default <- function(x, pairs = 10L, ...) {
  refuse_unknown(...)
  most_drawn <- 40L
  fit <- pca.default(x, scale. = TRUE, retx = FALSE)
  sdev <- component_sdev(fit)
  names <- fit$blueprint$names
  loadings <- `rownames<-`(fit$rotation, names)
  spanned <- rowSums(loadings^2)
  varying <- spanned > 0
  vif <- rowSums((loadings / rep(sdev, each = length(names)))^2)
  # A predictor has a share in the null space only if the others determine it.
  vif[spanned < 1 - 1e-9] <- Inf
  vif[!varying] <- NA
  # The correlation matrix is roots roots'.
  roots <- (loadings * rep(sdev, each = length(names)))[varying, , drop = FALSE]
  strongest <- strongest_pairs(roots, check_count(pairs, "pairs"))
  drawn <- if (nrow(roots) <= most_drawn) {
    seq_len(nrow(roots))
  } else {
    sort(unique(round(seq(1, nrow(roots), length.out = most_drawn))))
  }
  structure(
    list(
      pairs = strongest,
      vif = vif,
      condition_indices = sdev[1L] / sdev,
      rank = length(sdev),
      dependencies = if (sum(varying) < fit$nobs) {
        find_dependencies(loadings[varying, , drop = FALSE], fit$scale[varying])
      },
      correlations = tcrossprod(roots[drawn, , drop = FALSE]),
      nobs = fit$nobs
    ),
    class = "pcridge_collinearity"
  )
}

# Goes through the correlations in blocks, since very wide data have too many to hold.
strongest_pairs <- function(roots, count) {
  block_size <- max(1L, 4e6 %/% nrow(roots))
  best <- matrix(0, 0L, 3L)
  for (block in split(seq_len(nrow(roots)), (seq_len(nrow(roots)) - 1L) %/% block_size)) {
    earlier <- list(x = roots[seq_len(max(block)), , drop = FALSE])
    r <- predict_linear(
      earlier,
      numeric(ncol(roots)),
      t(roots[block, , drop = FALSE]),
      numeric(length(block))
    )
    bar <- if (nrow(best) == count) abs(best[count, 3L]) else -1
    at <- which(abs(r) > bar, arr.ind = TRUE, useNames = FALSE)
    at <- at[at[, 1L] < block[at[, 2L]], , drop = FALSE]
    best <- rbind(best, cbind(at[, 1L], block[at[, 2L]], r[at]))
    best <- best[utils::head(order(-abs(best[, 3L])), count), , drop = FALSE]
  }
  data.frame(
    first = rownames(roots)[best[, 1L]],
    second = rownames(roots)[best[, 2L]],
    correlation = pmin(pmax(best[, 3L], -1), 1)
  )
}

# The rows of the loadings depend on each other as the columns of the data do.
find_dependencies <- function(loadings, scale) {
  decomposition <- qr(t(loadings))
  redundant <- decomposition$pivot[-seq_len(decomposition$rank)]
  lapply(stats::setNames(redundant, rownames(loadings)[redundant]), function(j) {
    slopes <- qr.coef(decomposition, loadings[j, ])
    used <- which(abs(slopes) > 1e-7)
    slopes[used] * scale[[j]] / unname(scale[used])
  })
}

#' @rdname collinearity
#' @export
print.pcridge_collinearity <- function(x, digits = 3, ...) {
  refuse_unknown(..., .accepted = printing_arguments)
  shown <- 5L
  redundant <- sum(!is.na(x$vif)) - x$rank
  cat(
    counted(length(x$vif), "predictor"),
    " of rank ",
    x$rank,
    " in ",
    counted(x$nobs, "row"),
    ". Largest condition index: ",
    format(max(x$condition_indices), digits = digits),
    ".\n",
    sep = ""
  )
  if (nrow(x$pairs) > 0L) {
    cat("\nMost correlated pairs:\n")
    print(utils::head(x$pairs, shown), digits = digits, row.names = FALSE)
  }
  if (any(is.finite(x$vif))) {
    cat("\nLargest variance inflation factors:\n")
    print(utils::head(sort(x$vif, decreasing = TRUE), shown), digits = digits)
  }
  if (redundant > 0L) {
    cat("\nExact dependencies: ", redundant, ".\n", sep = "")
  }
  for (j in seq_len(min(shown, length(x$dependencies)))) {
    slopes <- x$dependencies[[j]]
    terms <- paste(ifelse(slopes < 0, "-", "+"), signif(abs(slopes), digits), names(slopes))
    cat(
      "  ",
      names(x$dependencies)[j],
      " = constant ",
      paste(terms, collapse = " "),
      "\n",
      sep = ""
    )
  }
  invisible(x)
}

#' @rdname collinearity
#' @export
plot.pcridge_collinearity <- function(x, ...) {
  most_figures <- 15L
  r <- x$correlations
  at <- seq_len(nrow(r))
  margin <- min(2, max(graphics::strwidth(rownames(r), "inches", 0.8)) + 0.3)
  old <- graphics::par(mai = c(margin, margin, 0.6, 0.2))
  on.exit(graphics::par(old))
  title <- paste0(
    "Correlations",
    if (nrow(r) < sum(!is.na(x$vif))) paste(" of", nrow(r), "evenly spaced predictors")
  )
  draw(
    graphics::image,
    list(
      x = c(0L, at) + 0.5,
      y = c(0L, at) + 0.5,
      z = pmin(pmax(r[, rev(at), drop = FALSE], -1), 1),
      zlim = c(-1, 1),
      col = grDevices::hcl.colors(41L, "Blue-Red 2"),
      axes = FALSE,
      xlab = "",
      ylab = "",
      main = title
    ),
    ...
  )
  graphics::mtext("blue is -1, red is 1", cex = 0.8)
  graphics::axis(1L, at, rownames(r), las = 2L, tick = FALSE, cex.axis = 0.8, line = -0.5)
  graphics::axis(2L, at, rev(rownames(r)), las = 2L, tick = FALSE, cex.axis = 0.8, line = -0.5)
  if (nrow(r) <= most_figures) {
    graphics::text(
      row(r),
      nrow(r) + 1L - col(r),
      sprintf("%.2f", r),
      cex = 0.65,
      col = ifelse(abs(r) > 0.7, "white", "black")
    )
  }
  invisible(x)
}
