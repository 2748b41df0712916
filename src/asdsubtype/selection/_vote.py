"""The number of clusters by the vote of many validity indices."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from asdsubtype._core import Floats, Ints, Seed, canonical_order, check_count, warn
from asdsubtype.cluster import Clusterer, PluggedIn, as_clusterer
from asdsubtype.evidence import BaseSubtyper, FitContext, Requirement
from asdsubtype.metrics import NBCLUST_INDICES
from asdsubtype.metrics.validity import (
    NO_VOTE,
    Ballot,
    References,
    Stack,
    ValidityIndex,
    Variant,
    choose_indices,
    direction,
)
from asdsubtype.selection._dominance import bounded_subsampler, dominance

# The gap index has one vote of many, and would otherwise take most of the time.
REFERENCES_IN_VOTE = 20


class ValidityIndexVote(BaseSubtyper):
    """Choose the number of clusters by a vote of 30 indices, and report them if they are separated.

    The vote can never say "one group", and its voters are far from independent, so the size of a
    majority is not evidence. By default the shared test decides whether there is more than one
    group, and the vote decides how many. The smaller k wins a tie.

    Parameters
    ----------
    clusterer : str or estimator, default="ward"
        "ward", "complete", "average", "single" or "kmeans", which are compiled; or a
        scikit-learn clusterer, mixture or Pipeline that has `n_clusters` or `n_components`.
        Distances are Euclidean, so scale the columns first if their units differ.
    min_clusters, max_clusters : int, default=2 and 8
        The range of k, cut to what the rows allow.
    variant : {"corrected", "nbclust"}, default="corrected"
        The published definitions, or the numbers of R's NbClust 3.0.1, faults included.
    indices : sequence of str, default=None
        Names from ``metrics.VALIDITY_INDICES``. By default all, including any that were added
        with :func:`~asdsubtype.metrics.register_index`.
    n_subsamples : int, default=1000
        Subsamples for `dominance_`. 0 skips them.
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
    scores_ : DataFrame
        By k, one column per index, named as in NbClust. NaN where it cannot be computed.
    choices_ : Series
        By index, the k that it votes for; missing if it abstains.
    abstentions_ : Series
        By index, why it abstains.
    directions_ : Series
        For the indices that vote for their highest value, 1; for their lowest, -1.
    votes_ : Series
        By k, the number of indices that vote for it.
    best_k_ : int
        The winner. See :class:`BaseSubtyper` for `labels_` and the other shared attributes.
    dominance_ : Series or None
        By k, the share of subsamples in which it wins. This measures stability, and is not the
        probability that subtypes exist.
    subsample_ : float
        The share that was drawn: `subsample`, or less if that would exceed 1,000 rows.
    linkage_ : ndarray of shape (n_samples - 1, 4) or None
        The SciPy tree, if `clusterer` names a linkage.

    References
    ----------
    Charrad, Ghazzali, Boiteau and Niknafs (2014), Journal of Statistical Software 61(6).
    Chen et al. (2019), Clinical Psychological Science, doi:10.1177/2167702618809353.

    Examples
    --------
    >>> from asdsubtype.datasets import make_subtypes
    >>> X, _ = make_subtypes("simplex", n_subtypes=3, separation=7, random_state=0)
    >>> vote = ValidityIndexVote(n_subsamples=50, random_state=0).fit(X)
    >>> vote.n_clusters_, int(vote.choices_["Silhouette"]), int(vote.dominance_.idxmax())
    (3, 3, 3)
    """

    def __init__(
        self,
        clusterer: Any = "ward",
        *,
        min_clusters: int = 2,
        max_clusters: int = 8,
        variant: Variant = "corrected",
        indices: Sequence[str] | None = None,
        n_subsamples: int = 1000,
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
        self.min_clusters = min_clusters
        self.variant = variant
        self.indices = indices
        self.n_subsamples = n_subsamples
        self.subsample = subsample

    @classmethod
    def from_paper(cls, **overrides: Any) -> Self:
        """Set up the protocol of Chen et al. (2019): NbClust on complete linkage, and no test."""
        protocol: dict[str, Any] = {
            "clusterer": "complete",
            "variant": "nbclust",
            "indices": NBCLUST_INDICES,
            "n_subsamples": 10_000,
            "require": None,
        }
        return cls(**protocol | overrides)

    def propose_partitions(self, X: Floats, context: FitContext) -> Iterable[Any]:
        """Give the partitions by falling number of votes."""
        check_count("n_subsamples", self.n_subsamples, 0)
        subsampler = bounded_subsampler(X, self.subsample, context.groups, type(self).__name__)
        self.subsample_ = subsampler.fraction
        n_rows = subsampler.min_rows if self.n_subsamples else len(X)
        most = min(context.max_clusters, n_rows - 1)
        check_count("min_clusters", self.min_clusters, 2, most)
        clusterer = as_clusterer(self.clusterer, len(X), context.columns.tolist())
        ks, resampler = pd.RangeIndex(self.min_clusters, most + 1, name="k"), context.resampler
        # A constant column would count in p. A plugged-in Pipeline may need it, though.
        varying = np.flatnonzero(np.ptp(X, axis=0) + isinstance(clusterer, PluggedIn))
        names = [repr(name) for name in context.columns[varying].tolist()]
        poll = _Poll(choose_indices(self.indices, self.variant), ks, clusterer, varying, names)

        found = clusterer.partition(X, most + 1, resampler.rng("clusterer"))
        # NbClust's numbers depend on the order of the rows, so that is kept for it.
        order = canonical_order(X) if self.variant == "corrected" else np.arange(len(X))
        ballots = poll.ballots(X[None, order], found.labels[None, :, order], resampler.rng("gap"))
        self.linkage_ = found.tree
        self._store(ballots, ks)
        directions = pd.Series({name: direction(i.rule) for name, i in poll.indices.items()})
        self.directions_ = directions[directions != 0]
        self.dominance_ = dominance(
            X,
            poll.winners,
            ks,
            clusterer=clusterer,
            n_partitions=most + 1,
            subsampler=subsampler,
            n_subsamples=self.n_subsamples,
            operations=(1 + REFERENCES_IN_VOTE) * clusterer.operations(n_rows, X.shape[1], most + 1)
            + 50 * n_rows * (n_rows + most * X.shape[1]),
            resampler=resampler,
        )
        ranking = self.votes_.sort_values(ascending=False, kind="stable").index
        return found.labels[[*(ranking - 1), *range(1, ks.start - 1)]]

    def summary(self) -> pd.DataFrame:
        """Give the votes, the dominance, and the k that the vote prefers before the test."""
        check_is_fitted(self)
        table = pd.concat([self.votes_, self.dominance_], axis=1)
        return table.assign(preferred=table.index == self.best_k_)

    def _store(self, ballots: dict[str, Ballot], ks: pd.RangeIndex) -> None:
        self.scores_ = pd.DataFrame({name: b.values[0] for name, b in ballots.items()}, index=ks)
        choices = pd.Series({name: b.choices[0] for name, b in ballots.items()}, dtype="Int64")
        self.choices_ = (choices + ks.start).where(choices != NO_VOTE).rename("k")
        reasons = {name: ballot.reason for name, ballot in ballots.items() if ballot.reason}
        self.abstentions_ = pd.Series(reasons, name="reason", dtype=str)
        self.votes_ = pd.Series(_count_votes(ballots, len(ks))[0], index=ks, name="votes")
        if not self.votes_.any():
            warn(f"Every index abstains, so k = {ks.start} is not a choice. See abstentions_.")


@dataclass(frozen=True)
class _Poll:
    """Who votes, on which k, and which columns they see."""

    indices: dict[str, ValidityIndex]
    ks: pd.RangeIndex
    clusterer: Clusterer
    columns: Ints
    names: list[str]

    def ballots(self, samples: Floats, labels: Ints, rng: np.random.Generator) -> dict[str, Ballot]:
        window = slice(self.ks.start - 1, self.ks.stop - 1)
        references = References(self.clusterer, REFERENCES_IN_VOTE, rng)
        stack = Stack(samples[..., self.columns], labels, self.names, window, references)
        return {name: index.ballot(stack) for name, index in self.indices.items()}

    def winners(self, samples: Floats, labels: Ints, rng: np.random.Generator) -> Ints:
        votes = _count_votes(self.ballots(samples, labels, rng), len(self.ks))
        return np.where(votes.any(axis=1), self.ks.start + votes.argmax(axis=1), 0)


def _count_votes(ballots: dict[str, Ballot], n_ks: int) -> Ints:
    choices = np.array([ballot.choices for ballot in ballots.values()])
    return np.sum(choices[..., None] == np.arange(n_ks), axis=0)
