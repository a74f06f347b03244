library(pcridge)

# Principal components regression, cross-validated
fit <- pcr(R ~ ., data = crime, scale = TRUE, validation = "CV")
print(summary(fit), digits = 2)
validationplot(fit, val.type = "MSEP")
predict(fit, crime[1:3, ], ncomp = 4)

# A ridge path on half the rows, and predictions for the others
x <- model.matrix(R ~ ., crime)
y <- crime$R
grid <- 10^seq(3, -1, length = 100)
set.seed(1)
train <- sample(seq_len(nrow(x)), nrow(x) / 2)
path <- ridge(x[train, ], y[train], alpha = 0, lambda = grid, thresh = 1e-12)
matplot(log(grid), t(coef(path)), type = "l", lty = 1)
predict(path, s = 4, newx = x[-train, ])

# The penalty, chosen by cross-validation
cv <- cv.ridge(R ~ ., data = crime)
summary(cv)
validationplot(cv)
plot(cv)
coef(cv, s = "lambda.min")
