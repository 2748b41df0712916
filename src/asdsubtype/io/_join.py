"""Join tables by participant, and say who was not found."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from asdsubtype._core import find_column, listing, refuse_repeated_ids, require_frame, warn


def join_tables(
    tables: Iterable[Any] | Mapping[str, Any], on: Hashable | None = None
) -> pd.DataFrame:
    """Put tables side by side, matching participants by ID and never by position.

    Nobody is dropped: whoever a table lacks gets NaN there, and a warning counts them. A column
    that several tables have is kept once if they agree, and is an error if they do not.

    Parameters
    ----------
    tables : list of DataFrame, or dict of {name: DataFrame}
        Indexed by ID, as :func:`read_cohort` gives them. Names serve the messages.
    on : str, default=None
        A column of the first table that holds the IDs of the others, if its own IDs are different
        ones. The result then has just the first table's rows.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> ages = pd.DataFrame({"age": [9, 11]}, ["007", "008"])
    >>> scans = pd.DataFrame({"volume": [1.4, 1.2]}, ["008", "007"])
    >>> join_tables([ages, scans]).loc["007"].tolist()
    [9.0, 1.2]
    """
    given = (
        tables.items()
        if isinstance(tables, Mapping)
        else ((f"Table {n}", t) for n, t in enumerate(tables, 1))
    )
    named = {name: require_frame(table) for name, table in given}
    if not named:
        raise ValueError("There are no tables to join. Name at least one.")
    (first_name, first), *others = named.items()
    for name, table in named.items():
        refuse_repeated_ids(table.index)
        is_numbered = table.index.name is None and table.index.dtype.kind in "iu"
        if is_numbered and (on is None or table is not first):
            raise ValueError(
                f"{name} has row numbers for an index. Read it with id=, or use set_index; if they "
                "are IDs, name them with rename_axis."
            )
    keys = first.index if on is None else pd.Index(first[find_column(first, on)])
    for name, table in others:
        if not table.index.isin(keys).any():
            raise ValueError(
                f"{name} ({listing(table.index.tolist(), 3)}) has no ID in common with "
                f"{first_name} ({listing(keys.tolist(), 3)}). IDs must be spelt alike, and be of "
                "one type. To stack cohorts, use pandas.concat."
            )
        refuse_repeated_ids(keys[keys.isin(table.index)])
    if on is None:
        keys = keys.append([table.index for _, table in others]).unique().rename(keys.name)
    ids = keys if on is None else first.index
    columns: dict[Hashable, pd.Series] = {}
    for name, table in named.items():
        own = ids if table is first else keys
        absent = ids[~own.isin(table.index)].tolist()
        unused = table.index[~table.index.isin(own)].tolist()
        for who, what in (
            (absent, "lacks {} participants, who get NaN"),
            (unused, "has {} IDs that match nobody"),
        ):
            if who:
                warn(f"{name} {what.format(len(who))}: {listing(who)}.")
        for column, values in table.reindex(own).set_axis(ids).items():
            columns[column] = (
                _merged(columns[column], values, name) if column in columns else values
            )
    return pd.DataFrame(columns, ids)


def _merged(before: pd.Series, column: pd.Series, name: str) -> pd.Series:
    both = pd.concat([before, column], axis=1).dropna()
    first, second = both.to_numpy().T
    is_rounded = first.dtype.kind == "f" and np.any(first % 1)
    agrees = np.isclose(first, second, rtol=1e-5) if is_rounded else first == second
    for row in np.flatnonzero(~agrees):
        old, new = both.iloc[row].tolist()
        raise ValueError(
            f"Column {column.name!r} is {new!r} for {both.index.tolist()[row]!r} in {name}, but "
            f"{old!r} in an earlier table. Rename it in one of them, or leave it out."
        )
    return before.combine_first(column).reindex(before.index)
