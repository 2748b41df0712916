"""Stage 2: search the leading components for partitions."""

import numpy as np

from asdsubtype._core import Bools, Floats, Ints, column_scales
from asdsubtype.evidence.stages._search_kernels import search_cells

RANDOM_STARTS = 8
# Each further cell raises the bar for all, and a cohort rarely has the rows for more groups.
MAX_GROUPS, MAX_CROWDED_GROUPS = 6, 8


def gap_cells(m: int) -> Ints:
    """List the (components, groups) in which to look for gaps.

    Few components favour a gap along the main axes. d of them hold up to d + 1 groups in general
    position, and one can hold three in a line.
    """
    depths = sorted({min(d, m) for d in (1, 2, 4, m)})
    return np.array([(d, k) for d in depths for k in range(2, min(MAX_GROUPS, max(3, d + 1)) + 1)])


def crowded_cells(m: int) -> Ints:
    """List the cells for more groups than that along a line or in a plane."""
    return np.array(
        [(d, k) for d in range(1, min(m, 2) + 1) for k in range(4, MAX_CROWDED_GROUPS + 1)]
    )


def structure_cells(m: int) -> Ints:
    """List the few (components, groups) whose k-means fit measures structure."""
    two, four = min(2, m), min(4, m)
    return np.array(sorted({(1, 2), (two, 2), (two, 3), (m, 2), (four, four + 1)}))


def search(
    points: Floats,
    n: int,
    cells: Ints,
    rng: np.random.Generator,
    directions: Floats | None = None,
    n_starts: int = RANDOM_STARTS,
) -> tuple[Ints, Floats]:
    """Give each cell's labels, and the share of its components' variance that they explain."""
    if directions is None:
        directions = np.empty((0, len(points)))
    directions = np.ascontiguousarray(directions / np.linalg.norm(directions, axis=1)[:, None])
    # A row drawn twice leaves a centre empty, which Lloyd's algorithm then moves.
    random_rows = rng.integers(n, size=(len(cells), n_starts, cells[:, 1].max()))
    labels, inertias = np.empty((len(cells), n), np.int32), np.empty(len(cells))
    search_cells(points, cells, directions, random_rows, labels, inertias)
    return labels, 1 - inertias / (n * cells[:, 0])


def clearest_columns(X: Floats, fewest: float, count: int) -> tuple[Ints, Bools]:
    """Find up to `count` columns that one cut divides best, and each one's rows above its cut.

    A column whose best cut leaves under `fewest` rows on one side is passed over.
    """
    n, ascending = len(X), np.sort(X, axis=0)
    below = np.arange(1, n)[:, None]
    sums = ((ascending - X.mean(axis=0)) / column_scales(X)).cumsum(axis=0)[:-1]
    explained = sums**2 / (below * (n - below))
    cuts, ranking = 1 + explained.argmax(axis=0), np.argsort(-explained.max(axis=0), kind="stable")
    columns = ranking[np.minimum(cuts, n - cuts)[ranking] >= fewest][:count]
    return columns, (X[:, columns] >= ascending[cuts[columns], columns]).T
