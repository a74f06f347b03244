# Times pcridge beside its peers and checks every timed result. From the checkout's root:
#
#   Rscript tools/benchmark.R [--quick] [--only=PATTERN] [--save] [SECTION ...]
#
# --quick runs only the design targets, and times them more briefly. --only keeps the rows whose
# task and input match. --save writes the tables that the manual shows.
library(pcridge)

arguments <- commandArgs(trailingOnly = TRUE)
quick <- "--quick" %in% arguments
settings <- list(
  folder = file.path("inst", "benchmarks"),
  only = c(sub("--only=", "", grep("^--only=", arguments, value = TRUE)), "")[1L],
  budget = if (quick) 0.25 else 0.6
)
sections <- grep("^--", arguments, value = TRUE, invert = TRUE)
if (length(sections) == 0L) {
  sections <- c(
    "targets",
    if (!quick) {
      c(
        "other-inputs",
        "real-data",
        "tuning",
        "families",
        "interfaces",
        "scaling",
        "cores",
        "streaming",
        "digits",
        "coverage"
      )
    }
  )
}

for (file in Sys.glob(file.path("tests", "testthat", "helper-*.R"))) {
  source(file)
}
for (file in c("harness.R", "workloads.R", "checks.R", "races.R")) {
  source(file.path(settings$folder, file))
}
invisible(lapply(c("glmnet", "pls"), loadNamespace))
machine <- describe_machine()
cat(paste(names(machine), machine, collapse = "; "), "\n")
for (section in sections) {
  source(file.path(settings$folder, paste0(section, ".R")))
}

if ("--save" %in% arguments) {
  source(file.path(settings$folder, "save.R"))
}
