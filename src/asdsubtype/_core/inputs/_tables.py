"""Tables whose columns may be of several types, or too many to copy."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from asdsubtype._core.inputs._columns import find_column, refuse_repeated_columns
from asdsubtype._core.inputs._scores import as_frame


def as_table(X: Any) -> pd.DataFrame:
    """View any table as a pandas one. An array, memory-mapped or not, is not copied."""
    if (frame := as_frame(X)) is not None:
        return frame
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(float), np.nan)
    array = check_array(X, dtype=None, ensure_all_finite=False)
    if array.dtype == object and not any(isinstance(value, str) for value in array.flat):
        array = array.astype(float)
    return pd.DataFrame(array, copy=False).infer_objects()


def place_of(columns: pd.Index, name: Any) -> int:
    """Find a column by name, or by position."""
    if isinstance(name, int | np.integer) and name not in columns and 0 <= name < len(columns):
        return int(name)
    if isinstance(name, str) and isinstance(columns, pd.RangeIndex):
        raise ValueError(
            f"There is no column {name!r}, because X has no column names. Give a data frame, or "
            "give columns by position. In a Pipeline, use set_output(transform='pandas')."
        )
    if name in columns and isinstance(place := columns.get_loc(name), int):
        return place
    return columns.tolist().index(find_column(columns, name))


def validate_columns(estimator: Any, columns: pd.Index, *, reset: bool) -> None:
    """Record the columns as scikit-learn does, or compare them with those of `fit`."""
    refuse_repeated_columns(columns)
    header: Any = np.empty((1, len(columns)))
    if any(isinstance(name, str) for name in columns):
        # scikit-learn would refuse numbered vertices beside a named covariate.
        header = pd.DataFrame(header, columns=columns.astype(str))
    validate_data(estimator, header, skip_check_array=True, reset=reset)
