# Writes the tables that the manual shows, and the README's plot.
results <- file.path(settings$folder, "results")
dir.create(results, showWarnings = FALSE)
tables$machine <- data.frame(part = names(machine), value = unname(machine))
# A partial run replaces only its own rows.
keys <- list(speed = c("section", "task", "input"), cores = c("task", "input"), scaling = "what")
for (name in names(keys)) {
  saved <- file.path(results, paste0(name, ".csv"))
  old <- if (file.exists(saved)) read.csv(saved)
  rows <- rbind(tables[[name]], old)
  if (is.null(rows)) {
    next
  }
  labels <- do.call(paste, rows[keys[[name]]])
  is_new <- seq_along(labels) <= NROW(tables[[name]])
  tables[[name]] <- rows[match(unique(labels[order(is_new)]), labels), ]
}
for (name in names(tables)) {
  table <- tables[[name]]
  table[] <- lapply(table, function(column) if (is.double(column)) signif(column, 3L) else column)
  write.csv(table, file.path(results, paste0(name, ".csv")), row.names = FALSE)
}

tasks <- c("cv.ridge", "pcr, CV", "ridge", "pcr", "binomial")
shown <- tables$speed[
  tables$speed$section == "The standard workload" & tables$speed$task %in% tasks,
]
inputs <- unique(shown$input)
colours <- palette.colors(6L)[-1L]
png(file.path("man", "figures", "speed.png"), width = 1400L, height = 640L, res = 160L)
par(mar = c(4, 7.5, 2, 1))
plot(
  shown$ratio,
  match(shown$input, rev(inputs)),
  log = "x",
  xlim = range(1, shown$ratio),
  yaxt = "n",
  ylab = "",
  xlab = "times as fast as glmnet or pls",
  pch = 20L + match(shown$task, tasks),
  bg = colours[match(shown$task, tasks)],
  cex = 1.3,
  panel.first = abline(v = 10^(0:2), h = seq_along(inputs), col = "grey88")
)
axis(2L, seq_along(inputs), rev(inputs), las = 1L)
legend(
  "bottom",
  tasks,
  pch = 21:25,
  pt.bg = colours,
  horiz = TRUE,
  bty = "n",
  inset = 1,
  xpd = TRUE
)
invisible(dev.off())
