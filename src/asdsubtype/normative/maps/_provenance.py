"""Let a table of deviations remember the covariates behind it.

Patients of one site, or sex, share the error in its estimated norm, and over many responses that
makes clusters. The step that removes it must find the covariates even if nobody passes them on.
"""

from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import Ints, as_category, listing

KEY = "normative_covariates"
# Edited deviations, such as clipped ones, follow the originals this closely if rows are in place.
SAME_ROWS = 0.8


class _Note(dict[str, Any]):
    """An empty dict, so that Parquet files, which store `attrs`, get no one's age or site."""

    covariates: pd.DataFrame
    witnesses: pd.DataFrame  # a few columns of deviations, by which to recognise the rows
    sites: list[Any]
    width: int

    def __deepcopy__(self, memo: Any) -> "_Note":
        return self  # pandas copies attrs at every operation


class Deviations(np.ndarray):
    """An array whose rows, if they are selected or copied, keep their covariates."""

    note: _Note | None

    def __array_finalize__(self, parent: Any) -> None:
        self.note = getattr(parent, "note", None)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: Any = False) -> Any:
        return np.asarray(array)[()]  # what is computed from deviations is an ordinary array


def remembering(result: Any, covariates: pd.DataFrame, has_site: bool, witnesses: Ints) -> Any:
    """Attach the covariates to a data frame or an array. `witnesses` are places of its columns."""
    note, table = _Note(), pd.DataFrame(result, copy=False)
    note.covariates, note.width = covariates.copy(), table.shape[1]
    note.witnesses = table.iloc[:, witnesses].copy()
    note.sites = covariates.columns.tolist()[-1:] * has_site
    if isinstance(result, pd.DataFrame):
        result.attrs[KEY] = note
        return result
    result = result.view(Deviations)
    result.note = note
    return result


def carry_over(array: Any, table: pd.DataFrame) -> None:
    """Move an array's note to the table made from it, if its columns are still the same."""
    if (
        isinstance(array, Deviations)
        and array.note is not None
        and array.note.width == table.shape[1]
    ):
        table.attrs[KEY] = array.note


def remembered_names(table: pd.DataFrame) -> list[Any]:
    """Name the covariates behind a table, if it has any."""
    note = table.attrs.get(KEY)
    return note.covariates.columns.tolist() if isinstance(note, _Note) else []


def completed(given: pd.DataFrame, table: pd.DataFrame, names: list[Any]) -> pd.DataFrame:
    """Give the covariates in `names`: those `given`, and the rest as `table` remembers them."""
    absent = [name for name in names if name not in given] if given.shape[1] < len(names) else []
    if not set(absent) <= set(remembered_names(table)):
        raise ValueError(
            f"{listing(absent)} must be regressed out, as in fit. Give the table that "
            "NormativeDeviation.transform returns."
        )
    if absent:
        recalled = recall(table)
        columns = {name: (recalled if name in absent else given)[name].array for name in names}
        given = pd.DataFrame(columns, table.index)
    sites = getattr(table.attrs.get(KEY), "sites", [])  # which may be numbers
    given = given.copy()
    for name in set(sites) & set(given.columns):
        given[name] = as_category(given[name])
    return given


def recall(table: pd.DataFrame) -> pd.DataFrame:
    """Give the covariates of each row, which may have been selected, sorted or renumbered."""
    note = table.attrs[KEY]
    if (rows := _rows(note.witnesses, table)) is None:
        raise ValueError(
            f"These deviations depend on {listing(note.covariates.columns.tolist())}, but the "
            "table has changed too much to tell whose rows they are. Keep those columns in it, "
            "with NormativeDeviation(passthrough=True)."
        )
    return note.covariates.iloc[rows].set_axis(table.index)


def _rows(witnesses: pd.DataFrame, table: pd.DataFrame) -> Ints | None:
    witnesses = witnesses.loc[:, witnesses.columns.isin(table.columns)]
    for name, values in witnesses.items():
        distinct = np.flatnonzero(values.notna() & ~values.duplicated())
        if ((found := pd.Index(values.iloc[distinct]).get_indexer(table[name])) >= 0).all():
            return distinct[found]
    if (
        not witnesses.index.is_unique
        or ((rows := witnesses.index.get_indexer(table.index)) < 0).any()
    ):
        return None
    if not table.index.equals(pd.RangeIndex(len(table))):
        return rows
    # Row numbers may have been given anew, so the values must vouch for them.
    with np.errstate(invalid="ignore", divide="ignore"):
        edited = table[witnesses.columns]
        vouched = len(rows) > 2 and (witnesses.iloc[rows].corrwith(edited) > SAME_ROWS).any()
    return rows if vouched else None
