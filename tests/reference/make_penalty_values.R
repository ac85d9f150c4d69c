# Reference values for notebook 11, computed by glmnet and nlminb.
# Usage: Rscript make_penalty_values.R DATA_DIR > penalty_values.json

data_dir <- commandArgs(trailingOnly = TRUE)
if (length(data_dir) != 1) stop("usage: Rscript make_penalty_values.R DATA_DIR")
Biopsies <- read.csv(file.path(data_dir, "Biopsies.csv"))
Caravan <- read.csv(file.path(data_dir, "Caravan.csv"))

# glmnet averages the log-likelihood, so its lambda is the notebook's divided by n.
# It standardises with divisor n, and leaves out constant columns.
by_glmnet <- function(X, y, lambda, alpha, standardize = TRUE) {
  path <- lambda * 2^(8:0) / nrow(X)  # it needs a path of falling penalties to converge
  fit <- glmnet::glmnet(X, y, family = "binomial", alpha = alpha, lambda = path,
                        standardize = standardize, thresh = 1e-10)
  as.vector(coef(fit)[, length(path)])
}

# glmnet is very slow to settle the last digits, so nlminb goes on from where it stops. That
# watches the cost, which is flat at the bottom, so two Newton steps polish its answer.
ridge <- function(X, y, lambda) {
  start <- by_glmnet(X, y, lambda, alpha = 0, standardize = FALSE)
  X <- cbind(1, X)
  charge <- c(0, rep(lambda, ncol(X) - 1))
  cost <- function(b) sum(charge * b^2) / 2 - sum(plogis((2 * y - 1) * X %*% b, log.p = TRUE))
  gradient <- function(b) charge * b - as.vector(crossprod(X, y - plogis(X %*% b)))
  hessian <- function(b) diag(charge) + crossprod(X * sqrt(as.vector(dlogis(X %*% b))))
  best <- found <- nlminb(start, cost, gradient, hessian)$par
  for (step in 1:2) best <- best - as.vector(solve(hessian(best), gradient(best)))
  stopifnot(max(abs(best - start)) < 0.05, max(abs(best - found)) < 1e-5)
  best
}

log_odds <- function(X, y, X_new, lambda) {
  spreads <- apply(X, 2, sd) * sqrt(1 - 1 / nrow(X))
  standard <- function(rows) scale(rows, colMeans(X), spreads)[, spreads > 0]
  as.vector(cbind(1, standard(X_new)) %*% ridge(standard(X), y, lambda))
}
log_loss <- function(y, z) -mean(dbinom(y, 1, plogis(z), log = TRUE))

# Every tenth biopsy: 57 rows, few enough for the penalty to matter.
rows <- seq(1, nrow(Biopsies), by = 10)
X <- as.matrix(Biopsies[rows, names(Biopsies) != "diagnosis"])
y <- as.integer(Biopsies$diagnosis[rows] == "malignant")
lambdas <- c(0.01, 1, 100)
biopsies <- list(
  lambdas = lambdas,
  coefficients = lapply(lambdas, function(l) ridge(scale(X), y, l)),
  # poly() orders the columns in its own way, which changes no prediction.
  quadratic_log_odds = {
    features <- unclass(poly(X, degree = 2, raw = TRUE))
    log_odds(features, y, features[1:10, ], 1)
  })

X <- as.matrix(Caravan[names(Caravan) != "Purchase"])
y <- as.integer(Caravan$Purchase == "Yes")
train <- 1:2000
folds <- (train - 1) %% 5
cross_validate <- function(lambda) {
  z <- numeric(length(train))
  for (fold in 0:4) {
    fitted <- train[folds != fold]
    z[folds == fold] <- log_odds(X[fitted, ], y[fitted], X[train[folds == fold], ], lambda)
  }
  log_loss(y[train], z)
}
lasso <- by_glmnet(X[train, ], y[train], 8, alpha = 1)
caravan <- list(
  lambdas = c(10, 100),
  cv_losses = sapply(c(10, 100), cross_validate),
  log_odds_at_100 = log_odds(X[train, ], y[train], X[2001:2020, ], 100),
  lasso_at_8 = list(kept = colnames(X)[lasso[-1] != 0],
                    test_loss = log_loss(y[-train], cbind(1, X[-train, ]) %*% lasso)))

versions <- list(R = format(getRversion()), glmnet = format(packageVersion("glmnet")))
writeLines(jsonlite::toJSON(list(versions = versions, biopsies = biopsies, caravan = caravan),
                            digits = I(15), auto_unbox = TRUE, pretty = TRUE))
