d <- simulate_data(30, 4)
x <- d$x
y <- d$y

test_that("misspelt and unsupported arguments are refused by name", {
  expect_pinned({
    pcr(x, y, scale. = TRUE)
    pcr(R ~ ., data = crime, validaton = "CV")
    pcr(R ~ ., crime)
    pcr(x, y, method = "simpls")
    pcr(x, y, validation = "GCV")
    pcr(x, y, scale = "yes")
    pcr(x, y, scale = c(1, 0, 1, 1))
    pca(x, centre = FALSE)
    pca(R ~ ., crime)
    ridge(x, y, standardise = FALSE)
    ridge(x, y, alpha = 1)
    ridge(x, y, relax = TRUE)
    ridge(x, y, family = "cox")
    ridge(x, y, penalty.factor = 1:3)
    ridge(x, y, exclude = "x9")
    ridge(crime, R ~ .)
    ridge("R ~ .", crime)
    ridge(data = crime)
    coef(cv.ridge(x, y), lambda = 1)
    coef(ridge(x, y), s = "lambda.min")
    predict(pcr(x, y), newx = x)
    pcr(x, y, standardize = TRUE)
    pcr(x, y, Y.add = y)
    ridge(x, y, scale = TRUE)
    pca(x, ncomp = 2)
    predict(ridge(x, y), x, newdata = x)
    predict(ridge(x, y), newoffset = y)
    predict(pcr(x, y), newoffset = y)
    RMSEP(pcr(x, y), newy = y)
  })
})

test_that("arguments that only steer glmnet's iteration change nothing", {
  plain <- cv.ridge(x, y, foldid = d$foldid)
  steered <- cv.ridge(
    x,
    y,
    foldid = d$foldid,
    alpha = 0,
    thresh = 1,
    maxit = 1,
    control = list(),
    parallel = TRUE,
    lower.limits = -Inf,
    relax = FALSE
  )
  expect_identical(steered$cvm, plain$cvm)
  expect_identical(coef(plain, s = 1, exact = TRUE, x = x, y = y), coef(plain, s = 1))
})

test_that("component counts are checked against their limit", {
  expect_pinned({
    pcr(R ~ ., 20, crime)
    pcr(R ~ ., 2.5, crime)
    predict(pcr(x, y, 2), x, ncomp = 3)
    pca(x, rank. = 0)
  })
  expect_pinned(
    fit <- pcr(simulate_data(10, 20)$x, y[1:10], 9, validation = "CV", segments = 5),
    "pcridge_warning"
  )
  expect_identical(fit$ncomp, 7L)
  expect_close(predict(pcr(x, y), x, ncomp = 0), rep(mean(y), 30))
  expect_close(predict(pcr(x, y), ncomp = 0), rep(mean(y), 30))
})

test_that("glmnet's and pls's ways of writing arguments work", {
  expect_equal(
    cv.ridge(x, y, d$weights, foldid = d$foldid)$cvm,
    cv.ridge(x, y, weights = d$weights, foldid = d$foldid)$cvm
  )
  expect_identical(ridge(x, y, dfmax = 5)$beta, ridge(x, y)$beta)
  expect_error(ridge(x, y, dfmax = 3), "`dfmax`")
  expect_identical(predict(pcr(x, y), new = x), predict(pcr(x, y), x))
  expect_error(predict(ridge(x, y), x = x[1:2, ]), "as `newx`")
  expect_identical(respnames(pcr(x, cbind(y, y^2))), c("y", "Y2"))
})

test_that("every function and method with dots refuses an argument that it does not use", {
  local_null_device()
  fit <- pcr(R ~ ., 3, crime, validation = "CV", jackknife = TRUE)
  cv <- cv.ridge(R ~ ., crime)
  objects <- list(
    pcridge_pcr = fit,
    pcridge_cv = cv,
    pcridge_ridge = ridge(R ~ ., crime, lambda = 1),
    pcridge_pca = pca(crime),
    pcridge_moments = moments(R ~ ., crime),
    pcridge_collinearity = collinearity(crime),
    pcridge_comparison = compare_models(R ~ ., crime, nfolds = 2),
    pcridge_estimates = RMSEP(fit),
    pcridge_jacktest = jack.test(fit),
    pcridge_scores = scores(fit),
    pcridge_loadings = loadings(fit),
    pcridge_pcr_summary = summary(fit),
    pcridge_ridge_summary = summary(cv),
    `_pcridge_ridge` = list(),
    pcridge_distances = outlier_distances(pca(crime), ncomp = 2),
    default = crime,
    pcridge_responses = cv.ridge(cbind(R, X) ~ Ed, crime, per_response = TRUE),
    pcridge_pcr_glm = pcr(N ~ Ed + W, 2, crime, family = "poisson")
  )
  objects$pcridge_responses_summary <- summary(objects$pcridge_responses)
  objects$pcridge_pcr_glm_summary <- summary(objects$pcridge_pcr_glm)
  registered <- getNamespaceInfo("pcridge", "S3methods")
  registered <- registered[!registered[, 1] %in% c("c", "RMSEP", "MSEP", "R2"), ]
  registered <- registered[!grepl("^refuse_", registered[, 3]), ]
  # These give their dots to parsnip or to another method, which judges them.
  by_parsnip <- registered[, 1] %in%
    c("update", "min_grid", "translate") |
    (registered[, 1] != "multi_predict" & grepl("^_", registered[, 2]))
  registered <- registered[!by_parsnip, ]
  if (!requireNamespace("ggplot2", quietly = TRUE)) {
    registered <- registered[registered[, 1] != "autoplot", ]
  }
  expect_gt(nrow(registered), 60)
  for (i in seq_len(nrow(registered))) {
    generic <- registered[[i, 1]]
    class <- registered[[i, 2]]
    first <- if (class == "formula") {
      list(if (generic == "pca") ~. else R ~ ., data = crime)
    } else {
      objects[class]
    }
    name <- c(na.omit(registered[[i, 3]]), paste(generic, class, sep = "."))[1]
    method <- get(name, asNamespace("pcridge"))
    expect_error(
      do.call(method, c(unname(first[1]), first[-1], nonsense = 1)),
      "`nonsense`",
      label = paste(generic, class)
    )
  }
  exports <- Filter(
    function(f) "..." %in% names(formals(f))[-1],
    mget(getNamespaceExports("pcridge"), asNamespace("pcridge"))
  )
  expect_gt(length(exports), 12)
  for (name in names(exports)) {
    expect_error(exports[[name]](fit, nonsense = 1), "`nonsense`", label = name)
  }
  expect_error(c(objects$pcridge_moments, nonsense = 1), "can be merged")
  # What R itself passes on is accepted.
  expect_output(print(objects[c(1:6, 8:10, 12:13)], digits = 3, quote = FALSE), "Ridge regression")
  expect_identical(nobs(cv, use.fallback = TRUE), 47L)
  expect_identical(data.frame(RMSEP(fit))$validation, c(RMSEP(fit)$val))
  expect_silent(predplot(fit, line.col = 2, font.main = 1, las = 1))
  expect_silent(coefplot(fit, pretty.xlabels = FALSE, type = "b"))
})
