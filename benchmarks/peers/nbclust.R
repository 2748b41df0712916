# Seconds per subsample for all 30 of NbClust's indices, with complete linkage.
arguments <- commandArgs(trailingOnly = TRUE)
x <- as.matrix(read.table(arguments[1]))
# Drawn beforehand, because NbClust resets the seed.
subsets <- replicate(as.integer(arguments[2]), sample(nrow(x), floor(0.8 * nrow(x))), FALSE)
library(NbClust)
pdf(NULL)
elapsed <- system.time(capture.output(for (rows in subsets) {
  NbClust(x[rows, ], min.nc = 2, max.nc = 8, method = "complete", index = "alllong")
}))[["elapsed"]]
cat(elapsed / length(subsets))
