"""Permutations of an outcome that respect families and sites."""

import numpy as np

from asdsubtype._core._types import Ints
from asdsubtype._core.resampling._shuffle_kernels import permutations

# Groups that are larger on average are sites, not families or repeat visits.
MAX_FAMILY = 10
# Fewer cannot be rearranged in 20 ways that differ.
MIN_TO_EXCHANGE = 7


def are_sites(groups: Ints) -> bool:
    """Tell sites from families."""
    return groups.size > MAX_FAMILY * np.unique(groups).size


class Shuffler:
    """Draws, for each row, the row whose outcome it takes.

    If the outcome never varies within a group, whole groups exchange theirs. Otherwise it is
    shuffled within each group, and families of one size also trade places; sites do not.

    Attributes
    ----------
    is_constant_within, is_within_sites : bool
        Which of those applies.
    """

    def __init__(self, outcome: np.ndarray, groups: Ints | None) -> None:
        units = np.arange(len(outcome)) if groups is None else groups
        _, self._first, self._units = np.unique(units, return_index=True, return_inverse=True)
        self.is_constant_within = bool((outcome == outcome[self._first][self._units]).all())
        self.is_within_sites = not self.is_constant_within and are_sites(units)
        if groups is not None and self.is_constant_within and self._first.size < MIN_TO_EXCHANGE:
            raise ValueError(
                f"y never varies within any of the {self._first.size} groups, so its effect cannot "
                f"be told from theirs. That takes at least {MIN_TO_EXCHANGE} groups, or groups "
                "that hold several values of y."
            )

    def draw(self, size: int, rng: np.random.Generator) -> Ints:
        """Give `size` rearrangements, as (size, n)."""
        units, n_units = self._units, self._first.size
        if self.is_constant_within:
            return self._first[permutations(n_units, size, rng)][:, units]
        strata = np.arange(n_units) if self.is_within_sites else np.bincount(units)
        places = np.argsort(np.argsort(strata + rng.random((size, n_units))))
        shuffled = np.argsort(places[:, units] + rng.random((size, units.size)))
        return shuffled[:, np.argsort(np.lexsort((units, strata[units])))]
