"""Tallies over the partitions of subsamples."""

import numpy as np

from asdsubtype._core import Floats, Ints, kernel
from asdsubtype.cluster import count_batch


@kernel
def count_together(
    subsets: Ints, labels: Ints, batch: Floats, filled: int, together: Floats
) -> int:
    """Append subsamples to `batch`, counting it whenever it is full. Return how full it is left."""
    for s in range(subsets.shape[0]):
        for level in range(batch.shape[0]):
            row = batch[level, filled]
            for j in range(row.size):
                row[j] = np.nan
            for i in range(subsets.shape[1]):
                row[subsets[s, i]] = labels[s, level, i]
        filled += 1
        if filled == batch.shape[1]:
            count_batch(batch, filled, together)
            filled = 0
    return filled


@kernel
def add_jaccard(whole: Ints, subsets: Ints, labels: Ints, totals: Floats, counts: Floats) -> None:
    """Add up each whole-sample cluster's best Jaccard index with a cluster of each subsample.

    `totals` and `counts` are (max_clusters, max_clusters), by k - 1 and cluster. A subsample that
    holds no member of a cluster says nothing about it, and is not counted.
    """
    n_subsets, max_clusters, n = labels.shape
    overlap = np.empty((max_clusters, max_clusters), np.int32)
    in_whole, in_subset = np.empty(max_clusters, np.int32), np.empty(max_clusters, np.int32)
    for s in range(n_subsets):
        for level in range(1, max_clusters):
            k = level + 1
            for a in range(k):
                in_whole[a], in_subset[a] = 0, 0
                for b in range(k):
                    overlap[a, b] = 0
            for i in range(n):
                overlap[np.uint32(whole[level, subsets[s, i]]), np.uint32(labels[s, level, i])] += 1
            for a in range(k):
                for b in range(k):
                    in_whole[a] += overlap[a, b]
                    in_subset[b] += overlap[a, b]
            for a in range(k):
                if in_whole[a]:
                    best = 0.0
                    for b in range(k):
                        best = max(
                            best, overlap[a, b] / (in_whole[a] + in_subset[b] - overlap[a, b])
                        )
                    totals[level, a] += best
                    counts[level, a] += 1
