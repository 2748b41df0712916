"""Subgroups as communities in a random forest's proximities."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from asdsubtype._core import (
    Floats,
    Ints,
    Resampler,
    ResamplingMixin,
    Seed,
    as_vector,
    check_choice,
    check_count,
    encode_groups,
    encode_labels,
    fit_method,
    interruptibly,
    number_by_size,
    read_outcome,
    warn,
)
from asdsubtype.evidence import MIN_ROWS, REQUIREMENTS, Requirement, SubtypeOutputMixin
from asdsubtype.forest._encoding import TableInputMixin
from asdsubtype.forest._filter import sparse_enough
from asdsubtype.forest.communities._checking import ModelTest, missingness_pvalues
from asdsubtype.forest.communities._gate import gate
from asdsubtype.forest.communities._links import DETECTORS, Links
from asdsubtype.forest.communities._results import CommunityResultsMixin
from asdsubtype.forest.communities._splits import IMPUTATION_TREES, Splits
from asdsubtype.forest.communities._task import Task, find_case, make_task
from asdsubtype.forest.trees._imputation import impute_by_forests
from asdsubtype.forest.trees._proximity import KINDS, MAX_DENSE_CELLS, Kind
from asdsubtype.forest.trees._recipe import ClassWeight
from asdsubtype.forest.trees._table import Table

# Rows times trees: about 2 GB.
MAX_LEAVES = 40_000_000
# Enough to estimate accuracy, if the splits do not also supply the proximity.
TREES_PER_SPLIT = 200


class RFProximityCommunities(
    CommunityResultsMixin,
    SubtypeOutputMixin,
    TableInputMixin,
    ResamplingMixin,
    ClusterMixin,
    TransformerMixin,
    BaseEstimator,
):
    """Find subgroups that a random forest reaches an outcome through by different routes.

    A forest learns the outcome. Participants who often share a leaf are linked, and communities
    are sought in that graph, within each class. Every graph has communities, so by default they
    are reported only if the shared test finds them separated. Each class is tested at 5%.

    Parameters
    ----------
    n_estimators : int, default=2000
        Trees in the forest.
    n_splits : int, default=50
        Random 60/40 splits, with 200 trees each, for `performance_` and `subject_accuracy_`.
    proximity : {"rfgap", "oob", "original"}, default="rfgap"
        See :meth:`ProximityForestClassifier.proximity`.
    community : {"leiden", "infomap"}, default="leiden"
        Leiden on the whole graph, or a consensus of Infomap over 17 densities of edges.
    require : {"separated", "overlapping", None}, default="separated"
        The grade needed to split a class. None skips the test.
    min_community_size : int, default=6
        Members of smaller communities get the label -1.
    outcome : {"auto", "class", "continuous"}, default="auto"
        "auto" takes text, and up to 10 whole numbers, as classes.
    case : class, default=None
        The class whose recall is the sensitivity; by default the first that is not 0, False or a
        usual name for controls.
    class_weight : "balanced", dict or None, default=None
        Weights the chance of being drawn for a tree.
    n_permutations : int, default=199
        The most shuffles for `model_pvalue_`. The test stops once that is clearly large.
    max_missing : float or None, default=None
        First set aside the columns, and then the rows, with a larger share missing.
    impute : bool, default=False
        Fill gaps by forests grown on each training set. Otherwise trees route them.
    pool_splits : bool, default=False
        As in the paper: give each split `n_estimators` trees, take the original proximity over
        them all, and run as many splits on shuffled outcomes. For up to 5,000 rows.
    categorical, check_codes, n_jobs, random_state
        As in :class:`ProximityForestClassifier`.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Subgroups, numbered across classes and by falling size within each. -1 is unspecified.
    n_clusters_ : int
        Their total. A class that is not split counts as one.
    subgroup_classes_ : Series
        Each subgroup's class; "all" for a continuous outcome or none.
    candidate_labels_ : ndarray of shape (n_samples,)
        The communities as they were found, whatever the evidence.
    evidence_ : dict of {class: Evidence} or None
        None for a class of under 10 or with no variation, and altogether if ``require=None``.
    tested_features_ : dict of {class: list}
        The columns that the test looked at: the half that most divides the class's communities.
    model_score_, model_pvalue_ : float
        Out-of-bag AUC or R-squared, and its permutation p-value. `null_scores_` has the shuffles'.
    missingness_pvalue_, values_pvalue_ : float or None
        The same test on the pattern of gaps alone and, if that is significant, on the values alone.
    performance_, null_performance_ : DataFrame
        By split: accuracy, sensitivity, specificity and AUC; or error and R-squared. Splits share
        participants, so their spread is no standard error. The null needs `pool_splits`.
    subject_accuracy_ : Series
        The share of a participant's test splits that were right, or their mean absolute error.
    proximity_ : ndarray of shape (n_samples, n_samples)
        Symmetric. Above 5,000 rows it is sparse, with each participant's 100 closest.
    case_ : class
        The class that `sensitivity` refers to.
    excluded_, excluded_features_ : pandas.Index
        What `max_missing` set aside. Those participants have the label -1.

    References
    ----------
    Feczko et al. (2018), NeuroImage 172, 674-688.

    Examples
    --------
    >>> from asdsubtype.datasets import make_case_control
    >>> X, y, _ = make_case_control(effect=3, random_state=0)
    >>> model = RFProximityCommunities(random_state=0).fit(X, y)
    >>> model.summary()["n_participants"].tolist()
    [25, 13, 9, 58]
    >>> model.evidence_["control"].grade
    'one population'
    """

    def __init__(
        self,
        n_estimators: int = 2000,
        n_splits: int = 50,
        *,
        proximity: Kind = "rfgap",
        community: Literal["leiden", "infomap"] = "leiden",
        require: Requirement = "separated",
        min_community_size: int = 6,
        outcome: Literal["auto", "class", "continuous"] = "auto",
        case: Any = None,
        class_weight: ClassWeight = None,
        n_permutations: int = 199,
        max_missing: float | None = None,
        impute: bool = False,
        pool_splits: bool = False,
        categorical: Iterable[Hashable] = (),
        check_codes: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.n_splits = n_splits
        self.proximity = proximity
        self.community = community
        self.require = require
        self.min_community_size = min_community_size
        self.outcome = outcome
        self.case = case
        self.class_weight = class_weight
        self.n_permutations = n_permutations
        self.max_missing = max_missing
        self.impute = impute
        self.pool_splits = pool_splits
        self.categorical = categorical
        self.check_codes = check_codes
        self.n_jobs = n_jobs
        self.random_state = random_state

    @classmethod
    def from_paper(cls, **overrides: Any) -> Self:
        """Set up the protocol of Feczko et al. (2018), but for its t-test, which is not valid."""
        protocol: dict[str, Any] = {
            "n_estimators": 1000,
            "n_splits": 1000,
            "proximity": "original",
            "community": "infomap",
            "require": None,
            "min_community_size": 3,
            "max_missing": 0.15,
            "impute": True,
            "pool_splits": True,
        }
        return cls(**protocol | overrides)

    @fit_method
    def fit(self, X: Any, y: Any = None, *, groups: Any = None) -> Self:
        """Check the model, and look for subgroups.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            Numbers and categories, which may be missing.
        y : array-like of shape (n_samples,), default=None
            Classes or a continuous outcome. Without it, the forest learns to tell the rows from
            rows whose columns were shuffled.
        groups : array-like of shape (n_samples,), default=None
            Families or sites, which are drawn, held out and shuffled together. The test for
            subtypes uses one row of each, unless they average over 10 rows, as sites do.

        Returns
        -------
        self
        """
        self._data = data = self._encode(X, reset=True, allow_empty=self.max_missing is not None)
        n, groups = len(data.index), encode_groups(X, groups)
        self._check_parameters(n)
        outcome = (
            None
            if y is None
            else read_outcome(as_vector(X, y, self), self.outcome, self.check_codes)
        )
        self._kept, kept_rows = np.ones(len(data.columns), bool), np.ones(n, bool)
        if self.max_missing is not None:
            self._kept, kept_rows = sparse_enough(data.table.missing.T, self.max_missing)
        self.excluded_, self.excluded_features_ = data.index[~kept_rows], data.columns[~self._kept]
        self._rows = rows = np.flatnonzero(kept_rows)
        if rows.size < MIN_ROWS:
            raise ValueError(
                f"Too few rows: n_samples={rows.size}, and at least {MIN_ROWS} are needed."
            )
        outcome = outcome and replace(outcome, values=outcome.values[rows])
        groups = None if groups is None else groups[rows]
        self._table = self._view(data.table).take(rows)

        with self._resampling() as resampler:
            task = make_task(self._table, outcome, groups, self.class_weight, resampler.rng("rows"))
            pooled = self._check_model(task, outcome is not None, resampler)
            grown_on = self._filled(task.table, task.table)
            forest = task.recipe.grow_in_blocks(grown_on, self.n_estimators, resampler)
            leaves = interruptibly(forest.leaves, grown_on.columns)
            self._links = Links(forest, leaves, self.proximity, pooled)
            classes = pd.Series("all", range(rows.size))
            if outcome is not None and outcome.classes is not None:
                classes = pd.Series(outcome.classes[outcome.values])
            self._find_subgroups(task, classes, groups, resampler)
        if note := self._missingness_note():
            warn(note)
        return self

    def fit_predict(self, X: Any, y: Any = None, **parameters: Any) -> Ints:
        """Fit, passing `y` on, and give `labels_`."""
        return self.fit(X, y, **parameters).labels_

    def transform(self, X: Any) -> Floats:
        """Give each subgroup's share of new participants' RF-GAP proximity to all subgroups."""
        table = self._encode(X, reset=False).table
        leaves = self._links.forest.leaves(self._filled(self._table, self._view(table)).columns)
        shares = self._links.closeness(np.arange(self._rows.size), self.labels_[self._rows], leaves)
        shares[~shares.any(axis=1)] = 1
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X: Any, y: Any = None) -> Ints:
        """Give new participants' closest subgroup: within their class, if `y` gives that."""
        shares = np.asarray(self.transform(X))
        if y is None or self.subgroup_classes_.nunique() == 1:
            return shares.argmax(axis=1)
        known = np.asarray(as_vector(X, y, self), object)
        allowed = known[:, None] == self.subgroup_classes_.to_numpy(object)
        for name in known[~allowed.any(axis=1)]:
            raise ValueError(f"y holds {name!r}, which was not a class in fit. Leave y out for it.")
        return np.where(allowed, shares, -1).argmax(axis=1)

    @property
    def proximity_(self) -> Any:
        check_is_fitted(self)
        return self._links.matrix(self._rows, len(self._data.index))

    def _check_parameters(self, n: int) -> None:
        for name, least in (
            ("n_estimators", 1),
            ("n_splits", 1),
            ("min_community_size", 1),
            ("n_permutations", 19),
        ):
            check_count(name, getattr(self, name), least)
        check_choice("proximity", self.proximity, KINDS)
        check_choice("community", self.community, DETECTORS)
        check_choice("require", self.require, REQUIREMENTS)
        if n * self.n_estimators > MAX_LEAVES:
            raise ValueError(
                f"Every row's leaf in every tree is kept: {self.n_estimators:,} trees allow "
                f"{MAX_LEAVES // self.n_estimators:,} rows; got {n:,}. Lower n_estimators, fit on "
                "a sample and predict the rest, or use SubtypeTest()."
            )
        if self.pool_splits and (self.proximity != "original" or n**2 > MAX_DENSE_CELLS):
            raise ValueError(
                f'pool_splits needs proximity="original" and at most {MAX_DENSE_CELLS**0.5:,.0f} '
                f"rows; got {self.proximity!r} and {n:,}. Set pool_splits=False."
            )

    def _view(self, table: Table) -> Table:
        return Table(table.columns[self._kept], table.is_category[self._kept])

    def _filled(self, training: Table, table: Table) -> Table:
        if not self.impute:
            return table
        return impute_by_forests(training, table, IMPUTATION_TREES, Resampler(self.seed_))

    def _check_model(self, task: Task, is_supervised: bool, resampler: Resampler) -> Floats | None:
        """Store the model's tests and scores. Give the proximity over the splits, if pooled."""
        classes, filled = task.outcome.classes, self._filled(task.table, task.table)
        test = ModelTest.run(
            replace(task, table=filled), self.n_permutations, resampler, "permutations"
        )
        self.model_score_ = test.skill
        self.model_pvalue_ = test.pvalue
        self.null_scores_ = test.null
        self._score_name = "R-squared" if classes is None else "AUC"
        self.missingness_pvalue_, self.values_pvalue_ = (
            missingness_pvalues(task, self.n_permutations, resampler)
            if is_supervised
            else (None, None)
        )

        case = find_case(task.outcome, self.case)
        self.case_ = None if classes is None else classes.tolist()[case]
        n_trees = self.n_estimators if self.pool_splits else min(self.n_estimators, TREES_PER_SPLIT)
        splits = Splits(n_trees, case, self.impute, pool_proximity=self.pool_splits)
        self.performance_, by_subject, pooled = splits.run(task, self.n_splits, resampler)
        self.null_performance_ = None
        if self.pool_splits:
            nulls = replace(splits, shuffle=True, pool_proximity=False)
            self.null_performance_ = nulls.run(task, self.n_splits, resampler)[0]
        name = "absolute_error" if classes is None else "accuracy"
        self.subject_accuracy_ = pd.Series(np.nan, self._data.index, name=name)
        self.subject_accuracy_.iloc[self._rows] = by_subject[: self._rows.size]
        return pooled

    def _find_subgroups(
        self, task: Task, classes: pd.Series, groups: Ints | None, resampler: Resampler
    ) -> None:
        names, n = self._data.columns[self._kept], len(self._data.index)
        by_importance = np.arange(len(names))
        if self.require is not None and len(names) > MIN_ROWS:
            rng = resampler.rng("importance")
            errors = interruptibly(
                self._links.forest.shuffled_errors,
                self._filled(task.table, task.table),
                task.outcome.targets,
                rng,
            )
            by_importance = np.argsort(-errors.mean(axis=0), kind="stable")
        labels, candidates = np.full((2, n), -1)
        owners: list[Any] = []
        evidence, self.tested_features_ = {}, {}
        codes, class_names = encode_labels(classes, "y")
        for code, name in enumerate(class_names.tolist()):
            members = np.flatnonzero(codes == code)
            found = kept = interruptibly(
                self._links.communities, members, self.community, resampler.rng(str(name))
            )
            if self.require is not None:
                table = self._table.take(members)
                families = None if groups is None else groups[members]
                kept, evidence[name], columns = gate(
                    table, found, by_importance, families, self.require, resampler
                )
                self.tested_features_[name] = names[columns].tolist()
            kept, rows = _without_small(kept, self.min_community_size), self._rows[members]
            candidates[rows] = _without_small(found, 1) + candidates.max() + 1
            labels[rows] = np.where(kept < 0, -1, kept + len(owners))
            owners += [name] * (kept.max() + 1)
        self.evidence_ = None if self.require is None else evidence
        self.subgroup_classes_ = pd.Series(owners, name="class").rename_axis("subgroup")
        self.candidate_labels_, self.n_clusters_, self.labels_ = candidates, len(owners), labels


def _without_small(labels: Ints, least: int) -> Ints:
    """Number communities by size, with -1 for small ones. A lone large one takes everyone."""
    is_large = np.bincount(labels + 1)[labels + 1] >= least
    numbered = number_by_size(np.where(is_large, labels, -1), np.zeros((labels.size, 1)))
    return numbered if numbered.max() > 0 else np.zeros_like(numbered)
