"""Draw subsets without replacement."""

import numpy as np

from asdsubtype._core._kernel import kernel
from asdsubtype._core._types import Floats, Ints


@kernel
def leave_out(units: Ints, n_units: int, uniforms: Floats, subsets: Ints, n_rows: Ints) -> None:
    """Leave out one unit per uniform (Fisher-Yates), and list the rows of the other units.

    `units` gives each row's unit. Subset s is the first ``n_rows[s]`` of ``subsets[s]``.
    """
    pool, kept = np.empty(n_units, np.uint32), np.empty(n_units, np.uint32)
    for s in range(uniforms.shape[0]):
        for unit in range(n_units):
            pool[unit], kept[unit] = unit, 1
        for draw in range(uniforms.shape[1]):
            pick = draw + int(uniforms[s, draw] * (n_units - draw))
            kept[pool[pick]], pool[pick] = 0, pool[draw]
        count = np.uint32(0)
        for row in range(units.size):
            subsets[s, count] = row  # kept only when counted: a branch would be unpredictable
            count = np.uint32(count + kept[units[row]])
        n_rows[s] = count
