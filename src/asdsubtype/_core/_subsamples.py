"""Random subsets of the participants."""

import math

import numpy as np

from asdsubtype._core._labels import canonical_order
from asdsubtype._core._parameters import check_fraction
from asdsubtype._core._types import Floats, Ints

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
        self.order = canonical_order(X)
        self._units = np.arange(len(X)) if groups is None else groups[self.order]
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
        keys = rng.random((size, self._n_units))
        largest = np.partition(keys, self._n_drawn - 1, axis=1)[:, self._n_drawn - 1, None]
        drawn = (keys <= largest)[:, self._units]
        n_rows = drawn.sum(axis=1)
        positions = np.arange(self._units.size, dtype=np.uint32)
        stacks = [drawn[n_rows == n] for n in np.unique(n_rows)]
        return [np.broadcast_to(positions, s.shape)[s].reshape(len(s), -1) for s in stacks]
