"""Lloyd's algorithm and k-means++ starts.

Centres are stored like points, as (n_features, k). They may have fewer features than the points,
of which only the first are then used. Labels are floats here, so that they fit in the same
vectors as distances. Random numbers come in as arrays of uniforms.
"""

import numpy as np

from asdsubtype._core import Floats, Ints, inlined, kernel
from asdsubtype._core.lanes import (
    LANES,
    lane_sum,
    load,
    minimum,
    splat,
    store,
    where_equal,
    where_less,
)
from asdsubtype.cluster._distance_kernels import squared_distances

# Rows of a workspace, which is (3, width). PRESENT is 1 for participants and 0 for padding.
LABEL, DISTANCE, PRESENT = range(3)
MAX_STEPS = 300
# Large samples creep on for hundreds of steps; stop when one gains less than this share.
MIN_GAIN = 1e-6


@kernel
def workspace(points: Floats, n: int) -> Floats:
    """Allocate the rows that `lloyd` works in."""
    work = np.empty((3, points.shape[1]), points.dtype)
    for j in range(points.shape[1]):
        work[LABEL, j], work[DISTANCE, j], work[PRESENT, j] = -1, 0, j < n
    return work


@inlined
def _assign(points: Floats, n: int, centres: Floats, k: int, work: Floats) -> float:
    """Give each point the nearest of the first `k` centres. Return the sum of squares."""
    total = splat(points, 0)
    for j in range(0, n, LANES):
        least, nearest = squared_distances(points, j, centres, 0), splat(points, 0)
        for c in range(1, k):
            distances = squared_distances(points, j, centres, c)
            nearest = where_less(distances, least, c, nearest)
            least = minimum(least, distances)
        present = load(work, PRESENT, j)
        store(work, LABEL, j, where_equal(present, 1, nearest, -1))
        store(work, DISTANCE, j, least * present)
        total = total + least * present
    return lane_sum(total)


@inlined
def _move_centres(points: Floats, n: int, centres: Floats, work: Floats) -> None:
    """Move each centre to the mean of its points or, if it has none, to the worst-fitted point."""
    for c in range(centres.shape[1]):
        counts = splat(points, 0)
        for j in range(0, n, LANES):
            counts = where_equal(load(work, LABEL, j), c, counts + 1, counts)
        size = lane_sum(counts)
        if size == 0:
            worst = 0
            for i in range(n):
                worst = i if work[DISTANCE, i] > work[DISTANCE, worst] else worst
            work[DISTANCE, worst] = 0
            place_centre(points, worst, centres, c)
            continue
        for f in range(centres.shape[0]):
            sums = splat(points, 0)
            for j in range(0, n, LANES):
                sums = where_equal(load(work, LABEL, j), c, sums + load(points, f, j), sums)
            centres[f, c] = lane_sum(sums) / size


@inlined
def place_centre(points: Floats, point: int, centres: Floats, centre: int) -> None:
    """Put one centre on one point."""
    for f in range(centres.shape[0]):
        centres[f, centre] = points[f, point]


@kernel
def lloyd(points: Floats, n: int, centres: Floats, max_steps: int, work: Floats) -> float:
    """Improve `centres` in place, leaving labels in ``work[LABEL]``. Return the sum of squares."""
    inertia = previous = np.inf
    for _ in range(max_steps):
        previous, inertia = inertia, _assign(points, n, centres, centres.shape[1], work)
        _move_centres(points, n, centres, work)
        if inertia >= previous * (1 - MIN_GAIN):
            break
    return inertia


@inlined
def _spread_centres(points: Floats, n: int, draws: Floats, centres: Floats, work: Floats) -> None:
    """Start the centres far apart (greedy k-means++). `draws` is (k, n_candidates).

    Candidates are drawn in proportion to their squared distance from the centres so far, and the
    one that lowers the sum of squares most is kept.
    """
    place_centre(points, int(draws[0, 0] * n), centres, 0)
    for c in range(1, centres.shape[1]):
        inertia, best = _assign(points, n, centres, c, work), np.inf
        for draw in draws[c]:
            remaining, candidate = draw * inertia, 0
            while candidate < n - 1 and remaining >= work[DISTANCE, candidate]:
                remaining -= work[DISTANCE, candidate]
                candidate += 1
            total = splat(points, 0)
            for j in range(0, n, LANES):
                old, new = load(work, DISTANCE, j), squared_distances(points, j, points, candidate)
                total = total + minimum(old, new)
            if lane_sum(total) < best:
                best = lane_sum(total)
                place_centre(points, candidate, centres, c)


@kernel
def kmeans_of_sets(sets: Floats, k: int, uniforms: Floats, labels: Ints) -> None:
    """Set ``labels[s, k - 1]`` to the best of the runs on set s that ``uniforms[s]`` starts."""
    n = labels.shape[2]
    work, centres = workspace(sets[0], n), np.empty((sets.shape[1], k), sets.dtype)
    for s in range(sets.shape[0]):
        best = np.inf
        for start in range(uniforms.shape[1]):
            _spread_centres(sets[s], n, uniforms[s, start], centres, work)
            inertia = lloyd(sets[s], n, centres, np.int64(MAX_STEPS), work)
            if inertia < best:
                best = inertia
                for i in range(n):
                    labels[s, k - 1, i] = work[LABEL, i]
