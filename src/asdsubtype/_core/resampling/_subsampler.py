"""Random subsets of the participants."""

import math

import numpy as np

from asdsubtype._core._labels import canonical_order
from asdsubtype._core._types import Floats, Ints
from asdsubtype._core.inputs._parameters import check_fraction
from asdsubtype._core.resampling._shuffle_kernels import leave_out

MIN_ROWS = 3  # the fewest that can be split in two and leave some spread


class Subsampler:
    """Draws `fraction` of the rows, or of the `groups` with all their rows, without replacement.

    Attributes
    ----------
    order : ndarray of shape (n,)
        The canonical order of the rows. Subsets are positions in ``X[order]``.
    min_rows : int
        Size of the smallest subset that can be drawn.
    """

    def __init__(self, X: Floats, fraction: float, groups: Ints | None = None) -> None:
        check_fraction("subsample", fraction)
        self.order, self.fraction = canonical_order(X), fraction
        self._units = (np.arange(len(X)) if groups is None else groups[self.order]).astype(
            np.uint32
        )
        sizes = np.sort(np.bincount(self._units))
        # 0.29 * 100 is a hair under 29.
        self._n_units, self._n_drawn = sizes.size, math.floor(round(fraction * sizes.size, 9))
        self.min_rows = int(sizes[: self._n_drawn].sum())
        if self.min_rows < MIN_ROWS:
            raise ValueError(
                f"subsample={fraction} leaves {self.min_rows} of {len(X)} rows, too few to "
                f"cluster. Raise it so that at least {MIN_ROWS} remain."
            )

    def draw(self, size: int, rng: np.random.Generator) -> list[Ints]:
        """Draw `size` ascending subsets, as one (n_subsets, n_rows) stack per number of rows."""
        subsets, n_rows = np.empty((size, self._units.size), np.uint32), np.empty(size, np.uint32)
        uniforms = rng.random((size, self._n_units - self._n_drawn))
        leave_out(self._units, self._n_units, uniforms, subsets, n_rows)
        return [subsets[n_rows == n, :n] for n in np.unique(n_rows)]
