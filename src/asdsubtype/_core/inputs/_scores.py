"""Turn a user's table into a clean matrix, or say which cell prevents it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from sklearn.utils import check_array

from asdsubtype._core._types import Floats

# Beyond these, sums of squares overflow or vanish.
MAX_VALUE, MIN_RANGE = 1e100, 1e-100
# What is left of a column, as a share of its spread, when it only repeats others.
COLLINEAR = 1e-5
NUMERALS = re.compile(r"-?[\d.,]+(e[-+]?\d+)?")


@dataclass(frozen=True)
class Scores:
    """A finite, C-ordered float64 matrix, with the caller's names for its rows and columns."""

    values: Floats
    index: pd.Index
    columns: pd.Index

    @cached_property
    def extremes(self) -> Floats:
        """Each column's least and greatest value, as (2, n_features). NaN if all are missing."""
        return np.array([np.fmin.reduce(self.values), np.fmax.reduce(self.values)])

    @property
    def names(self) -> list[str]:
        """The columns as error messages quote them."""
        return [repr(name) for name in self.columns.tolist()]


def as_frame(table: Any) -> pd.DataFrame | None:
    """Give any library's data frame as a pandas one, or None if `table` is not a frame."""
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, np.ndarray):  # quicker than asking narwhals
        return None
    frame = nw.from_native(table, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        return None
    # Column by column, because polars needs pyarrow to convert a whole frame.
    return pd.DataFrame({name: frame[name].to_numpy() for name in frame.columns})


def require_frame(data: Any) -> pd.DataFrame:
    """Accept only a table with named columns."""
    frame = as_frame(data)
    if frame is None:
        raise TypeError(
            f"Expected a data frame; got {type(data).__name__}. Read a file with read_cohort(path, "
            "id=...), or wrap an array in pandas.DataFrame."
        )
    return frame


def check_scores(X: Any, *, min_rows: int = 1, allow_missing: bool = False) -> Scores:
    """Accept an array or data frame of finite numbers, with at least `min_rows` rows."""
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(float), np.nan)
    frame = as_frame(X)
    if frame is None and (array := np.asarray(X)).ndim == 2 and array.dtype.kind in "OUS":
        frame = pd.DataFrame(array)
    if frame is not None:
        refuse_non_numeric(frame)
        X = frame.to_numpy(dtype=float, na_value=np.nan)
    values = X
    if not (type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size):
        values = check_array(X, dtype=np.float64, ensure_all_finite=False, ensure_min_samples=0)
    if len(values) < min_rows:
        raise ValueError(
            f"Too few rows: n_samples={len(values)}, and at least {min_rows} are needed. Give one "
            "row per participant and one column per score."
        )
    index, columns = map(pd.RangeIndex, values.shape) if frame is None else frame.axes
    scores = Scores(np.require(values, requirements=["C", "W"]), index, columns)
    _refuse_non_finite(scores, allow_missing)
    return scores


def check_aligned(X: Any, other: Any, name: str) -> None:
    """Require `other` to have a value for each row of `X`, and the same index if both have one."""
    if len(other) != len(X):
        raise ValueError(f"{name} has {len(other)} values for {len(X)} rows. Give one per row.")
    both_indexed = all(isinstance(table, pd.Series | pd.DataFrame) for table in (X, other))
    if both_indexed and not X.index.equals(other.index):
        raise ValueError(
            f"{name} has another index than the table it goes with, so pairing them by position "
            "could mix up participants. Align them by ID first, with .loc."
        )


def dependent_column(X: Floats, names: list[str]) -> str | None:
    """Describe the first column that adds nothing to those before it, if there is one."""
    for j in np.flatnonzero(np.ptp(X, axis=0) == 0):
        return f"column {names[j]} is constant"
    triangle = np.linalg.qr((X - X.mean(axis=0)) / X.std(axis=0) / np.sqrt(len(X))).R
    for j in np.flatnonzero(np.abs(np.diag(triangle)) < COLLINEAR):
        weights = np.linalg.solve(triangle[:j, :j], triangle[:j, j])
        parts = [names[i] for i in np.flatnonzero(np.abs(weights) > COLLINEAR)]
        return f"column {names[j]} follows from {', '.join(parts[:6])}" + ", ..." * (len(parts) > 6)
    return None


def looks_numeric(distinct: pd.Index | pd.Series) -> bool:
    """Tell whether most of a column's distinct values are numbers, or numbers written as text."""
    return 2 * sum(bool(NUMERALS.fullmatch(str(value))) for value in distinct) > len(distinct)


def refuse_non_numeric(frame: pd.DataFrame) -> None:
    """Require numbers, or missing values, in every column."""
    for position, (name, dtype) in enumerate(frame.dtypes.items()):
        if dtype.kind in "biuf":
            continue
        column = frame.iloc[:, position].dropna()
        if isinstance(dtype, pd.CategoricalDtype) or dtype.kind in "cmM":
            raise ValueError(
                f"Column {name!r} has type {dtype}, with values such as {column.head(3).tolist()}. "
                "Scores must be real numbers: convert the column, or leave it out."
            )
        text = column[[isinstance(value, str | bytes) for value in column]]
        if text.empty:
            continue
        words = text[pd.to_numeric(text, errors="coerce").isna()]
        if words.empty:
            raise ValueError(
                f"Column {name!r} holds numbers stored as text, such as {text.iloc[0]!r}. Convert "
                "it with pandas.to_numeric if it is a score, or leave it out."
            )
        # One word keeps a whole column of decimal commas as text; name the word.
        if (lettered := words.astype(str).str.contains(r"[^\d.,-]|^\D+$")).any():
            words = words[lettered]
        raise ValueError(
            f"Column {name!r} holds text in {len(words)} of {len(frame)} rows, first "
            f"{words.iloc[0]!r} in row {words.index[0]}. Scores must be numbers. Correct the "
            "value, leave the column out or, if it means missing, declare it with read_cohort(..., "
            f"missing_values=[{words.iloc[0]!r}]) or --missing."
        )


def _refuse_non_finite(scores: Scores, allow_missing: bool) -> None:
    X = scores.values
    if (np.abs(scores.extremes) > MAX_VALUE).any() or not (allow_missing or np.isfinite(X).all()):
        for is_bad, what, remedy in (
            (
                np.isnan(X) & (not allow_missing),
                "NaN",
                "Leave out or impute those rows; find_subtypes sets them aside",
            ),
            (np.isinf(X), "infinity", "Look for a division by zero or a log of zero"),
            (np.abs(X) > MAX_VALUE, f"values beyond {MAX_VALUE:g}", "Rescale it"),
        ):
            for j in np.flatnonzero(is_bad.any(axis=0)):
                raise ValueError(
                    f"Column {scores.names[j]} holds {what} in {is_bad[:, j].sum()} of {len(X)} "
                    f"rows, first in row {scores.index[is_bad[:, j]][0]}. {remedy}."
                )
    ranges = scores.extremes[1] - scores.extremes[0]
    for j in np.flatnonzero((ranges > 0) & (ranges < MIN_RANGE)):
        raise ValueError(f"Column {scores.names[j]} varies by only {ranges[j]:g}. Rescale it.")
