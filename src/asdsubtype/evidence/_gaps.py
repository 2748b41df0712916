"""Stage 3: the gaps in a partition, and what is left of it when groups without one are merged."""

import math
from dataclasses import dataclass

import numpy as np

from asdsubtype._core import Bools, Floats, Ints
from asdsubtype.evidence._gap_kernels import score_edges

# A valley must fall to this share of the lower peak. In a large cohort, shallower dips are
# significant too, yet arise from floors, ceilings and uneven recruitment.
MAX_DEPTH = 0.7
# What a gap must score to earn its group. Chance gaps stay about here at any sample size.
CHANCE_SCORE = 1.0


@dataclass(frozen=True)
class Gaps:
    """The k - 1 gaps between neighbouring groups.

    Attributes
    ----------
    edges : ndarray of shape (k - 1, 2)
        The two groups, the first of which is group 0 or occurs in an earlier edge.
    scores, depths : ndarray of shape (k - 1,)
        A clear gap has a high score and a depth near 0.
    places : ndarray of shape (k - 1, n)
        Each row's place between the centres, at 0 and 1; NaN if it lies far off that line.
    """

    edges: Ints
    scores: Floats
    depths: Floats
    places: Floats

    @classmethod
    def measure(cls, points: Floats, labels: Ints, k: int, d: int) -> "Gaps":
        """Score `k` groups of whitened points that differ in the first `d` components."""
        return cls(*score_edges(points, labels.astype(np.int32, copy=False), k, d))

    @property
    def statistic(self) -> float:
        """The total score, scaled to vary alike for any number of groups."""
        return self.scores.sum() / math.sqrt(self.scores.size)

    @property
    def merit(self) -> float:
        """The total score beyond chance, by which partitions are compared."""
        return np.sum(self.scores - CHANCE_SCORE)

    @property
    def deep(self) -> Bools:
        """Which valleys are deep enough."""
        return self.depths <= MAX_DEPTH

    @property
    def clear(self) -> Bools:
        """Which valleys are deep enough, and also score above chance."""
        return self.deep & (self.scores >= CHANCE_SCORE)

    def merge(self, labels: Ints, keep: Bools) -> Ints:
        """Merge the groups across every edge but those to `keep`. -1 stays -1."""
        merged = np.append(np.arange(len(self.edges) + 1), -1)
        for a, b in self.edges[~keep]:
            merged[b] = merged[a]
        return merged[labels]

    def renamed(self, old: Ints, new: Ints) -> "Gaps":
        """Follow groups into a renumbering or merger, keeping the gaps that still divide two."""
        names = np.full(len(self.edges) + 1, -1)
        names[old] = new
        edges = names[self.edges]
        keep = (edges[:, 0] != edges[:, 1]) & (edges.min(axis=1) >= 0)
        return Gaps(edges[keep], self.scores[keep], self.depths[keep], self.places[keep])
