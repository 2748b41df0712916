"""A table under audit, and the form of a finding."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from asdsubtype._core import check_scores, looks_numeric, refuse_missing_codes, refuse_non_numeric

SEVERITIES = ERROR, WARNING, NOTE = "error", "warning", "note"
Findings: TypeAlias = Iterator[tuple[str, Any, str]]
MIN_ROWS = 20  # fewer are distinct, in order or far apart by chance


@dataclass(frozen=True)
class Cohort:
    """A table under audit.

    Attributes
    ----------
    numbers : DataFrame
        The features that are numeric and free of codes, by row number.
    refusals : dict of {check: {column: message}}
        Why the others are not.
    """

    table: pd.DataFrame
    features: list[Any]
    numbers: pd.DataFrame
    refusals: dict[str, dict[Any, str]]
    groups: pd.Series | None
    sites: pd.Series | None

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        features: list[Any] | None,
        groups: pd.Series | None,
        sites: pd.Series | None,
        check_codes: bool,
    ) -> "Cohort":
        """Sort the features into those that can be examined further and those that cannot."""
        if features is None:
            roles = [column.name for column in (groups, sites) if column is not None]
            features = [
                name
                for name, column in table.drop(columns=roles).items()
                if column.dtype.kind in "iuf"
                or (
                    column.dtype.kind == "O"
                    and not isinstance(column.dtype, pd.CategoricalDtype)
                    and looks_numeric(column.dropna().drop_duplicates())
                )
            ]
        refusals: dict[str, dict[Any, str]] = {"text": {}, "codes": {}}
        _collect(table[features], refusals, check_codes)
        clean = table[features].drop(columns=[*refusals["text"], *refusals["codes"]])
        numbers = pd.DataFrame(clean.to_numpy(float, na_value=np.nan), columns=clean.columns)
        numbered = (None if c is None else c.reset_index(drop=True) for c in (groups, sites))
        return cls(table, features, numbers, refusals, *numbered)


def _collect(table: pd.DataFrame, refusals: dict[str, dict[Any, str]], check_codes: bool) -> None:
    """Find every column that the estimators would refuse, by halving: they name only the first."""
    if not table.size:
        return
    kind = "text"
    try:
        refuse_non_numeric(table)
        scores, kind = check_scores(table, allow_missing=True), "codes"
        if check_codes:
            refuse_missing_codes(scores)
    except ValueError as error:
        if (half := table.shape[1] // 2) == 0:
            refusals[kind][table.columns[0]] = str(error)
        for part in (table.iloc[:, :half], table.iloc[:, half:]) if half else ():
            _collect(part, refusals, check_codes)
