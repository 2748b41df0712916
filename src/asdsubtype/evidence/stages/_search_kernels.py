"""k-means from several starts, in each cell (number of components, number of groups)."""

import numpy as np

from asdsubtype._core import Floats, Ints, kernel
from asdsubtype.cluster import LABEL, lloyd, place_centre, workspace

# Each half of a standard normal has its mean this far out.
AXIS_START = 0.8
# A few steps show which start is best; only that one is run to the end.
TRIAL_STEPS, FINAL_STEPS = 5, 50


@kernel
def search_cells(
    points: Floats,
    cells: Ints,
    directions: Floats,
    random_rows: Ints,
    labels: Ints,
    inertias: Floats,
) -> None:
    """Fill `labels` (n_cells, n) and `inertias` for `cells`, whose d never falls for a given k.

    Each cell starts from the last solution with as many groups. Two groups also start on either
    side of each axis and, in the full space, of each row of `directions`. More groups start on
    ``random_rows[cell]``, which is (n_starts, most groups).
    """
    m, n = points.shape[0], labels.shape[1]
    most = random_rows.shape[2]
    work = workspace(points, n)
    solutions, solved = np.zeros((most + 1, m, most)), np.zeros(most + 1)
    for cell in range(cells.shape[0]):
        d, k = cells[cell, 0], cells[cell, 1]
        n_starts = random_rows.shape[1] if k > 2 else d + (directions.shape[0] if d == m else 0)
        trial, best, least = np.empty((d, k)), np.empty((d, k)), np.inf
        for start in range(-1 if solved[k] else 0, n_starts):
            for c in range(k):
                if start >= 0 and k > 2:
                    place_centre(points, random_rows[cell, start, c], trial, c)
                    continue
                for f in range(d):
                    if start < 0:
                        trial[f, c] = solutions[k, f, c]
                    else:
                        along = directions[start - d, f] if start >= d else f == start
                        trial[f, c] = AXIS_START * (2 * c - 1) * along
            inertia = lloyd(points, n, trial, np.int64(TRIAL_STEPS), work)
            if inertia < least:
                trial, best, least = best, trial, inertia

        inertias[cell], solved[k] = lloyd(points, n, best, np.int64(FINAL_STEPS), work), 1
        for i in range(n):
            labels[cell, i] = work[LABEL, i]
        for f in range(d):
            for c in range(k):
                solutions[k, f, c] = best[f, c]
