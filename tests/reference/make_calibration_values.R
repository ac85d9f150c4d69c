# Reference values for notebook 12, computed in R.
# Usage: Rscript make_calibration_values.R DATA_DIR > calibration_values.json

data_dir <- commandArgs(trailingOnly = TRUE)
if (length(data_dir) != 1) stop("usage: Rscript make_calibration_values.R DATA_DIR")
Default <- read.csv(file.path(data_dir, "Default.csv"))
Default$y <- as.integer(Default$default == "Yes")
past <- Default[1:5000, ]
future <- Default[5001:10000, ]
y <- future$y
tight <- glm.control(epsilon = 1e-14, maxit = 100)

plain <- glm(y ~ balance + student, binomial, past, control = tight)
p <- unname(predict(plain, future, type = "response"))

# Forecasts rounded to one decimal place have many ties.
average_precision <- function(s) mean(sapply(s[y == 1], function(least) mean(y[s >= least])))
rounded <- round(p, 1)
thresholds <- sort(unique(rounded), decreasing = TRUE)

edges <- c(0, 0.02, 0.1, 0.3, 0.5, 1)
bins <- cut(p, edges, right = FALSE, include.lowest = TRUE)
brier <- mean((y - p)^2)

# With one 0/1 predictor the model's form is exactly right, so weights move the intercept alone.
by_student <- function(weight) {
  fit <- glm(y ~ student, binomial, past, weights = ifelse(y == 1, weight, 1), control = tight)
  unname(predict(fit, data.frame(student = c("No", "Yes")), type = "response"))
}

repair <- glm(y ~ qlogis(f), binomial, data.frame(y = y, f = sqrt(p)), control = tight)
new_forecasts <- c(0.01, 0.2, 0.5, 0.9)

writeLines(jsonlite::toJSON(list(
  versions = list(R = format(getRversion())),
  average_precision = average_precision(p),
  rounded = list(precision = sapply(thresholds, function(t) mean(y[rounded >= t])),
                 recall = sapply(thresholds, function(t) mean(rounded[y == 1] >= t)),
                 average_precision = average_precision(rounded)),
  scores = list(`log loss` = -mean(dbinom(y, 1, p, log = TRUE)), Brier = brier,
                skill = 1 - brier / mean((y - mean(y))^2)),
  table = list(edges = edges, counts = as.vector(table(bins)),
               forecasts = as.vector(tapply(p, bins, mean)),
               shares = as.vector(tapply(y, bins, mean))),
  by_student = list(plain = by_student(1), weight_of_9 = by_student(9)),
  square_roots = list(new = new_forecasts,
                      repaired = unname(predict(repair, list(f = new_forecasts), "response")))
), digits = I(15), auto_unbox = TRUE, pretty = TRUE))
