"""Passes over all pairs of rows, each serving every partition of a sample at once."""

import numpy as np

from asdsubtype._core import Floats, Ints, kernel
from asdsubtype._core.lanes import LANES, load, minimum, root, splat, store, where_equal
from asdsubtype.cluster import squared_distances

# What `compare_pairs` finds: the comparisons in which a pair within a cluster is the closer or
# the farther, and three extremes of distance.
CONCORDANT, DISCORDANT, MIN_WITHIN, MAX_WITHIN, MIN_BETWEEN = range(5)


@kernel
def sum_distances(
    sets: Floats, labels: Ints, sizes: Floats, own: Floats, nearest: Floats, table: Floats
) -> None:
    """Add up each row's distances to each cluster, in memory that is linear in the rows.

    `own` gets its mean distance to the rest of its cluster, `nearest` the least mean distance to
    another cluster, and ``table[..., c, e]`` the sum from all of c to all of e.
    """
    n_samples, n_partitions, n = labels.shape
    most = sizes.shape[2]
    sums = np.empty((n_partitions * most, LANES))
    for s in range(n_samples):
        points = sets[s]
        for start in range(0, n, LANES):
            for row in range(sums.shape[0]):
                store(sums, row, 0, splat(sums, 0))
            for i in range(n):
                distances = root(squared_distances(points, start, points, i))
                for level in range(n_partitions):
                    row = level * most + labels[s, level, i]
                    store(sums, row, 0, load(sums, row, 0) + distances)
            for level in range(n_partitions):
                for e in range(most):
                    size = sizes[s, level, e]
                    for lane in range(min(LANES, n - start) if size else 0):
                        i, total = np.uint32(start + lane), sums[np.uint32(level * most + e), lane]
                        c = np.uint32(labels[s, level, i])
                        table[s, level, c, e] += total
                        if c == e:
                            own[s, level, i] = total / (size - 1)
                        else:
                            nearest[s, level, i] = min(nearest[s, level, i], total / size)


@kernel
def list_distances(sets: Floats, n: int, distances: Floats) -> None:
    """List each sample's distances in the order of ``triu_indices``, with LANES to spare."""
    for s in range(sets.shape[0]):
        points, place = sets[s], 0
        for i in range(n - 1):
            for j in range(i + 1, n, LANES):
                store(
                    distances, s, place + j - i - 1, root(squared_distances(points, j, points, i))
                )
            place += n - i - 1


@kernel
def compare_pairs(ascending: Floats, order: Ints, pairs: Ints, labels: Floats, out: Floats) -> None:
    """Walk up the sorted distances, with one partition in each lane.

    `labels` is (n_samples, n, width), `pairs` gives the two rows of each unsorted distance, and
    `out` is (n_samples, 5, width).
    """
    for s in range(ascending.shape[0]):
        by_row, found = labels[s], out[s]
        for start in range(0, labels.shape[2], LANES):
            within = between = closer_within = closer_between = splat(by_row, 0)
            concordant = discordant = most_within = within
            least_within = least_between = splat(by_row, np.inf)
            previous = -1.0
            for rank in range(ascending.shape[1]):
                distance, pair = ascending[s, rank], np.uint64(order[s, rank])
                a, b = load(by_row, pairs[pair, 0], start), load(by_row, pairs[pair, 1], start)
                # Pairs at this very distance are neither closer nor farther.
                now = splat(by_row, distance)
                closer_within = where_equal(now, previous, closer_within, within)
                closer_between = where_equal(now, previous, closer_between, between)
                concordant = where_equal(a, b, concordant, concordant + closer_within)
                discordant = where_equal(a, b, discordant + closer_between, discordant)
                within = where_equal(a, b, within + 1, within)
                between = where_equal(a, b, between, between + 1)
                least_within = where_equal(a, b, minimum(least_within, now), least_within)
                least_between = where_equal(a, b, least_between, minimum(least_between, now))
                most_within, previous = where_equal(a, b, now, most_within), distance
            store(found, CONCORDANT, start, concordant)
            store(found, DISCORDANT, start, discordant)
            store(found, MIN_WITHIN, start, least_within)
            store(found, MAX_WITHIN, start, most_within)
            store(found, MIN_BETWEEN, start, least_between)
