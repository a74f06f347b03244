d <- simulate_data(300, 4)
rows <- data.frame(
  y = d$y,
  d$x,
  site = rep(c("east", "west", "north"), 100),
  fold = d$foldid,
  w = d$weights,
  note = paste("row", 1:300)
)
rows$x2[7] <- NA
sites <- list(site = c("east", "north", "west"))
formula <- y ~ x1 + log(abs(x2)) + site

expect_streamed <- function(data, ...) {
  summary <- moments(
    formula,
    data,
    foldid = fold,
    weights = w,
    subset = x3 > -3,
    batch_size = 70,
    ...
  )
  cv <- cv.ridge(summary, lambda = c(1, 0))
  kept <- rows[rows$x3 > -3, ]
  expect_close(coef(cv, s = 0), coef(lm(formula, kept, weights = w)))
  expect_close(cv$cvm, cv.ridge(formula, kept, foldid = fold, weights = w, lambda = c(1, 0))$cvm)
}

test_that("moments of `x` and `y` give the fits to those, and merge", {
  frame <- rows[-7, c("x1", "x3", "site")]
  sparse <- Matrix::Matrix(d$x[-7, ] * (d$x[-7, ] > 0), sparse = TRUE)
  for (x in list(d$x[-7, ], unname(d$x[-7, ]), frame, sparse)) {
    y <- d$y[-7]
    part <- function(i) moments(x[i, ], y[i], foldid = d$foldid[i], weights = d$weights[i])
    cv <- cv.ridge(c(part(1:100), part(101:299)), lambda = c(1, 0.1))
    own <- cv.ridge(x, y, d$weights[-300], lambda = c(1, 0.1), foldid = d$foldid[-300])
    expect_close(cv$cvm, own$cvm)
    expect_close(predict(cv, x[1:5, ], s = 0.1), predict(own, x[1:5, ], s = 0.1))
  }
  expect_close(pca(moments(x = d$x))$sdev, prcomp(d$x)$sdev)
  expect_output(print(moments(d$x, d$y, groups = d$foldid)), "300 rows in 5 folds")
  expect_error(c(moments(d$x, d$y), moments(y ~ x1 + x2 + x3 + x4, rows)), "use of a formula")
  expect_error(moments(rows[2:3], rows$y), "row 7")
})

test_that("Arrow's data sets, tables, queries and readers are streamed", {
  skip_if_not_installed("arrow")
  skip_if_not_installed("dplyr")
  skip_if_not(arrow::arrow_with_dataset() && arrow::arrow_with_parquet())
  written <- function(data, format = "parquet", ...) {
    folder <- withr::local_tempdir(.local_envir = parent.frame())
    arrow::write_dataset(data, folder, format, ...)
    arrow::open_dataset(folder, format = format)
  }
  table <- arrow::arrow_table(rows)
  expect_streamed(table, xlev = sites)
  expect_streamed(arrow::as_record_batch_reader(table), xlev = sites)
  expect_streamed(written(rows, max_rows_per_group = 120), xlev = sites)
  expect_streamed(written(rows, "ipc"), xlev = sites)
  by_site <- written(rows, partitioning = c("site", "fold"))
  expect_streamed(by_site)
  expect_streamed(dplyr::filter(by_site, w > 0), xlev = sites)
  expect_identical(nobs(moments(y ~ ., written(rows[1:5]))), 299)
  expect_error(moments(y ~ absent, by_site), "lack `absent`.$")
  expect_error(moments(y ~ x1, by_site, subset = 1:5), "a condition on the columns")
  expect_identical(nobs(moments(~site, by_site)), 300)

  schema <- arrow::schema(y = arrow::float64(), site = arrow::float64())
  as_text <- written(data.frame(y = rows$y, site = as.character(rows$x1)))
  declared <- moments(y ~ site, arrow::open_dataset(as_text$files, schema))
  expect_close(coef(ridge(declared, lambda = 0)), coef(lm(y ~ x1, rows)))

  folder <- withr::local_tempdir()
  arrow::write_parquet(rows, file.path(folder, "a.parquet"))
  arrow::write_parquet(rows[-2], file.path(folder, "b.parquet"))
  expect_error(moments(y ~ x1, arrow::open_dataset(folder)), "files lack `x1`")
})

test_that("dbplyr's tables are streamed, and only the columns that are named", {
  skip_if_not_installed("dbplyr")
  for (driver in c("RSQLite", "duckdb")) {
    skip_if_not_installed(driver)
    connection <- DBI::dbConnect(if (driver == "duckdb") duckdb::duckdb() else RSQLite::SQLite())
    DBI::dbWriteTable(connection, "rows", rows)
    # Any row of this column would be an error.
    broken <- "SELECT *, abs(CAST(-9223372036854775807 - sign(w) AS BIGINT)) AS broken FROM rows"
    DBI::dbExecute(connection, paste("CREATE VIEW wider AS", broken))
    expect_error(DBI::dbGetQuery(connection, "SELECT broken FROM wider"), "[Oo]verflow")
    expect_streamed(dplyr::tbl(connection, "wider"), xlev = sites)
    none <- dplyr::filter(dplyr::tbl(connection, "rows"), w < 0)
    expect_identical(nobs(moments(y ~ x1, none)), 0)
    expect_setequal(DBI::dbListTables(connection), c("rows", "wider"))
    DBI::dbDisconnect(connection)
  }
})
