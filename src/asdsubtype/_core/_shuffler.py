"""Permutations of an outcome that respect families and sites."""

import numpy as np

from asdsubtype._core._shuffle_kernels import permutations
from asdsubtype._core._types import Ints


class Shuffler:
    """Draws, for each row, the row whose outcome it takes.

    If the outcome is the same within every group, as in repeat visits, whole groups exchange
    theirs. Otherwise it is shuffled within each group, as suits sites and discordant siblings.
    """

    def __init__(self, outcome: np.ndarray, groups: Ints | None) -> None:
        groups = np.arange(len(outcome)) if groups is None else groups
        _, self._first, self._groups = np.unique(groups, return_index=True, return_inverse=True)
        self.is_within_groups = bool((outcome != outcome[self._first][self._groups]).any())

    def draw(self, size: int, rng: np.random.Generator) -> Ints:
        """Give `size` rearrangements, as (size, n)."""
        if not self.is_within_groups:
            return self._first[permutations(self._first.size, size, rng)][:, self._groups]
        shuffled = np.argsort(self._groups + rng.random((size, self._groups.size)), axis=1)
        return shuffled[:, np.argsort(np.argsort(self._groups, kind="stable"))]
