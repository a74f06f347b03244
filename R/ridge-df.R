# The penalties at which a fit has the effective degrees of freedom `df`, which ascend.
penalties_for_df <- function(design, spec, training, df) {
  check_spectrum_size(design, "df")
  if (spec_family(spec)$linear) {
    return(solve_ridge(spec, training, numeric(), df = df)$lambda)
  }
  # For classes and counts they depend on the fit, so each penalty is a root of its own.
  path <- new_ridge(solve_ridge(spec, training, numeric(), 2L), design, spec, training)
  path$held <- new_handle(new.env())
  least <- ridge_posterior(path, Inf)$df
  most <- least + length(spectrum_of(path)$values) * max(length(path$responses) - 1L, 1L)
  if (df[1L] < least || max(df) > most) {
    abort(
      c(
        "`df` must lie between %s, for the intercept and any unpenalised predictors, and %s, the",
        "rank of an unpenalised fit."
      ),
      least,
      most
    )
  }
  root <- function(wanted) {
    if (wanted %in% c(least, most)) {
      return(if (wanted == least) Inf else 0)
    }
    excess <- function(place) ridge_posterior(path, exp(place))$df - wanted
    exp(stats::uniroot(excess, sort(log(path$lambda)), extendInt = "downX", tol = 1e-10)$root)
  }
  vapply(df, root, 0)
}
