"""Within-cluster dispersion: W = sum over clusters of (sum over pairs of d ** power) / (2 size).

The partitions must be nested. Distances are then summed once, between the finest clusters, and
every coarser partition adds up entries of that small table.
"""

import numpy as np

from asdsubtype._core import Floats, Ints, inlined, kernel
from asdsubtype._core.lanes import LANES, load, root, splat, store
from asdsubtype.cluster import squared_distances


@inlined
def _sum_distances(points: Floats, labels: Ints, scratch: Floats, table: Floats) -> None:
    """Add each pair's distance to ``table[a, b]`` or ``table[b, a]``, sixteen columns at a time."""
    n = labels.size
    for start in range(0, n, LANES):
        stop = min(start + LANES, n)
        for a in range(scratch.shape[0]):
            store(scratch, a, 0, splat(scratch, 0))
        for i in range(stop):
            weight = 1 if i < start else 0.5  # pairs within these sixteen come up twice
            distances = root(squared_distances(points, start, points, i)) * weight
            a = np.uint32(labels[i])
            store(scratch, a, 0, load(scratch, a, 0) + distances)
        for lane in range(stop - start):
            b = np.uint32(labels[np.uint32(start + lane)])
            for a in range(scratch.shape[0]):
                table[b, a] += scratch[a, lane]


@inlined
def _sum_squares(points: Floats, labels: Ints, sizes: Floats, member: Ints, table: Floats) -> None:
    """Do the same for squared distances, in linear time, from means and sums of squares."""
    k = sizes.size
    means, squares = np.empty(k), np.empty(k)
    for f in range(points.shape[0]):
        for a in range(k):
            means[a], squares[a] = 0, 0
        # Measured from a member, so that identical rows give exactly zero.
        for i in range(labels.size):
            a = np.uint32(labels[i])
            offset = points[f, i] - points[f, member[a]]
            means[a] += offset
            squares[a] += offset * offset
        for a in range(k):
            means[a] /= max(sizes[a], 1)
            squares[a] -= sizes[a] * means[a] * means[a]
            means[a] += points[f, member[a]]
        for a in range(k):
            for b in range(k):
                apart = means[a] - means[b]
                table[a, b] += sizes[b] * (squares[a] + sizes[a] * apart * apart / 2)


@inlined
def _fold(table: Floats, sizes: Floats, member: Ints, labels: Ints, holder: Ints) -> None:
    """Combine the rows and columns of clusters that `labels` puts together."""
    k = sizes.size
    for a in range(k):
        if sizes[a]:
            holder[np.uint32(labels[member[a]])] = a
    for a in range(k):
        into = holder[np.uint32(labels[member[a]])]
        if sizes[a] and into != a:
            for b in range(k):
                table[into, b] += table[a, b]
            for b in range(k):
                table[b, into] += table[b, a]
            sizes[into], sizes[a] = sizes[into] + sizes[a], 0


@kernel
def nested_dispersions(sets: Floats, labels: Ints, k: int, power: int, out: Floats) -> None:
    """Fill `out` (n_sets, n_partitions) for `labels` below `k`, whose last partition is finest."""
    n_sets, n_partitions, n = labels.shape
    table, sizes, member = np.empty((k, k)), np.empty(k), np.empty(k, np.uint32)
    holder, scratch = np.empty(k, np.uint32), np.empty((k, LANES), sets.dtype)
    for s in range(n_sets):
        finest = labels[s, n_partitions - 1]
        for a in range(k):
            sizes[a], member[a] = 0, 0
            for b in range(k):
                table[a, b] = 0
        for i in range(n):
            a = np.uint32(finest[i])
            sizes[a] += 1
            member[a] = i
        if power == 1:
            _sum_distances(sets[s], finest, scratch, table)
        else:
            _sum_squares(sets[s], finest, sizes, member, table)

        for partition in range(n_partitions - 1, -1, -1):
            _fold(table, sizes, member, labels[s, partition], holder)
            total = 0.0
            for a in range(k):
                total += table[a, a] / sizes[a] if sizes[a] else 0
            out[s, partition] = total / 2
