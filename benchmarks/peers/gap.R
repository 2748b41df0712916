# Seconds per subsample for clusGap with complete linkage.
arguments <- commandArgs(trailingOnly = TRUE)
x <- as.matrix(read.table(arguments[1]))
n_subsamples <- as.integer(arguments[2])
complete <- function(x, k) list(cluster = cutree(hclust(dist(x), "complete"), k))
select_k <- function() {
  rows <- sample(nrow(x), floor(0.8 * nrow(x)))
  curve <- cluster::clusGap(x[rows, ], complete, K.max = 8, B = 100, verbose = FALSE)$Tab
  cluster::maxSE(curve[, "gap"], curve[, "SE.sim"])
}
invisible(select_k())
cat(system.time(replicate(n_subsamples, select_k()))[["elapsed"]] / n_subsamples)
