"""The stages of the test, applied to one cohort. Each runs once, and only if it is needed."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from asdsubtype._core import Floats, Ints, Resampler
from asdsubtype.cluster import as_points
from asdsubtype.evidence._assigner import Assigner
from asdsubtype.evidence._components import components
from asdsubtype.evidence._evidence import ALPHA, Evidence
from asdsubtype.evidence._gaps import Gaps
from asdsubtype.evidence._prepare import prepare
from asdsubtype.evidence._separation import (
    Cell,
    column_directions,
    search_for_gaps,
    separation_pvalues,
)
from asdsubtype.evidence._structure import structure_pvalue


class Examination:
    """Tests a cohort, and judges partitions of it. Labels go in and out for all its rows.

    Attributes
    ----------
    rows : ndarray
        The rows in which gaps are measured: those sampled, less outliers.
    """

    def __init__(self, X: Floats, groups: Ints | None, resampler: Resampler) -> None:
        self._X, self._resampler = X, resampler
        self._prepared = prepared = prepare(X, groups, resampler.rng("ties"))
        self._min_group_size = prepared.min_group_size
        self._components = components(prepared.smooth, prepared.n_components, self._min_group_size)
        self._points = as_points(self._components.scores)
        self.rows = prepared.rows[self._components.kept]

    @cached_property
    def _cells(self) -> list[Cell]:
        directions = column_directions(self._components)
        return search_for_gaps(self._components.scores, directions, self._resampler.rng("search"))

    @cached_property
    def _pvalues(self) -> Floats:
        return separation_pvalues(
            self._cells, self._components, self._min_group_size, self._resampler
        )

    @property
    def is_separated(self) -> bool:
        """Whether the search found a significant gap."""
        return bool(self._pvalues.min() <= ALPHA)

    def evidence(self) -> Evidence:
        """Run both tests."""
        return Evidence(
            p_structure=structure_pvalue(self._prepared, self._resampler),
            p_separation=float(self._pvalues.min()),
            n_samples=len(self._X),
            n_tested=self._prepared.rows.size,
            n_outliers=self._prepared.rows.size - self.rows.size,
            n_components=len(self._points),
            seed=self._resampler.seed,
        )

    def best_cell(self, max_clusters: int) -> Cell:
        """Give the search's partition of most merit, from the significant ones if there are any.

        All rows are then labelled from their own scores, not the smoothed ones, so that equal
        scores mean the same group.
        """
        ranked = [
            ((pvalue <= ALPHA, cell.sizes.min() >= self._min_group_size, cell.gaps.merit), cell)
            for cell, pvalue in zip(self._cells, self._pvalues, strict=True)
            if cell.sizes.size <= max_clusters
        ]
        cell = max(ranked, key=lambda pair: pair[0])[1]
        assigned = Assigner.fit(self._X[self.rows], cell.labels).predict(self._X)
        return replace(cell, labels=np.unique(cell.labels)[assigned])

    def assigner(self, labels: Ints) -> Assigner:
        """Learn to assign new rows, leaving out outliers unless their group has no one else."""
        teaches = ~np.isin(labels, labels[self.rows])
        teaches[self.rows] = True
        teaches &= labels >= 0
        return Assigner.fit(self._X[teaches], labels[teaches])

    def gaps(self, labels: Ints) -> Gaps:
        """Measure the gaps between groups numbered from 0, in all the components."""
        k = max(int(labels.max()) + 1, 1)
        return Gaps.measure(self._points, labels[self.rows], k, len(self._points))

    def without_small_groups(self, labels: Ints) -> Ints:
        """Give -1 to groups too small to count, and number the rest from 0."""
        sizes = np.bincount(labels[self.rows] + 1, minlength=labels.max() + 2)[1:]
        counts = sizes >= self._min_group_size
        return np.append(np.where(counts, counts.cumsum() - 1, -1), -1)[labels]

    def merge_without_gap(self, labels: Ints) -> Ints:
        """Reduce a partition from elsewhere to the groups that a clear gap divides.

        The weakest pair goes first and the gaps are measured again, because the pieces of an
        over-split group are too small to show the gap that the whole group has.
        """
        while True:
            labels = self.without_small_groups(labels)
            gaps = self.gaps(labels)
            if gaps.clear.all():
                return labels
            weakest = np.argmin(np.where(gaps.clear, np.inf, gaps.scores))
            labels = gaps.merge(labels, keep=np.arange(gaps.scores.size) != weakest)
