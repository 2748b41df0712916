"""Stage 2: search the leading components for partitions."""

import numpy as np

from asdsubtype._core import Floats, Ints
from asdsubtype.evidence._search_kernels import search_cells

RANDOM_STARTS = 8
# Each further cell raises the bar for all, and a cohort rarely has the rows for more groups.
MAX_GROUPS = 6


def gap_cells(m: int) -> Ints:
    """List the (components, groups) in which to look for gaps.

    Few components favour a gap along the main axes. d of them hold up to d + 1 groups in general
    position, and one can hold three in a line.
    """
    depths = sorted({min(d, m) for d in (1, 2, 4, m)})
    return np.array([(d, k) for d in depths for k in range(2, min(MAX_GROUPS, max(3, d + 1)) + 1)])


def structure_cells(m: int) -> Ints:
    """List the few (components, groups) whose k-means fit measures structure."""
    two, four = min(2, m), min(4, m)
    return np.array(sorted({(1, 2), (two, 2), (two, 3), (m, 2), (four, four + 1)}))


def search(
    points: Floats, n: int, cells: Ints, rng: np.random.Generator, directions: Floats | None = None
) -> tuple[Ints, Floats]:
    """Give each cell's labels, and the share of its components' variance that they explain."""
    if directions is None:
        directions = np.empty((0, len(points)))
    directions = np.ascontiguousarray(directions / np.linalg.norm(directions, axis=1)[:, None])
    # A row drawn twice leaves a centre empty, which Lloyd's algorithm then moves.
    random_rows = rng.integers(n, size=(len(cells), RANDOM_STARTS, MAX_GROUPS))
    labels, inertias = np.empty((len(cells), n), np.int32), np.empty(len(cells))
    search_cells(points, cells, directions, random_rows, labels, inertias)
    return labels, 1 - inertias / (n * cells[:, 0])
