# Seconds per subsample for ConsensusClusterPlus with complete linkage, its plots discarded.
arguments <- commandArgs(trailingOnly = TRUE)
x <- as.matrix(read.table(arguments[1]))
n_subsamples <- as.integer(arguments[2])
library(ConsensusClusterPlus)
pdf(NULL)
elapsed <- system.time(suppressMessages(ConsensusClusterPlus(
  t(x), maxK = as.integer(arguments[3]), reps = n_subsamples, pItem = 0.8,
  innerLinkage = "complete", distance = "euclidean", seed = 1
)))[["elapsed"]]
cat(elapsed / n_subsamples)
