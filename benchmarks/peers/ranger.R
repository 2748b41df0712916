# Seconds per tree for ranger: fit to the first rows, then predictions and leaves of all rows.
arguments <- commandArgs(trailingOnly = TRUE)
table <- as.matrix(read.table(arguments[1]))
train <- seq_len(as.integer(arguments[2]))
n_trees <- as.integer(arguments[3])
repeats <- as.integer(arguments[4])
x <- table[, -1]
y <- factor(table[, 1])
run <- function(n_trees) {
  forest <- ranger::ranger(
    x = x[train, ], y = y[train], num.trees = n_trees, mtry = round(sqrt(ncol(x))), num.threads = 1
  )
  predict(forest, x, num.threads = 1)
  predict(forest, x, type = "terminalNodes", num.threads = 1)
}
invisible(run(1))
cat(system.time(for (i in seq_len(repeats)) run(n_trees))[["elapsed"]] / repeats / n_trees)
