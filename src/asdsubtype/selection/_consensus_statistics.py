"""Summaries of a consensus matrix."""

import numpy as np

from asdsubtype._core import Floats, Ints

# A pair is ambiguous if its consensus is above the first and at most the second.
AMBIGUOUS = (0.1, 0.9)
CDF_GRID = np.arange(1, 101) / 100


def consensus_cdf(consensus: Floats) -> Floats:
    """Give the share of pairs whose consensus is at most 0.01, 0.02, ..., 1."""
    pairs = consensus[np.tri(len(consensus), k=-1, dtype=bool)]
    pairs = np.sort(pairs[~np.isnan(pairs)])
    return np.searchsorted(pairs, CDF_GRID, side="right") / pairs.size


def ambiguous_share(cdf: Floats) -> float:
    """Give the proportion of ambiguous clustering (PAC)."""
    low, high = cdf[np.searchsorted(CDF_GRID, AMBIGUOUS)]
    return high - low


def mean_consensus(consensus: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """Give each row's mean consensus with each cluster's other members, and each cluster's own.

    Means over no pair at all, as in a cluster of one, are NaN.
    """
    members = np.eye(labels.max() + 1)[labels]
    counted = ~np.isnan(consensus)
    np.fill_diagonal(counted, False)
    sums, counts = np.where(counted, consensus, 0) @ members, counted @ members
    with np.errstate(invalid="ignore"):
        return sums / counts, np.sum(sums * members, axis=0) / np.sum(counts * members, axis=0)
