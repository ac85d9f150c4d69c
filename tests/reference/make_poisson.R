# Reference values for notebook 13 and PoissonRegression, computed in R.
# Usage: Rscript make_poisson.R DATA_DIR > poisson.json

data_dir <- commandArgs(trailingOnly = TRUE)
if (length(data_dir) != 1) stop("usage: Rscript make_poisson.R DATA_DIR > poisson.json")
invisible(Sys.setlocale("LC_COLLATE", "C"))  # levels in the same order as in pandas
read <- function(name) read.csv(file.path(data_dir, name), stringsAsFactors = TRUE)
Bikeshare <- transform(read("Bikeshare.csv"), hr = factor(hr))

# glm takes its weights from the step before the last, so fit again from the answer.
converged <- function(formula, family, data) {
  control <- glm.control(epsilon = 1e-12, maxit = 100)
  first <- glm(formula, family, data, control = control)
  glm(formula, family, data, start = coef(first), control = control)
}

counts <- function(formula) {
  fit <- converged(formula, poisson, Bikeshare)
  quasi <- summary(converged(formula, quasipoisson, Bikeshare))
  table <- unname(coef(summary(fit)))
  list(response = all.vars(formula)[1], predictors = I(all.vars(formula)[-1]),
       terms = names(coef(fit)), coef = table[, 1], se = table[, 2], z = table[, 3],
       p = table[, 4], quasi_se = unname(coef(quasi)[, 2]), dispersion = quasi$dispersion,
       log_likelihood = as.numeric(logLik(fit)), deviance = deviance(fit),
       null_deviance = fit$null.deviance, aic = AIC(fit), df_residual = df.residual(fit),
       first_means = unname(fitted(fit)[1:10]))
}

book <- bikers ~ mnth + hr + workingday + temp + weathersit
values <- list(
  versions = list(R = R.version.string),
  poisson = list(book = counts(book), one_predictor = counts(bikers ~ temp),
                 with_zeros = counts(casual ~ hr + workingday + temp + hum)),
  gaussian = unname(coef(lm(book, Bikeshare)))
)
cat(jsonlite::toJSON(values, digits = NA, auto_unbox = TRUE, pretty = TRUE), "\n", sep = "")
