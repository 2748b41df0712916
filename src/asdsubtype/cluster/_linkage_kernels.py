"""Agglomerative trees, and their cuts.

A tree is `merges` (n - 1, 2) and `heights` (n - 1,). Each cluster goes by its lowest row, and
merge (a, b) folds cluster b into a. Merges come after those of their children and are never
lower, but they are not sorted by height.
"""

import numpy as np

from asdsubtype._core import Floats, Ints, inlined, kernel
from asdsubtype._core.lanes import (
    LANES,
    STRIP,
    lane_min,
    load,
    maximum,
    minimum,
    splat,
    store,
    transpose,
    where_equal,
    where_less,
)
from asdsubtype.cluster._distance_kernels import distance_matrix, squared_distances

# WARD_BY_CENTROIDS gives Ward's tree from the points alone, with no distance matrix.
WARD, COMPLETE, AVERAGE, SINGLE, WARD_BY_CENTROIDS = range(5)


@inlined
def _merge_rows(
    D: Floats, a: int, b: int, n: int, method: int, pair: tuple[float, float, float], sizes: Floats
) -> None:
    """Overwrite row `a` with the distances from the union of `a` and `b` (Lance-Williams).

    `pair` is their sizes and the distance between them; `sizes` (1, width) are the `n` columns'.
    """
    size_a, size_b, between = pair
    for j in range(0, n, LANES):
        to_a, to_b = load(D, a, j), load(D, b, j)
        if method == COMPLETE:
            merged = maximum(to_a, to_b)
        elif method == AVERAGE:
            merged = (to_a * size_a + to_b * size_b) / (size_a + size_b)
        else:
            size = load(sizes, 0, j)
            total = (size + size_a) * to_a + (size + size_b) * to_b - size * between
            merged = total / (size + (size_a + size_b))
        store(D, a, j, merged)


@inlined
def _least(row: Floats, positions: Floats, n: int) -> tuple[float, int]:
    """Find the minimum of a (1, width) row of `n` values, and the first place that holds it."""
    least, where = splat(row, np.inf), splat(row, 0)
    for j in range(0, n, LANES):
        values = load(row, 0, j)
        where = where_less(values, least, load(positions, 0, j), where)
        least = minimum(least, values)
    lowest = lane_min(least)
    return lowest, int(lane_min(where_equal(least, lowest, where, np.inf)))


@inlined
def _find_neighbours(D: Floats, rows: Ints, n: int, nearest: Floats) -> None:
    """Set ``nearest[0]`` to each column's nearest place, and ``nearest[1]`` to its distance."""
    for j in range(0, n, 2 * LANES):  # two vectors at once hide each other's latency
        least, where, position = splat(D, np.inf), splat(D, 0), splat(D, 0)
        next_least, next_where = least, where
        for place in range(n):
            distances = load(D, rows[place], j)
            where = where_less(distances, least, position, where)
            least = minimum(least, distances)
            distances = load(D, rows[place], j + LANES)
            next_where = where_less(distances, next_least, position, next_where)
            next_least = minimum(next_least, distances)
            position = position + 1
        store(nearest, 0, j, where)
        store(nearest, 0, j + LANES, next_where)
        store(nearest, 1, j, least)
        store(nearest, 1, j + LANES, next_least)


@inlined
def _pair_up(nearest: Floats, n: int, partners: Ints, survivors: Ints) -> int:
    """List the later place of each mutually nearest pair, and all other places. Count pairs."""
    while True:
        n_pairs = np.uint32(0)
        for place in range(n):
            other = np.uint32(nearest[0, place])
            absorbed = (np.uint32(nearest[0, other]) == place) & (other < place)
            # Written always and kept only when counted: a branch here would be unpredictable.
            partners[n_pairs], survivors[place - n_pairs] = place, place
            n_pairs += np.uint32(absorbed)
        if n_pairs:
            return n_pairs
        # Rounding has turned a tie into a circle of preferences. Its closest pair will do.
        closest = np.uint32(0)
        for place in range(n):
            closest = place if nearest[1, place] < nearest[1, closest] else closest
        nearest[0, np.uint32(nearest[0, closest])] = closest


@kernel
def merge_in_rounds(D: Floats, method: int, merges: Ints, heights: Floats) -> None:
    """Build a tree by merging all mutually nearest pairs at once, round after round.

    Each round merges rows, transposes the survivors into the other half of `D`, and merges rows
    again, so the matrix shrinks and all work is on whole vectors. That is the fastest way for
    small n, but a round may yield a single pair, so the worst case is cubic. Of equally near
    clusters the lowest wins. `D` is (2 * width, width), with the distances on top.
    """
    width = D.shape[1]
    sizes, next_sizes = np.empty((1, width), D.dtype), np.empty((1, width), D.dtype)
    nearest, level = np.empty((2, width), D.dtype), np.empty(width, D.dtype)
    rows, names = np.empty(width, np.uint32), np.empty(width, np.uint32)
    partners, survivors = np.empty(width, np.uint32), np.empty(width, np.uint32)
    for j in range(width):
        sizes[0, j], next_sizes[0, j], level[j], rows[j], names[j] = 1, 1, 0, j, j
        D[j, j] = np.inf  # and merging keeps it so

    # Counters are unsigned, which spares numba's test for a negative index.
    n, step, half = np.uint32(heights.size + 1), np.uint32(0), np.uint32(width)
    while n > 1:
        _find_neighbours(D, rows, n, nearest)
        n_pairs = _pair_up(nearest, n, partners, survivors)
        for pair in range(n_pairs):
            a, b = np.uint32(nearest[0, partners[pair]]), partners[pair]
            merges[step, 0], merges[step, 1] = names[a], names[b]
            level[a] = heights[step] = max(nearest[1, a], level[a], level[b])
            next_sizes[0, a] += sizes[0, b]
            step += np.uint32(1)
            _merge_rows(
                D, rows[a], rows[b], n, method, (sizes[0, a], sizes[0, b], nearest[1, a]), sizes
            )

        n_left = np.uint32(n - n_pairs)
        for place in range(n_left):
            old = survivors[place]
            rows[place], names[place] = rows[old], names[old]
            level[place], next_sizes[0, place] = level[old], next_sizes[0, old]
        for first in range(0, n_left, LANES):
            for j in range(0, n, STRIP):
                transpose(D, rows, first, j, half + j)
        for pair in range(n_pairs):
            a, b = np.uint32(nearest[0, partners[pair]]), partners[pair]
            _merge_rows(
                D,
                half + a,
                half + b,
                n_left,
                method,
                (sizes[0, a], sizes[0, b], nearest[1, a]),
                next_sizes,
            )
        for place in range(n_left):
            rows[place], sizes[0, place] = half + survivors[place], next_sizes[0, place]
        n, half = n_left, np.uint32(width - half)


@kernel
def merge_along_chain(D: Floats, n: int, method: int, merges: Ints, heights: Floats) -> None:
    """Build a tree in quadratic time, following nearest neighbours until two are mutual.

    `D` is the distance matrix or, under WARD_BY_CENTROIDS, the points. It is destroyed.
    Of equally near clusters the previous link of the chain wins, then the lowest.
    """
    width = D.shape[1]
    sizes, positions = np.empty((1, width), D.dtype), np.empty((1, width), D.dtype)
    # Hiding the chain from its own search means that rounding can never make it loop.
    hidden, row = np.empty((1, width), D.dtype), np.empty((1, width), D.dtype)
    level, link, chain = np.empty(width, D.dtype), np.empty(n, D.dtype), np.empty(n, np.int64)
    alive, place = np.empty(width, np.uint32), np.empty(width, np.uint32)
    for j in range(width):
        sizes[0, j], positions[0, j], hidden[0, j] = 1, j, j >= n
        alive[j], place[j], level[j] = j, j, 0

    top = -1
    for step in range(n - 1):
        if top < 0:
            top, chain[0], link[0], hidden[0, 0] = 0, 0, np.inf, 1
        while True:
            a = chain[top]
            for j in range(0, n, LANES):
                if method == WARD_BY_CENTROIDS:
                    size = load(sizes, 0, j)
                    weight = size * (2 * sizes[0, a]) / (size + sizes[0, a])
                    distances = squared_distances(D, j, D, a) * weight
                else:
                    distances = load(D, a, j)
                store(row, 0, j, where_equal(load(hidden, 0, j), 0, distances, np.inf))
            distance, nearest = _least(row, positions, n)
            if distance >= link[top]:
                break
            top += 1
            chain[top], link[top], hidden[0, nearest] = nearest, distance, 1

        a, b = min(chain[top], chain[top - 1]), max(chain[top], chain[top - 1])
        level[a] = heights[step] = max(link[top], level[a], level[b])
        merges[step, 0], merges[step, 1], hidden[0, a] = a, b, 0
        top -= 2
        n_alive = n - 1 - step
        last = alive[n_alive]
        alive[place[b]], place[last] = last, place[b]
        size_a, size_b = sizes[0, a], sizes[0, b]
        sizes[0, a] = size_a + size_b
        if method == WARD_BY_CENTROIDS:
            for f in range(D.shape[0]):
                D[f, a] += (D[f, b] - D[f, a]) * sizes[0, b] / sizes[0, a]
        else:
            _merge_rows(D, a, b, n, method, (size_a, size_b, D[a, b]), sizes)
            for j in range(n_alive):
                D[alive[j], a] = D[a, alive[j]]


@kernel
def single_linkage(sets: Floats, merges: Ints, heights: Floats) -> None:
    """Build the single-linkage tree of each point set, in linear memory.

    Prim's algorithm visits each cluster in one run, so the steps of its walk are the heights.
    A stack of the runs still open puts children before parents.
    """
    n, width = heights.shape[1] + 1, sets.shape[2]
    reach, positions = np.empty((1, width), sets.dtype), np.empty((1, width), sets.dtype)
    visited = np.empty((1, width), sets.dtype)
    run, step_into = np.empty(n, np.int64), np.empty(n, sets.dtype)
    for s in range(sets.shape[0]):
        points = sets[s]
        for j in range(width):
            reach[0, j], positions[0, j], visited[0, j] = np.inf, j, j >= n
        top, n_merges, current, run[0] = 0, 0, 0, 0
        for _ in range(n):
            visited[0, current] = 1
            for j in range(0, n, LANES):
                nearer = minimum(load(reach, 0, j), squared_distances(points, j, points, current))
                store(reach, 0, j, where_equal(load(visited, 0, j), 0, nearer, np.inf))
            step, current = _least(reach, positions, n)  # infinite at the end: closes every run
            while top > 0 and step_into[top] <= step:
                a, b = min(run[top - 1], run[top]), max(run[top - 1], run[top])
                merges[s, n_merges, 0], merges[s, n_merges, 1] = a, b
                heights[s, n_merges], run[top - 1] = step_into[top], a
                top, n_merges = top - 1, n_merges + 1
            top += 1
            run[top], step_into[top] = current, step


@kernel
def trees_of_sets(sets: Floats, D: Floats, method: int, merges: Ints, heights: Floats) -> None:
    """Build the tree of each of a stack of small point sets. `D` is scratch space."""
    for s in range(sets.shape[0]):
        distance_matrix(sets[s], heights.shape[1] + 1, method != AVERAGE, D)
        merge_in_rounds(D, method, merges[s], heights[s])


@kernel
def trees_of_subsets(
    whole: Floats, subsets: Ints, D: Floats, method: int, merges: Ints, heights: Floats
) -> None:
    """Build the tree of each small subset of rows, from the whole sample's distance matrix."""
    n = subsets.shape[1]
    for s in range(subsets.shape[0]):
        for j in range(n):
            column = subsets[s, j]
            for i in range(n):
                D[j, i] = whole[column, subsets[s, i]]
        merge_in_rounds(D, method, merges[s], heights[s])


@kernel
def cut_trees(merges: Ints, heights: Floats, labels: Ints) -> None:
    """Set ``labels[s, k - 1]`` to tree s cut into k clusters, by undoing its k - 1 top merges."""
    n_trees, max_clusters, n = labels.shape
    finest = max_clusters - 1
    highest = np.empty(max_clusters, np.uint32)
    born = np.empty(n, np.uint32)  # the cluster that undoing a merge creates, or 0
    parent = np.empty(max_clusters, labels.dtype)
    for s in range(n_trees):
        # From the root down, so that of two merges at one height the parent is undone first.
        count = 0
        for step in range(n - 2, -1, -1):
            born[step] = 0
            rank = count
            while rank > 0 and heights[s, highest[rank - 1]] < heights[s, step]:
                highest[rank] = highest[rank - 1]
                rank -= 1
            highest[rank] = step
            count = min(count + 1, finest)
        for rank in range(finest):
            born[highest[rank]] = rank + 1

        labels[s, finest, 0] = 0
        for step in range(n - 2, -1, -1):
            label = labels[s, finest, merges[s, step, 0]]
            parent[born[step]] = label
            labels[s, finest, merges[s, step, 1]] = born[step] if born[step] else label
        for k in range(finest, 0, -1):
            into = parent[k]
            for i in range(n):
                label = labels[s, k, i]
                labels[s, k - 1, i] = into if label == k else label
