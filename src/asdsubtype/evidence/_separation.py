"""Stage 4a: is there a gap? It must be a true valley, and clearer than a flat cloud's best."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from asdsubtype._core import Floats, Ints, Resampler
from asdsubtype.cluster import as_points
from asdsubtype.evidence._components import components, orthonormal_frame
from asdsubtype.evidence._evidence import ALPHA, SAFETY_FACTOR
from asdsubtype.evidence._flat_null import N_DRAWS, flat_pvalues
from asdsubtype.evidence._gaps import Gaps, pooled
from asdsubtype.evidence._prepare import most_components
from asdsubtype.evidence._search import (
    RANDOM_STARTS,
    clearest_columns,
    crowded_cells,
    gap_cells,
    search,
)

# What the search adds to a valley's z on a long shelf beside a peak, the likeliest shape with one
# peak to show two. Fitting adds FITTING * (d + 1) / sqrt(n), and a third group adds more. A shelf
# too low to hold more than a SMALL_SHARE of the rows adds less.
FITTING, MORE_GROUPS, SMALL_GROUP, SMALL_SHARE = 1.5, 0.5, -0.25, 0.2
# Crowded cells and single columns are long shots. Each kind gets this share of the level, which
# is divided among them, so they need no simulation.
LONG_SHOT_SHARE = 0.2
CROWDED_STARTS, COLUMNS_TO_MEASURE = 30, 5


@dataclass(frozen=True)
class Cell:
    """The best partition found in `d` components, or in one column, and its gaps."""

    labels: Ints
    sizes: Ints
    gaps: Gaps
    d: int

    @classmethod
    def measure(cls, points: Floats, labels: Ints, k: int, d: int) -> "Cell":
        """Score a partition of whitened points."""
        return cls(labels, np.bincount(labels, minlength=k), Gaps.measure(points, labels, k, d), d)

    def valley_pvalue(self, evidence: Floats) -> float:
        """Test the gaps together against one peak, along these axes alone."""
        n = self.labels.size
        allowance = FITTING * (self.d + 1) / math.sqrt(n)
        if self.sizes.size > 2:
            allowance += MORE_GROUPS
        elif self.sizes.min() <= SMALL_SHARE * n:
            allowance += SMALL_GROUP
        return float(ndtr(allowance - pooled(evidence)))


class Separation:
    """The search for gaps in scores without ties, and its test. Each part runs only if needed.

    Attributes
    ----------
    kept : ndarray
        The rows that were not set aside as outliers. Labels are for these.
    """

    def __init__(self, scores: Floats, min_group_size: float, resampler: Resampler) -> None:
        self.scores, self.min_group_size, self.resampler = scores, min_group_size, resampler
        self.components = components(scores, most_components(*scores.shape), min_group_size)
        self.kept = self.components.kept

    @cached_property
    def cells(self) -> list[Cell]:
        """The partitions of the main search."""
        return self._search(gap_cells(self.components.count), self._directions, RANDOM_STARTS)

    @cached_property
    def columns(self) -> dict[int, Cell]:
        """The clearest cuts in single columns, which the components may dilute or leave out."""
        X, fewest = self.scores[self.kept], self.min_group_size
        # A score that saturates has two peaks too, but then the other scores curve around it.
        others = self.components.scores[:, : min(self.components.count, X.shape[1] - 1, 3)]
        return {
            column: Cell.measure(
                as_points(orthonormal_frame(np.c_[X[:, column], others])),
                above.astype(np.int32),
                2,
                min(2, X.shape[1]),
            )
            for column, above in zip(*clearest_columns(X, fewest, COLUMNS_TO_MEASURE), strict=True)
        }

    @cached_property
    def tested(self) -> list[tuple[float, Cell]]:
        """Every partition, after its p-value. That is 1 if its valley is unconvincing."""
        m = self.components.count
        crowded = self._search(crowded_cells(m), None, CROWDED_STARTS)
        pvalues = np.array([self._pvalue(cell, cell.gaps.valleys) for cell in self.cells])
        if pvalues.min() < 1:
            shortfalls = np.array([pooled(cell.gaps.shortfalls) for cell in self.cells])
            flat = flat_pvalues(
                shortfalls, len(self.scores), m, self._directions is not None, self.resampler
            )
            pvalues = np.clip(SAFETY_FACTOR * flat, pvalues, 1)
        return [
            *zip(pvalues.tolist(), self.cells, strict=True),
            *((self._long_shot(cell, len(crowded)), cell) for cell in crowded),
            *(
                (self._long_shot(cell, self.scores.shape[1]), cell)
                for cell in self.columns.values()
            ),
        ]

    @property
    def pvalue(self) -> float:
        """Against one population with no gap, allowing for the search."""
        return min(pvalue for pvalue, _ in self.tested)

    def space(self) -> Floats:
        """Give whitened points that span the components and any other column with a gap."""
        p = self.scores.shape[1]
        columns = (
            []
            if self._directions is not None
            else [
                column for column, cell in self.columns.items() if self._long_shot(cell, p) <= ALPHA
            ]
        )
        extra = self.scores[:, columns][self.kept]
        return as_points(orthonormal_frame(np.hstack([self.components.scores, extra])))

    @property
    def _directions(self) -> Floats | None:
        """Each column's direction, where a gap in that score alone would lie, if all are kept."""
        loadings = self.components.loadings
        return loadings if len(loadings) == self.components.count else None

    def _search(self, cells: Ints, directions: Floats | None, n_starts: int) -> list[Cell]:
        points, rng = as_points(self.components.scores), self.resampler.rng("search")
        found, _ = search(points, self.kept.size, cells, rng, directions, n_starts)
        return [
            Cell.measure(points, labels, k, d)
            for (d, k), labels in zip(cells.tolist(), found, strict=True)
        ]

    def _pvalue(self, cell: Cell, evidence: Floats, n_tries: float = 1) -> float:
        pvalue = max(n_tries * cell.valley_pvalue(evidence), SAFETY_FACTOR / (N_DRAWS + 1))
        return pvalue if pvalue <= ALPHA and cell.sizes.min() >= self.min_group_size else 1.0

    def _long_shot(self, cell: Cell, n_tries: int) -> float:
        return self._pvalue(cell, cell.gaps.scores, n_tries / LONG_SHOT_SHARE)
