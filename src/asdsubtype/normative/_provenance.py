"""Let a table of deviations remember the covariates behind it.

Patients of one site, or sex, share the error in its estimated norm, and over many responses that
makes clusters. The step that removes it must find the covariates even if nobody passes them on.
"""

from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import listing

KEY = "normative_covariates"


class _Note(dict[str, Any]):
    """An empty dict, so that Parquet files, which store `attrs`, get no one's age or site."""

    covariates: pd.DataFrame
    witness: pd.Series
    sites: list[Any]

    def __deepcopy__(self, memo: Any) -> "_Note":
        return self  # pandas copies attrs at every operation


def remember(
    deviations: pd.DataFrame, covariates: pd.DataFrame, ends_in_site: bool, witness: Any
) -> None:
    """Attach the covariates, with one column of deviations by which to recognise the rows."""
    note = deviations.attrs[KEY] = _Note()
    note.covariates, note.witness = covariates.copy(), deviations[witness].copy()
    note.sites = covariates.columns.tolist()[-1:] * ends_in_site


def remembered_names(table: pd.DataFrame) -> list[Any]:
    """Name the covariates behind a table, if it has any."""
    note = table.attrs.get(KEY)
    return note.covariates.columns.tolist() if isinstance(note, _Note) else []


def completed(given: pd.DataFrame, table: pd.DataFrame, names: list[Any]) -> pd.DataFrame:
    """Give the covariates in `names`: those `given`, and the rest as `table` remembers them."""
    absent = [name for name in names if name not in given] if given.shape[1] < len(names) else []
    if not set(absent) <= set(remembered_names(table)):
        raise ValueError(
            f"{listing(absent)} must be regressed out, as in fit. Give the data frame that "
            "NormativeDeviation.transform returns."
        )
    if absent:
        recalled = recall(table)
        columns = {name: (recalled if name in absent else given)[name].array for name in names}
        given = pd.DataFrame(columns, table.index)
    sites = getattr(table.attrs.get(KEY), "sites", [])  # which may be numbers
    return given.astype({name: "category" for name in sites if name in given})


def recall(table: pd.DataFrame) -> pd.DataFrame:
    """Give the covariates of each row, which may have been selected, sorted or renumbered."""
    note = table.attrs[KEY]
    known, rows = note.witness.dropna(), np.array([-1])
    if note.witness.name in table:
        distinct = np.flatnonzero(note.witness.notna())[~known.duplicated()]
        found = pd.Index(note.witness.iloc[distinct]).get_indexer(table[note.witness.name])
        rows = np.append(distinct, -1)[found]
    # Numbers may have been given anew by reset_index, but not IDs.
    if (rows < 0).any() and note.witness.index.is_unique and table.index.dtype.kind not in "iu":
        rows = note.witness.index.get_indexer(table.index)
    if (rows < 0).any():
        raise ValueError(
            f"These deviations depend on {listing(note.covariates.columns.tolist())}, but the "
            "table has changed too much to tell whose rows they are. Keep those columns in it, "
            "with NormativeDeviation(passthrough=True)."
        )
    return note.covariates.iloc[rows].set_axis(table.index)
