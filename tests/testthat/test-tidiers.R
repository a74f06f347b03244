fit <- withr::with_seed(1, pcr(R ~ ., data = crime, scale = TRUE, validation = "CV"))
cv <- withr::with_seed(1, cv.ridge(R ~ ., crime))
components <- pca(crime, scale. = TRUE, rank. = 3)
reference <- lm(R ~ ., crime)

test_that("tidy gives coefficients in original units", {
  skip_if_not_installed("generics")
  skip_if_not_installed("tibble")
  expected <- tibble::tibble(term = names(coef(reference)), estimate = unname(coef(reference)))
  expect_equal(generics::tidy(fit)[c("term", "estimate")], expected)
  expect_equal(generics::tidy(cv, s = 0)[c("term", "estimate")], expected)
  expect_named(generics::tidy(cv$glmnet.fit), c("term", "step", "estimate", "lambda", "dev.ratio"))
  expect_equal(
    generics::tidy(cv)[c("estimate", "conf.low")],
    tibble::tibble(estimate = cv$cvm, conf.low = cv$cvlo)
  )
  classes <- ridge(Species ~ ., iris, family = "multinomial", lambda = 1:2)
  expect_equal(
    subset(generics::tidy(classes), class == "virginica")$estimate,
    c(coef(classes)$virginica)
  )
  expect_equal(generics::tidy(components, "pcs")$percent, prcomp(crime, scale. = TRUE)$sdev^2 / 14)
  expect_equal(
    subset(generics::tidy(components, "rotation"), column == "Ed")$value,
    unname(components$rotation["Ed", ])
  )
  expect_equal(subset(generics::tidy(components), PC == 2)$value, unname(components$x[, 2]))
})

test_that("glance gives one row", {
  skip_if_not_installed("generics")
  skip_if_not_installed("tibble")
  expect_equal(
    generics::glance(fit),
    tibble::tibble(
      ncomp = 13L,
      r.squared = summary(reference)$r.squared,
      rmse = sqrt(mean(residuals(reference)^2)),
      cv.rmse = RMSEP(fit)$val[1, 1, 14],
      nobs = 47L,
      sigma = sigma(reference),
      df = 14,
      logLik = c(logLik(reference)),
      AIC = AIC(reference),
      BIC = BIC(reference),
      deviance = deviance(reference),
      df.residual = 33
    )
  )
  expect_equal(
    generics::glance(cv)[1:3],
    tibble::tibble(lambda.min = cv$lambda.min, lambda.1se = cv$lambda.1se, nobs = 47L)
  )
  expect_equal(generics::glance(cv$glmnet.fit)$nulldev, 46 * var(crime$R))
  expect_equal(generics::glance(components)$cumulative, sum(components$sdev[1:3]^2) / 14)
})

test_that("augment adds fitted values and residuals to the right rows", {
  skip_if_not_installed("generics")
  skip_if_not_installed("tibble")
  expected <- tibble::tibble(
    crime,
    .fitted = unname(fitted(reference)),
    .resid = unname(residuals(reference))
  )
  expect_equal(generics::augment(fit), expected)
  expect_equal(generics::augment(cv, crime, s = 0), expected)
  expect_equal(generics::augment(fit, newdata = crime[1:2, ]), expected[1:2, ])
  expect_equal(generics::augment(cv, newdata = crime[1:2, -1], s = 0), expected[1:2, 2:15])
  expect_equal(generics::augment(components, crime)$.fittedPC3, unname(components$x[, 3]))
  holed <- transform(crime, Ed = replace(Ed, 2, NA))
  for (na_action in list(na.omit, na.exclude)) {
    for (data in list(NULL, holed)) {
      rows <- generics::augment(
        pcr(R ~ ., data = holed, na.action = na_action, weights = 0:46),
        data
      )
      expect_equal(rows$.fitted + rows$.resid, ifelse(is.na(rows$Ed), NA, rows$R))
    }
  }
  expect_error(generics::augment(cv$glmnet.fit), "one penalty")
})

test_that("augment refuses the fit's rows in another order", {
  skip_if_not_installed("generics")
  skip_if_not_installed("tibble")
  sorted <- crime[order(crime$Ed), ]
  for (model in list(fit, cv, pca(~., crime), pcr(S ~ ., 2, crime, family = "binomial"))) {
    expect_error(generics::augment(model, sorted), "another order")
    expect_identical(generics::augment(model, newdata = sorted)$.rownames, rownames(sorted))
  }
  refitted <- pcr(R ~ ., 2, sorted)
  expect_close(
    generics::augment(refitted, tibble::as_tibble(sorted))$.fitted,
    c(predict(refitted, sorted, ncomp = 2))
  )
})

test_that("autoplot draws the fit's own figures", {
  skip_if_not_installed("ggplot2")
  drawn <- function(object, layer = 1) ggplot2::layer_data(ggplot2::autoplot(object), layer)
  expect_close(sort(drawn(fit)$y), sort(RMSEP(fit)$val))
  expect_close(drawn(cv, 2)$y, rev(cv$cvm))
  expect_close(sort(drawn(cv$glmnet.fit)$y), sort(cv$glmnet.fit$beta))
  expect_close(drawn(components)$y, components$x[, 2])
  expect_length(unique(drawn(pcr(cbind(R, X) ~ ., 2, crime))$PANEL), 2)
})

test_that("the tidiers and autoplot honour their arguments", {
  skip_if_not_installed("generics")
  skip_if_not_installed("tibble")
  expect_close(generics::tidy(cv, penalty = 300)$estimate, coef(cv, s = 300))
  expect_close(
    generics::tidy(cv$glmnet.fit, penalty = 3, units = "scaled")$estimate,
    coef(cv, 3, units = "scaled")
  )
  expect_close(generics::tidy(fit, units = "scaled")$estimate, coef(fit, intercept = TRUE))
  expect_close(deviance(cv, s = "lambda.min"), sum(residuals(cv, s = "lambda.min")^2))
  expect_close(deviance(cv, s = c(0, 5)), colSums(residuals(cv, s = c(0, 5))^2))
  skip_if_not_installed("ggplot2")
  for (plot in list(
    ggplot2::autoplot(components, x = 2, y = 3, colour = "S", data = crime),
    ggplot2::autoplot(components, 2:3, color = factor(crime$S))
  )) {
    drawn <- ggplot2::layer_data(plot)
    expect_close(cbind(drawn$x, drawn$y), components$x[, 2:3])
    expect_identical(drawn$colour == drawn$colour[1], crime$S == crime$S[1])
  }
  expect_identical(
    ggplot2::layer_data(ggplot2::autoplot(components, colour = "red"))$colour[1],
    "red"
  )
  expect_error(ggplot2::autoplot(components, colour = "S"), "nor a column of `data`")
})

test_that("tidiers give tibbles, with the names of rows as a column", {
  skip_if_not_installed("generics")
  skip_if_not_installed("tibble")
  fits <- list(
    pcr(mpg ~ ., data = mtcars),
    pcr(am ~ wt + qsec, 1, mtcars, family = "binomial"),
    ridge(mpg ~ ., mtcars, lambda = 1),
    cv.ridge(mpg ~ ., mtcars),
    cv.ridge(cbind(mpg, hp) ~ ., mtcars, per_response = TRUE),
    pca(mtcars)
  )
  for (fit in fits) {
    expect_s3_class(generics::tidy(fit), "tbl_df")
    expect_s3_class(generics::glance(fit), "tbl_df")
    expect_s3_class(generics::augment(fit), "tbl_df")
    expect_identical(generics::augment(fit)$.rownames, rownames(mtcars))
    expect_identical(generics::augment(fit, newdata = mtcars[3:4, ])[[1]], rownames(mtcars)[3:4])
    unnamed <- `row.names<-`(mtcars, NULL)
    expect_false(".rownames" %in% names(generics::augment(fit, newdata = unnamed)))
  }
})

test_that("an excluded row keeps its name, and classes have one sigma", {
  skip_if_not_installed("generics")
  skip_if_not_installed("tibble")
  holed <- transform(mtcars, wt = replace(wt, 2, NA))
  fit <- pcr(mpg ~ wt + hp, data = holed, na.action = na.exclude)
  expect_identical(generics::augment(fit)$.rownames, rownames(mtcars))
  classes <- ridge(Species ~ ., iris, family = "multinomial", lambda = 0.1)
  expect_silent(row <- generics::glance(classes))
  expect_identical(row$sigma, 1)
})
