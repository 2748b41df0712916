"""How often two rows share a label."""

import numpy as np

from asdsubtype._core import Floats, kernel
from asdsubtype._core.lanes import LANES, load, store, where_equal


@kernel
def count_batch(batch: Floats, filled: int, together: Floats) -> None:
    """Add to ``together[k, i, j]``, for j up to i, the partitions in which i and j share a label.

    `batch` is (max_clusters, n_partitions, width), of which the first `filled` partitions count.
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
