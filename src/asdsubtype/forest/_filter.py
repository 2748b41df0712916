"""Set aside the columns and rows with too many gaps."""

from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from asdsubtype._core import Bools, as_frame, check_scores, fit_method, refuse_missing_codes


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

    @fit_method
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
