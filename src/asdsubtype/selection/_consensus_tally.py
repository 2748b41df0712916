"""Cluster subsamples, and count who stays together."""

from collections.abc import Iterable

import numpy as np

from asdsubtype._core import Floats, Ints, Subsampler
from asdsubtype._core.lanes import aligned_zeros, padded_width
from asdsubtype.cluster import Clusterer, count_batch
from asdsubtype.selection._consensus_kernels import add_jaccard, count_together

# Subsamples counted in one pass over the n x n matrices.
BATCH = 64


def cluster_subsamples(
    X: Floats,
    subsampler: Subsampler,
    clusterer: Clusterer,
    max_clusters: int,
    *,
    size: int,
    rng: np.random.Generator,
) -> list[tuple[Ints, Ints]]:
    """Draw `size` subsets and partition them: (subsets, labels) for each number of rows."""
    return [
        (subsets, clusterer.partition_subsets(X, subsets, max_clusters, rng))
        for subsets in subsampler.draw(size, rng)
    ]


def tally(whole: Ints, blocks: Iterable[list[tuple[Ints, Ints]]]) -> tuple[Floats, Floats]:
    """Count over all subsamples, given the (max_clusters, n) labels of the whole sample.

    Returns
    -------
    together : ndarray of shape (max_clusters, n, n)
        In its lower triangle, how often two rows shared a cluster at each k. At k = 1 that is
        how often both were drawn.
    jaccard : ndarray of shape (max_clusters, max_clusters)
        The mean best Jaccard index of each whole-sample cluster, by k - 1 and cluster.
    """
    max_clusters, n = whole.shape
    single = np.dtype(np.float32)
    together = aligned_zeros((max_clusters, n, padded_width(n)), single)
    batch, filled = aligned_zeros((max_clusters, BATCH, padded_width(n)), single), 0
    totals, counts = np.zeros((2, max_clusters, max_clusters))
    for block in blocks:
        for subsets, labels in block:
            add_jaccard(whole, subsets, labels, totals, counts)
            filled = count_together(subsets, labels, batch, filled, together)
    count_batch(batch, filled, together)
    with np.errstate(invalid="ignore"):
        return together[..., :n], totals / counts
