"""A consensus matrix, its clusters, and their stability."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from asdsubtype._core import Floats, Ints, number_by_size
from asdsubtype.cluster import Trees
from asdsubtype.metrics import adjusted_rand_of_table, contingency, recovery_of_table

# A pair is ambiguous if its consensus is above the first and at most the second.
AMBIGUOUS = (0.1, 0.9)
CDF_GRID = np.arange(1, 101) / 100


@dataclass(frozen=True)
class Consensus:
    """The results at one k.

    Attributes
    ----------
    matrix : ndarray of shape (n, n)
    labels, whole : ndarray of shape (n,)
        The clusters of the matrix, and those of the whole sample.
    items : ndarray of shape (n, k)
        Each row's mean consensus with each of the matrix's clusters.
    by_cluster, overall : dict
        Measures of stability, for each whole-sample cluster and for the partition.
    """

    matrix: Floats
    labels: Ints
    whole: Ints
    items: Floats
    by_cluster: dict[str, Any]
    overall: dict[str, float]

    @classmethod
    def of_counts(
        cls, together: Floats, drawn: Floats, k: int, X: Floats, whole: Ints, jaccard: Floats
    ) -> "Consensus":
        """Describe how often pairs were `together` when both were `drawn` (lower triangles)."""
        matrix = consensus_matrix(together, drawn)
        labels = number_by_size(consensus_clusters(matrix, k), X)
        items, inside = mean_consensus(matrix, labels)
        table, cdf = contingency(whole, labels), consensus_cdf(matrix)
        rates, agreement = recovery_of_table(table), adjusted_rand_of_table(table)
        jaccard = jaccard[: len(table)]
        by_cluster = {**rates, "consensus": inside[rates["match"]], "jaccard": jaccard}
        overall = {
            "pac": ambiguous_share(cdf),
            "cdf_area": cdf.mean(),
            "min_jaccard": np.fmin.reduce(jaccard),
            "hit_rate": rates["hit_rate"].mean(),
            "false_alarm_rate": rates["false_alarm_rate"].mean(),
            "ari": agreement.value,
            "ari_low": agreement.low,
            "ari_high": agreement.high,
        }
        return cls(matrix, labels, whole, items, by_cluster, overall)


def consensus_matrix(together: Floats, drawn: Floats) -> Floats:
    """Divide two lower triangles of counts, and mirror the result."""
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = np.divide(together, drawn, dtype=float)
    matrix = np.where(np.tri(len(shares), dtype=bool), shares, shares.T)
    np.fill_diagonal(matrix, 1)
    return matrix


def consensus_clusters(consensus: Floats, k: int) -> Ints:
    """Cluster a consensus matrix, in which a pair never drawn counts as an average pair."""
    unknown = np.isnan(consensus)
    filled = np.where(unknown, np.nanmean(consensus), consensus) if unknown.any() else consensus
    return Trees.of_dissimilarities(1 - filled).cut(k)[0, -1]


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
