"""The estimator that finds clauses, selects features by them, and predicts with them."""

from collections.abc import Hashable, Iterable
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from asdsubtype._core import (
    Bools,
    Ints,
    Levels,
    Outcome,
    ResamplingMixin,
    Seed,
    VerdictMixin,
    as_list,
    as_table,
    as_vector,
    check_choice,
    check_count,
    check_scores,
    encode_groups,
    find_categories,
    fit_method,
    listing,
    place_of,
    refuse_missing_codes,
    validate_columns,
    warn,
)
from asdsubtype.clauses import _binning, _verdict
from asdsubtype.clauses._discovery import Discovery
from asdsubtype.clauses._rule_set import learn_rules
from asdsubtype.clauses.search._match_kernels import MAX_LEVELS, MAX_ORDER
from asdsubtype.clauses.search._search import Search


class ConjunctiveClauseEA(
    VerdictMixin, ResamplingMixin, ClassifierMixin, SelectorMixin, BaseEstimator
):
    """Find rules such as "IQ <= 85 and 3.1 <= thickness <= 3.4" that pick out a class.

    Short clauses are searched exactly, as far as a budget allows, and longer ones by evolution.
    Every p-value allows for the whole search. Its null hypothesis is that the class has nothing to
    do with the features. Columns may be numbers or categories, and may have missing values.

    Parameters
    ----------
    max_order : int, default=4
        The most terms in a clause, up to 7.
    max_evaluations : int, default=2_000_000
        The clauses that each evolutionary run scores.
    n_restarts : int, default=1
        Independent runs, whose clauses are pooled.
    max_exact_steps : float, default=4e9
        The work allowed for each order's exact search, and again for its permutations. The default
        is a second or two. 0 leaves the search to evolution, and the p-values to the bound.
    select : {"significant", "top"}, default="significant"
        "top" takes the `n_clauses` fittest whatever their p-values. Use it only inside
        cross-validation.
    n_clauses : int, default=8
        For each class, under ``select="top"``.
    orders : int or list of int, default=None
        Select only clauses with these numbers of terms.
    containing : list of str or int, default=None
        Keep only clauses that have one of these features. `certified` is then among those.
    target : label or list of labels, default=None
        The classes to find clauses for. By default 1 or True, if the other label is 0 or False,
        and otherwise every class.
    categorical : list of str or int, default=()
        Numeric columns to take as unordered categories. Text and pandas categories always are,
        unless they are ordered.
    max_bins : int, default=None
        The most levels of a number, up to 64. By default every value is kept if there are at most
        64, and otherwise there are 32 quantile bins.
    min_sensitivity : float or None, default=0.0
        Each term must add more than this to the fitness. None also keeps true rules that overlap.
    archive_size : int, default=50
        The clauses kept of each order and class.
    n_permutations : int, default=999
        For the orders where that many exact searches fit the budget.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.
    n_jobs : int or None, default=None
        Workers for restarts and permutations, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the result.

    Attributes
    ----------
    clauses_ : DataFrame
        Fittest first: the `rule` in words, its `target`, `features` and `order`; `fitness`, `ppv`
        and `coverage` among the `n` training rows that have its features; `pvalue`; `term_pvalue`,
        for its weakest term; `certified`, if no fitter clause of that order or less was missed on a
        `grid` of that many bins; `selected`; `n_matched`; each term's `sensitivity`, the fitness
        lost without it; and the :class:`~asdsubtype.clauses.Clause` itself.
    rules_ : DataFrame
        The rows of `clauses_` that `predict` uses, chosen from the selected and significant ones.
    searches_ : DataFrame
        By target and order: the `grid` (0 if none), the `test`, and the `least_pvalue` that even
        a perfect clause could have.
    n_evaluations_ : int
        By all the evolutionary runs.
    classes_ : ndarray
    n_features_in_ : int
    feature_names_in_ : ndarray of str

    References
    ----------
    Han et al. (2022), PLOS ONE 17, e0269773. Hanley et al. (2020), Evolutionary Computation 28, 87.

    Examples
    --------
    >>> from asdsubtype.datasets import make_interaction
    >>> X, y, planted = make_interaction("parity", n_features=40, random_state=0)
    >>> model = ConjunctiveClauseEA(random_state=0).fit(X, y)
    >>> model.get_feature_names_out().tolist() == planted
    True
    """

    def __init__(
        self,
        *,
        max_order: int = 4,
        max_evaluations: int = 2_000_000,
        n_restarts: int = 1,
        max_exact_steps: float = 4e9,
        select: Literal["significant", "top"] = "significant",
        n_clauses: int = 8,
        orders: int | Iterable[int] | None = None,
        containing: Iterable[Hashable] | str | None = None,
        target: Any = None,
        categorical: Iterable[Hashable] | str = (),
        max_bins: int | None = None,
        min_sensitivity: float | None = 0.0,
        archive_size: int = 50,
        n_permutations: int = 999,
        check_codes: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.max_order = max_order
        self.max_evaluations = max_evaluations
        self.n_restarts = n_restarts
        self.max_exact_steps = max_exact_steps
        self.select = select
        self.n_clauses = n_clauses
        self.orders = orders
        self.containing = containing
        self.target = target
        self.categorical = categorical
        self.max_bins = max_bins
        self.min_sensitivity = min_sensitivity
        self.archive_size = archive_size
        self.n_permutations = n_permutations
        self.check_codes = check_codes
        self.n_jobs = n_jobs
        self.random_state = random_state

    @classmethod
    def from_paper(cls, **overrides: Any) -> Self:
        """Give the search of Han et al. (2022): five evolutionary runs, to order 5, and no test."""
        protocol: dict[str, Any] = {"max_order": 5, "n_restarts": 5, "select": "top"}
        protocol["max_exact_steps"] = 0
        return cls(**protocol | overrides)

    @fit_method
    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Search for clauses, judge them, and join the selected ones into rules.

        Parameters
        ----------
        X : data frame or array of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Classes.
        groups : array-like of shape (n_samples,), default=None
            Sites or families, for the p-values. Classes are compared within sites.

        Returns
        -------
        self
        """
        self._check_parameters()
        table = as_table(X)
        validate_columns(self, table.columns, reset=True)
        labels = as_vector(X, y, self)
        if labels.dtype.kind == "f" and not pd.isna(labels).any():
            check_scores(pd.DataFrame({"y": labels}))
            check_classification_targets(labels)
        outcome = Outcome.of_classes(labels)
        assert outcome.classes is not None
        self.classes_, self._columns = np.asarray(outcome.classes), table.columns
        targets = self._targets()
        with self._resampling() as resampler:
            discovery = self._discovery(
                table, encode_groups(X, groups), len(targets), resampler.rng("features")
            )
            found = [
                discovery.run(self.classes_.tolist()[t], outcome.values == t, resampler)
                for t in targets
            ]

        self.n_evaluations_ = sum(findings.n_evaluations for findings in found)
        self.searches_ = pd.concat([f.searches for f in found]).set_index(["target", "order"])
        clauses = pd.concat([findings.clauses for findings in found], ignore_index=True)
        scores = np.asarray(self.score_clauses(clauses), float)
        ranks = np.lexsort((-clauses["coverage"], clauses["order"], -scores.round(9)))
        self.clauses_ = clauses = clauses.iloc[ranks].reset_index(drop=True)
        orders = range(1, MAX_ORDER + 1) if self.orders is None else as_list(self.orders)
        eligible = clauses["order"].isin(orders)
        clauses["selected"] = significant = clauses["selected"] & eligible
        if self.select == "top":
            places = eligible.groupby(clauses["target"]).cumsum()
            clauses["selected"] = eligible & (places <= self.n_clauses)
        candidates = clauses[clauses["selected"] | significant]
        rows, self._otherwise = learn_rules(
            table, outcome.values, self.classes_, targets, candidates
        )
        self.rules_ = clauses.loc[rows]
        if not clauses["selected"].any():
            warn(self.verdict())
        return self

    def score_clauses(self, clauses: pd.DataFrame) -> Any:
        """Give each clause the score, higher being better, by which `clauses_` is ranked.

        Override this to rank by your own measure, which ``select="top"`` then follows. The search
        still keeps the fittest `archive_size` of each order, and the p-values do not change.

        Parameters
        ----------
        clauses : DataFrame
            With the columns of `clauses_`.

        Returns
        -------
        array-like of shape (n_clauses,)
        """
        return -clauses["fitness"]

    def predict(self, X: Any) -> Any:
        """Give the class of the most precise of `rules_` that each row matches.

        A row that matches none gets the commonest class among the training rows that matched none.
        """
        check_is_fitted(self)
        matches = self.match(X, self.rules_.index[np.argsort(-self.rules_["ppv"], kind="stable")])
        targets = pd.Index(self.classes_).get_indexer(self.clauses_["target"][matches.columns])
        first = np.column_stack([matches, np.ones(len(matches), bool)]).argmax(axis=1)
        return self.classes_[np.append(targets, self._otherwise)[first]]

    def match(self, X: Any, clauses: Iterable[int] | None = None) -> pd.DataFrame:
        """Tell which participants meet which clauses. A row that lacks a feature does not.

        Parameters
        ----------
        X : data frame or array
        clauses : list of int, default=None
            Row numbers of `clauses_`; by default the selected ones.

        Returns
        -------
        DataFrame of bool
            One column for each clause.
        """
        table = self._checked(X)
        chosen = self.clauses_["selected"] if clauses is None else as_list(clauses)
        found = {row: rule.matches(table) for row, rule in self.clauses_["clause"][chosen].items()}
        return pd.DataFrame(found, table.index, dtype=bool)

    def transform(self, X: Any) -> Any:
        """Keep the features of the selected clauses, as they are. There may be none."""
        table = self._checked(X).iloc[:, self.get_support()]
        is_frame = hasattr(X, "columns") and hasattr(self, "feature_names_in_")
        return table if is_frame else table.to_numpy()

    def summary(self) -> pd.DataFrame:
        """Give the selected clauses or, if there are none, the best of each order."""
        check_is_fitted(self)
        shown = self.clauses_.query("selected")
        if shown.empty:
            shown = self.clauses_.drop_duplicates(["target", "order"])
        return shown[["rule", "target", "fitness", "ppv", "coverage", "pvalue", "term_pvalue"]]

    def verdict(self) -> str:
        """Say in words what was selected or, if nothing was, why."""
        check_is_fitted(self)
        return _verdict.describe(self.clauses_, self.searches_, self.select == "top")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        chosen = self.clauses_.loc[self.clauses_["selected"], "features"]
        return self._columns.isin([name for features in chosen for name in features])

    def _check_parameters(self) -> None:
        check_count("max_order", self.max_order, 1, MAX_ORDER)
        check_choice("select", self.select, ["significant", "top"])
        for name in ("n_restarts", "n_clauses", "archive_size"):
            check_count(name, getattr(self, name), 1)
        for name in ("max_evaluations", "n_permutations"):
            check_count(name, getattr(self, name), 0)
        for order in [] if self.orders is None else as_list(self.orders):
            check_count("Each of orders", order, 1, self.max_order)
        for name in ("orders", "containing", "target"):
            if not as_list(getattr(self, name)):
                raise ValueError(f"{name} is empty. Name at least one, or give None.")
        if self.max_bins is not None:
            check_count("max_bins", self.max_bins, 2, MAX_LEVELS)
        if not (isinstance(self.max_exact_steps, Real) and self.max_exact_steps >= 0):
            raise ValueError(f"max_exact_steps must be 0 or more; got {self.max_exact_steps!r}.")
        if self.max_evaluations == 0 == self.max_exact_steps:
            raise ValueError("max_evaluations and max_exact_steps are both 0. Raise one of them.")

    def _targets(self) -> list[int]:
        classes = self.classes_.tolist()
        if self.target is None:
            return [1] if classes == [0, 1] else list(range(len(classes)))
        return np.unique(Levels(pd.Index(classes)).find("target", self.target)).tolist()

    def _discovery(
        self, table: pd.DataFrame, groups: Ints | None, n_targets: int, rng: np.random.Generator
    ) -> Discovery:
        named = [place_of(table.columns, name) for name in as_list(self.categorical)]
        self._categories = find_categories(table, named)
        numbers = _binning.numbers_of(table, self._categories)
        self._extremes = None if numbers is None else numbers.extremes
        if numbers is not None and self.check_codes:
            refuse_missing_codes(numbers, outliers_expected=True)
        scales, codes = _binning.bin_table(table, self._categories, numbers, self.max_bins)
        varies = np.array([len(scale) > 1 for scale in scales])
        if not varies.all():
            unused = listing(table.columns[~varies].tolist())
            message = f"Constant or empty columns play no part: {unused}."
            if not varies.any():
                raise ValueError(f"{message} Give at least one feature that varies.")
            warn(message)
        places = rng.permutation(np.flatnonzero(varies))
        wanted = places
        if self.containing is not None:
            wanted = np.array([place_of(table.columns, name) for name in as_list(self.containing)])
        search = Search(
            min(self.max_order, places.size),
            self.archive_size,
            self.min_sensitivity,
            self.max_exact_steps,
            self.max_evaluations,
            self.n_restarts,
        )
        parts = codes[places], places, table.columns.tolist(), scales, np.isin(places, wanted)
        return Discovery(*parts, groups, search, self.n_permutations, n_targets)

    def _checked(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        table = as_table(X)
        if not table.columns.equals(self._columns):
            validate_columns(self, table.columns, reset=False)
            is_numbered = not (
                isinstance(self._columns, pd.RangeIndex) or hasattr(self, "feature_names_in_")
            )
            if hasattr(X, "columns") and (is_numbered or table.columns.isin(self._columns).all()):
                raise ValueError(
                    f"X must have the columns of fit, in order: {listing(self._columns.tolist())}."
                )
            table = table.set_axis(self._columns, axis=1)
        numbers = _binning.numbers_of(table, self._categories)
        if numbers is not None and self.check_codes:
            refuse_missing_codes(numbers, self._extremes, outliers_expected=True)
        return table
