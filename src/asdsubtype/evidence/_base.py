"""What every subtyper inherits: input checks, the test, labels, and prediction."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from asdsubtype._core import (
    Floats,
    Ints,
    ResamplingMixin,
    Scores,
    Seed,
    check_choice,
    check_count,
    check_scores,
    count_distinct_rows,
    encode_groups,
    fit_method,
    group_means,
    listing,
    number_by_size,
    refuse_missing_codes,
    warn,
)
from asdsubtype.evidence._context import FitContext
from asdsubtype.evidence._evidence import REQUIREMENTS, Requirement
from asdsubtype.evidence._examination import Examination
from asdsubtype.evidence._output import SubtypeOutputMixin
from asdsubtype.evidence.stages._gaps import Gaps
from asdsubtype.evidence.stages._prepare import MIN_ROWS


class BaseSubtyper(
    SubtypeOutputMixin, ResamplingMixin, ClusterMixin, TransformerMixin, BaseEstimator, ABC
):
    """A method that proposes groups, and reports them only if the evidence supports them.

    To add a method, subclass this and write :meth:`propose_partitions`. If it has parameters of
    its own, its ``__init__`` must call this one, and take by name those below that users may set.

    Parameters
    ----------
    n_clusters : "auto" or int, default="auto"
        An integer forces that many groups, as descriptive strata. The evidence is still reported.
    max_clusters : int, default=8
        The most groups to consider.
    require : {"separated", "overlapping", None}, default="separated"
        The grade needed to report more than one group. Under "separated", groups with no gap
        between them are merged. None skips the test and follows the method's own choice.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.
    n_jobs : int or None, default=None
        Workers, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the result.

    Attributes
    ----------
    evidence_ : Evidence or None
        The verdict; None if ``require=None``.
    n_clusters_ : int
        The number of groups reported: 1 unless the required grade is met.
    labels_ : ndarray of shape (n_samples,)
        Groups, from 0 by falling size. -1 marks noise and clusters too small to be a subtype.
    candidate_labels_ : ndarray of shape (n_samples,)
        The method's best partition into two or more, whatever the grade.
    best_k_ : int
        The number of groups that the method itself prefers, before the test.
    partitions_ : DataFrame
        Every proposed partition, with one column per k.
    centers_ : DataFrame of shape (n_groups, n_features)
        The mean scores of each group.
    gaps_ : DataFrame
        For each pair of neighbouring groups (candidates, if one group is reported), the gap's
        `score`, a z-score, and its `depth`: the lowest density between them over the lower peak.
    projection_ : DataFrame of shape (n_samples, n_gaps)
        Each participant's place on the axis from one group's centre (0) to the other's (1).
        NaN for outliers, rows not tested, and rows that lie off towards a third group.
    seed_ : int
        The `random_state` that repeats the fit.
    n_features_in_ : int
    feature_names_in_ : ndarray of str

    Examples
    --------
    >>> from sklearn.mixture import GaussianMixture
    >>> from asdsubtype.datasets import make_subtypes
    >>> class MixtureSubtypes(BaseSubtyper):
    ...     def propose_partitions(self, X, context):
    ...         mixtures = [
    ...             GaussianMixture(k, random_state=context.resampler.seed).fit(X)
    ...             for k in range(1, context.max_clusters + 1)
    ...         ]
    ...         return [m.predict(X) for m in sorted(mixtures, key=lambda m: m.bic(X))]
    >>> X, _ = make_subtypes(separation=6, random_state=0)
    >>> MixtureSubtypes(max_clusters=4, random_state=0).fit(X).n_clusters_
    2
    """

    def __init__(
        self,
        *,
        n_clusters: int | Literal["auto"] = "auto",
        max_clusters: int = 8,
        require: Requirement = "separated",
        check_codes: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_clusters = max_clusters
        self.require = require
        self.check_codes = check_codes
        self.n_jobs = n_jobs
        self.random_state = random_state

    @abstractmethod
    def propose_partitions(self, X: Floats, context: FitContext) -> Iterable[Any]:
        """Give partitions of the rows, best first, and store any results of the method's own.

        Parameters
        ----------
        X : ndarray of shape (n_samples, n_features)
            Finite scores, in the caller's order and units. Do not modify them.
        context : FitContext
            Limits, random streams and names.

        Returns
        -------
        iterable of array-like of shape (n_samples,)
            Integer labels, with -1 for noise. Put a single group first if the method prefers one.
        """

    @fit_method
    def fit(self, X: Any, y: Any = None, *, groups: Any = None) -> Self:
        """Test the cohort for subtypes, and label its participants.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            Complete numeric scores of at least 10 participants.
        y : None
            Ignored.
        groups : array-like of shape (n_samples,), default=None
            The family or person that each row comes from, if rows are not independent. The test
            uses one row of each, and subsamples keep them whole.

        Returns
        -------
        self
        """
        self._check_parameters()
        given, scores = X, self._read(X, reset=True)
        groups = encode_groups(X, groups)
        X, max_clusters = scores.values, self._feasible_clusters(scores)

        with self._resampling() as resampler:
            exam = Examination(X, groups, resampler)
            context = FitContext(
                max_clusters, resampler, scores.index, scores.columns, groups, exam
            )
            proposals = _by_count(self.propose_partitions(X, context), X)
            self.evidence_ = None if self.require is None else exam.evidence()
            self.best_k_ = next(iter(proposals))
            candidate = next((proposals[k] for k in proposals if k > 1), np.zeros(len(X), int))
            labels = self._decide(proposals, candidate, exam)

        self.partitions_ = pd.DataFrame(dict(sorted(proposals.items())), index=scores.index)
        self.partitions_.columns.name = "k"
        self.candidate_labels_ = candidate
        self.labels_ = number_by_size(labels, X)
        self._sizes = np.bincount(self.labels_ + 1)
        self._assigner = exam.assigner(self.labels_)
        self.n_clusters_ = int(self.labels_.max()) + 1
        self.centers_ = self._centres(given, scores).rename_axis("subtype")
        shown = self.labels_ if self.n_clusters_ > 1 else candidate
        self._store_gaps(exam.gaps(shown), exam.rows, scores.index)
        return self

    def predict(self, X: Any) -> Ints:
        """Assign participants to the reported groups, by discriminant analysis.

        For the rows of `fit`, this can differ from `labels_` at the border between groups.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The same scores as in `fit`. One row will do.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        values = self._new_scores(X)
        return self._assigner.predict(values)

    def transform(self, X: Any) -> Floats:
        """Give each participant's probability of belonging to each reported group.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The same scores as in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_groups)
            Rows sum to 1. They take the groups as given, so they understate the uncertainty.
        """
        values = self._new_scores(X)
        return self._assigner.probabilities(values)

    def score(self, X: Any, y: Any = None) -> float:
        """Measure how much better the groups describe `X` than one population does.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            Held-out scores.
        y : None
            Ignored.

        Returns
        -------
        float
            The mean gain in Gaussian log-likelihood: 0 for one group, and free of the units.
        """
        values = self._new_scores(X)
        return float(self._assigner.gain(values).mean())

    def summary(self) -> pd.DataFrame:
        """Give the size and mean scores of each reported group."""
        check_is_fitted(self)
        sizes = pd.Series(self._sizes[1:], name="n_participants")
        return pd.concat([sizes, self.centers_], axis=1).rename_axis("subtype")

    def describe_groups(self) -> str:
        """Say in a sentence how many groups are reported, and how large they are."""
        check_is_fitted(self)
        unspecified, *sizes = self._sizes.tolist()
        separated = self.evidence_ is not None and self.evidence_.meets("separated")
        if self.n_clusters_ == 1:
            missed = separated and self.n_clusters == "auto"
            return f"One group of {sizes[0]} participants." + missed * (
                " The scores have a gap, but this method's partition does not follow it: "
                "SubtypeTest() finds the one that does."
            )
        gated = self.n_clusters == "auto" and self.require == "separated"
        kind = "subtypes" if gated else "descriptive strata"
        listed = f"{', '.join(map(str, sizes[:-1]))} and {sizes[-1]}"
        return f"{len(sizes)} {kind}, of {listed} participants." + (
            f" Left unspecified: {unspecified}." * bool(unspecified)
            + " There may be more: that is all that max_clusters allows."
            * (gated and len(sizes) == self.max_clusters)
        )

    def verdict(self) -> str:
        """Say in words what is reported, and on what evidence."""
        check_is_fitted(self)
        tested = "The test for subtypes was skipped." if self.evidence_ is None else self.evidence_
        return f"{self.describe_groups()}\n{tested}"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_clusters_")

    def _check_parameters(self) -> None:
        if lacking := set(BaseSubtyper._get_param_names()) - set(vars(self)):
            raise TypeError(
                f"{type(self).__name__}.__init__ must call super().__init__, which sets "
                f"{', '.join(sorted(lacking))}."
            )
        if self.n_clusters != "auto":
            check_count('n_clusters, if not "auto",', self.n_clusters, 1)
        check_count("max_clusters", self.max_clusters, 2)
        check_choice("require", self.require, REQUIREMENTS)

    def _new_scores(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self._read(X, reset=False).values

    def _read(self, X: Any, *, reset: bool) -> Scores:
        # The most telling complaint first: a frame's wrong names, or an array's wrong shape.
        if has_names := hasattr(X, "columns"):
            validate_data(self, X, skip_check_array=True, reset=reset)
        scores = check_scores(X, min_rows=MIN_ROWS if reset else 1)
        if not has_names:
            validate_data(self, scores.values, skip_check_array=True, reset=reset)
        if reset:
            self._extremes = scores.extremes
        if self.check_codes:
            refuse_missing_codes(scores, None if reset else self._extremes)
        return scores

    def _feasible_clusters(self, scores: Scores) -> int:
        X = scores.values
        constant = scores.columns[np.ptp(X, axis=0) == 0].tolist()
        if len(constant) == X.shape[1]:
            raise ValueError(
                f"Every row is the same in {listing(constant)}. Choose scores that vary."
            )
        if constant:
            warn(f"Constant columns play no part in finding subtypes: {listing(constant, 10)}.")
        forced = 1 if self.n_clusters == "auto" else self.n_clusters
        feasible = min(count_distinct_rows(X), len(X) - 1)
        if forced > feasible:
            raise ValueError(f"n_clusters={forced}, but these rows allow at most {feasible}.")
        return min(max(self.max_clusters, forced), feasible)

    def _decide(self, proposals: dict[int, Ints], candidate: Ints, exam: Examination) -> Ints:
        """Choose the labels to report. The test says whether to split, and the method how."""
        one_group = np.zeros_like(candidate)
        if self.n_clusters != "auto":
            if self.n_clusters > 1 and self.n_clusters not in proposals:
                raise ValueError(
                    f"n_clusters={self.n_clusters}, but the method only found partitions into "
                    f'{sorted(proposals)} groups. Choose one of those, or "auto".'
                )
            return proposals[self.n_clusters] if self.n_clusters > 1 else one_group
        if self.evidence_ is None or self.require is None:
            return candidate if self.best_k_ > 1 else one_group
        if not self.evidence_.meets(self.require):
            return one_group
        labels = self._merge(candidate, exam) if self.require == "separated" else candidate
        return labels if np.unique(labels[labels >= 0]).size > 1 else one_group

    def _centres(self, X: Any, scores: Scores) -> pd.DataFrame:
        return pd.DataFrame(group_means(scores.values, self.labels_), columns=scores.columns)

    def _merge(self, candidate: Ints, exam: Examination) -> Ints:
        return exam.merge_without_gap(candidate)

    def _store_gaps(self, gaps: Gaps, rows: Ints, index: pd.Index) -> None:
        first, second = gaps.edges.T
        self.gaps_ = pd.DataFrame(
            {"group_a": first, "group_b": second, "score": gaps.scores, "depth": gaps.depths}
        )
        places = np.full((len(index), len(first)), np.nan)
        places[rows] = gaps.places.T
        self.projection_ = pd.DataFrame(places, index=index)


def _by_count(proposals: Iterable[Any], X: Floats) -> dict[int, Ints]:
    """Keep the best proposal for each number of groups, best first, numbered by size."""
    by_count: dict[int, Ints] = {}
    for proposal in proposals:
        labels = np.asarray(proposal)
        if labels.shape != (len(X),) or labels.dtype.kind not in "biu" or labels.min() < -1:
            raise ValueError(
                f"Each proposed partition must be {len(X)} integer labels from -1 up; got shape "
                f"{labels.shape} and type {labels.dtype}. Return a list of label arrays."
            )
        labels = number_by_size(labels.astype(np.int64), X)
        by_count.setdefault(max(int(labels.max()) + 1, 1), labels)
    if not by_count:
        raise ValueError("propose_partitions gave no partition. Return a list of label arrays.")
    return by_count
