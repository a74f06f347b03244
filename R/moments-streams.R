# Data that are held outside R, and read a batch at a time.

is_stream <- function(data) {
  inherits(data, c("DBIResult", "tbl_sql", "ArrowObject", "arrow_dplyr_query"))
}

summarise_stream <- function(data, batch_size, recipe) {
  summary <- NULL
  batch <- 0L
  cells <- 0
  take <- function(rows, label = paste("batch", batch)) {
    batch <<- batch + 1L
    summary <<- naming_part(label, merge_moments(summary, summarise_part(rows, recipe)))
    # R does not see the memory behind Arrow's objects, and so would not collect them in time.
    cells <<- cells + as.double(length(rows)) * NROW(rows[[1L]])
    if (cells > 2e7) {
      gc()
      cells <<- 0
    }
  }
  read <- if (inherits(data, "DBIResult")) {
    read_result
  } else if (inherits(data, "tbl_sql")) {
    read_lazy_table
  } else if (is_flat_parquet(data)) {
    read_row_groups
  } else {
    read_record_batches
  }
  read(data, function(names) needed_columns(names, recipe), batch_size, take)
  summary
}

needed_columns <- function(names, recipe) {
  used <- unlist(lapply(c(recipe$formula, recipe$expressions), all.vars))
  # One that is nowhere is best reported beside all that there are.
  is_known <- used %in% names | vapply(used, exists, NA, environment(recipe$formula))
  if ("." %in% used || !all(is_known) || !any(names %in% used)) names else intersect(names, used)
}

# Each reader gives `take()` the columns that `needed()` picks, at most `batch_size` rows at a time.

read_result <- function(result, needed, batch_size, take) {
  repeat {
    take(DBI::dbFetch(result, n = batch_size))
    if (DBI::dbHasCompleted(result)) break
  }
}

read_lazy_table <- function(table, needed, batch_size, take) {
  table <- dplyr::select(dplyr::ungroup(table), dplyr::all_of(needed(colnames(table))))
  connection <- dbplyr::remote_con(table)
  if (inherits(connection, "duckdb_connection")) {
    return(read_pages(connection, dbplyr::remote_query(table), batch_size, take))
  }
  result <- DBI::dbSendQuery(connection, dbplyr::remote_query(table))
  on.exit(DBI::dbClearResult(result))
  read_result(result, needed, batch_size, take)
}

# DuckDB's driver holds a whole result in memory. A temporary table spills to disk instead.
read_pages <- function(connection, query, batch_size, take) {
  name <- basename(tempfile("pcridge_"))
  numbering <- "CREATE TEMP TABLE %s AS SELECT row_number() OVER () AS %s, * FROM (%s)"
  count <- DBI::dbExecute(connection, sprintf(numbering, name, name, query))
  on.exit(DBI::dbExecute(connection, paste("DROP TABLE", name)))
  page <- "SELECT * FROM %1$s WHERE %1$s.%1$s > %2$.0f AND %1$s.%1$s <= %3$.0f ORDER BY 1"
  for (first in batch_starts(count, batch_size)) {
    take(DBI::dbGetQuery(connection, sprintf(page, name, first, first + batch_size))[-1L])
  }
}

batch_starts <- function(count, batch_size) (seq_len(ceiling(count / batch_size)) - 1) * batch_size

read_record_batches <- function(data, needed, batch_size, take) {
  columns <- needed(names(data))
  if (!inherits(data, "RecordBatchReader")) {
    data <- arrow::as_record_batch_reader(dplyr::select(data, dplyr::all_of(columns)))
    on.exit(data$Close())
  }
  while (!is.null(batch <- data$read_next_batch())) {
    for (first in batch_starts(nrow(batch), batch_size)) {
      take(slice_of(batch[columns], first, batch_size))
    }
  }
}

slice_of <- function(table, first, most) {
  as.data.frame(table$Slice(first, min(most, nrow(table) - first)))
}

is_flat_parquet <- function(data) {
  inherits(data, "FileSystemDataset") &&
    data$format$type == "parquet" &&
    all(vapply(data$schema$fields, function(field) field$type$num_fields == 0L, NA))
}

# A data set's own scanner reads gigabytes ahead of a slower consumer.
read_row_groups <- function(data, needed, batch_size, take) {
  columns <- needed(names(data))
  by_file <- NULL
  for (file in data$files) {
    input <- data$filesystem$OpenInputFile(file)
    reader <- arrow::ParquetFileReader$create(input)
    stored <- names(reader$GetSchema())
    absent <- setdiff(columns, stored)
    if (!all(absent %in% names(by_file$values))) {
      by_file <- values_by_file(data, union(absent, names(by_file$values)))
    }
    constants <- take_rows(by_file$values[absent], match(file, by_file$files))
    label <- paste0("file \"", file, "\"")
    # Some column must say how many rows there are.
    places <- if (length(absent) < length(columns)) which(stored %in% columns) - 1L else 0L
    for (group in seq_len(reader$num_row_groups) - 1L) {
      read_row_group(reader, group, places, data$schema, batch_size, function(rows) {
        take(c(rows, lapply(constants, rep, nrow(rows)))[columns], label)
      })
    }
    input$close()
  }
}

# A few columns at a time, since decoding takes several times their size.
read_row_group <- function(reader, group, columns, schema, batch_size, take) {
  most_cells <- 5e6
  at_once <- max(1, most_cells %/% (reader$num_rows / reader$num_row_groups + 1))
  if (length(columns) > at_once) {
    gc()
  }
  parts <- split(columns, (seq_along(columns) - 1L) %/% at_once)
  parts <- lapply(parts, function(own) as_declared(reader$ReadRowGroup(group, own), schema))
  for (first in batch_starts(nrow(parts[[1L]]), batch_size)) {
    slices <- lapply(parts, slice_of, first, batch_size)
    take(do.call(cbind, unname(slices)))
  }
}

as_declared <- function(table, schema) {
  for (name in intersect(names(table), names(schema))) {
    type <- schema$GetFieldByName(name)$type
    if (table[[name]]$type != type) table[[name]] <- table[[name]]$cast(type)
  }
  table
}

# The `values` of the columns that the folders' names hold, for each of the `files`.
values_by_file <- function(data, columns) {
  named <- dplyr::mutate(
    dplyr::select(data, dplyr::all_of(columns)),
    `(file)` = !!quote(add_filename())
  )
  found <- as.list(as.data.frame(dplyr::collect(dplyr::distinct(named))))
  if (anyDuplicated(found[["(file)"]]) > 0L) {
    abort("Some of the files lack %s, which others have.", ticked(columns))
  }
  as_levels <- function(values) if (is.character(values)) factor(values) else values
  list(files = found[["(file)"]], values = lapply(found[columns], as_levels))
}
