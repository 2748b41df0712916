"""Turn a user's table, with its gaps and categories, into a forest's."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted, validate_data

from asdsubtype._core import (
    Levels,
    Scores,
    as_frame,
    as_list,
    check_scores,
    find_categories,
    listing,
    place_of,
    refuse_missing_codes,
    warn,
)
from asdsubtype.forest.trees._grow_kernels import LARGEST
from asdsubtype.forest.trees._table import MISSING_LEVEL, Table


@dataclass(frozen=True)
class Encoded:
    """A table, and the caller's names for its rows and columns."""

    table: Table
    index: pd.Index
    columns: pd.Index


class TableInputMixin:
    """For estimators that take gaps and categories, and have `categorical` and `check_codes`."""

    categorical: Any
    check_codes: bool
    _levels: dict[int, Levels]

    def _encode(self, X: Any, *, reset: bool, allow_empty: bool = False) -> Encoded:
        if not reset:
            check_is_fitted(self)
        if has_names := hasattr(X, "columns"):
            validate_data(self, X, skip_check_array=True, reset=reset)
        frame = as_frame(X)
        if frame is None and (len(as_list(self.categorical)) if reset else self._levels):
            frame = pd.DataFrame(np.asarray(X)).infer_objects()
        if reset:
            self._levels = {} if frame is None else _levels(frame, self.categorical)
        if frame is not None and self._levels and frame.shape[1] > max(self._levels):
            X = _with_codes(frame, self._levels)
        scores = check_scores(X, min_rows=2 if reset else 1, allow_missing=True)
        # Skipped when it can have no complaint, as it takes as long as routing a small forest.
        is_as_in_fit = not reset and len(scores.columns) == vars(self)["n_features_in_"]
        if not has_names and (hasattr(self, "feature_names_in_") or not is_as_in_fit):
            validate_data(self, scores.values, skip_check_array=True, reset=reset)
        if reset:
            self._extremes = scores.extremes
        if self.check_codes:
            refuse_missing_codes(scores, None if reset else self._extremes)

        if reset and not allow_empty:
            _refuse_empty_columns(scores)
        return Encoded(_as_table(scores, list(self._levels)), scores.index, scores.columns)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = True
        return tags


def _levels(frame: pd.DataFrame, categorical: Any) -> dict[int, Levels]:
    named = [place_of(frame.columns, name) for name in as_list(categorical)]
    found = {
        j: Levels.of(frame.iloc[:, j].dropna(), announce=True)
        for j in find_categories(frame, named)
        if j in named or frame.dtypes.iloc[j] != np.bool_  # two values need no order
    }
    for j, levels in found.items():
        if len(levels.names) > MISSING_LEVEL:
            raise ValueError(
                f"Column {frame.columns[j]!r} has {len(levels.names)} categories, such as "
                f"{listing(levels.names, 3)}, and a forest takes at most {MISSING_LEVEL}. Put an "
                "ID in the index; merge rare categories."
            )
    return found


def _with_codes(frame: pd.DataFrame, by_column: dict[int, Levels]) -> pd.DataFrame:
    """Number the categories. One that `fit` did not see counts as missing."""
    coded = frame.copy(deep=False)
    for j, levels in by_column.items():
        codes = levels.codes(column := frame.iloc[:, j], allow_missing=True)
        if len(codes) > 1 and codes.max() < 0 and column.notna().all():
            warn(
                f"No value of column {column.name!r} is one of its categories in fit "
                f"({listing(levels.names)}), so all count as missing."
            )
        coded.isetitem(j, np.where(codes < 0, np.nan, codes))
    return coded


def _as_table(scores: Scores, categories: list[int]) -> Table:
    for j in np.flatnonzero((np.abs(scores.extremes) >= LARGEST).any(axis=0)).tolist():
        raise ValueError(f"Column {scores.names[j]} holds values beyond {LARGEST:.0e}. Rescale it.")
    missing, is_category = np.isnan(scores.values), np.zeros(len(scores.columns), bool)
    is_category[categories] = True
    columns = np.array(scores.values.T, np.float32, order="C")
    if missing.any():
        np.copyto(columns, np.where(is_category, MISSING_LEVEL, np.inf)[:, None], where=missing.T)
    return Table(columns, is_category)


def _refuse_empty_columns(scores: Scores) -> None:
    if empty := scores.columns[np.isnan(scores.extremes[0])].tolist():
        raise ValueError(
            f"Column {listing(empty)} is missing in every row. Leave it out, for example with "
            "MissingnessFilter."
        )
