d <- simulate_data(40, 4)
frame <- data.frame(d$x, y = d$y)

test_that("a binomial family object reads its response as glm does", {
  trials <- rep_len(c(5, 9, 20), 40)
  wins <- withr::with_seed(1, rbinom(40, trials, plogis(d$y)))
  counts <- cbind(wins, losses = trials - wins)
  expected <- coef(glm(counts ~ d$x, binomial, control = list(epsilon = 1e-14)))
  for (y in list(counts, unname(counts), as.data.frame(counts))) {
    expect_close(coef(ridge(d$x, y, binomial(), lambda = 0)), expected)
    expect_close(coef(ridge(d$x, y, "binomial", lambda = 0)), -expected)
  }
  for (family in list(binomial(), binomial, "binomial")) {
    expect_close(coef(ridge(d$x, wins / trials, family, weights = trials, lambda = 0)), expected)
  }
  fit <- ridge(counts ~ d$x, family = binomial(), lambda = 0)
  expect_identical(c(predict(fit, type = "class")), ifelse(c(fitted(fit)) > 0.5, "wins", "losses"))
  fit <- ridge(d$x, counts, binomial(), lambda = 1)
  for (newy in list(counts, counts[, 2:1], unname(counts))) {
    expect_close(MSEP(fit, newdata = d$x, newy = newy)$val, MSEP(fit)$val)
  }
  three <- unname(cbind(counts, 1))
  expect_identical(
    ridge(d$x, three / rowSums(three), "multinomial", lambda = 1)$classnames,
    c("1", "2", "3")
  )
})

test_that("survival times are never fitted as numbers", {
  skip_if_not_installed("survival")
  times <- survival::Surv(exp(d$y), d$offset > 0)
  frame$times <- times
  expect_error(pcr(d$x, times, family = "gaussian"), "survival times")
  expect_error(cv.ridge(d$x, times, per_response = TRUE), "survival times")
  expect_refused("survival times", d$x, frame[c("y", "times")])
  expect_identical(family(ridge(times ~ x1, frame))$family, "cox")
  for (family in c("mgaussian", "binomial", "multinomial", "poisson")) {
    expect_error(ridge(d$x, times, family), "survival times")
  }
  expect_error(moments(times ~ x1, frame), "survival times")
  expect_error(compare_models(d$x, times, family = "gaussian"), "survival times")
})

test_that("a bare matrix is not taken for coded terms unless its names say so", {
  snv <- function(x) t(scale(t(x)))
  spectra <- data.frame(y = d$y, m = I(d$x))
  for (fit in list(
    pcr(y ~ snv(m), 2, spectra),
    ridge(y ~ snv(m), spectra, lambda = 1),
    pca(~ snv(m), spectra)
  )) {
    for (bare in list(d$x[1, ], d$x[1:2, ], unname(d$x[1:2, ]))) {
      expect_error(predict(fit, bare), "may be raw or coded")
    }
    expect_close(predict(fit, model.matrix(~ snv(m), spectra)), predict(fit, spectra))
  }
  frame$g <- gl(2, 20)
  for (formula in list(y ~ log(abs(x1)) + x2, y ~ x1 + g, y ~ poly(x1, 2))) {
    fit <- ridge(formula, frame, lambda = 1)
    expect_error(predict(fit, unname(d$x[, 1:2])), "may be raw or coded")
    expect_close(predict(fit, model.matrix(formula, frame)), fitted(fit))
  }
  expect_close(predict(pcr(y ~ m, 2, spectra), d$x), fitted(pcr(y ~ m, 2, spectra)))
})

test_that("text that is numbers or identifiers is refused, and factor() opts in", {
  for (blank in c("?", "", "n/a", "below limit")) {
    text <- c(rep(blank, 28), format(d$y[1:12]))
    expect_refused("`u` holds numbers stored as text", data.frame(u = text, d$x), d$y)
  }
  expect_refused("`u` holds numbers", data.frame(u = c(rep("?", 39), "2.5"), d$x), d$y)
  named <- cbind(frame, id = paste0("sample", c(1:37, 1:3)))
  expect_refused("`id` looks like names", y ~ ., data = named)
  expect_refused("`id` looks like names", named[-5], d$y)
  for (model in list(pca, collinearity, function(data) moments(y ~ ., data))) {
    expect_error(model(named), "`id` looks like names")
  }
  expect_identical(nrow(pca(transform(named, id = factor(id)))$rotation), 41L)
  expect_identical(ridge(y ~ g, cbind(frame, g = factor(rep_len(c(1:15, "X"), 40))))$dim[1], 15L)
  expect_identical(ridge(y ~ ., cbind(frame, g = rep(letters[1:20], 2)))$dim[1], 23L)
})

test_that("a file that was read as one column says so", {
  for (separator in c(";", "\t")) {
    lines <- c(paste("y", "u", "v", sep = separator), paste(1:9, 2:10, 9:1, sep = separator))
    lone <- utils::read.csv(text = lines)
    for (call in alist(
      ridge(y ~ ., lone),
      pcr(lone[[1]] ~ ., data = lone),
      pca(lone),
      moments(y ~ u, lone)
    )) {
      expect_error(eval(call), "has one column, `y.u.v`")
    }
  }
  expect_error(ridge(y ~ ., frame["y"]), "no predictors in `data`. `data` has one column, `y`")
  expect_error(ridge(height ~ ., data.frame(height.u = 1:5)), "has one column, `height.u`")
})

test_that("objects that keep their values outside R are refused by class", {
  outside <- structure(new.env(), class = c("Table", "R6"))
  expect_refused("of class \"Table\"", outside, d$y)
  expect_refused("of class \"Table\"", y ~ ., data = outside)
  expect_refused("of class \"Table\"", d$x, outside)
  expect_error(moments(y ~ ., outside), "of class \"Table\"")
  expect_error(predict(pca(d$x), outside), "of class \"Table\"")
})

test_that("a value that its class calls missing is missing everywhere", {
  skip_if_not_installed("haven")
  coded <- haven::labelled_spss(replace(round(10 * abs(d$offset)), 3, 99), na_values = 99)
  expect_refused("`u` of `x` is NA in row 3", data.frame(u = coded, d$x), d$y)
  expect_refused("is NA in row 3", coded, d$y)
  expect_refused("`y` is NA in row 3", d$x, coded)
  expect_refused("`y` is NA in row 3", d$x, data.frame(coded, d$y))
  expect_refused("element 3 is NA", d$x, d$y, weights = coded)
  expect_refused("`offset` is NA in row 3", d$x, d$y, offset = coded)
  expect_refused("`groups` is missing in row 3", d$x, d$y, groups = coded)
  labelled <- transform(frame, x1 = coded)
  clean <- transform(frame, x1 = replace(as.double(unclass(coded)), 3, NA))
  for (formula in list(y ~ ., y ~ I(x1^2) + x2, x1 ~ x2)) {
    expect_close(
      coef(ridge(formula, labelled, lambda = 1)),
      coef(ridge(formula, clean, lambda = 1))
    )
  }
  frame$h <- haven::labelled_spss(rep(c(1:3, 9), 10), c(lo = 1, mid = 2, hi = 3), na_values = 9)
  fit <- ridge(
    y ~ droplevels(haven::as_factor(h)),
    frame,
    subset = haven::as_factor(h) != "lo",
    lambda = 1,
    exclude = 1
  )
  expect_identical(nobs(fit), 20L)
  expect_match(rownames(fit$beta)[2], "hi$")
  fit <- ridge(d$x, d$y, lambda = 1)
  expect_equal(predict(fit, labelled), predict(fit, clean))
})

test_that("64-bit integers are doubles before any term sees them", {
  skip_if_not_installed("bit64")
  plain <- transform(frame, k = as.double(1:40))
  big <- transform(frame, k = bit64::as.integer64(1:40))
  formula <- y ~ I(x1 * k) + I(k * x2) + k
  expected <- ridge(formula, plain, weights = k * abs(x3), offset = k * x4, lambda = 1)
  found <- ridge(formula, big, weights = k * abs(x3), offset = k * x4, lambda = 1)
  expect_close(coef(found), coef(expected))
  expect_close(
    predict(found, big, newoffset = big$k),
    predict(expected, plain, newoffset = plain$k)
  )
  expected <- coef(ridge(formula, plain, weights = k, lambda = 1))
  expect_close(coef(ridge(moments(formula, big, weights = k), lambda = 1)), expected)
  k <- big$k
  expect_close(coef(ridge(formula, frame, weights = big["k"], lambda = 1)), expected)
  expect_close(
    coef(pcr(big[c("x1", "k")], big[c("y", "k")])),
    coef(pcr(plain[c("x1", "k")], plain[c("y", "k")]))
  )
  ids <- bit64::as.integer64("9007199254740992") + rep(0:9, 4)
  expect_identical(nrow(fold_errors(pcr(d$x, d$y, groups = ids, validation = "LOO"))), 10L)
  expect_identical(nobs(ridge(y ~ x1, cbind(frame, ids), subset = ids != ids[2])), 36L)
})

test_that("named arguments go by name, and a term's name covers its columns", {
  slopes <- function(...) coef(ridge(R ~ Age + S + Ed, crime, lambda = 50, ...))
  expect_identical(
    slopes(penalty.factor = c(Ed = 1, S = 2, Age = 0)),
    slopes(penalty.factor = c(0, 2, 1))
  )
  expect_identical(slopes(penalty.factor = c(Age = 0, 2, 1)), slopes(penalty.factor = c(0, 2, 1)))
  expect_identical(slopes(exclude = c(Ed = TRUE, S = FALSE, Age = FALSE)), slopes(exclude = 3))
  frame$g <- gl(4, 10)
  slopes <- function(...) coef(ridge(y ~ g + poly(x1, 2) + x2 + g:x2, frame, lambda = 1, ...))
  expect_identical(
    slopes(penalty.factor = c(`g:x2` = 4, x2 = 1, `poly(x1, 2)` = 2, g = 0, g3 = 7)),
    slopes(penalty.factor = c(0, 7, 0, 2, 2, 1, 4, 4, 4))
  )
  expect_identical(slopes(exclude = c("g", "x2")), slopes(exclude = c(1:3, 6)))
  sizes <- c(x4 = 1, x2 = 5, x1 = 2, x3 = 9)
  expect_identical(
    pcr(d$x, d$y, scale = sizes)$scores,
    pcr(d$x, d$y, scale = unname(sizes[colnames(d$x)]))$scores
  )
  expect_close(
    abs(pca(d$x, center = sizes, scale. = sizes)$x),
    abs(prcomp(d$x[, names(sizes)], TRUE, sizes, sizes)$x)
  )
  y <- cbind(a = d$y, b = d$offset)
  offset <- cbind(b = d$weights, a = 0)
  fit <- ridge(d$x, y, offset = offset, lambda = 1)
  expect_equal(coef(fit), coef(ridge(d$x, y - offset[, 2:1], lambda = 1)))
  expect_close(MSEP(fit, newdata = d$x, newy = y[, 2:1], newoffset = offset)$val, MSEP(fit)$val)
  expect_pinned({
    ridge(d$x, d$y, penalty.factor = c(x1 = 0, x2 = 1, x3 = 1, x9 = 1))
    ridge(d$x, d$y, penalty.factor = c(x1 = 0))
    ridge(d$x, d$y, penalty.factor = c(x2 = 0, 1, 1, 1))
    predict(fit, d$x, newoffset = cbind(offset, 0))
  })
})

test_that("textbook penalties are literal, and whatever is shown as lambda serves as s", {
  x <- scale(d$x, scale = FALSE)
  factors <- c(0, 1, 10, 100)
  fit <- ridge(
    x,
    d$y,
    lambda = 3,
    lambda.units = "textbook",
    standardize = FALSE,
    penalty.factor = factors
  )
  expect_close(fit$beta, solve(crossprod(x) + diag(3 * factors), crossprod(x, d$y)))
  theirs <- ridge(
    x,
    d$y,
    lambda = summary(fit)$table$glmnet,
    standardize = FALSE,
    penalty.factor = factors
  )
  expect_close(theirs$beta, fit$beta)
  expect_close(summary(theirs)$table$k, 3)
  sequences <- lapply(c("glmnet", "textbook"), function(units) {
    ridge(
      x,
      d$y,
      lambda.min.ratio = 0.1,
      nlambda = 3,
      penalty.factor = factors,
      lambda.units = units
    )
  })
  expect_close(sequences[[2]]$beta, sequences[[1]]$beta)
  cv <- cv.ridge(d$x, d$y, lambda.units = "textbook")
  expect_identical(summary(cv)$table$lambda, c(cv$lambda.min, cv$lambda.1se))
})

test_that("scaled coefficients are the equation in predictors divided by their scale, as in PCR", {
  path <- ridge(d$x, d$y, lambda = 0)
  fit <- pcr(d$x, d$y, scale = path$scale)
  expect_close(coef(path, units = "scaled"), coef(fit, intercept = TRUE))
  expect_close(
    cbind(1, scale(d$x, FALSE, path$scale)) %*% coef(path, units = "scaled"),
    fitted(path)
  )
})

test_that("times keep their units, as responses, in new data and across parts", {
  hours <- function(values) as.difftime(24 * as.double(values), units = "hours")
  timed <- transform(
    frame,
    day = as.Date("2020-01-01") + 1:40,
    wait = as.difftime(d$weights, units = "days")
  )
  expect_same_results(through_models(d$x, timed$wait), through_models(d$x, d$weights))
  in_hours <- transform(timed, wait = hours(wait))
  in_seconds <- transform(timed, day = as.POSIXct(day))
  for (fit in list(
    pcr(y ~ day + wait, data = timed),
    ridge(y ~ as.numeric(day) + as.numeric(wait), timed, lambda = 1),
    ridge(timed[c("day", "wait")], d$y, lambda = 1),
    pca(timed[c("day", "wait")]),
    ridge(moments(y ~ day + wait, timed), lambda = 1)
  )) {
    expect_close(predict(fit, in_hours), predict(fit, timed))
    expect_error(predict(fit, in_seconds), "`day` is a POSIXct, but was a Date in the fit")
  }
  expect_close(
    coef(pcr(d$x, 3 * timed$wait, offset = in_hours$wait)),
    coef(pcr(d$x, 2 * d$weights))
  )
  fit <- pcr(wait ~ x1, data = timed)
  expect_close(RMSEP(fit, newdata = in_hours)$val, RMSEP(fit)$val)
  expect_close(
    predict(pcr(y ~ wait, data = timed), in_hours$wait),
    fitted(pcr(y ~ wait, data = timed))
  )
  merged <- function(formula, other) c(moments(formula, timed), moments(formula, other))
  expect_pinned({
    merged(y ~ day, in_seconds)
    merged(y ~ as.numeric(wait), in_hours)
    merged(wait ~ x1, in_hours)
    merged(y ~ day, transform(timed, day = 1:40))
  })
})

test_that("a part never takes a column from the workspace", {
  skip_if_not_installed("future")
  x2 <- w <- d$weights[1:20]
  parts <- list(first = cbind(frame[1:20, ], w = 1), second = frame[21:40, -2])
  for (formula in list(y ~ x1 + x2, y ~ I(x1 * x2), x2 ~ x1)) {
    expect_error(moments(formula, parts, read = identity), "In part second: The data lack `x2`")
    expect_error(moments(formula, parts[[2]]), "The data lack `x2`")
  }
  expect_error(
    moments(y ~ x1, parts, read = identity, weights = w),
    "In part second: The data lack `w`"
  )
})

test_that("moments take terms whose constants are fixed, and levels however they are stored", {
  skip_if_not_installed("splines")
  formula <- y ~ splines::ns(x1, knots = 0:1, Boundary.knots = c(-9, 9)) +
    scale(x2, center = 1, scale = 2)
  parts <- lapply(split(frame, rep(1:3, c(20, 1, 19))), function(part) moments(formula, part))
  expect_close(predict(ridge(do.call(c, parts), lambda = 0), frame), fitted(lm(formula, frame)))
  expect_error(moments(y ~ splines::ns(x1, knots = 0:1), frame), "depends on all the rows")
  for (g in list(rep(1:2, 20) * 100000L, rep(1:2, 20) * 1e5, factor(rep(1:2, 20) * 1e5))) {
    fit <- ridge(
      moments(y ~ g, data.frame(g, y = d$y), xlev = list(g = c(100000, 200000))),
      lambda = 0
    )
    expect_close(predict(fit, data.frame(g)), fitted(lm(d$y ~ factor(g))))
  }
  fit <- ridge(y ~ factor(g), data.frame(g = rep(1:2, 20) * 1e5, y = d$y), lambda = 0)
  expect_close(predict(fit, data.frame(g = 100000L)), mean(d$y[c(TRUE, FALSE)]))
})
