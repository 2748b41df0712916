"""The forest as a scikit-learn classifier and regressor."""

from collections.abc import Hashable, Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from asdsubtype._core import (
    Floats,
    Ints,
    Outcome,
    Resampler,
    ResamplingMixin,
    Seed,
    as_vector,
    check_count,
    encode_groups,
    fit_method,
)
from asdsubtype.forest._encoding import TableInputMixin
from asdsubtype.forest.trees._proximity import MAX_DENSE_CELLS, Kind, Proximity
from asdsubtype.forest.trees._recipe import ClassWeight, MaxFeatures, make_recipe


class _ProximityForest(TableInputMixin, ResamplingMixin, BaseEstimator):
    n_estimators: int
    max_features: MaxFeatures
    min_samples_leaf: int

    def _read_outcome(self, y: Any) -> Outcome:
        raise NotImplementedError

    @fit_method
    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Grow the trees.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            Numbers and categories, which may be missing.
        y : array-like of shape (n_samples,)
            The outcome.
        groups : array-like of shape (n_samples,), default=None
            Families or sites. Each is drawn whole, so no tree that has seen a participant's
            relatives counts as out of bag for them.

        Returns
        -------
        self
        """
        check_count("n_estimators", self.n_estimators, 1)
        self._data = self._encode(X, reset=True)
        self._outcome = self._read_outcome(as_vector(X, y, self))
        recipe = make_recipe(
            self._outcome,
            len(self._data.columns),
            encode_groups(X, groups),
            self.max_features,
            self.min_samples_leaf,
            getattr(self, "class_weight", None),
        )
        with self._resampling() as resampler:
            self._forest = recipe.grow_in_blocks(self._data.table, self.n_estimators, resampler)
        return self

    def apply(self, X: Any) -> Ints:
        """Give the leaf of each row of `X` in each tree, as (n_samples, n_estimators)."""
        return self._leaves(X).T

    def proximity(
        self,
        X: Any = None,
        *,
        kind: Kind = "rfgap",
        sparse: bool | None = None,
        n_neighbors: int | None = None,
    ) -> Any:
        """Measure how often participants share a leaf with those of `fit`.

        Parameters
        ----------
        X : array-like or data frame, default=None
            New participants. None means those of `fit`, whose bootstrap counts are then used.
        kind : {"rfgap", "oob", "original"}, default="rfgap"
            "rfgap" gives the weights with which the forest's (out-of-bag) prediction averages the
            outcomes: rows sum to 1, and it is not symmetric. "oob" is the share of the trees that
            saw neither participant, and "original" the share of all trees.
        sparse : bool, default=None
            By default the result is sparse if it has over 25 million cells.
        n_neighbors : int, default=None
            Keep only this many of the strongest entries in each row.

        Returns
        -------
        ndarray or scipy.sparse.csr_array of shape (n_samples, n_samples in fit)
        """
        own, query = self._leaves(None), None if X is None else self._leaves(X)
        proximity = Proximity(self._forest, own, query, kind)
        is_large = own.shape[1] * (own if query is None else query).shape[1] > MAX_DENSE_CELLS
        if n_neighbors is not None:
            check_count("n_neighbors", n_neighbors, 1)
        if is_large if sparse is None else sparse:
            return proximity.sparse(n_neighbors)
        return proximity.dense() if n_neighbors is None else proximity.sparse(n_neighbors).toarray()

    def permutation_importance(self) -> pd.DataFrame:
        """Measure how much each tree's out-of-bag squared error rises when a feature is shuffled.

        Returns
        -------
        DataFrame
            By feature, the mean `importance` over trees, and its `se`. That is the error from
            having finitely many trees, and does not make a test.
        """
        check_is_fitted(self)
        rng = Resampler(self.seed_).rng("importance")
        increases = self._forest.shuffled_errors(self._data.table, self._outcome.targets, rng)
        columns = {"importance": increases.mean(0), "se": increases.std(0) / len(increases) ** 0.5}
        return pd.DataFrame(columns, index=self._data.columns.rename("feature"))

    def summary(self) -> pd.DataFrame:
        """Give the features by falling permutation importance."""
        return self.permutation_importance().sort_values("importance", ascending=False)

    def _leaves(self, X: Any) -> Ints:
        check_is_fitted(self)
        data = self._data if X is None else self._encode(X, reset=False)
        return self._forest.leaves(data.table.columns)

    def _outputs(self, X: Any) -> Floats:
        """Predict new rows or, for None, those of `fit` out of bag."""
        leaves = self._leaves(X)
        return self._forest.average(leaves, out_of_bag=X is None)


class ProximityForestClassifier(ClassifierMixin, _ProximityForest):
    """A random forest of exact CART trees, which also measures how alike participants are.

    Missing values go to whichever side of a cut fits better or, where none were seen, with the
    majority. So does a category that `fit` did not see. Numbers are compared in single precision.
    The fitted forest keeps its training rows, which proximities need.

    Parameters
    ----------
    n_estimators : int, default=500
        Trees, each on a bootstrap sample.
    max_features : "sqrt", int or float, default="sqrt"
        How many features, or what share of them, each node tries.
    min_samples_leaf : int, default=1
        The fewest bootstrap draws in a leaf.
    class_weight : "balanced", dict or None, default=None
        Weights the chance of being drawn. "balanced" draws each class equally often.
    categorical : list of columns, default=()
        Names or positions of columns whose numbers stand for up to 63 categories. Columns of text,
        or of type "category", need not be listed.
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, such as -9999.
    n_jobs : int or None, default=None
        Workers, as in joblib. They never change the result.
    random_state : int, Generator, RandomState or None, default=None
        Fixes the result.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    oob_decision_function_ : ndarray of shape (n_samples, n_classes)
        Probabilities from the trees that did not see each row; NaN if all did.
    oob_score_ : float
        Their accuracy.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> forest = ProximityForestClassifier(random_state=0).fit(X, y)
    >>> bool(forest.oob_score_ > 0.9), forest.proximity(X[:2]).shape
    (True, (2, 150))
    """

    def __init__(
        self,
        n_estimators: int = 500,
        *,
        max_features: MaxFeatures = "sqrt",
        min_samples_leaf: int = 1,
        class_weight: ClassWeight = None,
        categorical: Iterable[Hashable] = (),
        check_codes: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.class_weight = class_weight
        self.categorical = categorical
        self.check_codes = check_codes
        self.n_jobs = n_jobs
        self.random_state = random_state

    def predict_proba(self, X: Any) -> Floats:
        """Give each class's mean share of the rows' leaves, as (n_samples, n_classes)."""
        outputs = self._outputs(X)
        return self._outcome.probabilities(outputs)

    def predict(self, X: Any) -> Any:
        """Give each row's most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    @property
    def oob_decision_function_(self) -> Floats:
        return self.predict_proba(None)

    @property
    def oob_score_(self) -> float:
        probabilities = self.oob_decision_function_
        right = probabilities.argmax(axis=1) == self._outcome.values
        return float(np.mean(right[~np.isnan(probabilities[:, 0])]))

    def _read_outcome(self, y: Any) -> Outcome:
        outcome = Outcome.of_classes(y)
        self.classes_ = np.array(np.asarray(outcome.classes).tolist())
        if self.classes_.dtype.kind == "f":
            check_classification_targets(self.classes_[outcome.values])
        return outcome


class ProximityForestRegressor(RegressorMixin, _ProximityForest):
    """A random forest for a continuous outcome, which also measures how alike participants are.

    It treats its input as :class:`ProximityForestClassifier` does.

    Parameters
    ----------
    n_estimators : int, default=500
        Trees, each on a bootstrap sample.
    max_features : "sqrt", int or float, default=1/3
        How many features, or what share of them, each node tries.
    min_samples_leaf : int, default=5
        The fewest bootstrap draws in a leaf.
    categorical, check_codes, n_jobs, random_state
        As in :class:`ProximityForestClassifier`.

    Attributes
    ----------
    oob_prediction_ : ndarray of shape (n_samples,)
        From the trees that did not see each row; NaN if all did.
    oob_score_ : float
        Its R-squared.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> forest = ProximityForestRegressor(random_state=0).fit(X, y)
    >>> np.allclose(forest.proximity() @ y, forest.oob_prediction_)
    True
    """

    def __init__(
        self,
        n_estimators: int = 500,
        *,
        max_features: MaxFeatures = 1 / 3,
        min_samples_leaf: int = 5,
        categorical: Iterable[Hashable] = (),
        check_codes: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.categorical = categorical
        self.check_codes = check_codes
        self.n_jobs = n_jobs
        self.random_state = random_state

    def predict(self, X: Any) -> Floats:
        """Give the mean outcome in the rows' leaves."""
        return self._outputs(X)[0]

    @property
    def oob_prediction_(self) -> Floats:
        return self.predict(None)

    @property
    def oob_score_(self) -> float:
        outputs = self._outputs(None)
        return float(self._outcome.skill(outputs))

    def _read_outcome(self, y: Any) -> Outcome:
        return Outcome.of_numbers(y, self.check_codes)
