"""The gap statistic, and how often subsamples agree with its choice."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from asdsubtype._core import (
    Floats,
    Ints,
    Resampler,
    Seed,
    block_size_for,
    canonical_order,
    check_choice,
    check_count,
)
from asdsubtype.cluster import CompiledClusterer, as_clusterer, as_points
from asdsubtype.evidence import BaseSubtyper, FitContext, Requirement
from asdsubtype.metrics import Box, GapSettings, summarise
from asdsubtype.selection._dominance import bounded_subsampler, dominance
from asdsubtype.selection._gap_rules import RULES, select_k


class GapStatisticSelector(BaseSubtyper):
    """Choose the number of clusters by the gap statistic, and report them if they are separated.

    The gap at k is how much tighter the clusters are than those of uniform reference sets. On
    its own it reports clusters in bounded, skewed or flat single populations, so by default the
    shared test decides whether there is more than one group, and the gap decides how many.

    Parameters
    ----------
    clusterer : str or estimator, default="ward"
        "ward", "complete", "average", "single" or "kmeans", which are compiled; or a
        scikit-learn clusterer, mixture or Pipeline that has `n_clusters` or `n_components`.
        Distances are Euclidean, so scale the columns first if their units differ.
    max_clusters : int, default=8
        The curve runs from 1 to this, or to as many as the rows allow.
    n_references : int, default=100
        Reference sets, for the whole sample and again for each subsample.
    n_subsamples : int, default=1000
        Subsamples for `dominance_`. 0 skips them.
    subsample : float, default=0.8
        The share of rows, or of `groups`, in a subsample.
    reference : {"pca", "box"}, default="pca"
        Whether reference sets fill a box along the principal axes or along the columns.
    power : {1, 2}, default=1
        The power of the distances that are summed: 1 as in R, 2 as in Tibshirani et al.
    rule : str, default="firstSEmax"
        "firstmax" and "globalmax" take the first and the highest peak. "firstSEmax" and
        "globalSEmax" take the smallest k within a standard error of that peak. "Tibs2001SEmax"
        takes the first k within a standard error of the next.
    n_clusters : "auto" or int, default="auto"
        An integer forces that many groups, as descriptive strata. The evidence is still reported.
    require : {"separated", "overlapping", None}, default="separated"
        The grade needed to report more than one group. None skips the test and follows `rule`.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.
    n_jobs : int or None, default=None
        Workers, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the result.

    Attributes
    ----------
    curve_ : DataFrame
        By k: `log_w`, `expected_log_w`, their difference `gap`, and its standard error `se`.
    best_k_ : int
        What `rule` selects. See :class:`BaseSubtyper` for `labels_` and the other attributes.
    dominance_ : Series or None
        By k, the share of subsamples that select it. This measures stability, and is not the
        probability that subtypes exist.
    subsample_ : float
        The share that was drawn: `subsample`, or less if that would exceed 1,000 rows.
    linkage_ : ndarray of shape (n_samples - 1, 4) or None
        The SciPy tree, if `clusterer` names a linkage.

    References
    ----------
    Tibshirani, Walther and Hastie (2001), J. R. Stat. Soc. B 63, 411-423.
    Chen et al. (2019), Clinical Psychological Science, doi:10.1177/2167702618809353.

    Examples
    --------
    >>> from asdsubtype.datasets import make_subtypes
    >>> X, _ = make_subtypes(separation=6, random_state=0)
    >>> gap = GapStatisticSelector(n_subsamples=50, random_state=0).fit(X)
    >>> gap.n_clusters_, int(gap.dominance_.idxmax())
    (2, 2)
    """

    def __init__(
        self,
        clusterer: Any = "ward",
        *,
        max_clusters: int = 8,
        n_references: int = 100,
        n_subsamples: int = 1000,
        subsample: float = 0.8,
        reference: Literal["pca", "box"] = "pca",
        power: Literal[1, 2] = 1,
        rule: str = "firstSEmax",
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
        self.n_references = n_references
        self.n_subsamples = n_subsamples
        self.subsample = subsample
        self.reference = reference
        self.power = power
        self.rule = rule

    @classmethod
    def from_paper(cls, **overrides: Any) -> Self:
        """Set up the protocol of Chen et al. (2019): complete linkage, 10,000 subsamples, no test.

        The paper does not state the gap's other settings; they are the defaults of R's ``clusGap``.
        """
        protocol: dict[str, Any] = {
            "clusterer": "complete",
            "n_subsamples": 10_000,
            "require": None,
        }
        return cls(**protocol | overrides)

    def propose_partitions(self, X: Floats, context: FitContext) -> Iterable[Any]:
        """Give the rule's choice, then its choice from k = 2 on, then the rest by falling gap."""
        check_count("n_references", self.n_references, 2)
        check_count("n_subsamples", self.n_subsamples, 0)
        check_choice("reference", self.reference, ["pca", "box"])
        check_choice("power", self.power, [1, 2])
        check_choice("rule", self.rule, RULES)
        clusterer = as_clusterer(self.clusterer, len(X), context.columns.tolist())
        subsampler = bounded_subsampler(X, self.subsample, context.groups, type(self).__name__)
        self.subsample_ = subsampler.fraction
        most = min(context.max_clusters, subsampler.min_rows - 1 if self.n_subsamples else len(X))
        settings = GapSettings(clusterer, most, self.n_references, self.reference, int(self.power))
        ks, resampler = pd.RangeIndex(1, most + 1, name="k"), context.resampler

        found = clusterer.partition(X, most, resampler.rng("clusterer"))
        self.linkage_ = found.tree
        self.curve_ = pd.DataFrame(_whole_curve(X, found.labels, settings, resampler), index=ks)
        self.dominance_ = dominance(
            X,
            partial(_select, settings, self.rule),
            ks,
            clusterer=clusterer,
            n_partitions=most,
            subsampler=subsampler,
            n_subsamples=self.n_subsamples,
            operations=self.n_references * settings.operations(subsampler.min_rows, X.shape[1]),
            resampler=resampler,
        )

        gap, se = self.curve_["gap"].to_numpy(), self.curve_["se"].to_numpy()
        first_choices = select_k(gap, se, self.rule) - 1, select_k(gap[1:], se[1:], self.rule)
        return found.labels[[*first_choices, *np.argsort(-gap, kind="stable")]]

    def summary(self) -> pd.DataFrame:
        """Give the gap curve, the dominance, and the k that the rule prefers before the test."""
        check_is_fitted(self)
        table = pd.concat([self.curve_, self.dominance_], axis=1)
        return table.assign(preferred=table.index == self.best_k_)


def _whole_curve(
    X: Floats, labels: Ints, settings: GapSettings, resampler: Resampler
) -> dict[str, Floats]:
    order = canonical_order(X)
    X, labels = X[order], labels[np.newaxis, :, order]
    log_w = settings.log_dispersions(as_points(X[np.newaxis]), labels)[0]
    blocks = resampler.map(
        "gap references",
        settings.reference_log_dispersions,
        Box.around_each(X[np.newaxis], settings.reference)[0],
        len(X),
        n_resamples=settings.n_references,
        block_size=block_size_for(settings.operations(*X.shape)),
        compiled=isinstance(settings.clusterer, CompiledClusterer),
    )
    expected, se = summarise(np.concatenate(list(blocks)))
    return {"log_w": log_w, "expected_log_w": expected, "gap": expected - log_w, "se": se}


def _select(
    settings: GapSettings, rule: str, samples: Floats, labels: Ints, rng: np.random.Generator
) -> Ints:
    expected, se = settings.expected(samples, rng)
    return select_k(expected - settings.log_dispersions(as_points(samples), labels), se, rule)
