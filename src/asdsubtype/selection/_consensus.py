"""Consensus clustering: how stable partitions are under subsampling."""

from collections.abc import Iterable
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from asdsubtype._core import (
    Floats,
    Ints,
    Seed,
    Subsampler,
    block_size_for,
    check_count,
    number_by_size,
    warn,
)
from asdsubtype.cluster import CompiledClusterer, as_clusterer
from asdsubtype.evidence import BaseSubtyper, FitContext, Requirement
from asdsubtype.selection._consensus_statistics import Consensus
from asdsubtype.selection._consensus_tally import cluster_subsamples, tally

# max_clusters * n * n. Matrices and counts then take about 2.5 GB: 5,000 rows at the default k.
MAX_CELLS = 200_000_000
# Counts are held in single precision, which is exact up to here.
MAX_SUBSAMPLES = 2**24


class ConsensusSubsampler(BaseSubtyper):
    """Choose the number of clusters by their stability, and report them if they are separated.

    Many subsamples are clustered. The consensus of two participants is the share of the
    subsamples holding both in which they fall in one cluster. A cut through one population can
    be perfectly stable, so by default the shared test decides whether there is more than one
    group. The k with the fewest ambiguous pairs (the lowest PAC) decides how many.

    Parameters
    ----------
    clusterer : str or estimator, default="ward"
        "ward", "complete", "average", "single" or "kmeans", which are compiled; or a
        scikit-learn clusterer, mixture or Pipeline that has `n_clusters` or `n_components`.
        Distances are Euclidean, so scale the columns first if their units differ.
    max_clusters : int, default=8
        k runs from 2 to this, or to as many as the rows allow.
    n_subsamples : int, default=10000
        Subsamples, drawn without replacement.
    subsample : float, default=0.8
        The share of rows, or of `groups`, in a subsample.
    n_clusters : "auto" or int, default="auto"
        An integer forces that many groups, as descriptive strata. The evidence is still reported.
    require : {"separated", "overlapping", None}, default="separated"
        The grade needed to report more than one group. None skips the test, and the answer is
        then never one group.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.
    n_jobs : int or None, default=None
        Workers, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the result.

    Attributes
    ----------
    consensus_ : dict of {k: ndarray of shape (n_samples, n_samples)}
        NaN for a pair that was never drawn together. At most 5,000 rows with ``max_clusters=8``.
    partitions_ : DataFrame
        The consensus clusters at each k: an average-linkage cut of 1 - consensus. See
        :class:`BaseSubtyper` for `labels_` and the other shared attributes.
    whole_sample_partitions_ : DataFrame
        What the clusterer finds in all the rows, with one column per k.
    stability_ : DataFrame
        By k: `pac` (the share of pairs with consensus in (0.1, 0.9]), `cdf_area`, `delta_area`,
        `min_jaccard`, the mean `hit_rate` and `false_alarm_rate`, and the adjusted Rand index of
        consensus and whole-sample clusters (`ari`) with its 95% interval (`ari_low`, `ari_high`).
    cluster_stability_ : DataFrame
        By k and whole-sample cluster: its `size`, its `jaccard` index (above 0.75 is commonly
        called stable), the consensus cluster that is its `match`, the `hit_rate` and
        `false_alarm_rate` of that match, and the mean `consensus` inside the match.
    item_consensus_ : dict of {k: DataFrame of shape (n_samples, k)}
        Each participant's mean consensus with the members of each consensus cluster.
    linkage_ : ndarray of shape (n_samples - 1, 4) or None
        The whole sample's SciPy tree, if `clusterer` names a linkage.

    References
    ----------
    Chen et al. (2019), Clinical Psychological Science, doi:10.1177/2167702618809353.

    Examples
    --------
    >>> from asdsubtype.datasets import make_subtypes
    >>> X, _ = make_subtypes("simplex", n_subtypes=3, separation=7, random_state=0)
    >>> consensus = ConsensusSubsampler(n_subsamples=200, random_state=0).fit(X)
    >>> consensus.n_clusters_, consensus.consensus_[3].shape
    (3, (114, 114))
    """

    def __init__(
        self,
        clusterer: Any = "ward",
        *,
        max_clusters: int = 8,
        n_subsamples: int = 10_000,
        subsample: float = 0.8,
        n_clusters: int | Literal["auto"] = "auto",
        require: Requirement = "separated",
        check_codes: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            n_clusters=n_clusters,
            max_clusters=max_clusters,
            require=require,
            check_codes=check_codes,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.clusterer = clusterer
        self.n_subsamples = n_subsamples
        self.subsample = subsample

    @classmethod
    def from_paper(cls, **overrides: Any) -> Self:
        """Set up the protocol of Chen et al. (2019): complete linkage, k from 2 to 4, no test."""
        protocol: dict[str, Any] = {"clusterer": "complete", "max_clusters": 4, "require": None}
        return cls(**protocol | overrides)

    def propose_partitions(self, X: Floats, context: FitContext) -> Iterable[Any]:
        """Give the consensus partitions, most stable first."""
        subsampler = Subsampler(X, self.subsample, context.groups)
        most = min(context.max_clusters, subsampler.min_rows - 1)
        self._check_size(len(X), most)
        clusterer = as_clusterer(self.clusterer, len(X), context.columns.tolist())
        # Everything is computed in canonical order, so that ties fall the same way.
        X, restore = X[subsampler.order], np.argsort(subsampler.order)
        found = clusterer.partition(X[restore], most, context.resampler.rng("clusterer"))
        whole = [number_by_size(labels[subsampler.order], X) for labels in found.labels]
        blocks = context.resampler.map(
            "consensus subsamples",
            cluster_subsamples,
            X,
            subsampler,
            clusterer,
            most,
            n_resamples=self.n_subsamples,
            block_size=block_size_for(clusterer.operations(len(X), X.shape[1], most), most=256),
            compiled=isinstance(clusterer, CompiledClusterer),
        )
        together, jaccard = tally(np.array(whole, np.int32), blocks)
        _warn_of_pairs_never_drawn(together[0])

        by_k = {
            k: Consensus.of_counts(together[k - 1], together[0], k, X, whole[k - 1], jaccard[k - 1])
            for k in range(2, most + 1)
        }
        self.linkage_ = found.tree
        self._store(by_k, restore, context.index)
        # Coarser cuts of well-separated groups are just as stable, so a tie goes to the finer.
        ranking = sorted(by_k, key=lambda k: (by_k[k].overall["pac"], -k))
        return [by_k[k].labels[restore] for k in ranking]

    def summary(self) -> pd.DataFrame:
        """Give the stability measures and the k that they prefer before the test."""
        check_is_fitted(self)
        return self.stability_.assign(preferred=self.stability_.index == self.best_k_)

    def _store(self, by_k: dict[int, Consensus], restore: Ints, index: pd.Index) -> None:
        ks, results = pd.Index(list(by_k), name="k"), list(by_k.values())
        self.consensus_ = {k: _reorder(c.matrix, restore) for k, c in by_k.items()}
        self.item_consensus_ = {k: pd.DataFrame(c.items[restore], index) for k, c in by_k.items()}
        self.whole_sample_partitions_ = pd.DataFrame(
            np.column_stack([c.whole[restore] for c in results]), index, ks
        )
        clusters = [(k, cluster) for k, c in by_k.items() for cluster in range(c.whole.max() + 1)]
        columns = [c.by_cluster for c in results]
        self.cluster_stability_ = pd.DataFrame(
            {name: np.concatenate([column[name] for column in columns]) for name in columns[0]},
            pd.MultiIndex.from_tuples(clusters, names=["k", "cluster"]),
        )
        self.stability_ = pd.DataFrame([c.overall for c in results], ks)
        area = self.stability_["cdf_area"].to_numpy()
        with np.errstate(divide="ignore", invalid="ignore"):
            self.stability_.insert(2, "delta_area", [area[0], *np.diff(area) / area[:-1]])

    def _check_size(self, n: int, max_clusters: int) -> None:
        check_count("n_subsamples", self.n_subsamples, 1, MAX_SUBSAMPLES)
        if max_clusters * n**2 > MAX_CELLS:
            raise ValueError(
                f"Consensus keeps an n x n matrix for each k: with max_clusters={max_clusters} it "
                f"takes at most {int((MAX_CELLS / max_clusters) ** 0.5):,} rows; got {n:,}. Lower "
                "max_clusters, fit on a sample and predict the rest, or use SubtypeTest."
            )


def _reorder(matrix: Floats, order: Ints) -> Floats:
    """Reorder rows and columns in place: a copy of every matrix would double the memory."""
    return matrix.take(order, axis=0).take(order, axis=1, out=matrix)


def _warn_of_pairs_never_drawn(drawn: Floats) -> None:
    if never := np.tril(drawn == 0, k=-1).sum():
        warn(
            f"{never} pairs of participants were never in the same subsample, so their consensus "
            "is NaN. Raise n_subsamples."
        )
