# Installs pcridge in the user's library, and runs the lecture's analysis.
#   Rscript tools/demo.R [FOLDER FOR THE PLOTS]
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
root <- dirname(dirname(normalizePath(gsub("~+~", " ", script, fixed = TRUE))))
source(file.path(root, "tools", "setup.R"))

install_checkout(root, user_library())
folder <- c(commandArgs(trailingOnly = TRUE), tools::R_user_dir("pcridge", "cache"))[1L]
dir.create(folder, recursive = TRUE, showWarnings = FALSE)
plots <- file.path(normalizePath(folder), "lecture.pdf")
pdf(plots)
source(
  system.file("examples", "lecture.R", package = "pcridge"),
  echo = TRUE,
  max.deparse.length = Inf,
  keep.source = TRUE
)
invisible(dev.off())
cat("\nThe plots are in", plots, "\n")
