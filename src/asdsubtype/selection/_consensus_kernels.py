"""Tallies over the partitions of subsamples."""

import numpy as np

from asdsubtype._core import Floats, Ints, kernel
from asdsubtype._core._lanes import LANES, load, store, where_equal


@kernel
def count_batch(batch: Floats, filled: int, together: Floats) -> None:
    """Add to ``together[k, i, j]``, for j up to i, the subsamples in which i and j share a label.

    `batch` is (max_clusters, n_subsamples, width), of which the first `filled` subsamples count.
    Rows that were not drawn have the label NaN, which equals nothing.
    """
    n = together.shape[1]
    for level in range(together.shape[0]):
        labels, counts = batch[level], together[level]
        for j in range(0, n, 2 * LANES):  # two vectors at once hide each other's latency
            for i in range(j, n):
                total, next_total = load(counts, i, j), load(counts, i, j + LANES)
                for s in range(filled):
                    own = labels[s, np.uint32(i)]
                    total = where_equal(load(labels, s, j), own, total + 1, total)
                    others = load(labels, s, j + LANES)
                    next_total = where_equal(others, own, next_total + 1, next_total)
                store(counts, i, j, total)
                store(counts, i, j + LANES, next_total)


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
