#' Crime rates in 47 states of the USA, 1960
#'
#' A standard example of collinearity: police spending in 1960 and in 1959 correlate at 0.99.
#'
#' @format A data frame of 47 rows and 14 numeric columns:
#' \describe{
#'   \item{R}{Offences reported to the police, per million people.}
#'   \item{Age}{Males aged 14 to 24, per 1,000 people.}
#'   \item{S}{1 for a southern state, otherwise 0.}
#'   \item{Ed}{Mean years of schooling, times 10.}
#'   \item{Ex0, Ex1}{Police spending per person in 1960 and in 1959.}
#'   \item{LF}{Labour force participation, per 1,000 urban males aged 14 to 24.}
#'   \item{M}{Males per 1,000 females.}
#'   \item{N}{Population, in hundreds of thousands.}
#'   \item{NW}{Non-white people, per 1,000 people.}
#'   \item{U1, U2}{Unemployed urban males per 1,000, aged 14 to 24 and 35 to 39.}
#'   \item{W}{Wealth: median assets or family income, in tens of dollars.}
#'   \item{X}{Inequality: families per 1,000 that earn below half the median income.}
#' }
#' @source Ehrlich, I. (1973). Participation in illegitimate activities: a theoretical and empirical
#'   investigation. *Journal of Political Economy*, 81, 521-565. Corrected by Vandaele, W. (1978).
#'   Participation in illegitimate activities: Ehrlich revisited. In *Deterrence and
#'   Incapacitation*, 270-335. Taken from `UScrime` in Venables and Ripley's MASS package, and
#'   renamed as in teaching; `R` is its `y / 10`.
#' @examples
#' round(cor(crime[c("Ex0", "Ex1", "W", "X")]), 2)
"crime"
