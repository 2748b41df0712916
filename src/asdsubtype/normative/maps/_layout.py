"""Hold later tables to the columns of `fit`, and lay out results as the input was."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from asdsubtype._core import Floats, Ints, check_aligned, find_column, listing, validate_columns
from asdsubtype.normative.maps import _provenance
from asdsubtype.normative.maps._maps import Maps, as_slice, noted_table


@dataclass(frozen=True)
class Layout:
    """The columns that an estimator was fitted on."""

    columns: pd.Index
    covariate_places: Ints
    is_frame: bool

    @classmethod
    def record(cls, estimator: Any, maps: Maps) -> "Layout":
        """Note the columns, and set the attributes that scikit-learn expects."""
        columns = maps.table.columns
        validate_columns(estimator, columns, reset=True)
        return cls(columns, maps.covariate_places, maps.is_frame)

    def maps(self, estimator: Any, X: Any) -> Maps:
        """Accept a table with the same columns."""
        maps = Maps(noted_table(X), self.covariate_places, self.is_frame and hasattr(X, "columns"))
        if not maps.table.columns.equals(self.columns):
            validate_columns(estimator, maps.table.columns, reset=False)
            if not hasattr(estimator, "feature_names_in_"):
                self._require(maps.table, self.columns, maps.is_frame)
        return maps

    def covariates(self, estimator: Any, X: Any) -> pd.DataFrame:
        """Take the covariates from a table like that of `fit`, or a frame with no responses."""
        table, names = noted_table(X), self.columns[self.covariate_places]
        is_whole = not hasattr(X, "columns") or table.shape[1] == len(self.columns)
        if is_whole or table.columns.isin(self.columns.drop(names)).any():
            return self.maps(estimator, X).covariates
        return table[[find_column(table, name) for name in names]]

    def rejoined(self, estimator: Any, Z: Any, covariates: Any) -> Maps:
        """Put the covariates back beside a table that has only the responses."""
        table, is_frame = noted_table(Z), hasattr(Z, "columns")
        if table.shape[1] == len(self.columns):
            return self.maps(estimator, Z)
        responses = self.columns.delete(self.covariate_places)
        self._require(table, responses, is_frame)
        if covariates is None and not _provenance.remembered_names(table):
            raise ValueError("Z lacks the covariates. Give them with covariates=.")
        if covariates is None:
            covariates = _provenance.recall(table)
        elif (
            hasattr(covariates, "columns")
            or np.shape(covariates)[1:] != self.covariate_places.shape
        ):
            covariates = self.covariates(estimator, covariates)
        check_aligned(Z, covariates, "covariates")
        table = table.set_axis(responses, axis=1)
        _insert(table, noted_table(covariates), self.columns, self.covariate_places)
        return Maps(table, self.covariate_places, is_frame)

    def _require(self, table: pd.DataFrame, columns: pd.Index, is_frame: bool) -> None:
        by_name = is_frame and self.is_frame
        if not (table.columns.equals(columns) if by_name else table.shape[1] == len(columns)):
            raise ValueError(
                f"The table has {table.shape[1]} columns ({listing(table.columns.tolist())}), and "
                f"must have these {len(columns)}, in order: {listing(columns.tolist())}."
            )


class Output:
    """Room for one value of each response, in the input's precision."""

    def __init__(self, maps: Maps, passthrough: bool) -> None:
        self.maps, self._passthrough = maps, passthrough
        kinds = set(maps.table.dtypes.to_numpy()[maps.response_places])
        precision = np.float32 if kinds == {np.dtype(np.float32)} else np.float64
        # An array cannot take in more columns later without being copied.
        self._is_wide = passthrough and not maps.is_frame and _is_numeric(maps.covariates)
        self._slots = maps.response_places
        if not self._is_wide:
            self._slots = np.arange(self._slots.size)
        n_columns = maps.table.shape[1] if self._is_wide else self._slots.size
        self._values = np.empty((n_columns, len(maps.table)), precision)

    def fill(self, blocks: Iterable[tuple[slice, Ints, Floats]]) -> Self:
        """Store the (n_responses, n) values of some responses and rows."""
        for block, rows, values in blocks:
            slots, places = as_slice(self._slots[block]), as_slice(rows)
            both_listed = not isinstance(slots, slice) and not isinstance(places, slice)
            self._values[slots[:, None] if both_listed else slots, places] = values
        return self

    def table(self) -> Any:
        """Give a data frame or an array, as came in."""
        maps = self.maps
        if self._is_wide:
            self._values[maps.covariate_places] = maps.covariates.to_numpy().T
        if self._is_wide or not (maps.is_frame or self._passthrough):
            return self._values.T
        table = pd.DataFrame(self._values.T, maps.table.index, maps.responses, copy=False)
        if self._passthrough:
            _insert(table, maps.covariates, maps.table.columns, maps.covariate_places)
        return table if maps.is_frame else table.to_numpy()

    def remembering(self, is_fitted: Any, has_site: bool) -> Any:
        """Give the table, with a note of the covariates behind it."""
        maps, fitted = self.maps, np.flatnonzero(is_fitted)
        covariates = maps.covariates
        witnesses: Ints = np.unique(fitted[[0, fitted.size // 2, -1]]) if fitted.size else fitted
        if self._passthrough:
            witnesses = maps.response_places[witnesses]
        elif not maps.is_frame:  # their numbers now mean other columns
            covariates = covariates.add_prefix("input column ")
        return _provenance.remembering(self.table(), covariates, has_site, witnesses)


def _is_numeric(table: pd.DataFrame) -> bool:
    return all(dtype.kind in "biuf" for dtype in table.dtypes)


def _insert(table: pd.DataFrame, covariates: pd.DataFrame, names: pd.Index, places: Ints) -> None:
    for j in np.argsort(places):
        table.insert(int(places[j]), names[places[j]], covariates.iloc[:, j].array)
