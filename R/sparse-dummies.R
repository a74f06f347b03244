# Factors of many levels are coded as `model.matrix()` would code them, but sparsely. Matrix's own
# `sparse.model.matrix()` turns a missing level into zeros, and mangles the names of some terms.

least_sparse_levels <- 200L

sparse_dummies <- function(columns, terms, coded) {
  # 1 asks for a factor's contrasts, and 2 for a column for each level.
  codes <- matrix(attr(terms, "factors"), length(columns))
  factors <- vapply(columns, is.factor, NA)
  if (attr(terms, "intercept") == 0L) {
    first <- which(codes > 0L & factors)[1L]
    codes[first] <- 2L
  }
  by_term <- lapply(coded, function(t) {
    used <- which(codes[, t] > 0L)
    Reduce(
      interact,
      Map(sparse_variable, columns[used], names(columns)[used], codes[used, t] == 1L)
    )
  })
  contrasts <- lapply(columns[factors], function(values) {
    attr(values, "contrasts") %||% getOption("contrasts")[[1L + is.ordered(values)]]
  })
  structure(by_term, contrasts = contrasts)
}

sparse_variable <- function(values, name, by_contrasts) {
  if (!is.factor(values)) {
    labels <- if (is.matrix(values)) matrix_term_names(name, values) else name
    return(`colnames<-`(as_sparse(as.matrix(unclass(values))), labels))
  }
  # A user's function for contrasts may know nothing of `sparse`.
  contrasts <- as_sparse(suppressWarnings(stats::contrasts(values, by_contrasts, sparse = TRUE)))
  shown <- Matrix::sparseMatrix(
    seq_along(values),
    replace(as.integer(values), is.na(values), 1L),
    x = 1,
    dims = c(length(values), nlevels(values))
  )
  dummies <- shown %*% contrasts
  if (anyNA(values)) {
    dummies[is.na(values), 1L] <- NA
  }
  `dimnames<-`(dummies, list(NULL, paste0(name, colnames(contrasts) %||% seq_len(ncol(contrasts)))))
}

# The product of each column of `first` with each of `second`, the former changing faster.
interact <- function(first, second) {
  a <- Matrix::t(first)
  b <- Matrix::t(second)
  in_a <- diff(a@p)
  in_b <- diff(b@p)
  row <- rep(seq_along(in_a), in_a * in_b)
  pair <- sequence(in_a * in_b) - 1L
  from_a <- a@p[row] + pair %% in_a[row] + 1L
  from_b <- b@p[row] + pair %/% in_a[row] + 1L
  incomplete <- which(is.na(Matrix::rowSums(first) + Matrix::rowSums(second)))
  check_memory(10 * as.double(ncol(first)) * ncol(second), "the names of an interaction")
  Matrix::sparseMatrix(
    c(row, incomplete),
    c(a@i[from_a] + ncol(first) * b@i[from_b] + 1L, rep(1L, length(incomplete))),
    x = c(a@x[from_a] * b@x[from_b], rep(NA, length(incomplete))),
    dims = c(nrow(first), ncol(first) * ncol(second)),
    dimnames = list(NULL, c(outer(colnames(first), colnames(second), paste, sep = ":")))
  )
}

as_sparse <- function(x) {
  methods::as(methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix"), "dMatrix")
}

# One sparse matrix of dense and sparse terms, side by side.
bind_sparse <- function(terms) {
  terms <- lapply(terms, function(term) {
    as_sparse(if (isS4(term)) term else as.matrix(unclass(term)))
  })
  slot_of <- function(name) unlist(lapply(terms, methods::slot, name), use.names = FALSE)
  filled <- unlist(lapply(terms, function(term) diff(term@p)), use.names = FALSE)
  Matrix::sparseMatrix(
    slot_of("i") + 1L,
    p = c(0L, cumsum(filled)),
    x = slot_of("x"),
    dims = c(nrow(terms[[1L]]), length(filled))
  )
}
