"""Turn a user's table, with its gaps and categories, into a forest's."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted, validate_data

from asdsubtype._core import (
    as_frame,
    as_list,
    check_scores,
    find_column,
    listing,
    looks_numeric,
    refuse_missing_codes,
    refuse_non_numeric,
)
from asdsubtype.forest.trees._forest import MISSING_LEVEL, Table
from asdsubtype.forest.trees._grow_kernels import LARGEST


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

    def _encode(self, X: Any, *, reset: bool, allow_empty: bool = False) -> Encoded:
        if not reset:
            check_is_fitted(self)
        if has_names := hasattr(X, "columns"):
            validate_data(self, X, skip_check_array=True, reset=reset)
        frame = as_frame(X)
        if frame is None and (len(as_list(self.categorical)) if reset else self._levels):
            frame = pd.DataFrame(np.asarray(X)).infer_objects()
        if reset:
            self._levels: dict[int, pd.Index] = (
                {} if frame is None else _levels(frame, self.categorical)
            )
        if frame is not None and self._levels and frame.shape[1] > max(self._levels):
            X = frame.copy(deep=False)
            for j, levels in self._levels.items():
                codes = levels.get_indexer(pd.Index(frame.iloc[:, j], dtype=object))
                if len(codes) > 1 and codes.max() < 0 and frame.iloc[:, j].notna().all():
                    warnings.warn(
                        f"No value of column {frame.columns[j]!r} is one of its categories in fit "
                        f"({listing(levels)}), so all count as missing.",
                        stacklevel=4,
                    )
                X.isetitem(j, np.where(codes < 0, np.nan, codes))
        scores = check_scores(X, min_rows=2 if reset else 1, allow_missing=True)
        # Skipped when it can have no complaint, as it takes as long as routing a small forest.
        is_as_in_fit = not reset and len(scores.columns) == vars(self)["n_features_in_"]
        if not has_names and (hasattr(self, "feature_names_in_") or not is_as_in_fit):
            validate_data(self, scores.values, skip_check_array=True, reset=reset)
        if reset:
            self._extremes = scores.extremes
        if self.check_codes:
            refuse_missing_codes(scores, None if reset else self._extremes)

        missing, is_category = np.isnan(scores.values), np.zeros(len(scores.columns), bool)
        is_category[list(self._levels)] = True
        for j in np.flatnonzero((np.abs(scores.extremes) >= LARGEST).any(axis=0)).tolist():
            raise ValueError(
                f"Column {scores.names[j]} holds values beyond {LARGEST:.0e}. Rescale it."
            )
        columns = np.array(scores.values.T, np.float32, order="C")
        if missing.any():
            if (
                reset
                and not allow_empty
                and (empty := scores.columns[np.flatnonzero(missing.all(axis=0))].tolist())
            ):
                raise ValueError(
                    f"Column {listing(empty)} is missing in every row. Leave it out, for example "
                    "with MissingnessFilter."
                )
            np.copyto(
                columns, np.where(is_category, MISSING_LEVEL, np.inf)[:, None], where=missing.T
            )
        return Encoded(Table(columns, is_category), scores.index, scores.columns)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = True
        return tags


def _levels(frame: pd.DataFrame, named: Any) -> dict[int, pd.Index]:
    """List the categories of each column that is named as one, has that type, or holds words."""
    names: list[Any] = frame.columns.tolist()
    chosen = {
        name
        if isinstance(name, int) and name not in names
        else names.index(find_column(names, name))
        for name in as_list(named)
    }
    found = {}
    for j, dtype in enumerate(frame.dtypes):
        if j not in chosen and dtype.kind != "O" and not isinstance(dtype, pd.BooleanDtype):
            continue
        levels = pd.Index(frame.iloc[:, j].dropna().astype(object).unique(), dtype=object)
        is_category = j in chosen or isinstance(dtype, pd.CategoricalDtype)
        if not is_category and looks_numeric(levels):
            refuse_non_numeric(frame.iloc[:, [j]])  # in case a word has spoilt it
            continue
        if len(levels) > MISSING_LEVEL:
            raise ValueError(
                f"Column {names[j]!r} has {len(levels)} categories, such as {listing(levels, 3)}, "
                f"and a forest takes at most {MISSING_LEVEL}. Put an ID in the index; merge rare "
                "categories."
            )
        found[j] = levels[np.argsort(levels.astype(str))]
    return found
