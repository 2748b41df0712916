"""Categories: which columns they are, and which values are the same."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core._labels import encode_labels
from asdsubtype._core._messages import listing, warn
from asdsubtype._core._types import Bools, Ints
from asdsubtype._core.inputs._columns import as_list, plain
from asdsubtype._core.inputs._scores import looks_numeric, refuse_non_numeric

# Text with more values than this share of the rows is a note or an ID, and not a category.
MAX_SHARE_DISTINCT = 0.5
# In a table of features, this many values never are.
FEW_LEVELS = 20


@dataclass(frozen=True)
class Levels:
    """The values of a category. Other spellings match too: "male" is "Male", and "1.0" is 1."""

    names: pd.Index

    @classmethod
    def of(cls, column: pd.Series, *, announce: bool = False) -> "Levels":
        """Collect a complete column's values: those declared, or else one of each spelling."""
        names = encode_labels(column.astype(object), f"Column {column.name!r}")[1]
        if isinstance(column.dtype, pd.CategoricalDtype):
            return cls(column.cat.remove_unused_categories().cat.categories)
        kept: dict[str, Any] = {}
        for name in names.tolist():
            first = kept.setdefault(_spelling(name), name)
            if announce and str(first).strip() != str(name).strip():
                announce = False
                warn(
                    f"In {column.name!r}, {name!r} is read as {first!r}. If letter case matters, "
                    'give the column the type "category".'
                )
        return cls(names[names.isin(list(kept.values()))])

    @property
    def need_exact_spelling(self) -> bool:
        """Whether some differ only in spelling, as the genotypes AA, Aa and aa do."""
        return len({_spelling(name) for name in self.names}) < len(self.names)

    def codes(self, column: pd.Series, *, allow_missing: bool = False) -> Ints:
        """Number a column's values, with -1 for those that are not known."""
        codes, values = pd.factorize(column.astype(object))
        if not allow_missing and (codes < 0).any():
            encode_labels(column, f"Column {column.name!r}")  # for its complaint
        exact: dict[Any, int] = {}
        spelt: dict[str, int] = {}
        for code, name in enumerate(self.names.tolist()):
            exact[name], spelt[_spelling(name)] = code, -1 if _spelling(name) in spelt else code
        found = [exact.get(value, spelt.get(_spelling(value), -1)) for value in values.tolist()]
        return np.array([*found, -1])[codes]

    def known_codes(self, column: pd.Series) -> Ints:
        """Number the values of a new column, which may hold only those of `fit`."""
        if ((codes := self.codes(column)) < 0).any():
            raise ValueError(
                f"Column {column.name!r} holds {listing(column[codes < 0].unique().tolist())}, but "
                f"the model was fitted on {listing(self.names.tolist(), 10)}. Code it in the same "
                "way, or fit on participants who have that value."
            )
        return codes

    def find(self, parameter: str, values: Any) -> Ints:
        """Number the value, or values, that a parameter names."""
        codes = self.codes(pd.Series(as_list(values), dtype=object), allow_missing=True)
        if (codes < 0).any():
            raise ValueError(
                f"{parameter} must be among {listing(self.names.tolist(), 10)}; got {values!r}."
            )
        return codes


def as_category(column: pd.Series, *, announce: bool = False) -> pd.Series:
    """Give a column the type "category", with one spelling of each value."""
    levels = Levels.of(column.dropna(), announce=announce)
    values = pd.Categorical.from_codes(levels.codes(column, allow_missing=True), levels.names)
    return pd.Series(values, column.index, name=column.name)


def rows_with(column: pd.Series, parameter: str, values: Any) -> Bools:
    """Find the rows that hold, in any spelling, the value or values that a parameter names."""
    levels = Levels.of(column.dropna().astype(object))
    return np.isin(levels.codes(column, allow_missing=True), levels.find(parameter, values))


def find_categories(table: pd.DataFrame, named: Collection[int]) -> list[int]:
    """Find the columns that are named as categories, have that type, or hold words."""
    found = []
    for j, dtype in enumerate(table.dtypes):
        if j in named or isinstance(dtype, pd.CategoricalDtype) or dtype.kind == "b":
            found.append(j)
        elif dtype.kind == "O":
            column = table.iloc[:, j]
            if looks_numeric(distinct := pd.Index(column.dropna().astype(str).unique())):
                refuse_non_numeric(table.iloc[:, [j]])  # in case a word has spoilt it
            else:
                refuse_free_text(column, len(distinct), always_allowed=FEW_LEVELS)
                found.append(j)
    return found


def refuse_free_text(column: pd.Series, n_distinct: int, *, always_allowed: int) -> None:
    """Raise if a column of text holds IDs, dates or notes."""
    if n_distinct > max(MAX_SHARE_DISTINCT * column.count(), always_allowed):
        raise ValueError(
            f"Column {column.name!r} holds {n_distinct} different texts, such as "
            f"{listing(column.dropna().unique(), 3)}: too many to be categories. Put an ID in the "
            'index, convert dates with pandas.to_datetime, or give it the type "category".'
        )


def _spelling(value: Any) -> str:
    text = plain(value).rstrip(".").removesuffix(".0")
    return {"true": "1", "false": "0"}.get(text, text)
