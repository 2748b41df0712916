"""Project the rows on the line between each pair of neighbouring groups, and look for a gap.

Rows are stored like points, as (n_components, n).
"""

import math

import numpy as np

from asdsubtype._core import Floats, Ints, inlined, kernel
from asdsubtype.evidence.stages._valley_kernels import (
    N_BINS,
    TINY,
    bin_of,
    fit_two_normals,
    missing_tails,
    shortfall,
    valley,
)

# Keeps the within-group covariance invertible when groups have no spread.
TOTAL_VARIANCE = 1.0001
# A third group counts as beside two others if it is this far off their line, in units of the
# distance between them, and no further than ALONGSIDE from the middle of it.
ASIDE, ALONGSIDE = 0.45, 1.25
# What each z of a sign of one bounded, bent or pinched cloud takes from a shortfall. Real groups
# are never quite normal, so unevenness takes 1 at most, and so do tails from a valley.
TAIL_COST, BEND_COST, UNEVENNESS_COST = 0.5, 1.25, 1 / 3
# Beyond this many rows a valley must be as deep as these would need: nearly a tenth. Shallower
# dips are significant in a biobank, yet arise from floors, ceilings and uneven recruitment.
MAX_ROWS_OF_EVIDENCE = 10_000


@inlined
def _whiten_within_groups(points: Floats, labels: Ints, k: int, d: int) -> tuple[Floats, Floats]:
    """Give the rows, and the centres cut to `d` coordinates, with unit covariance within groups.

    The points have unit total covariance, so that within groups is I less that of the centres.
    """
    m, n = points.shape[0], labels.size
    V, centres, sizes = np.empty((m, n)), np.zeros((k, m)), np.zeros(k)
    for i in range(n):
        if labels[i] >= 0:
            sizes[labels[i]] += 1
            for f in range(m):
                centres[labels[i], f] += points[f, i]
    factor = np.empty((m, m))  # Cholesky's, a row at a time, solving as it goes
    for f in range(m):
        for c in range(k):
            centres[c, f] /= max(sizes[c], 1)
        for e in range(f + 1):
            entry = TOTAL_VARIANCE if e == f else 0.0
            for c in range(k):
                entry -= sizes[c] / n * centres[c, f] * centres[c, e]
            for earlier in range(e):
                entry -= factor[f, earlier] * factor[e, earlier]
            factor[f, e] = np.sqrt(entry) if e == f else entry / factor[e, e]
    for f in range(m):
        scale = 1 / factor[f, f]
        for i in range(n):
            V[f, i] = points[f, i] * scale
        for c in range(k):
            centres[c, f] *= scale if f < d else 0
        for e in range(f):
            weight = factor[f, e] * scale
            for i in range(n):
                V[f, i] -= weight * V[e, i]
            for c in range(k * (f < d)):
                centres[c, f] -= weight * centres[c, e]
    return V, centres


@inlined
def _squared_distance(A: Floats, a: int, B: Floats, b: int) -> float:
    total = 0.0
    for f in range(A.shape[1]):
        total += (A[a, f] - B[b, f]) * (A[a, f] - B[b, f])
    return total


@inlined
def _spanning_tree(centres: Floats, edges: Ints) -> None:
    """Join the centres by their minimum spanning tree, from centre 0 outwards (Prim)."""
    k = centres.shape[0]
    joined = np.zeros(k)
    joined[0] = 1
    for edge in range(k - 1):
        shortest = np.inf
        for a in range(k):
            for b in range(k):
                length = _squared_distance(centres, a, centres, b)
                if joined[a] > joined[b] and not length >= shortest:
                    shortest, edges[edge, 0], edges[edge, 1] = length, a, b
        joined[edges[edge, 1]] = 1


@inlined
def _project(V: Floats, origin: Floats, axis: Floats, places: Floats) -> float:
    """Place each row on the line from `origin` (0) along `axis` (1). Give its squared length."""
    length = TINY
    for f in range(axis.size):
        length += axis[f] * axis[f]
    for i in range(places.size):
        places[i] = 0
    for f in range(axis.size):
        start, weight = origin[f], axis[f] / length
        for i in range(places.size * (weight != 0)):
            places[i] += (V[f, i] - start) * weight
    return length


@inlined
def _place_rows(V: Floats, labels: Ints, centres: Floats, a: int, b: int, t: Floats) -> Floats:
    """Place the rows from centre `a` (0) to `b` (1), or at NaN if they go with a third group.

    Between the centres, rows count whatever their label, because a group's own members always
    thin out towards its border. Third groups are cut off parallel to the line. Gives the axis.
    """
    k, m = centres.shape
    axis, aside, towards = np.empty(m), np.empty(m), np.empty(t.size)
    for f in range(m):
        axis[f] = centres[b, f] - centres[a, f]
    length = _project(V, centres[a], axis, t)
    for i in range(t.size):
        if labels[i] != a and labels[i] != b and not 0 <= t[i] <= 1:
            t[i] = np.nan
    for c in range(k):
        from_a = _squared_distance(centres, c, centres, a) / length
        along = (from_a - _squared_distance(centres, c, centres, b) / length + 1) / 2
        if from_a - along**2 > ASIDE**2 and abs(along - 0.5) < ALONGSIDE and c != a and c != b:
            for f in range(m):
                aside[f] = centres[c, f] - centres[a, f] - along * axis[f]
            limit = max(0.5, ASIDE * np.sqrt(length / _project(V, centres[a], aside, towards)))
            for i in range(t.size):
                t[i] = np.nan if towards[i] > limit else t[i]
    return axis


@inlined
def _across_the_line(V: Floats, origin: Floats, axis: Floats, t: Floats) -> tuple[float, float]:
    """Look at the rows' offsets from the line for signs of one bent, pinched or flat cloud.

    Gives two z-scores: how far beyond chance the middle rows lie to one side, and how far the
    lengths of the offsets vary more or less than in normal groups.
    """
    m, n = V.shape
    windows, sides = np.zeros((3, m + 1)), np.full((2, 3), TINY)
    for i in range(n):
        if not np.isnan(t[i]):
            window, side, square = int(t[i] >= 0.25) + int(t[i] > 0.75), int(t[i] > 0.5), 0.0
            for f in range(m):
                offset = V[f, i] - origin[f] - t[i] * axis[f]
                windows[window, f] += offset
                square += offset * offset
            windows[window, m] += 1
            sides[side, 0] += 1
            sides[side, 1] += np.sqrt(square)
            sides[side, 2] += square

    bend, start, middle, end = 0.0, windows[0, m], windows[1, m], windows[2, m]
    if start * middle * end > 0:
        for f in range(m):
            bend += (
                windows[1, f] / middle - (windows[0, f] / start + windows[2, f] / end) / 2
            ) ** 2
        bend = np.sqrt(bend / (1 / middle + 1 / (4 * start) + 1 / (4 * end))) - np.sqrt(m - 1)

    # Mean length over root mean square, on each side apart, since groups may differ in spread.
    count, ratio = sides[0, 0] + sides[1, 0], 0.0
    for side in range(2):
        ratio += sides[side, 1] * np.sqrt(sides[side, 0] / sides[side, 2]) / count
    if_normal = np.sqrt(2 / (m - 1)) * np.exp(math.lgamma(m / 2) - math.lgamma((m - 1) / 2))
    unevenness = np.log(max(1 - ratio**2, TINY) / (1 - if_normal**2)) * np.sqrt(count / 2)
    return max(bend, 0.0), abs(unevenness)


@kernel
def measure_edges(
    points: Floats, labels: Ints, k: int, d: int, with_valleys: bool
) -> tuple[Ints, Floats, Floats]:
    """Give the edges between neighbouring groups, their measures, and the rows' places.

    `labels` lie in -1..k - 1, and the groups are taken to differ in the first `d` components.
    The measures are (3, k - 1): the shortfalls, valleys and scores of `Gaps`.
    """
    edges, places = np.empty((k - 1, 2), np.int64), np.empty((k - 1, labels.size))
    measures, scale = np.empty((3, k - 1)), min(1, np.sqrt(MAX_ROWS_OF_EVIDENCE / labels.size))
    V, centres = _whiten_within_groups(points, labels, k, d)
    _spanning_tree(centres, edges)
    for edge in range(k - 1):
        a, t, histogram = edges[edge, 0], places[edge], np.zeros(N_BINS)
        axis = _place_rows(V, labels, centres, a, edges[edge, 1], t)
        for place in t:
            if not np.isnan(place):
                histogram[bin_of(place)] += 1
        curve = fit_two_normals(histogram)
        tails = missing_tails(histogram, curve)
        bend, unevenness = _across_the_line(V, centres[a], axis, t) if axis.size > 1 else (0.0, 0.0)
        doubts = TAIL_COST * tails + BEND_COST * bend + min(UNEVENNESS_COST * unevenness, 1)
        measures[0, edge] = scale * (shortfall(histogram) - doubts)
        if with_valleys:
            measures[1, edge] = scale * (valley(histogram, curve) - min(tails, 1))
            measures[2, edge] = measures[1, edge] - scale * bend
    return edges, measures, places


@kernel
def measure_cells(
    points: Floats, labels: Ints, cells: Ints, shortfalls: Floats, smallest: Floats
) -> None:
    """Fill in each cell's pooled shortfall, and the size of its smallest group."""
    for cell in range(cells.shape[0]):
        d, k = cells[cell, 0], cells[cell, 1]
        sizes = np.zeros(k)
        for label in labels[cell]:
            sizes[label] += 1
        shortfalls[cell], smallest[cell] = 0, sizes[0]
        for edge, value in enumerate(
            measure_edges(points, labels[cell], k, d, np.bool_(False))[1][0]
        ):
            shortfalls[cell] += value / np.sqrt(k - 1)
            smallest[cell] = min(smallest[cell], sizes[edge + 1])
