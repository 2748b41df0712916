"""The partitions to be scored, and the work that the indices share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from asdsubtype._core import Floats, Ints
from asdsubtype._core.lanes import LANES
from asdsubtype.cluster import Clusterer, as_points
from asdsubtype.metrics._gap_curve import GapSettings
from asdsubtype.metrics.validity import _pair_kernels as kernels
from asdsubtype.metrics.validity._scatter import Scatter

T = TypeVar("T")
# Sorting every distance takes about 2 GB at this size.
MAX_ROWS_TO_SORT = 10_000


@dataclass(frozen=True)
class References:
    """How the gap index draws and clusters its reference sets."""

    clusterer: Clusterer
    count: int
    rng: np.random.Generator


@dataclass(frozen=True)
class Distances:
    """Distances summed by cluster.

    Attributes
    ----------
    own, nearest : ndarray
        Each row's mean distance to the rest of its cluster, and to the nearest other cluster.
    table : ndarray
        The sum from all rows of one cluster to all rows of another.
    n_within, n_between, mean_within, mean_between : ndarray
        Over the pairs that share a cluster, and over the others.
    n_pairs, mean, sd : ndarray
        Over all pairs. The standard deviation divides by their number.
    """

    own: Floats
    nearest: Floats
    table: Floats
    n_within: Floats
    n_between: Floats
    mean_within: Floats
    mean_between: Floats
    n_pairs: float
    mean: Floats
    sd: Floats


@dataclass(frozen=True)
class Ranking:
    """Every pair within a cluster, compared with every pair between two.

    Attributes
    ----------
    concordant, discordant : ndarray
        Comparisons in which the pair within is the closer, and the farther.
    least_within, most_within, least_between : ndarray
        Extremes of distance.
    ascending : ndarray of shape (n_samples, n_pairs)
        All distances.
    """

    concordant: Floats
    discordant: Floats
    least_within: Floats
    most_within: Floats
    least_between: Floats
    ascending: Floats


@dataclass(frozen=True)
class Split:
    """The cluster that the next partition splits: its size, and its sum of squares then and now."""

    size: Floats
    whole: Floats
    halves: Floats


class Stack(Scatter):
    """Samples of equal size, each with ever finer partitions. Each part is computed on first use.

    Attributes
    ----------
    window : slice
        The partitions to choose among. Those beside it serve as neighbours.
    """

    def __init__(
        self, X: Floats, labels: Ints, names: list[str], window: slice, references: References
    ) -> None:
        with np.errstate(invalid="ignore"):
            super().__init__(np.ascontiguousarray(X), np.ascontiguousarray(labels, np.int32), names)
        self.window, self.references = window, references
        self._remembered: dict[Callable[[Stack], Any], Any] = {}

    def remember(self, compute: Callable[["Stack"], T]) -> T:
        """Share any other work between indices."""
        if compute not in self._remembered:
            self._remembered[compute] = compute(self)
        return self._remembered[compute]

    @cached_property
    def distances(self) -> Distances:
        """One pass over all pairs."""
        own, nearest = np.empty(self.labels.shape), np.full(self.labels.shape, np.inf)
        table = np.zeros((*self.sizes.shape, self.sizes.shape[-1]))
        kernels.sum_distances(as_points(self.X), self.labels, self.sizes, own, nearest, table)
        n_pairs, n_within = self.n * (self.n - 1) / 2, np.sum(self.sizes * (self.sizes - 1), -1) / 2
        total, within = np.einsum("...ce->...", table) / 2, np.einsum("...cc->...", table) / 2
        n_between, mean = n_pairs - n_within, total / n_pairs
        sd = np.sqrt(self.n * self.total / n_pairs - mean**2)
        means = within / n_within, (total - within) / n_between
        return Distances(own, nearest, table, n_within, n_between, *means, n_pairs, mean, sd)

    @cached_property
    def ranking(self) -> Ranking:
        """One sort of all distances."""
        if self.n > MAX_ROWS_TO_SORT:
            raise ValueError(
                f"it sorts all distances, which is limited to {MAX_ROWS_TO_SORT:,} rows, and there "
                f"are {self.n:,}"
            )
        n_samples, n_partitions, n = self.labels.shape
        pairs = np.column_stack([rows.astype(np.uint16) for rows in np.triu_indices(n, 1)])
        distances = np.empty((n_samples, len(pairs) + LANES))
        kernels.list_distances(as_points(self.X), n, distances)
        order = distances[:, :-LANES].argsort()
        ascending = np.array([row[ranks] for row, ranks in zip(distances, order, strict=True)])
        by_row = np.zeros((n_samples, n, -(-n_partitions // LANES) * LANES))
        by_row[..., :n_partitions] = self.labels.swapaxes(1, 2)
        found = np.empty((n_samples, 5, by_row.shape[2]))
        kernels.compare_pairs(ascending, order, pairs, by_row, found)
        concordant, discordant, *extremes = found[..., :n_partitions].swapaxes(0, 1)
        return Ranking(concordant, discordant, extremes[0], extremes[1], extremes[2], ascending)

    @cached_property
    def split(self) -> Split:
        """NaN where the next partition does not split exactly one cluster in two."""
        parents = np.take_along_axis(self.labels[:, :-1], self.first_rows[:, 1:], axis=-1)
        inherited = np.take_along_axis(parents, self.labels[:, 1:], axis=-1)
        nested = (inherited == self.labels[:, :-1]).all(axis=-1) & (np.diff(self.k) == 1)
        if not nested[:, self.window].any():
            raise ValueError("it needs nested partitions, in which one cluster splits at each step")
        parent_sizes = np.take_along_axis(self.sizes[:, :-1], parents, axis=-1)
        is_half = (self.sizes[:, 1:] > 0) & (self.sizes[:, 1:] < parent_sizes)
        parent_squares = np.take_along_axis(self.squares[:, :-1], parents, axis=-1)
        parts = np.full((3, *self.k.shape), np.nan)
        for part, values in zip(
            parts, (self.sizes[:, 1:], parent_squares / 2, self.squares[:, 1:]), strict=True
        ):
            part[:, :-1] = np.where(nested, values.sum(axis=-1, where=is_half), np.nan)
        return Split(*parts)

    @cached_property
    def gap(self) -> tuple[Floats, Floats]:
        """The gap statistic on squared distances, and its standard error."""
        references = self.references
        settings = GapSettings(references.clusterer, self.k.max(), references.count, "pca", 2)
        expected, se = np.take_along_axis(
            np.array(settings.expected(self.X, references.rng)), self.k[None] - 1, axis=-1
        )
        return expected - np.log(self.within / 2), se


def coarser(values: Floats) -> Floats:
    """Give each partition the value of the one before it."""
    return np.column_stack([np.full(len(values), np.nan), values[:, :-1]])


def finer(values: Floats) -> Floats:
    """Give each partition the value of the one after it."""
    return np.column_stack([values[:, 1:], np.full(len(values), np.nan)])
