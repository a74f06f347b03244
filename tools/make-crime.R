# Writes data/crime.rda from MASS. Run it from the package's root.
columns <- c(
  R = "y",
  Age = "M",
  S = "So",
  Ed = "Ed",
  Ex0 = "Po1",
  Ex1 = "Po2",
  LF = "LF",
  M = "M.F",
  N = "Pop",
  NW = "NW",
  U1 = "U1",
  U2 = "U2",
  W = "GDP",
  X = "Ineq"
)
crime <- stats::setNames(MASS::UScrime[columns], names(columns))
crime$R <- crime$R / 10
save(crime, file = "data/crime.rda", compress = "xz", version = 2L)
