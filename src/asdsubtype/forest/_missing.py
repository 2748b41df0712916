"""Transformers for incomplete tables."""

from collections.abc import Hashable, Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from asdsubtype._core import (
    Bools,
    Resampler,
    Seed,
    as_frame,
    check_count,
    check_scores,
    refuse_missing_codes,
)
from asdsubtype.forest._encoding import TableInputMixin
from asdsubtype.forest.trees._imputation import impute_by_forests


def sparse_enough(missing: Bools, most: float) -> tuple[Bools, Bools]:
    """Choose the columns, and then the rows, of which at most the share `most` is missing."""
    if not 0 <= most < 1:
        raise ValueError(
            f"max_missing must be a share from 0 to below 1, such as 0.15; got {most!r}."
        )
    columns = missing.mean(axis=0) <= most
    if not columns.any():
        raise ValueError(
            f"Every column is more than {most:.0%} missing. Raise max_missing, or leave out the "
            "participants who have few values."
        )
    return columns, missing[:, columns].mean(axis=1) <= most


class MissingnessFilter(SelectorMixin, BaseEstimator):
    """Drop the columns with too many missing values, and find the rows that still have too many.

    A Pipeline cannot drop rows, so `transform` keeps them all. :meth:`filter` drops both.

    Parameters
    ----------
    max_missing : float, default=0.15
        The largest share that may be missing. The default is that of Feczko et al. (2018).
    check_codes : bool, default=True
        Refuse values that look like missing-value codes, which would not be counted.

    Attributes
    ----------
    missing_share_ : Series
        By column, in the rows of `fit`.

    Examples
    --------
    >>> table = pd.DataFrame({"a": [1, 2, 3, None], "b": [1, None, None, None]})
    >>> MissingnessFilter(0.25).fit(table).filter(table).shape
    (3, 1)
    """

    def __init__(self, max_missing: float = 0.15, *, check_codes: bool = True) -> None:
        self.max_missing = max_missing
        self.check_codes = check_codes

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the columns. `y` is ignored."""
        frame = self._frame(X, reset=True)
        if self.check_codes and not (numbers := frame.select_dtypes("number")).empty:
            refuse_missing_codes(check_scores(numbers, allow_missing=True))
        missing = frame.isna()
        self.missing_share_ = missing.mean().rename("missing_share")
        self._support = sparse_enough(missing.to_numpy(), self.max_missing)[0]
        return self

    def transform(self, X: Any) -> Any:
        """Give the chosen columns: as an array, or as a frame if some are not plain numbers."""
        frame = as_frame(X)
        if frame is None or all(dtype.kind in "iuf" for dtype in frame.dtypes):
            return super().transform(X)
        return self._frame(X, reset=False).loc[:, self.get_support()]

    def filter(self, X: Any) -> pd.DataFrame:
        """Give the chosen columns of the rows that are complete enough, with their index."""
        check_is_fitted(self)
        kept = self._frame(X, reset=False).loc[:, self._support]
        return kept[kept.isna().mean(axis=1) <= self.max_missing]

    def summary(self) -> pd.DataFrame:
        """Give each column's missing share, and whether it is kept."""
        check_is_fitted(self)
        return self.missing_share_.to_frame().assign(kept=self._support)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        frame = as_frame(X)
        checked = validate_data(
            self,
            X,
            reset=reset,
            dtype=None,
            ensure_all_finite=False,
            skip_check_array=frame is not None,
        )
        return pd.DataFrame(checked) if frame is None else frame

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self._support


class ForestImputer(TableInputMixin, OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill each gap from the participant's other values, by a forest grown on the rows of `fit`.

    It makes one pass, and gaps among the predictors take the median or commonest category. A row's
    result depends on no other row of `transform`, so one new participant will do. It keeps the
    rows of `fit`, and grows forests only for the columns in which `transform` meets a gap.

    Parameters
    ----------
    n_estimators : int, default=100
        Trees for each column. Feczko et al. (2018) use 20.
    categorical, check_codes, random_state
        As in :class:`ProximityForestClassifier`.

    Examples
    --------
    >>> X = np.arange(60.0)[:, None] * [1, 2]
    >>> filled = ForestImputer(random_state=0).fit(X).transform([[30, np.nan]])
    >>> bool(abs(filled[0, 1] - 60) < 3)
    True
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        categorical: Iterable[Hashable] = (),
        check_codes: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.categorical = categorical
        self.check_codes = check_codes
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Remember the rows to learn from. `y` is ignored, so it cannot leak into the values."""
        check_count("n_estimators", self.n_estimators, 1)
        self._training = self._encode(X, reset=True).table
        self.seed_ = Resampler.from_random_state(self.random_state).seed
        return self

    def transform(self, X: Any) -> Any:
        """Give `X` with its gaps filled: an array, or a frame if there are categories."""
        data = self._encode(X, reset=False)
        filled = impute_by_forests(
            self._training, data.table, self.n_estimators, Resampler(self.seed_)
        )
        frame = as_frame(X)
        frame = pd.DataFrame(np.asarray(X)) if frame is None else frame
        gaps = frame.isna().to_numpy().T
        columns: dict[int, Any] = {}
        for j, estimates in enumerate(filled.columns):
            if j in self._levels:
                known = frame.iloc[:, j]
                values = pd.Series(
                    np.where(gaps[j], self._levels[j].names[estimates.astype(int)], known)
                )
                is_typed = isinstance(known.dtype, pd.CategoricalDtype)
                fits = is_typed and values.isin(known.cat.categories).all()
                columns[j] = (
                    values.astype(known.dtype) if fits else values.astype("category")
                ).array
            else:
                columns[j] = np.where(
                    gaps[j], estimates, frame.iloc[:, j].to_numpy(float, na_value=np.nan)
                )
        result = pd.DataFrame(columns, index=data.index).set_axis(data.columns, axis=1)
        return result if self._levels else result.to_numpy(copy=True)
