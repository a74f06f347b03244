fit_both <- function(...) {
  skip_if_not_installed("pls")
  list(
    ours = withr::with_seed(1, do.call(pcr, list(...))),
    theirs = withr::with_seed(1, call_pls("pcr", ...))
  )
}

test_that("coefficients, predictions and extractors agree with pls", {
  skip_if_not_installed("pls")
  cases <- list(
    list(density ~ NIR, "yarn"),
    list(octane ~ NIR, "gasoline"),
    list(sensory ~ chemical, "oliveoil")
  )
  for (case in cases) {
    data <- pls_data(case[[2]])
    fits <- fit_both(
      case[[1]],
      4,
      data = data[-(1:4), ],
      scale = TRUE,
      validation = "CV",
      segments = 4,
      jackknife = TRUE
    )
    new <- data[1:4, ]
    calls <- alist(
      coef(fit),
      coef(fit, 1:3, intercept = TRUE),
      coef(fit, comps = 2:3),
      fitted(fit),
      residuals(fit),
      predict(fit),
      predict(fit, new),
      predict(fit, new, ncomp = 2:3),
      predict(fit, new, comps = c(1, 3)),
      predict(fit, comps = 2),
      predict(fit, new[[all.vars(case[[1]])[2]]]),
      model.matrix(fit),
      model.frame(fit)[[1]],
      abs(predict(fit, new, type = "scores"))
    )
    for (call in calls) {
      expect_equal(
        unclass(eval(call, list(fit = fits$ours))),
        unclass(eval(call, list(fit = fits$theirs))),
        tolerance = 1e-8,
        ignore_attr = c("assign", "dimnames")
      )
    }
    calls <- list(
      list("explvar"),
      list("compnames", explvar = TRUE),
      list("prednames", TRUE),
      list("respnames"),
      list("var.jack", 2:3),
      list("var.jack", 2, covariance = TRUE, use.mean = FALSE),
      list("jack.test", 3),
      list("RMSEP"),
      list("MSEP", "all", new),
      list("R2", "all", new),
      list("R2", ncomp = 2:3, intercept = FALSE),
      list("RMSEP", newdata = new),
      list("MSEP", "train", comps = c(1, 3)),
      list("R2", "test", new, comps = 2, intercept = TRUE),
      list("mvrValstats", c("train", "CV"))
    )
    for (call in calls) {
      expected <- unclass(do.call(call_pls, c(call[1], list(fits$theirs), call[-1])))
      # Ours also read pls's fits.
      for (fit in fits) {
        found <- unclass(do.call(call[[1]], c(list(fit), call[-1])))
        expect_equal(
          found,
          if (is.list(found)) expected[names(found)] else expected,
          tolerance = 1e-8
        )
      }
    }
    expect_close_up_to_sign(scores(fits$ours), call_pls("scores", fits$theirs))
    expect_close_up_to_sign(loadings(fits$ours), call_pls("loadings", fits$theirs))
    expect_close_up_to_sign(Yloadings(fits$ours), call_pls("Yloadings", fits$theirs))
    expect_close(vcov(fits$ours, 3), vcov(fits$theirs, 3))
    expect_identical(capture.output(summary(fits$ours)), capture.output(summary(fits$theirs)))
    expect_identical(
      capture.output(jack.test(fits$ours, 2)),
      capture.output(call_pls("jack.test", fits$theirs, 2))
    )
    expect_identical(nobs(fits$ours), nrow(data) - 4L)
  }
})

test_that("both rules choose the components that pls chooses", {
  skip_if_not_installed("pls")
  cases <- list(
    list(density ~ NIR, 15, data = pls_data("yarn")),
    list(octane ~ NIR, 15, data = pls_data("gasoline")),
    list(R ~ ., data = crime, scale = TRUE),
    list(sensory[, 2] ~ chemical, data = pls_data("oliveoil"))
  )
  for (case in cases) {
    for (validation in c("LOO", "CV")) {
      fits <- do.call(fit_both, c(case, validation = validation))
      for (method in c("onesigma", "randomization")) {
        expect_equal(
          withr::with_seed(1, selectNcomp(fits$ours, method)),
          withr::with_seed(1, call_pls("selectNcomp", fits$theirs, method))
        )
      }
    }
  }
})

test_that("original units give the equation in the predictors' own units", {
  fit <- pcr(crime[-1], crime$R, 4, scale = TRUE)
  equation <- coef(fit, units = "original", intercept = TRUE)
  expect_close(cbind(1, model.matrix(fit)) %*% equation, fitted(fit, 4))
  expect_close(coef(fit), equation[-1] * vapply(crime[-1], sd, 0))
  expect_close(RMSEP(fit, newdata = crime[-1], newy = crime$R)$val, RMSEP(fit)$val)
  expect_equal(
    model.frame(pcr(R ~ ., 2, crime, model = FALSE)),
    model.frame(R ~ ., crime),
    ignore_attr = TRUE
  )
})

test_that("fits and summaries print once", {
  fit <- withr::with_seed(1, pcr(R ~ ., 4, crime, scale = TRUE, validation = "CV"))
  expect_silent(summary(fit))
  expect_snapshot({
    fit
    print(summary(fit), digits = 2)
    summary(pcr(R ~ ., 2, crime))
    R2(fit, "all")
    scores(pcr(R ~ ., 2, crime[1:4, ]))
  })
  expect_pinned({
    RMSEP(pcr(R ~ ., 2, crime), "CV")
    RMSEP(fit, "test")
    RMSEP(fit, comps = 2)
    RMSEP(fit, newdata = crime[-1])
    RMSEP(lm(R ~ ., crime))
    jack.test(fit)
  })
})

test_that("one script can mix pls's fits with ours, attached in either order", {
  skip_if_not_installed("pls")
  script <- c(
    "pdf(NULL); data(gasoline, package = 'pls'); set.seed(1)",
    "fits <- list(plsr(octane ~ NIR, 5, data = gasoline, validation = 'CV', jackknife = TRUE),",
    "  pcridge::pcr(octane ~ NIR, 5, data = gasoline, validation = 'CV', jackknife = TRUE))",
    "stopifnot(identical(class(fits[[2]]), c('pcridge_pcr', 'mvr')))",
    "for (fit in fits) invisible(capture.output({",
    "  print(summary(fit)); print(fit); print(RMSEP(fit, newdata = gasoline)); print(R2(fit)); MSEP(fit)",
    "  scores(fit); loadings(fit); explvar(fit); selectNcomp(fit); jack.test(fit); mvrValstats(fit, 'train')",
    "  stopifnot(identical(class(update(fit, ncomp = 2)), class(fit)))",
    "  print(RMSEP(crossval(fit, segments = 3)))",
    "  plot(RMSEP(fit), legendpos = 'topright'); plot(scores(fit)); plot(loadings(fit)); biplot(fit)",
    "  validationplot(fit); predplot(fit); coefplot(fit); scoreplot(fit); loadingplot(fit); corrplot(fit)",
    "  for (type in c('pred', 'val', 'coef', 'scores', 'load', 'biplot', 'corr')) plot(fit, type)",
    "}))",
    "stopifnot(selectNcomp(update(fits[[2]], validation = 'LOO'), 'onesigma') == 4)",
    "cv <- cv.ridge(octane ~ NIR, gasoline); validationplot(cv); validationplot(cv, 'R2', newdata = gasoline)",
    "cat('done')"
  )
  for (order in list(c("pls", "pcridge"), c("pcridge", "pls"))) {
    expect_identical(
      run_in_new_process(sprintf("suppressMessages(library(%s))", order), script),
      "done"
    )
  }
})

test_that("fits need neither pls nor any other suggested package", {
  skip_if(nzchar(Sys.getenv("R_COVR")), "covr loads packages of its own")
  output <- run_in_new_process(
    "suppressMessages(library(pcridge)); pdf(NULL)",
    "fit <- pcr(R ~ ., data = crime, validation = 'CV'); cv <- cv.ridge(R ~ ., crime)",
    "text <- capture.output(summary(fit), summary(cv), predict(fit, crime), residuals(fit), coef(cv), plot(fit))",
    "cat(setdiff(loadedNamespaces(), rownames(installed.packages(priority = 'base'))), sep = '\\n')"
  )
  expect_setequal(output, c("pcridge", "Rcpp"))
})
