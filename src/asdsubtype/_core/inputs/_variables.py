"""Turn named columns into the numbers of a linear model."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core.inputs._columns import as_list, find_column, plain, refuse_repeated_ids
from asdsubtype._core.inputs._levels import as_category, refuse_free_text
from asdsubtype._core.inputs._missing_codes import USUAL_CODES, refuse_missing_codes
from asdsubtype._core.inputs._scores import (
    check_scores,
    dependent_column,
    looks_numeric,
    refuse_non_numeric,
    require_frame,
)

Columns = Iterable[Hashable] | str

# Whole numbers stand for categories if the column's name says so.
CATEGORY_NAMES = re.compile(r"(?<![a-z])(site|cent(er|re)|scanner|batch)(id)?(?![a-z])")


@dataclass(frozen=True)
class Variables:
    """A user's table, from which checked columns are taken by name."""

    data: pd.DataFrame
    check_codes: bool

    @classmethod
    def of(cls, data: Any, check_codes: bool) -> "Variables":
        """Accept any data frame with one row per participant."""
        table = require_frame(data)
        refuse_repeated_ids(table.index)
        return cls(table, check_codes)

    def names(self, *roles: Columns) -> list[list[Any]]:
        """Find the columns named for each role. None may be named twice."""
        found = [[find_column(self.data, name) for name in as_list(role)] for role in roles]
        together = pd.Index([name for role in found for name in role])
        if together.has_duplicates:
            repeated = together[together.duplicated()][0]
            raise ValueError(f"Column {repeated!r} is named twice. Give it one role.")
        return found

    def numbers(self, names: list[Any], rows: pd.Index) -> pd.DataFrame:
        """Give columns that must be numeric as floats, with NaN where they are missing."""
        table = self.data.loc[rows, names]
        refuse_non_numeric(self.data[names])
        table = pd.DataFrame(table.to_numpy(float, na_value=np.nan), rows, table.columns)
        if table.size:
            scores = check_scores(table, allow_missing=True)
            if self.check_codes:
                refuse_missing_codes(scores)
        return table

    def mixed(self, names: list[Any], rows: pd.Index) -> pd.DataFrame:
        """Give each column as floats or as a category."""
        return pd.DataFrame({name: self._typed(name, rows) for name in names}, index=rows)

    def _typed(self, name: Any, rows: pd.Index) -> pd.Series:
        column = self.data.loc[rows, name].infer_objects()
        if column.dtype.kind in "mM":
            return (column - column.min()) / pd.Timedelta(days=1)
        if column.dtype.kind in "iuf":
            are_codes = (
                column.dropna().mod(1).eq(0).all() and column.nunique() <= column.count() / 4
            )
            if not (CATEGORY_NAMES.search(plain(name)) and are_codes):
                return self.numbers([name], rows)[name]
        elif not isinstance(column.dtype, pd.CategoricalDtype):
            levels = pd.Series(column.dropna().unique(), dtype=str)
            if looks_numeric(levels) and not CATEGORY_NAMES.search(plain(name)):
                refuse_non_numeric(self.data[[name]])  # numbers, spoilt by a word
            refuse_free_text(column, len(levels), always_allowed=2)
        if self.check_codes:
            refuse_coded_levels(column)
        return as_category(column, announce=True)


def refuse_coded_levels(column: pd.Series) -> None:
    """Raise if a category is called -9999, or the like."""
    numbers = pd.to_numeric(pd.Series(column.dropna().unique(), dtype=str), errors="coerce")
    for code in numbers[numbers.isin(USUAL_CODES) & (numbers != 99)]:  # 99 is often "other"
        raise ValueError(
            f"Column {column.name!r} has the category {code:g}, which looks like a missing-value "
            f"code. Declare it with read_cohort(..., missing_values=[{code:g}]) or --missing. If "
            "it is real, set check_codes=False."
        )


def is_category(column: pd.Series) -> bool:
    """Tell a category from a number, in a table from `Variables.mixed`."""
    return isinstance(column.dtype, pd.CategoricalDtype)


def model_terms(table: pd.DataFrame, *, drop_first: bool = True) -> pd.DataFrame:
    """Code complete rows as numbers. A category becomes "name: level" against its first level."""
    parts = [
        pd.get_dummies(
            column.cat.remove_unused_categories(),
            str(name),
            ": ",
            drop_first=drop_first,
            dtype=float,
        )
        if is_category(column)
        else column
        for name, column in table.items()
    ]
    return pd.concat(parts, axis=1) if parts else table


def identifiable_terms(table: pd.DataFrame, spare_rows: int) -> pd.DataFrame:
    """Code complete rows for a model whose coefficients are reported, and so must be unique."""
    terms = model_terms(table)
    if len(terms) < terms.shape[1] + spare_rows:
        raise ValueError(
            f"Too few rows: {len(terms)} have every variable, and {terms.shape[1]} terms need at "
            f"least {terms.shape[1] + spare_rows}. Use fewer variables."
        )
    constant = [f"column {name!r} is constant" for name in table if table[name].nunique() < 2]
    if cause := next(iter(constant), None) or dependent_column(
        terms.to_numpy(), [repr(name) for name in terms]
    ):
        raise ValueError(f"The effects cannot be told apart, because {cause}. Leave it out.")
    return terms
