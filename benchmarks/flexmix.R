# Time one EM iteration of flexmix. Arguments: data file, rows, features, model, iterations.
# The file holds doubles, column by column: the target, three responsibilities, then the features.
# Prints the CPU seconds of an iteration, the last log likelihood, and after the first M step the mixing
# coefficients of row one and the weights.
if (!requireNamespace("flexmix", quietly = TRUE)) quit(status = 3)
suppressMessages(library(flexmix))

args <- commandArgs(trailingOnly = TRUE)
N <- as.integer(args[2])
D <- as.integer(args[3])
iterations <- as.integer(args[5])
table <- matrix(readBin(args[1], "double", N * (4 + D)), N)
data <- list(t = table[, 1], X = table[, -(1:4)])
logistic <- args[4] == "logistic experts"
gate <- if (args[4] == "softmax gate") FLXPmultinom(~X) else FLXPconstant()

fit <- function(iterations) {
  flexmix(
    if (logistic) cbind(t, 1 - t) ~ X else t ~ X,
    data = data,
    cluster = table[, 2:4],
    model = FLXMRglm(family = if (logistic) "binomial" else "gaussian"),
    concomitant = gate,
    control = list(iter.max = iterations, tolerance = 0, minprior = 0)
  )
}

# The clock counts whole milliseconds, so small fits are repeated. Two times will be subtracted, and a pause
# in the first would make an iteration look too quick, so each is the best of several.
timed <- function(iterations) {
  repeats <- if (N < 10000) 5 else 1
  seconds <- Inf
  for (trial in seq_len(repeats)) {
    time <- system.time(for (i in seq_len(repeats)) model <- fit(iterations))
    seconds <- min(seconds, (time[["user.self"]] + time[["sys.self"]]) / repeats)
  }
  list(model = model, seconds = seconds)
}

if (N < 10000) invisible(fit(2))  # the first call sets up R's method tables
first <- timed(1)
last <- timed(1 + iterations)
stopifnot(last$model@iter == 1 + iterations)
shares <- gate@fit(cbind(1, data$X), table[, 2:4], rep(1, N))[1, ]
weights <- parameters(first$model)[1:(1 + D), ]
cat(sprintf("%.17g", c((last$seconds - first$seconds) / iterations, last$model@logLik, shares, weights)))
