"""Find the columns and participants that a user names."""

from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from typing import Any
from unicodedata import normalize

import pandas as pd

from asdsubtype._core._messages import listing


def plain(name: Any) -> str:
    """Reduce a name or label to its words: no letter case, underscores or stray spaces."""
    return " ".join(normalize("NFKC", str(name)).replace("_", " ").split()).casefold()


def as_list(values: Any) -> list[Any]:
    """Take one name or value, or several."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return list(values) if several else [values]


def find_column(columns: Iterable[Hashable], name: Hashable) -> Any:
    """Give the one column called `name`, in another letter case if need be."""
    columns = list(columns)
    found = [c for c in columns if c == name] or [c for c in columns if plain(c) == plain(name)]
    if len(found) == 1:
        return found[0]
    if found:
        raise ValueError(f"Several columns could be {name!r}: {found}. Rename all but one.")
    by_plain_name = {plain(column): column for column in columns}
    if close := get_close_matches(plain(name), by_plain_name):
        advice = f"Did you mean {' or '.join(repr(by_plain_name[c]) for c in close)}?"
    else:
        advice = f"Choose from {listing(columns, 20)}."
    raise ValueError(f"There is no column {name!r}. {advice}")


def refuse_repeated_ids(ids: pd.Index) -> None:
    """Require one row per participant."""
    repeated = ids[ids.duplicated()].unique()
    if len(repeated):
        where = "The index" if ids.name is None else f"Column {ids.name!r}"
        raise ValueError(
            f"{where} has repeated IDs: {listing(repeated.tolist())} ({len(repeated)} in all). "
            "Keep one row per participant, such as the first visit, or choose a column that tells "
            "the rows apart."
        )


def refuse_repeated_columns(columns: pd.Index) -> None:
    """Require each column to have a name of its own."""
    for name in columns[columns.duplicated()].tolist():
        raise ValueError(f"Several columns are called {name!r}. Give each its own name.")
