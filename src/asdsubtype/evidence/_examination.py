"""The stages of the test, applied to one cohort. Each runs once, and only if it is needed."""

from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from asdsubtype._core import Floats, Ints, Resampler
from asdsubtype.evidence._assigner import Assigner
from asdsubtype.evidence._evidence import ALPHA, Evidence
from asdsubtype.evidence.stages._gaps import Gaps
from asdsubtype.evidence.stages._groups import best_split, separated_groups
from asdsubtype.evidence.stages._prepare import prepare, smallest_group
from asdsubtype.evidence.stages._separation import Separation
from asdsubtype.evidence.stages._structure import structure_pvalue

REFINING_STEPS = 5
# A group from elsewhere lies on one side of a gap if this share of it does.
MAX_OWN_GROUPS, PURE = 8, 0.8
# Methods differ at a border. With less than this share on one side, the cut has missed the valley.
WELL_CUT = 0.9


class Examination:
    """Tests a cohort, and judges partitions of it. Labels go in and out for all its rows.

    Attributes
    ----------
    rows : ndarray
        The rows in which gaps are measured: those sampled, less outliers.
    """

    def __init__(self, X: Floats, groups: Ints | None, resampler: Resampler) -> None:
        self._X, self._seed, self._prepared = X, resampler.seed, prepare(X, groups)
        self._resampler = replace(resampler, seed=self._prepared.seed)
        self._min_group_size = smallest_group(self._prepared.rows.size)
        self._draws = [
            Separation(smooth, self._min_group_size, self._resampler)
            for smooth in self._prepared.smooth
        ]
        self.rows = self._prepared.rows[self._draws[0].kept]

    @cached_property
    def _separation(self) -> Separation:
        """Of the ways of breaking ties, the one with the median p-value."""
        middle, gapless = len(self._draws) // 2, (d for d in self._draws if d.pvalue == 1)
        settled = next(islice(gapless, middle, None), None)  # a majority needs no more searching
        return settled or sorted(self._draws, key=lambda draw: draw.pvalue)[middle]

    @cached_property
    def _points(self) -> Floats:
        return self._draws[0].space()

    @property
    def is_separated(self) -> bool:
        """Whether the search found a significant gap."""
        return self._separation.pvalue <= ALPHA

    def evidence(self) -> Evidence:
        """Run both tests."""
        return Evidence(
            p_structure=structure_pvalue(self._prepared.normal, self._resampler),
            p_separation=self._separation.pvalue,
            n_samples=len(self._X),
            n_tested=self._prepared.rows.size,
            n_outliers=self._prepared.rows.size - self.rows.size,
            n_components=self._draws[0].components.count,
            seed=self._seed,
        )

    def best_partition(self, max_clusters: int) -> Ints:
        """Give the separated groups or, if there are none, the split of most merit.

        All rows are labelled from their own scores, not the smoothed ones, so that equal scores
        mean the same group.
        """
        rows, separation = self._prepared.rows, self._separation
        if not self.is_separated:
            labels = best_split(separation, max_clusters)
            return Assigner.fit(self._X[rows[separation.kept]], labels).predict(self._X)
        labels = separated_groups(separation, max_clusters)
        rows, labels = rows[labels >= 0], labels[labels >= 0]
        # k-means cuts midway between centres. These steps move each cut into its valley.
        for _ in range(REFINING_STEPS):
            moved = Assigner.fit(self._X[rows], labels).predict(self._X[rows])
            stays = np.bincount(moved)[moved] >= self._min_group_size
            if (moved == labels).all() or np.unique(moved[stays]).size < 2:
                break
            rows, labels = rows[stays], np.unique(moved[stays], return_inverse=True)[1]
        return Assigner.fit(self._X[rows], labels).predict(self._X)

    def assigner(self, labels: Ints) -> Assigner:
        """Learn to assign new rows, leaving out outliers unless their group has no one else."""
        teaches = ~np.isin(labels, labels[self.rows])
        teaches[self.rows] = True
        teaches &= labels >= 0
        return Assigner.fit(self._X[teaches], labels[teaches])

    def gaps(self, labels: Ints) -> Gaps:
        """Measure the gaps between groups numbered from 0, in all the components."""
        k = max(int(labels.max()) + 1, 1)
        labels = labels[self.rows]
        gaps = Gaps.measure(self._points, labels, k, len(self._points))
        for edge, ((a, b), t) in enumerate(zip(gaps.edges, gaps.places, strict=True)):
            # Even random labels can have a valley on their axis. It must also divide them.
            astray = t[labels == a] > 0.5, t[labels == b] < 0.5
            if any(side.sum() > (1 - PURE) * side.size for side in astray):
                gaps.valleys[edge] = min(gaps.valleys[edge], 0)
                gaps.scores[edge] = min(gaps.scores[edge], 0)
        return gaps

    def merit(self, labels: Ints) -> tuple[bool, float]:
        """Give a key that sorts partitions by how clear their gaps are."""
        gaps = self.gaps(self._without_small_groups(labels))
        return gaps.scores.size > 0, gaps.merit

    def _without_small_groups(self, labels: Ints) -> Ints:
        """Give -1 to groups too small to count, and number the rest from 0."""
        sizes = np.bincount(labels[self.rows] + 1, minlength=labels.max() + 2)[1:]
        counts = sizes >= self._min_group_size
        return np.append(np.where(counts, counts.cumsum() - 1, -1), -1)[labels]

    def merge_without_gap(self, labels: Ints) -> Ints:
        """Reduce a partition from elsewhere to the groups that a clear gap divides.

        The weakest pair goes first and the gaps are measured again, because the pieces of an
        over-split group are too small to show the gap that the whole group has.
        A gap that the test itself found stands, although a rougher cut may blur it.
        """
        own = self.best_partition(MAX_OWN_GROUPS) * self.is_separated
        while True:
            labels = self._without_small_groups(labels)
            gaps = self.gaps(labels)
            counts = np.zeros((labels.max() + 2, own.max() + 1))
            np.add.at(counts, (labels[self.rows], own[self.rows]), 1)
            home, is_pure = counts.argmax(axis=1), counts.max(axis=1) >= PURE * counts.sum(axis=1)
            a, b = gaps.edges.T
            clear = gaps.clear | (home[a] != home[b]) & is_pure[a] & is_pure[b]
            if clear.all():
                return self._without_small_groups(_cut_at_valleys(labels, own, counts[:-1]))
            weakest = np.argmin(np.where(clear, np.inf, gaps.valleys))
            labels = gaps.merge(labels, keep=np.arange(clear.size) != weakest)


def _cut_at_valleys(labels: Ints, own: Ints, counts: Floats) -> Ints:
    """Where a group reaches well across a gap that the test found, hand over those beyond it.

    `counts` tabulates the groups against the test's `own`.
    """
    if len(counts) < 2:
        return labels
    home, overreaches = counts.argmax(axis=1), counts.max(axis=1) < WELL_CUT * counts.sum(axis=1)
    at_home = counts * (home[:, None] == np.arange(counts.shape[1]))
    heirs = np.where(at_home.any(axis=0), at_home.argmax(axis=0), -1)[own]
    is_beyond = (labels >= 0) & overreaches[labels] & (own != home[labels]) & (heirs >= 0)
    return np.where(is_beyond, heirs, labels)
