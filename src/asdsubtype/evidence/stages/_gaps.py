"""Stage 3: the gaps in a partition, and what is left of it when groups without one are merged."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from asdsubtype._core import Bools, Floats, Ints
from asdsubtype.evidence.stages._gap_kernels import measure_edges
from asdsubtype.evidence.stages._valley_kernels import BANDWIDTH, BIN_WIDTH

# What a gap must reach to earn its group. Chance gaps stay below these at any sample size.
CHANCE_VALLEY, CHANCE_SCORE = 1.2, 0.6


@dataclass(frozen=True)
class Gaps:
    """The k - 1 gaps between neighbouring groups. All their measures read like z-scores.

    Attributes
    ----------
    edges : ndarray of shape (k - 1, 2)
        The two groups, the first of which is group 0 or occurs in an earlier edge.
    shortfalls : ndarray of shape (k - 1,)
        Evidence against one log-concave population, less every sign of a continuum.
    valleys : ndarray of shape (k - 1,)
        Evidence against any population with one peak, less that of tails that stop short.
    scores : ndarray of shape (k - 1,)
        The valleys, less the evidence that the rows curve around the line.
    places : ndarray of shape (k - 1, n)
        Each row's place between the centres, at 0 and 1; NaN if it goes with a third group.
    """

    edges: Ints
    shortfalls: Floats
    valleys: Floats
    scores: Floats
    places: Floats

    @classmethod
    def measure(cls, points: Floats, labels: Ints, k: int, d: int) -> "Gaps":
        """Score `k` groups of whitened points that differ in the first `d` components."""
        edges, measures, places = measure_edges(
            points, labels.astype(np.int32, copy=False), k, d, True
        )
        return cls(edges, measures[0], measures[1], measures[2], places)

    @property
    def merit(self) -> float:
        """The total score beyond chance, by which partitions are compared.

        A cut with no valley costs 1 more, or the best of many such cuts could ride on a real gap.
        """
        return np.sum(self.scores - CHANCE_SCORE - ~self.clear)

    @property
    def clear(self) -> Bools:
        """Which valleys are above chance."""
        return self.valleys >= CHANCE_VALLEY

    @property
    def depths(self) -> Floats:
        """The lowest density between each pair of centres, as a share of the lower peak."""
        bins = np.arange(-0.5 - BIN_WIDTH / 2, 1.5 + BIN_WIDTH, BIN_WIDTH)
        counts = np.reshape([np.histogram(t, bins)[0] for t in self.places], (-1, bins.size - 1))
        density = gaussian_filter1d(counts + 1e-9, BANDWIDTH / BIN_WIDTH)
        left = np.maximum.accumulate(density, axis=1)
        right = np.maximum.accumulate(density[:, ::-1], axis=1)[:, ::-1]
        return (density / np.minimum(left, right))[:, (bins[:-1] > 0) & (bins[1:] < 1)].min(axis=1)

    def merge(self, labels: Ints, keep: Bools) -> Ints:
        """Merge the groups across every edge but those to `keep`. -1 stays -1."""
        merged = np.append(np.arange(len(self.edges) + 1), -1)
        for a, b in self.edges[~keep]:
            merged[b] = merged[a]
        return merged[labels]


def pooled(evidence: Floats) -> float:
    """Total the evidence of a partition's gaps, scaled to vary alike for any number of them."""
    return evidence.sum() / math.sqrt(evidence.size)
