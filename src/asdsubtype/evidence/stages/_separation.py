"""Stage 4a: is there a gap? It must be a true valley, and clearer than a flat cloud's best."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from asdsubtype._core import Floats, Ints, Resampler
from asdsubtype.cluster import as_points
from asdsubtype.evidence._evidence import ALPHA, SAFETY_FACTOR
from asdsubtype.evidence.stages._components import components, orthonormal_frame
from asdsubtype.evidence.stages._flat_null import N_DRAWS, flat_pvalues
from asdsubtype.evidence.stages._gaps import Gaps, pooled
from asdsubtype.evidence.stages._prepare import most_components
from asdsubtype.evidence.stages._search import (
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
# Three or more groups in one column need deep valleys, because an uneven scale has shallow ones.
LINE_CELLS, COLUMNS_TO_CROWD, COLUMN_DEPTH = np.array([(1, k) for k in range(3, 9)]), 2, 0.4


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
    def columns(self) -> list[tuple[int, float, Cell]]:
        """Gaps in single columns, which components may dilute or leave out, with their p-values."""
        X, found, p = self.scores[self.kept], [], self.scores.shape[1]
        # A score that saturates has two peaks too, but then the other scores curve around it.
        others, d = self.components.scores[:, : min(self.components.count, p - 1, 3)], min(2, p)
        clearest = zip(*clearest_columns(X, self.min_group_size, COLUMNS_TO_MEASURE), strict=True)
        for rank, (column, above) in enumerate(clearest):
            points = as_points(orthonormal_frame(np.c_[X[:, column], others]))
            cell = Cell.measure(points, above.astype(np.int32), 2, d)
            found.append((column, self._long_shot(cell, p), cell))
            if p > 1 and rank < COLUMNS_TO_CROWD:
                lines, _ = search(points, len(X), LINE_CELLS, self.resampler.rng("column"))
                for (_, k), labels in zip(LINE_CELLS.tolist(), lines, strict=True):
                    cell = Cell.measure(points, labels, k, d)
                    pvalue = self._long_shot(cell, p * len(LINE_CELLS))
                    if pvalue < 1 and cell.gaps.depths.max() <= COLUMN_DEPTH:
                        found.append((column, pvalue, cell))
        return found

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
            *((pvalue, cell) for _, pvalue, cell in self.columns),
        ]

    @property
    def pvalue(self) -> float:
        """Against one population with no gap, allowing for the search."""
        return min(pvalue for pvalue, _ in self.tested)

    def space(self) -> Floats:
        """Give whitened points that span the components and any other column with a gap."""
        with_gap = {column for column, pvalue, _ in self.columns if pvalue <= ALPHA}
        columns = sorted(with_gap) if self._directions is None else []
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
