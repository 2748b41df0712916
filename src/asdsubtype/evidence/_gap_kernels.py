"""How empty the space is between neighbouring groups.

One population with a log-concave density stays log-concave when it is restricted to a tube and
projected on a line. So the density midway between two centres cannot fall below the geometric
mean of that at the centres. The score is the shortfall. Lengths are in units of the distance
between the two centres.
"""

import numpy as np

from asdsubtype._core import Floats, Ints, inlined, kernel

# Keeps the within-group covariance invertible when groups have no spread.
TOTAL_VARIANCE = 1.0001
# Wide enough for both groups, narrow enough to leave out a third one beside them.
TUBE_RADIUS = 0.45
# A wider kernel fills in real valleys; a narrower one finds chance ones.
BANDWIDTH = 0.11
# Steadies the square root of a density near zero.
BASELINE = 0.25
# The valley of unequal groups is off centre.
PROBES = (0.0, 1.0, 0.4, 0.5, 0.6)
# One peak counts for at most this many times the other, or a tall peak alone would make a gap.
PEAK_CAP = 1.75
# Rows this near to either end, or to the middle, show whether the data curve between the centres.
BEND_WINDOW = 0.25
# A curve leaves its chord empty. Each standard error of bend beyond chance costs this much.
BEND_PENALTY = 0.5
NEGLIGIBLE = 1e-9


@inlined
def _whiten_within_groups(points: Floats, labels: Ints, k: int, d: int) -> tuple[Floats, Floats]:
    """Give the rows, then the centres cut to `d` coordinates, with unit covariance within groups.

    The points have unit total covariance, so that within groups is I less that of the centres.
    """
    m, n = points.shape[0], labels.size
    V, sizes = np.zeros((n + k, m)), np.zeros(k)
    for i in range(n):
        for f in range(m):
            V[i, f] = points[f, i]
        if labels[i] >= 0:
            sizes[labels[i]] += 1
            for f in range(m):
                V[n + labels[i], f] += points[f, i]
    for c in range(k):
        for f in range(m):
            V[n + c, f] /= max(sizes[c], 1)

    factor = np.empty((m, m))  # Cholesky's, a row at a time, solving as it goes
    for f in range(m):
        for e in range(f + 1):
            entry = TOTAL_VARIANCE if e == f else 0.0
            for c in range(k):
                entry -= sizes[c] / n * V[n + c, f] * V[n + c, e]
            for earlier in range(e):
                entry -= factor[f, earlier] * factor[e, earlier]
            factor[f, e] = np.sqrt(entry) if e == f else entry / factor[e, e]
    for f in range(m):
        for i in range(n + k):
            value = V[i, f]
            for e in range(f):
                value -= factor[f, e] * V[i, e]
            V[i, f] = value / factor[f, f]
    for c in range(k):
        for f in range(d, m):
            V[n + c, f] = 0
    return V[:n], V[n:]


@inlined
def _dot(A: Floats, a: int, B: Floats, b: int) -> float:
    total = 0.0
    for f in range(A.shape[1]):
        total += A[a, f] * B[b, f]
    return total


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
def _span(centres: Floats) -> Floats:
    """Give an orthonormal basis of the differences between centres. Spare rows are zero."""
    k, m = centres.shape
    basis = np.empty((k - 1, m))
    for row in range(k - 1):
        for f in range(m):
            basis[row, f] = centres[row + 1, f] - centres[0, f]
        for earlier in range(row):
            overlap = _dot(basis, row, basis, earlier)
            for f in range(m):
                basis[row, f] -= overlap * basis[earlier, f]
        norm = _dot(basis, row, basis, row)
        for f in range(m):
            basis[row, f] *= 1 / np.sqrt(norm) if norm > NEGLIGIBLE else 0
    return basis


@inlined
def _coordinates(rows: Floats, basis: Floats) -> Floats:
    coordinates = np.empty((rows.shape[0], basis.shape[0]))
    for i in range(rows.shape[0]):
        for axis in range(basis.shape[0]):
            coordinates[i, axis] = _dot(rows, i, basis, axis)
    return coordinates


@inlined
def _project_tube(rows: Floats, centres: Floats, a: int, b: int, t: Floats) -> None:
    """Place each row on the line from centre `a` (0) to `b` (1), or at NaN if outside the tube.

    Rows count whatever their label: a group's own members always thin out towards its border.
    """
    length = _squared_distance(centres, a, centres, b)
    for i in range(t.size):
        from_a = _squared_distance(rows, i, centres, a) / length
        along = (from_a - _squared_distance(rows, i, centres, b) / length + 1) / 2
        t[i] = along if from_a - along * along <= TUBE_RADIUS * TUBE_RADIUS else np.nan


@inlined
def _valley(t: Floats) -> tuple[float, float]:
    """Give the shortfall from log-concavity, and the lowest density relative to the lower peak."""
    density = np.empty(len(PROBES))
    for probe in range(len(PROBES)):
        total = BASELINE
        for position in t:
            z = (position - PROBES[probe]) / BANDWIDTH
            if z * z < 60:  # false for NaN; and farther rows add under 1e-13
                total += np.exp(-z * z / 2)
        density[probe] = total
    lower = min(density[0], density[1])
    left, right = min(density[0], PEAK_CAP * lower), min(density[1], PEAK_CAP * lower)
    shortfall, depth = -np.inf, np.inf
    for probe in range(2, len(PROBES)):
        expected = left * (right / left) ** PROBES[probe]
        shortfall = max(shortfall, np.sqrt(expected) - np.sqrt(density[probe]))
        depth = min(depth, density[probe] / lower)
    return shortfall, depth


@inlined
def _bend(V: Floats, centres: Floats, a: int, b: int, t: Floats) -> float:
    """Measure, in standard errors, how far the middle rows lie to one side of the line."""
    m = V.shape[1]
    sums, counts = np.zeros((3, m)), np.zeros(3)
    for window in range(3):
        for i in range(t.size):
            if abs(t[i] - window / 2) < BEND_WINDOW:
                counts[window] += 1
                for f in range(m):
                    sums[window, f] += V[i, f]
    if counts[0] * counts[1] * counts[2] == 0:
        return 0.0
    total = along = 0.0
    for f in range(m):
        offset = sums[1, f] / counts[1] - (sums[0, f] / counts[0] + sums[2, f] / counts[2]) / 2
        total += offset * offset
        along += offset * (centres[b, f] - centres[a, f])
    sideways = max(total - along * along / _squared_distance(centres, a, centres, b), 0.0)
    return np.sqrt(sideways / (1 / counts[1] + 1 / (4 * counts[0]) + 1 / (4 * counts[2])))


@kernel
def score_edges(
    points: Floats, labels: Ints, k: int, d: int
) -> tuple[Ints, Floats, Floats, Floats]:
    """Give the edges between neighbouring groups, their scores and depths, and the rows' places.

    `labels` lie in -1..k - 1, and the groups are taken to differ in the first `d` components.
    """
    edges, places = np.empty((k - 1, 2), np.int64), np.empty((k - 1, labels.size))
    scores, depths = np.empty(k - 1), np.empty(k - 1)
    V, centres = _whiten_within_groups(points, labels, k, d)
    _spanning_tree(centres, edges)
    basis = _span(centres)
    rows_in_span, centres_in_span = _coordinates(V, basis), _coordinates(centres, basis)
    chance_bend = np.sqrt(V.shape[1] - 1)
    for edge in range(k - 1):
        a, b, t = edges[edge, 0], edges[edge, 1], places[edge]
        _project_tube(rows_in_span, centres_in_span, a, b, t)
        shortfall, depths[edge] = _valley(t)
        scores[edge] = shortfall - BEND_PENALTY * max(_bend(V, centres, a, b, t) - chance_bend, 0.0)
    return edges, scores, depths, places
